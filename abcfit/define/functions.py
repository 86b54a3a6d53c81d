"""A function of the user's, and what its arguments are called."""

import inspect
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, Self

from abcfit.core.errors import UsageError


@dataclass(frozen=True, eq=False)
class UserFunction:
    name: str
    call: Callable[..., Any]
    arguments: tuple[str, ...]
    defaults: Mapping[str, Any]
    compiled: bool
    """By numba, so that it runs without the GIL."""

    @classmethod
    def of(cls, function: Any) -> Self:
        import numba.extending  # a worker process needs it only if the user's code does

        if not callable(function):
            raise UsageError(f"{function!r} is not a function.")
        name = getattr(getattr(function, "func", function), "__name__", type(function).__name__)
        arguments = inspect.signature(function).parameters.values()
        if any(one.kind not in (one.POSITIONAL_OR_KEYWORD, one.KEYWORD_ONLY) for one in arguments):
            raise UsageError(
                f"{name} gets its arguments by name, so it cannot have *args, **kwargs or a /."
            )
        defaults = {one.name: one.default for one in arguments if one.default is not one.empty}
        if compiled := numba.extending.is_jitted(function):
            # Unchecked, an index past the end would silently give a wrong number.
            options = {"nogil": True, "parallel": False, "boundscheck": True}
            options = function.targetoptions | options
            function = numba.jit(locals=function.locals, **options)(function.py_func)
        return cls(name, function, tuple(one.name for one in arguments), defaults, compiled)

    @property
    def required(self) -> list[str]:
        return [name for name in self.arguments if name not in self.defaults]

    def own(self, available: Mapping[str, Any]) -> dict[str, Any]:
        """Those of the values that it takes."""
        known = {**self.defaults, **available}
        return {name: known[name] for name in self.arguments if name in known}
