"""The built-in methods, the choice among them, and how a result records its method."""

from collections.abc import Sequence
from dataclasses import asdict
from typing import Any

from abcfit.core.errors import UsageError
from abcfit.core.model import Model
from abcfit.messages import option

from .abc.amortized.method import Amortized
from .abc.smc.method import ABC
from .method import Method
from .mle.method import MLE

METHODS: dict[str, type[Method]] = {one.name: one for one in (ABC, Amortized, MLE)}


def method_for(
    models: Sequence[Model], given: Method | str | None, comparable: bool = True
) -> Method:
    """The method that was given or named, or else the default, once it is known to apply."""
    if given is None:
        given = "mle" if comparable and all(model.log_likelihood for model in models) else "abc"
    method = METHODS[given]() if isinstance(given, str) and given in METHODS else given
    if not isinstance(method, Method):
        made = ", ".join(f"abcfit.{one.__name__}()" for one in METHODS.values())
        raise UsageError(f"{given!r} is not a method. Give one of {made}.")
    for model in models:
        if method.uses_likelihood and not model.log_likelihood:
            raise UsageError(f"{model.name} has no likelihood. Use {option('method', 'abc')}.")
        if model.shared and not method.can_share:
            raise UsageError("Only maximum likelihood can share parameters among participants.")
    return method


def with_method(run: dict[str, Any], method: Method, verb: str) -> dict[str, Any]:
    """The record of a run, with all that its report says of the method.

    It is saved in words, so that a result tells what ran, whichever methods its reader has.
    """
    options = {k: v for k, v in asdict(method).items() if k not in method.unused_by.get(verb, ())}
    built_in = METHODS.get(method.name) is type(method)
    in_python = [name for name in method.only_in_python if name in options]
    about = {
        "title": method.title,
        "posterior": method.gives_posterior,
        "likelihood": method.uses_likelihood,
        "description": (
            method.describe_comparison()
            if "models" in run["settings"]
            else method.describe(run.get("fits", []))
        ),
        "irreproducible": method.irreproducible(),
        "built_in": built_in,
        "only_in_python": {k: options[k] != getattr(type(method), k) for k in in_python},
    }
    run = run | {"settings": run["settings"] | {"method": {"name": method.name, **options}}}
    if "fits" in run:
        run["fits"] = [fit | {"diagnostics": method.describe_fit(fit)} for fit in run["fits"]]
    return run | {"method": about}
