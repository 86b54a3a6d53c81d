"""The models of a comparison: their labels, their method, and the same data for them all."""

import itertools
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from abcfit.core.errors import UsageError
from abcfit.core.model import Model, require_model
from abcfit.core.problem import Problem
from abcfit.datasets import TrialTable
from abcfit.datasets.joint import qualified
from abcfit.execution import runs
from abcfit.inference import registry
from abcfit.inference.method import CrossValidating, Method
from abcfit.messages import listed, option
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
    """Each with the responses that they all predict, and the columns and statistics of them all."""
    if len(models := by_label(given)) < 2:
        raise UsageError("A comparison needs at least two models.")
    if len({model.task.name for model in models.values()}) > 1:
        tasks = ", ".join(f"{label}: {model.task.name}" for label, model in models.items())
        raise UsageError(
            f"These models are of different tasks, so they cannot be compared ({tasks})."
        )
    parts = {
        task: _alike({label: model.parts[task] for label, model in models.items()})
        for task in next(iter(models.values())).parts
    }
    return {
        label: model.with_parts({task: own[label] for task, own in parts.items()})
        for label, model in models.items()
    }


def _alike(models: dict[str, Model]) -> dict[str, Model]:
    every = list(models.values())
    returns = tuple(role for role in every[0].predicts if all(role in m.predicts for m in every))
    if not returns:
        raise UsageError("These models return no response in common, so they cannot be compared.")
    columns = [name for one in every for name in one.columns if name not in one.task.reads]
    formulas = tuple(dict.fromkeys(pair for one in every for pair in one.formulas.items()))
    summarisers = [summariser for one in every for summariser in one.task.summarisers]
    for summariser, (label, model) in itertools.product(summarisers, models.items()):
        if ranked := [role for role in summariser.responses if role in model.ordinal]:
            raise UsageError(
                f"{summariser.name} summarises {ranked[0]}, but {label} predicts only the order of "
                "ratings, not their values. Drop that summary in order to compare them."
            )
    return {
        label: replace(
            model,
            task=model.task.for_models(returns, summarisers),
            columns=tuple(dict.fromkeys([*columns, *model.columns])),
            returns=returns,
            rival_formulas=formulas,
        )
        for label, model in models.items()
    }


def method_for(
    models: Mapping[str, Model], method: Method | str | None, recorded: Collection[str]
) -> Method:
    """By likelihood only if the densities are alike: otherwise they differ by an unknown sum."""
    likelihoods = {k: model.log_likelihood for k, model in models.items() if model.log_likelihood}
    pairs = itertools.pairwise(likelihoods)
    unlike = [(a, b) for a, b in pairs if not likelihoods[a].is_comparable(likelihoods[b])]
    chosen = registry.method_for(list(models.values()), method, recorded, not unlike)
    if not chosen.can_share and any(model.shared for model in models.values()):
        raise UsageError("Only maximum likelihood compares models that share parameters.")
    if not chosen.uses_likelihood:
        return chosen
    if unlike:
        scored = ", and ".join(f"{k}'s is {likelihoods[k].description}" for k in unlike[0])
        raise UsageError(
            f"Likelihoods must be of the same responses on the same scale, but {scored}. State a "
            f"scale with `distribution` in define_model, or use {option('method', 'abc')}."
        )
    for name in (setting.name for setting in next(iter(likelihoods.values())).scale.settings):
        used = {model.settings[name]: label for label, model in models.items()}
        if len(used) > 1:
            stated = listed(f"{label} has {name}={value}" for value, label in used.items())
            raise UsageError(
                f"{stated}. Their likelihoods cannot be compared: give the models the same {name}."
            )
    return chosen


def conditions_of(models: Mapping[str, Model]) -> list[str]:
    """A column that any model varies by splits the statistics of them all."""
    parts = [pair for model in models.values() for pair in model.parts.items()]
    return [qualified(task, column) for task, part in parts for column in part.varied.values()]


def bind_all(
    data: TrialTable, models: Mapping[str, Model], method: Method
) -> tuple[Study, Problems, dict[str, str]]:
    """The first model's study, every problem, and who cannot be fitted.

    The study ignores only the columns that every model does.
    """
    conditions = conditions_of(models)
    studies = {
        label: Study.of(data, one.among(models.values()), conditions=conditions)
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
            pair = {first: reference[participant], label: bound[participant]}
            _require_the_same_data(pair, method)
    unused = set(data.roles).intersection(*(study.ignored for study in studies.values()))
    ignored = {role: column for role, column in data.roles.items() if role in unused}
    return replace(studies[first], ignored=ignored), problems, failures


def _require_the_same_data(pair: dict[str, Problem], method: Method) -> None:
    (first, one), (second, other) = pair.items()
    participant, remedy = one.trials.participant, "give the models the same settings"
    if not np.array_equal(one.trials.scored, other.trials.scored):
        raise UsageError(
            f"{first} scores {one.trials.scored.sum()} of participant {participant}'s trials and "
            f"{second} scores {other.trials.scored.sum()}. Evidence from different trials cannot "
            f"be compared: {remedy}."
        )
    if not method.uses_likelihood and not np.array_equal(one.observed, other.observed, True):
        raise UsageError(
            f"{first} and {second} summarise participant {participant} differently, and "
            f"evidence on different statistics cannot be compared: {remedy}."
        )
    if not isinstance(method, CrossValidating):
        for label, problem in pair.items():
            if not method.prepare(problem).free:
                raise UsageError(f"{label} has no free parameter. Give one a narrow prior.")
