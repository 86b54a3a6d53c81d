"""The user's code behind a model: a digest of it, and the modules that must travel with it."""

import functools
import site
import sys
import sysconfig
from collections.abc import Iterator, Mapping
from pathlib import Path
from types import CodeType, FunctionType, MethodType, ModuleType
from typing import Any

import cloudpickle
import joblib
import numpy as np
import pandas as pd

_INSTALLED = (sysconfig.get_path("stdlib"), *site.getsitepackages(), site.getusersitepackages())
_DATA = (type(None), str, bytes, int, float, np.generic, np.ndarray, pd.Series, pd.DataFrame)


class Source:
    """Follows every name that the given objects use, as far as the installed libraries."""

    def __init__(self, *objects: Any) -> None:
        self._seen: dict[int, Any] = {}
        self._modules: dict[str, ModuleType] = {}
        self.digest = joblib.hash(list(self._facts(objects)))

    def pickle_by_value(self) -> None:
        """Another process or machine does not have the user's files."""
        for module in self._modules.values():
            cloudpickle.register_pickle_by_value(module)

    def _facts(self, thing: Any) -> Iterator[str]:
        if isinstance(thing, _DATA):
            yield joblib.hash(thing)
        elif isinstance(thing, set | frozenset):
            yield from sorted(fact for one in thing for fact in self._facts(one))
        elif isinstance(thing, tuple):
            yield from (fact for one in thing for fact in self._facts(one))
        elif id(thing) not in self._seen:
            self._seen[id(thing)] = thing
            yield type(thing).__name__
            yield from self._facts(self._parts(thing))

    def _parts(self, thing: Any) -> tuple[Any, ...]:
        if isinstance(thing, list):
            return tuple(thing)
        if isinstance(thing, Mapping):
            return tuple(thing.items())
        if isinstance(thing, CodeType):
            return thing.co_code, thing.co_consts, thing.co_names, thing.co_varnames
        if isinstance(thing, functools.partial):
            return thing.func, thing.args, thing.keywords
        if isinstance(thing, MethodType):
            return thing.__func__, thing.__self__
        if isinstance(thing, ModuleType):
            return self._module(thing) if _is_users(thing.__name__) else ()
        if hasattr(thing, "__wrapped__") and not isinstance(thing, FunctionType):  # as numba's are
            return (thing.__wrapped__,)
        if not _is_users(module := getattr(thing, "__module__", "builtins")):
            return (str(getattr(thing, "__qualname__", "")),)
        if not isinstance(thing, FunctionType):
            return sys.modules.get(module), type(thing), getattr(thing, "__dict__", {})
        used = [thing.__globals__.get(name) for name in _names(thing.__code__)]
        enclosed = [cell.cell_contents for cell in thing.__closure__ or () if _is_filled(cell)]
        defaults = thing.__defaults__, thing.__kwdefaults__
        return sys.modules.get(module), thing.__code__, used, enclosed, defaults

    def _module(self, module: ModuleType) -> tuple[Any, ...]:
        """The whole file and its imports, since it may define a helper below the model."""
        self._modules[module.__name__] = module
        path = Path(getattr(module, "__file__", None) or "")
        if not path.is_file():  # a notebook
            return ()
        imported = [
            one if isinstance(one, ModuleType) else sys.modules.get(one.__module__)
            for one in vars(module).values()
            if isinstance(one, ModuleType | FunctionType | type)
        ]
        return path.read_bytes(), [one for one in imported if one and _is_users(one.__name__)]


def _is_users(name: str | None) -> bool:
    if name == "__main__" or name not in sys.modules:
        return True
    path = getattr(sys.modules[name], "__file__", None) or ""
    ours = name.partition(".")[0] == "abcfit"
    return path.endswith(".py") and not ours and not path.startswith(_INSTALLED)


def _names(code: CodeType) -> Iterator[str]:
    yield from code.co_names
    for inner in code.co_consts:
        yield from _names(inner) if isinstance(inner, CodeType) else ()


def _is_filled(cell: Any) -> bool:
    try:
        return cell.cell_contents is not cell
    except ValueError:  # the enclosing function has not yet assigned it
        return False
