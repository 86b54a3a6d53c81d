"""The remedy for a keyword that a verb does not take, such as an option of the command line."""

import difflib
import functools
import inspect
from collections.abc import Callable
from typing import ParamSpec, TypeVar

import abcfit
from abcfit.messages import listed

P = ParamSpec("P")
R = TypeVar("R")

_SYNONYMS = {"seed": "rng", "random_state": "rng", "n_jobs": "workers", "cores": "workers"}
_OF_MODEL = ("set", "prior", "vary", "regress", "share")


def explaining_keywords(verb: Callable[P, R]) -> Callable[P, R]:
    """Decorate a public function, whose `TypeError` then says where an unknown keyword goes."""
    known = list(inspect.signature(verb).parameters)

    @functools.wraps(verb)
    def checked(*arguments: P.args, **keywords: P.kwargs) -> R:
        for name in keywords:
            if name not in known:
                raise TypeError(f"{verb.__name__}() takes no '{name}'. {_remedy(name, known)}")
        return verb(*arguments, **keywords)

    return checked


def _remedy(name: str, known: list[str]) -> str:
    singular = name.removesuffix("s")
    if _SYNONYMS.get(name) in known:
        return f"Use {_SYNONYMS[name]}=... in its place."
    if singular == "participant":
        return "Give it data.select([...]) in place of the whole table."
    for method in {name, singular}.intersection(_OF_MODEL):
        return f"Give it model.{method}(...) as the model."
    if name in inspect.signature(abcfit.read).parameters and singular != "column":
        return f"Give it to abcfit.read(..., {name}=...)."
    public = (getattr(abcfit, one) for one in dir(abcfit) if one[0].isupper())
    methods = [one for one in public if isinstance(one, type) and issubclass(one, abcfit.Method)]
    takers = [one for one in methods if name in inspect.signature(one).parameters]
    if takers and "method" in known:
        return f"Use {' or '.join(f'method=abcfit.{one.__name__}({name}=...)' for one in takers)}."
    if close := difflib.get_close_matches(name, known, 1):
        return f"Did you mean {close[0]}?"
    return f"It takes {listed(known, len(known))}."
