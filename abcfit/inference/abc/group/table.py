"""A study's table of simulations: each row is on one person's design, and all share the columns."""

from collections import Counter
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from abcfit.core.errors import FitError
from abcfit.core.problem import Problem
from abcfit.inference.abc.scaling import Scaling, typical
from abcfit.inference.method import Context
from abcfit.summaries.summary import Statistic

# People whose numbers of trials are within this ratio calibrate each other's summaries.
_ALIKE = 1.5


@dataclass(frozen=True)
class Table:
    latent: np.ndarray
    person: np.ndarray
    simulated: np.ndarray
    observed: np.ndarray
    """Both are standardised and have no gaps. This has a row for each person."""

    @classmethod
    def of(
        cls, problems: Sequence[Problem], latent: np.ndarray, person: np.ndarray, context: Context
    ) -> Self:
        """`person` is sorted, and says on whose design to simulate each row of `latent`."""
        statistics, places = _aligned(problems)
        simulated = np.full((len(latent), len(statistics)), np.nan)
        observed = np.full((len(problems), len(statistics)), np.nan)

        chunks = []
        for index, problem in enumerate(problems):
            observed[index, places[index]] = problem.observed
            rows, size = np.flatnonzero(person == index), context.simulations(problem).chunk
            chunks += np.split(rows, range(size, len(rows), size))

        def simulate(rows: np.ndarray) -> None:
            index, rng = person[rows[0]], context.streams.generator("chunk", int(rows[0]))
            values = problems[index].from_latent(latent[rows])
            simulated[rows[:, None], places[index]] = problems[index].statistics(values, rng)
            context.on_progress(len(rows))

        list(context.pool.map(simulate, chunks))
        usable = np.isfinite(simulated).any(axis=1)
        if usable.mean() < 0.5:
            raise FitError(f"{np.mean(~usable):.0%} of the simulations failed. Check the priors.")
        simulated = simulated[usable]
        scaling = Scaling(simulated, typical(simulated), statistics)
        return cls(latent[usable], person[usable], scaling(simulated), scaling(observed))


def like_designs(problems: Sequence[Problem]) -> np.ndarray:
    """For each person; equal for those with the same conditions and about as many trials."""
    numbers, firsts = np.zeros(len(problems), int), list[tuple[Hashable, int]]()
    counts = [int(problem.trials.scored.sum()) for problem in problems]
    for index in np.argsort(counts, kind="stable")[::-1].tolist():
        summary = problems[index].summary
        kind = (
            frozenset(one.condition for one in summary.statistics),
            *problems[index].trials.responses,
        )
        near = [
            n for n, (k, most) in enumerate(firsts) if k == kind and most <= _ALIKE * counts[index]
        ]
        if not near:
            firsts.append((kind, counts[index]))
        numbers[index] = near[0] if near else len(firsts) - 1
    return numbers


def _aligned(problems: Sequence[Problem]) -> tuple[list[Statistic], list[list[int]]]:
    """Everyone's statistics, and where each person's stand among them."""
    found: dict[Hashable, tuple[int, Statistic]] = {}
    places = [
        [found.setdefault(key, (len(found), one))[0] for key, one in _keyed(problem)]
        for problem in problems
    ]
    return [statistic for _, statistic in found.values()], places


def _keyed(problem: Problem) -> Iterator[tuple[Hashable, Statistic]]:
    """Bins along an axis have their own edges for each person, so they match by their order."""
    seen = Counter[Hashable]()
    for one in problem.summary.statistics:
        key = one.name if np.isnan(one.level) else (one.name.partition(" [")[0], one.condition)
        seen[key] += 1
        yield (key, seen[key]), one
