"""The built-in methods, the choice among them, and how a result records its method."""

from collections.abc import Collection, Sequence
from dataclasses import asdict
from typing import Any

import abcfit
from abcfit.core.errors import UsageError
from abcfit.core.model import Model
from abcfit.messages import option

from .method import Method

METHODS = {"abc": "ABC", "amortized": "Amortized", "mcmc": "MCMC", "mle": "MLE"}
"""Their public names, so that using one does not wait for the others' libraries."""


def method_named(name: str) -> type[Method]:
    return getattr(abcfit, METHODS[name])


def method_for(
    models: Sequence[Model],
    given: Method | str | None,
    recorded: Collection[str],
    comparable: bool = True,
    hierarchical: bool = False,
) -> Method:
    """The method that was given or named, or the default for data with the `recorded` roles."""
    if given is None:
        given = _default(models, recorded) if comparable else "abc"
        given = "mcmc" if hierarchical and given == "mle" else given
    method = method_named(given)() if isinstance(given, str) and given in METHODS else given
    if not isinstance(method, Method):
        made = ", ".join(f"abcfit.{one}()" for one in METHODS.values())
        raise UsageError(f"{given!r} is not a method. Give one of {made}.")
    for model in models:
        if method.uses_likelihood and not model.log_likelihood:
            raise UsageError(f"{model.name} has no likelihood. Use {option('method', 'abc')}.")
    return method


def _default(models: Sequence[Model], recorded: Collection[str]) -> str:
    for model in models:
        if not model.log_likelihood:
            return "abc"
        omitted = set(model.predicts) - set(model.log_likelihood.responses)
        if model.prefers_posterior and omitted & set(recorded):
            return "abc"
    return "mcmc" if len(models) == 1 and model.prefers_posterior else "mle"


def with_method(
    run: dict[str, Any], method: Method, verb: str, of_a_group: str = ""
) -> dict[str, Any]:
    """The record of a run, with all that its report says of the method.

    It is saved in words, so that a result tells what ran, whichever methods its reader has.
    A fit `of_a_group` describes itself.
    """
    options = {k: v for k, v in asdict(method).items() if k not in method.unused_by.get(verb, ())}
    built_in = method.name in METHODS and method_named(method.name) is type(method)
    in_python = [name for name in method.only_in_python if name in options]
    about = {
        "title": method.title,
        "posterior": method.gives_posterior,
        "likelihood": method.uses_likelihood,
        "description": of_a_group
        or (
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
        run["fits"] = [
            fit | {"diagnostics": "" if of_a_group else method.describe_fit(fit)}
            for fit in run["fits"]
        ]
    return run | {"method": about}
