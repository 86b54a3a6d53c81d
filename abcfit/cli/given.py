"""From a command's options to the data, the models and the method that they describe."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from typing import Any

import abcfit
from abcfit.core.errors import UsageError
from abcfit.messages import joint_labels

Given = dict[str, Any]
"""A command's options, by their names in Python."""

METHOD_OPTIONS = {
    "abc": ("distance", "particles", "max_simulations", "max_seconds", "skip_bayes_factor"),
    "amortized": ("simulations",),
    "mcmc": ("effective_draws", "chains"),
    "mle": ("bootstrap", "resample", "folds", "random_folds"),
}
# These are `abcfit.read`'s own arguments, so it would not see them as roles.
OF_READ = (
    *("rt_unit", "estimate_unit", "sheet", "where", "mask", "missing", "keep_practice", "order"),
    "covariates",
)
# A file's path may hold spaces, so it runs up to `.py:name`, or else to the last `.py`.
_MODEL_NAME = re.compile(r"(.+?\.py:\w+|.+\.py|\S*)(?:\s(.*))?", re.IGNORECASE | re.DOTALL)
# A prior may have spaces inside its brackets, and a formula's column inside its backticks.
_CHANGE = re.compile(r"(?:\([^)]*\)|`[^`]*`|\S)+")


def read_data(paths: Sequence[str], given: Given) -> abcfit.TrialTable:
    if mistaken := sorted(given["column"].keys() & {"source", "labels", *OF_READ}):
        raise UsageError(f"{mistaken[0]} is not a role. Write, for example, --column rt=RT.")
    options = {name: given[name] for name in OF_READ}
    data = abcfit.read(paths, labels=given["label"], **options, **given["column"])
    return data.select(given["participant"]) if given["participant"] else data


def read_design(paths: Sequence[str], given: Given) -> abcfit.TrialTable | None:
    if not paths and any(given[name] for name in ("column", "label", "participant", *OF_READ)):
        raise UsageError("Some options describe a file. Drop them, or use --design FILE.")
    return read_data(paths, given) if paths else None


def build_models(specifications: Sequence[str], given: Given) -> list[abcfit.Model]:
    """Each specification is a name, then its own changes: `ddm start=0.5 vary=drift:load`."""
    if both := sorted(given["set"].keys() & given["prior"].keys()):
        raise UsageError(
            f"{both[0]} is in both --set and --prior. Use --set to fix it or --prior to fit it."
        )
    words = [split_specification(specification) for specification in specifications]
    for name, *_ in words:
        if "," in name and ".py" not in name.lower():
            raise UsageError(f"--model takes one name, not {name!r}. Repeat it for each model.")
    models = [abcfit.model(name) for name, *_ in words]

    def own(model: abcfit.Model, names: Iterable[str]) -> list[str]:
        # A name that no model has goes to all, and the first explains the mistake.
        return [name for name in names if model.has(name) or not any(m.has(name) for m in models)]

    def common(model: abcfit.Model, option: str) -> dict[str, str]:
        return {name: given[option][name] for name in own(model, given[option])}

    # Formulas come first, since they make the slopes that other options may name.
    models = [
        _changed(
            model.regress(**common(model, "regress")),
            [change for change in changes if change.startswith("regress=")],
        )
        for model, (_, *changes) in zip(models, words, strict=True)
    ]
    built = []
    for model, (_, *changes) in zip(models, words, strict=True):
        varied, priors, values = (common(model, option) for option in ("vary", "prior", "set"))
        model = model.vary(**varied).prior(**priors).set(**values)
        built.append(_changed(model.share(*own(model, given["share"])), changes))
    return built


def data_of(given: Given) -> abcfit.TrialTable | None:
    """DATA, or else the design. With `--task`, all the tasks' as one."""
    from abcfit.datasets.joint import JointTable
    from abcfit.tasks.joint.blame import in_task

    if not given.get("task"):
        if "data" in given:
            return read_data(given["data"], given)
        return read_design(given["design"], given)
    tables = {}
    for task, own in given["task"].items():
        with in_task(task):
            if table := data_of(own | {"participant": ()}):
                tables[task] = table
    if not tables:
        return read_design((), given)
    if len(tables) < len(given["task"]):
        raise UsageError("Give a --design for every task, or for none.")
    whole = JointTable.of(tables)
    return whole.select(given["participant"]) if given["participant"] else whole


def models_of(given: Given, comparing: bool = False) -> Any:
    """Those that `--model` names. With `--task`, a joint model, and any rivals by label."""
    from abcfit.datasets.options import several
    from abcfit.tasks.joint.blame import in_task

    if not given["task"]:
        if named := [name for name in ("common", "separate") if given.get(name)]:
            raise UsageError(f"--{named[0]} is for several tasks. Start each with --task NAME.")
        named = given["model"]
        return build_models([named] if isinstance(named, str) else named, given)
    parts = {}
    for task, own in given["task"].items():
        with in_task(task):
            if len(names := several(own["model"])) > 1:
                raise UsageError("Give one --model. Python can compare other joint models.")
            [parts[task]] = build_models(names, own)
    common: dict[str, list[str]] = {}
    for names, _, tasks in (text.partition("=") for text in given["common"]):
        common |= dict.fromkeys(_words(names), _words(tasks) or list(parts))
    model = abcfit.joint(parts, common)
    separated = [_words(text) for text in given.get("separate", ())]
    if comparing and not common:
        raise UsageError("Name a parameter with --common, to compare that with separate values.")
    if comparing and not separated:
        separated = [[name] for name in common]
    rivals = [model.separate(*names) for names in separated]
    return dict(zip(joint_labels(separated), [model, *rivals], strict=True)) if rivals else [model]


def _words(text: str) -> list[str]:
    return text.replace(",", " ").split()


def split_specification(specification: str) -> list[str]:
    match = _MODEL_NAME.fullmatch(specification.strip())
    assert match is not None
    return [match[1], *_CHANGE.findall(match[2] or "")]


def _changed(model: abcfit.Model, changes: Sequence[str]) -> abcfit.Model:
    for name, _, value in (change.partition("=") for change in changes):
        if name == "share":
            model = model.share(value)
        elif name in ("vary", "regress"):
            parameter, _, columns = value.partition(":")
            if not columns:
                form = "COLUMN" if name == "vary" else "TERMS, with no spaces"
                raise UsageError(f"Write {name}=PARAMETER:{form}, and not {name}={value}.")
            model = getattr(model, name)(**{parameter: columns})
        elif name[:1] in "+*:~" and model.formulas:
            raise UsageError("After a model's name, write a formula with no spaces: regress=a:b+c.")
        elif "(" in value:
            model = model.prior(**{name: value})
        else:
            model = model.set(**{name: value})
    return model


def build_method(given: Given) -> Any:
    """The method that was named, or whose options were given; None leaves it to the model."""
    from abcfit.inference.registry import method_named

    options = {
        method: {name: given[name] for name in names if given.get(name) is not None}
        for method, names in METHOD_OPTIONS.items()
    }
    meant = [method for method in options if options[method] or method == given["method"]]
    if len(meant) > 1:
        raise UsageError(f"These options mix {meant[0]} with {meant[1]}. Give those of one method.")
    return method_named(meant[0])(**options[meant[0]]) if meant else None


def running(given: Given) -> dict[str, Any]:
    """The keywords that every verb takes."""
    return {"rng": given["seed"], "workers": given["workers"], "progress": not given["quiet"]}
