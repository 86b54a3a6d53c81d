"""One simulated study: draw its people, simulate their responses, and fit them as `fit` would."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import NamedTuple

import numpy as np
import pandas as pd

from abcfit.core.errors import FitError, UsageError
from abcfit.core.model import Model
from abcfit.core.problem import Free, Problem
from abcfit.core.rng import Streams
from abcfit.datasets import DataError, read
from abcfit.execution import Part, runs
from abcfit.execution.job import decode, encode
from abcfit.fitting.hierarchical.population import group_quantities
from abcfit.fitting.hierarchical.quantities import quantities
from abcfit.inference.group.hierarchy import Hierarchy, Record
from abcfit.inference.method import Context, Method
from abcfit.simulation import simulated_table
from abcfit.tasks.study import Study

from .designs import Generated, Resampled
from .population import usual_value
from .truth import Key, covariance_for, effects_for

# A true value this small, as a share of its interval, is a rounding error's distance from 0.
_ZERO = 1e-4


class Size(NamedTuple):
    people: int
    trials: int


@dataclass(frozen=True)
class Plan:
    model: Model
    method: Method
    design: Generated | Resampled
    recorded: Sequence[str]
    """The responses that a study keeps."""

    def unanswered(self, size: Size, streams: Streams) -> Study:
        table = self.design.table(size.people, size.trials, streams.generator("design"))
        return Study.of(table, self.model, with_responses=False, hierarchical=True)

    def stand_in(self, study: Study, values: Mapping[str, float], streams: Streams) -> Hierarchy:
        """Everyone is typical. This shows what a fit would estimate, and what it would refuse."""
        problems = _fixed_problems(study, usual_value)
        for problem in problems:
            problem.fixed |= {name: one for name, one in values.items() if name in problem.fixed}
        return self.answered(study, problems, np.empty((len(problems), 0)), streams)

    def answered(
        self, study: Study, problems: Sequence[Problem], latent: np.ndarray, streams: Streams
    ) -> Hierarchy:
        """The responses go through a table, so that priors and statistics follow them."""
        responses = []
        for problem, own in zip(problems, latent, strict=True):
            rng = streams.generator("responses", problem.trials.participant)
            batch = problem.simulate(problem.from_latent(own[None]), rng)
            responses.append((problem.trials, {r: batch[r] for r in self.recorded if r in batch}))
        table = read(simulated_table(study, responses))
        study = Study.of(table, self.model, hierarchical=True)
        bound = runs.bind(study)[0]
        prepared = [self.method.prepare(bound[name]) for name in sorted(bound)]
        if not all(problem.free for problem in prepared):
            raise UsageError("Every parameter is fixed, so there is nothing to recover.")
        return Hierarchy.pooling(study, prepared)


def generating(study: Study, free: Sequence[Free]) -> Hierarchy:
    """People who differ in these parameters, and have the others' defaults."""
    problems = _fixed_problems(study, lambda one, trials: one.parameter.default_value(trials))
    for problem in problems:
        problem.free = list(free)
    return Hierarchy.pooling(study, problems)


def attempt(
    plan: Plan,
    free: Sequence[Free],
    population: Mapping[Key, float],
    size: Size,
    number: int,
    context: Context,
) -> Part:
    streams = context.streams.branch("study", *size, number)
    try:
        study = plan.unanswered(size, streams)
        world = generating(study, free)
        effects, covariance = effects_for(world, population), covariance_for(world, population)
        latent = world.loadings @ effects
        deviations = streams.generator("people").standard_normal((len(world), len(covariance)))
        latent[:, world.personal] += deviations @ np.linalg.cholesky(covariance).T
        hierarchy = plan.answered(study, world.problems, latent, streams)
    except (UsageError, DataError) as error:  # by chance, since the stand-in passed
        raise FitError(str(error)) from error

    run = partial(_in_turn, replace(context, streams=streams, check=False))
    posterior = plan.method.fit_group(hierarchy, run)
    draws = {(q.parameter, q.quantity, q.term): q.draws for q in group_quantities(posterior)}
    rows = []
    for true in quantities(world, effects[None], covariance[None]):
        if (key := (true.parameter, true.quantity, true.term)) in draws:
            estimate, lower, upper = np.quantile(draws[key], [0.5, 0.025, 0.975])
            truth = true.draws[0] if abs(true.draws[0]) > _ZERO * (upper - lower) else 0.0
            rows.append((*key, truth, estimate, lower, upper))
    columns = ["parameter", "quantity", "term", "truth", "estimate", "lower", "upper"]
    record = {
        "fitted": len(posterior.hierarchy),
        "n_simulations": posterior.record["n_simulations"] + size.people,
        "description": posterior.description,
    }
    return Part(record, {"estimates": pd.DataFrame(rows, columns=columns)})


def _fixed_problems(study: Study, value: Callable[..., float]) -> list[Problem]:
    problems = [study.problem(participant) for participant in study.table.participants]
    for problem in problems:
        problem.fixed |= {free.name: value(free, problem.trials) for free in problem.free}
        problem.free = []
    return problems


def _in_turn(
    context: Context, step: str, works: Sequence[Callable[[Context], Record]]
) -> list[Record]:
    """Records pass through JSON, as they do between a fit's own jobs."""
    records = []
    for number, work in enumerate(works):
        record = work(replace(context, streams=context.streams.branch(step, number)))
        part = decode(encode(Part(record, {})))
        assert isinstance(part, Part)
        records.append(part.record)
    return records
