"""A model in a user's file, named as `my_file.py:name`."""

import re
import runpy
import sys
from dataclasses import replace
from pathlib import Path

import joblib

from abcfit.core.errors import UsageError
from abcfit.core.model import Model

# The path may hold a colon of its own, after a Windows drive.
IN_A_FILE = re.compile(r"(.+\.py)(?::(\w+))?", re.IGNORECASE)
_folders: set[Path] = set()


def _refuse_namesakes(path: Path) -> None:
    """Python keeps one module of each name, so a second model would get the first one's."""
    for folder in _folders - {path.parent}:
        for own in path.parent.glob("*.py"):
            loaded = getattr(sys.modules.get(own.stem), "__file__", None)
            if loaded and Path(loaded) == folder / own.name:
                raise UsageError(
                    f"Another model has already imported a {own.name}, from {folder}. "
                    f"Rename the one beside {path.name}."
                )
    _folders.add(path.parent)


def model_in_file(file: str, name: str | None) -> Model:
    """Runs the file. The name may be left out if it defines one model."""
    path = Path(file).expanduser()
    if not path.is_file():
        raise UsageError(f"There is no file {file}. Give a model as my_file.py:name.")
    _refuse_namesakes(path.resolve())
    # As for a script, the modules beside it can be imported; but they cannot hide a library.
    if (folder := str(path.resolve().parent)) not in sys.path:
        sys.path.append(folder)
    defined = runpy.run_path(str(path), run_name="users_model_file")
    models = {key: one for key, one in defined.items() if isinstance(one, Model)}
    if name is None and len(models) == 1:
        [name] = models
    if name not in models:
        remedy = "Put @abcfit.define_model(...) above the function that simulates."
        if models and name not in defined:
            remedy = f"Name one of {', '.join(f'{path.name}:{key}' for key in models)}."
        cause = f"no model called {name}" if name else f"{len(models)} models"
        raise UsageError(f"{file} has {cause}. {remedy}")
    found = models[name]
    digest = joblib.hash((path.read_bytes(), found.source_digest))
    return replace(found, source_digest=digest, file=f"{path.name}:{name}")
