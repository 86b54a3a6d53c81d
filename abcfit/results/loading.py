"""Read a result folder back."""

import csv
import json
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, get_args

from abcfit.errors import UsageError
from abcfit.reports import PAGE_FILE

from .comparison import ComparisonResult
from .differences import DifferencesResult
from .fit import FitResult
from .folder import replace_files
from .recovery import RecoveryResult
from .replication import Khaw2021Result, Zhu2024Result
from .result import FORMAT_VERSION, RUN_FILE
from .tables import from_csv

SavedResult = (
    FitResult
    | ComparisonResult
    | RecoveryResult
    | DifferencesResult
    | Khaw2021Result
    | Zhu2024Result
)
KINDS = {result_type.kind: result_type for result_type in get_args(SavedResult)}


def load(folder: str | os.PathLike[str]) -> SavedResult:
    """The result that `save` wrote to this folder."""
    folder = Path(folder).expanduser()
    run_file = folder / RUN_FILE
    with _explaining_damage(run_file):
        run = _read_run(run_file)
        version = run.pop("format_version")
        result_type, schemas = KINDS[run.pop("kind")], run.pop("tables")
        tables = {}
        for name, schema in schemas.items():
            if name not in result_type.table_names():
                raise ValueError(f"a result of its kind has no table {name!r}")
            path = folder / f"{name}.csv"
            with _explaining_damage(path):
                tables[name] = from_csv(path.read_bytes(), schema)
        if version == 1:
            return result_type.from_format_1(run, tables)
        return result_type(run, **tables)


def report(folder: str | os.PathLike[str]) -> Path:
    """Render a saved result's page and figures again, and return the page's path."""
    folder = Path(folder).expanduser()
    replace_files(folder, load(folder).render_report())
    return folder / PAGE_FILE


def _read_run(path: Path) -> dict[str, Any]:
    if not path.is_file():
        raise UsageError(
            f"No result in {path.parent}: there is no {RUN_FILE}. "
            "Name the folder that a result was saved to."
        )
    run = json.loads(path.read_bytes())
    if run["format_version"] > FORMAT_VERSION or run["kind"] not in KINDS:
        raise UsageError(
            f"{path.parent} was saved by a newer abcfit (format {run['format_version']}, "
            f"kind {run.get('kind')!r}). Upgrade abcfit to read it."
        )
    return run


@contextmanager
def _explaining_damage(path: Path) -> Iterator[None]:
    try:
        yield
    except UsageError:
        raise
    except (OSError, KeyError, TypeError, ValueError, csv.Error) as error:
        cause = str(error)
        if isinstance(error, OSError):
            cause = error.strerror or cause
        elif isinstance(error, KeyError):
            cause = f"{error} is missing"
        raise UsageError(
            f"Cannot read {path}: {cause}. Restore the file from a copy, or repeat the run."
        ) from error
