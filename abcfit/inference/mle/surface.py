"""The log-likelihood of a group of participants, as a function of the values to search for."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from abcfit.core.likelihood import NormalRegression
from abcfit.core.problem import Free, Problem
from abcfit.inference.resampling import Clusters

from .censoring import Tail, solve_censored
from .least_squares import Bounds, Cell, Term, Values, solve


@dataclass(frozen=True)
class Member:
    """A participant in a group."""

    problem: Problem
    clusters: Clusters
    quantities: np.ndarray
    """For each free parameter, its place among the group's quantities."""


def has_closed_form(free: Free, problem: Problem) -> bool:
    form = problem.model.log_likelihood
    if not isinstance(form, NormalRegression) or problem.is_serial or problem.predictors:
        return False
    solvable = form.sd, form.intercept, form.slope
    return free.parameter.name in solvable and free.prior.scale != "integer"


@dataclass(frozen=True)
class Surface:
    members: Sequence[Member]
    weights: Sequence[np.ndarray]
    """For each member, how often each cluster counts, as (resamples, clusters)."""
    base: np.ndarray
    """Values of all the group's quantities. Those neither searched nor solved stay as they are."""
    searched: Sequence[int]
    solved: Sequence[int]
    bounds: Bounds

    def __call__(self, points: np.ndarray) -> np.ndarray:
        """The log-likelihood at each point, as (points, resamples)."""
        resamples = len(self.weights[0])
        width = resamples * max(len(self.members), len(self.solved) ** 2)
        parts = [self._evaluate(chunk)[0] for chunk in self._longest.in_chunks(points, width)]
        return np.nan_to_num(np.concatenate(parts), nan=-np.inf, neginf=-np.inf)

    def completed(self, point: np.ndarray) -> np.ndarray:
        """All quantities at one point, as (resamples, quantities)."""
        values = np.tile(self._filled(point[None]), (len(self.weights[0]), 1))
        every, by_trial = (
            np.arange(len(values)),
            any(m.problem.censored.any() for m in self.members),
        )
        for rows in self._longest.in_chunks(every) if by_trial else [every]:
            for quantity, solution in self.only(rows)._evaluate(point[None], True)[1].items():
                values[rows, quantity] = solution[0]
        return values

    def only(self, resamples: np.ndarray) -> "Surface":
        return replace(self, weights=[member[resamples] for member in self.weights])

    def averaged(self) -> "Surface":
        return replace(self, weights=[one.mean(axis=0, keepdims=True) for one in self.weights])

    @property
    def _longest(self) -> Problem:
        return max((member.problem for member in self.members), key=lambda one: len(one.trials))

    def _filled(self, points: np.ndarray) -> np.ndarray:
        values = np.tile(self.base, (len(points), 1))
        values[:, self.searched] = points
        return values

    def _evaluate(self, points: np.ndarray, exactly: bool = False) -> tuple[np.ndarray, Values]:
        values, pairs = self._filled(points), list(zip(self.members, self.weights, strict=True))
        if self.solved:
            parts = [part for pair in pairs for part in self._cells(*pair, values)]
            cells = [cell for cell, _ in parts]
            if tails := {index: tail for index, (_, tail) in enumerate(parts) if tail}:
                return solve_censored(cells, tails, self.bounds, exactly)
            return solve(cells, self.bounds)
        total = np.zeros((len(points), len(self.weights[0])))
        for member, weights in pairs:
            by_cluster = member.clusters.sums(
                member.problem.log_likelihood(values[:, member.quantities])
            )
            impossible = ~np.isfinite(by_cluster)  # and harmless where its cluster's weight is 0
            total += np.where(impossible, 0, by_cluster) @ weights.T
            total[impossible @ weights.T > 0] = -np.inf
        return total, {}

    def _cells(
        self, member: Member, weights: np.ndarray, values: np.ndarray
    ) -> Iterator[tuple[Cell, Tail | None]]:
        """A cell for each condition, with its censored trials apart."""
        problem, form = member.problem, member.problem.model.log_likelihood
        assert isinstance(form, NormalRegression)
        arguments = problem.arguments(values[:, member.quantities])
        x = np.asarray(form.predictor(problem.trials, arguments), float)
        y = form.target(problem.trials)[None]
        products = [np.ones_like(y), x, y, x * x, x * y, y * y]
        place = dict(zip((f.name for f in problem.free), member.quantities.tolist(), strict=True))

        def term(parameter: str | None, condition: int, otherwise: float) -> Term:
            if parameter is None:
                return np.array(otherwise)
            column = condition if len(problem.columns[parameter]) > 1 else 0
            quantity = place.get(problem.columns[parameter][column], -1)
            return quantity if quantity in self.solved else arguments[parameter][:, [column]]

        conditions, censored = (problem.trials.condition[problem.trials.scored], problem.censored)
        for c in np.unique(conditions).tolist():
            exact = (conditions == c) & ~censored
            sums = np.empty((6, len(values), len(weights)))
            for row, product in enumerate(products):
                sums[row] = (
                    member.clusters.sums(product if exact.all() else product * exact) @ weights.T
                )
            terms = term(form.intercept, c, 0), term(form.slope, c, 1), term(form.sd, c, 1)
            tail = None
            if len(rows := np.flatnonzero((conditions == c) & censored)):
                clusters, starts = np.unique(member.clusters.containing(rows), return_index=True)
                tail = Tail(x[:, None, rows], y[0, rows], starts, weights[:, clusters])
            yield Cell(sums, sums[0, 0], *terms), tail
