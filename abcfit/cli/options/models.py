"""Options that name and change models."""

import re
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING

import click

import abcfit
from abcfit.core.errors import UsageError

if TYPE_CHECKING:
    from abcfit import Model

from .parsing import Given, repeatable_pairs, together

# A file's path may hold spaces, so it runs up to `.py:name`, or else to the last `.py`.
_MODEL_NAME = re.compile(r"(.+?\.py:\w+|.+\.py|\S*)(?:\s(.*))?", re.IGNORECASE | re.DOTALL)
# A prior may have spaces inside its brackets.
_CHANGE = re.compile(r"(?:\([^)]*\)|\S)+")

model_changes = together(
    repeatable_pairs("--set", "values", "NAME=VALUE", "Fix a parameter or setting. Repeatable."),
    repeatable_pairs(
        "--prior", "priors", "NAME=PRIOR", "Set a prior: 'rate=loguniform(5,100)'. Repeatable."
    ),
    repeatable_pairs(
        "--vary", "varied", "NAME=COLUMN", "Let a parameter differ by condition. Repeatable."
    ),
    click.option(
        "--share",
        "shared",
        metavar="NAME",
        multiple=True,
        help="Estimate one value for all participants. Repeatable.",
    ),
)

model_options = together(
    click.option(
        "--model",
        "model_name",
        metavar="NAME",
        required=True,
        help="One of `abcfit models`, or my_file.py:name.",
    ),
    model_changes,
)


def build_models(specifications: Sequence[str], given: Given) -> list["Model"]:
    """Each specification is a name, then its own changes: `ddm start=0.5 vary=drift:load`."""
    if both := sorted(given["values"].keys() & given["priors"].keys()):
        raise UsageError(
            f"{both[0]} is in both --set and --prior. Use --set to fix it or --prior to fit it."
        )
    words = [split_specification(specification) for specification in specifications]
    for name, *_ in words:
        if "," in name and ".py" not in name.lower():
            raise UsageError(f"--model takes one name, not {name!r}. Repeat it for each model.")
    models = [abcfit.model(name) for name, *_ in words]

    def own(model: "Model", names: Iterable[str]) -> list[str]:
        # A name that no model has goes to all, and the first explains the mistake.
        return [name for name in names if model.has(name) or not any(m.has(name) for m in models)]

    built = []
    for model, (_, *changes) in zip(models, words, strict=True):
        varied, priors, values = (
            {name: given[option][name] for name in own(model, given[option])}
            for option in ("varied", "priors", "values")
        )
        model = model.vary(**varied).prior(**priors).set(**values)
        built.append(_changed(model.share(*own(model, given["shared"])), changes))
    return built


def split_specification(specification: str) -> list[str]:
    match = _MODEL_NAME.fullmatch(specification.strip())
    assert match is not None
    return [match[1], *_CHANGE.findall(match[2] or "")]


def _changed(model: "Model", changes: Sequence[str]) -> "Model":
    for name, _, value in (change.partition("=") for change in changes):
        if name == "share":
            model = model.share(value)
        elif name == "vary":
            parameter, _, column = value.partition(":")
            if not column:
                raise UsageError(f"Write vary=PARAMETER:COLUMN, and not vary={value}.")
            model = model.vary(**{parameter: column})
        elif "(" in value:
            model = model.prior(**{name: value})
        else:
            model = model.set(**{name: value})
    return model
