"""The models of a comparison: their labels, their method, and the same data for them all."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from abcfit.core.errors import UsageError
from abcfit.core.model import Model, require_model, split_name
from abcfit.core.problem import Problem
from abcfit.datasets import TrialTable
from abcfit.define.simulator import OwnLikelihood
from abcfit.define.task import shared_tasks
from abcfit.execution import runs
from abcfit.inference import registry
from abcfit.inference.method import Method
from abcfit.tasks.study import Study

Models = Model | Sequence[Model] | Mapping[str, Model]
Problems = dict[str, dict[str, Problem]]
"""By model label, then participant."""


def by_label(given: Models) -> dict[str, Model]:
    own = given.values() if isinstance(given, Mapping) else given
    models: list[Any] = list(own) if isinstance(own, Iterable) else [own]
    for model in models:
        require_model(model)
    if isinstance(given, Mapping):
        return {str(label): model for label, model in given.items()}
    names, found = [model.name for model in models], dict[str, Model]()
    for model in models:
        label = model.name if names.count(model.name) == 1 else model.label
        if found.get(label) == model:
            raise UsageError("The same model is given twice.")
        if label in found:
            raise UsageError(f"Two models are called {label}. Give one `name=` in define_model.")
        found[label] = model
    return found


def labelled(given: Models) -> dict[str, Model]:
    """The models of a comparison, with the task that they share."""
    if len(models := by_label(given)) < 2:
        raise UsageError("A comparison needs at least two models.")
    if len({model.task.name for model in models.values()}) > 1:
        tasks = ", ".join(f"{label}: {model.task.name}" for label, model in models.items())
        raise UsageError(
            f"These models are of different tasks, so they cannot be compared ({tasks})."
        )
    shared = zip(models.items(), shared_tasks([m.task for m in models.values()]), strict=True)
    return {label: replace(model, task=task) for (label, model), task in shared}


def method_for(models: Mapping[str, Model], method: Method | str | None) -> Method:
    likelihoods = [model.log_likelihood for model in models.values()]
    # A density of other responses, or of the same ones on another scale, is off by an unknown sum.
    alike = (
        len({frozenset(f.of) if isinstance(f, OwnLikelihood) else None for f in likelihoods}) == 1
    )
    chosen = registry.method_for(list(models.values()), method, alike)
    if chosen.uses_likelihood and not alike:
        raise UsageError(
            "These likelihoods may not be of the same responses on the same scale. Your own can "
            "be compared only with others of your own that take the same responses. Use "
            "--method abc."
        )
    return chosen


def conditions_of(models: Mapping[str, Model]) -> list[str]:
    """A column that any model varies by splits the statistics of them all."""
    return [column for model in models.values() for column in model.varied.values()]


def bind_all(
    data: TrialTable, models: Mapping[str, Model], method: Method
) -> tuple[Study, Problems, dict[str, str]]:
    """The first model's study, every problem, and who cannot be fitted.

    The study ignores only the columns that every model does.
    """
    conditions = conditions_of(models)
    studies = {
        label: Study.of(
            data, one, conditions=conditions, assume_feedback=_has_twin_without_prior(one, models)
        )
        for label, one in models.items()
    }
    problems: Problems = {}
    failures: dict[str, str] = {}
    for label, study in studies.items():
        problems[label], failed = runs.bind(study)
        failures |= failed
    (first, reference), *others = problems.items()
    for label, bound in others:
        for participant in sorted(reference.keys() & bound.keys()):
            _require_the_same_data(
                {first: reference[participant], label: bound[participant]}, method
            )
    ignored = {
        role: column
        for role, column in data.roles.items()
        if all(role in study.ignored for study in studies.values())
    }
    return replace(studies[first], ignored=ignored), problems, failures


def _has_twin_without_prior(model: Model, rivals: Mapping[str, Model]) -> bool:
    """If so, a model that was free to find no feedback would turn into that rival."""
    stated = any(
        split_name(name)[0] == "had_feedback" for name in [*model.overrides, *model.varied]
    )
    twins = (rival for rival in rivals.values() if rival.parameters == model.parameters)
    return (
        model.uses_adaptive_prior and not stated and not all(t.uses_adaptive_prior for t in twins)
    )


def _require_the_same_data(pair: dict[str, Problem], method: Method) -> None:
    (first, one), (second, other) = pair.items()
    participant, remedy = one.trials.participant, "give the models the same settings"
    if not np.array_equal(one.trials.scored, other.trials.scored):
        raise UsageError(
            f"{first} scores {one.trials.scored.sum()} of participant {participant}'s trials and "
            f"{second} scores {other.trials.scored.sum()}. Evidence from different trials cannot "
            f"be compared: {remedy}."
        )
    if not method.uses_likelihood:
        if not np.array_equal(one.observed, other.observed, equal_nan=True):
            raise UsageError(
                f"{first} and {second} summarise participant {participant} differently, and "
                f"evidence on different statistics cannot be compared: {remedy}."
            )
        for label, problem in pair.items():
            if not problem.free:
                raise UsageError(f"{label} has no free parameter. Give one a narrow prior.")
