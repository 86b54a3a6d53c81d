"""Which parameters tasks have in common, and what the user chose for them in any one task."""

from collections.abc import Iterable, Mapping
from typing import Any

from abcfit.core.errors import UsageError
from abcfit.core.model import Model, split_name
from abcfit.core.priors import Prior
from abcfit.datasets.options import several
from abcfit.messages import listed, option

from .blame import in_task

Common = Mapping[str, tuple[str, ...]]
"""By parameter, the tasks that have one value of it."""


def base_of(name: str) -> str:
    """The parameter that a level or a slope belongs to."""
    return split_name(name)[0].partition(":")[0]


def checked_common(
    models: Mapping[str, Model], given: str | Iterable[str] | Mapping[str, Iterable[str]]
) -> Common:
    named = given if isinstance(given, Mapping) else dict.fromkeys(several(given), models)
    common = {}
    for name, tasks in ((name, several(tasks)) for name, tasks in named.items()):
        if len(tasks) < 2 or not set(tasks) <= set(models):
            raise UsageError(f"{name} can be common to two or more of {listed(models)}.")
        common[name] = tuple(task for task in models if task in tasks)
        _require_a_parameter(name, {task: models[task] for task in common[name]})
    return common


def _require_a_parameter(name: str, models: Mapping[str, Model]) -> None:
    names = {task: [one.name for one in model.parameters] for task, model in models.items()}
    having = [task for task in models if name in names[task]]
    if not (lacking := [task for task in models if task not in having]):
        return
    model = models[lacking[0]]
    lacks = f"{name} cannot be common, since {model.name}, for the task {lacking[0]},"
    if name in model.settings:
        remedy = option("set", {name: "VALUE"})
        raise UsageError(f"{lacks} has it as a setting, which is never fitted. Use {remedy}.")
    if len(having) > 1:
        remedy = f"Name the tasks that have it: {option('common', {name: having})}."
    else:
        shared = [one for one in names[lacking[0]] if all(one in own for own in names.values())]
        remedy = f"The models all have {listed(shared, 30)}." if shared else "They share no name."
    raise UsageError(f"{lacks} has no such parameter. {remedy}")


def with_same_changes(models: Mapping[str, Model], common: Common) -> dict[str, Model]:
    """What one task's model says of a common parameter holds in the others."""
    models = dict(models)
    for name, tasks in common.items():
        changes: dict[tuple[str, str], tuple[str, Any]] = {}
        for task in tasks:
            for key, value in _changes(models[task], name).items():
                first, earlier = changes.setdefault(key, (task, value))
                if _text(earlier) != _text(value):
                    raise UsageError(
                        f"{key[1]} is common, but is given {_text(earlier)} for {first} and "
                        f"{_text(value)} for {task}. Give it one of them, or keep it separate."
                    )
        for task in tasks:
            # Formulas come first, since they make the slopes that other changes may name.
            for (how, own), (_, value) in sorted(changes.items(), key=lambda c: c[0][0] == "set"):
                how = "prior" if isinstance(value, Prior) else how
                with in_task(task):
                    models[task] = getattr(models[task], how)(**{own: value})
            if any(name in models[one].shared for one in tasks):
                models[task] = models[task].share(name)
    return models


def _changes(model: Model, parameter: str) -> dict[tuple[str, str], Any]:
    """By the method that makes each, and the name that it is given."""
    formulas = {name: formula.text for name, formula in model.formulas.items()}
    kinds = {"regress": formulas, "vary": model.varied, "set": model.overrides}
    return {
        (how, name): value
        for how, own in kinds.items()
        for name, value in own.items()
        if base_of(name) == parameter
    }


def _text(value: Any) -> str:
    return f"{value:g}" if isinstance(value, int | float) else getattr(value, "text", value)
