"""Folds and bootstraps over whole *clusters*: sessions, contiguous blocks or single trials.

Neighbouring trials' errors are correlated, so resampling trials makes intervals too narrow, and
lets a flexible model pass for a good one.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy import stats

from abcfit.core.errors import FitError
from abcfit.core.problem import Problem
from abcfit.core.trials import Trials

FEWEST_CLUSTERS, BLOCKS = 5, 12

Levels = Mapping[str, np.ndarray]
"""For names such as `beta[late]`, the scored trials that they apply to."""


def varying_levels(problem: Problem) -> Levels:
    """Of the free parameters. A level that this participant has no scored trial of is left out."""
    levels = {free.name: problem.scope(free) for free in problem.free}
    return {name: own for name, own in levels.items() if own is not None and own.any()}


@dataclass(frozen=True)
class Clusters:
    kind: str
    starts: np.ndarray
    """Where each cluster begins among the scored trials."""

    @classmethod
    def of(cls, trials: Trials, resample: str, fewest: int = 0) -> Self:
        """Each task has its own, so that every fold can have some of each."""
        kinds, starts, first = [], [], 0
        for part in trials.parts.values():
            own = cls._of_a_task(part, resample, fewest)
            kinds.append(own.kind)
            starts.append(first + own.starts)
            first += part.scored.sum()
        return cls(" and ".join(dict.fromkeys(kinds)), np.concatenate(starts))

    @classmethod
    def _of_a_task(cls, trials: Trials, resample: str, fewest: int) -> Self:
        if resample == "trials":
            return cls("trials", np.arange(trials.scored.sum()))
        session = np.cumsum(trials.session_start)[trials.scored]
        starts = np.unique(session, return_index=True)[1]
        if len(starts) >= max(FEWEST_CLUSTERS, fewest):
            return cls("sessions", starts)
        return cls.blocks(len(session), max(BLOCKS, fewest))

    @classmethod
    def blocks(cls, trials: int, count: int) -> Self:
        return cls("contiguous blocks", np.unique(np.arange(count) * trials // count))

    @classmethod
    def for_bootstrap(cls, problem: Problem, resample: str) -> Self:
        """Small enough that every level of a varying parameter has several to be drawn from."""
        clusters, levels, count = cls.of(problem.trials, resample), varying_levels(problem), BLOCKS
        scored = int(problem.trials.scored.sum())
        wanted = min(FEWEST_CLUSTERS, scored, *(inside.sum() for inside in levels.values()))
        while clusters.fewest_in(levels) < wanted:
            clusters, count = cls.blocks(scored, count), 2 * count
        return clusters

    def __len__(self) -> int:
        return len(self.starts)

    def sums(self, values: np.ndarray) -> np.ndarray:
        """Totals by cluster, along the last axis."""
        return np.add.reduceat(values, self.starts, axis=-1)

    def containing(self, trials: np.ndarray) -> np.ndarray:
        """The cluster of each of these scored trials."""
        return np.searchsorted(self.starts, trials, "right") - 1

    def fewest_in(self, levels: Levels) -> int:
        """How many clusters the rarest level occurs in."""
        counts = (np.count_nonzero(self.sums(1 * inside)) for inside in levels.values())
        return int(min(counts, default=len(self)))

    def bootstrap(self, size: int, levels: Levels, rng: np.random.Generator) -> np.ndarray:
        """How often each is drawn, as (replicates, clusters). No replicate lacks a level."""
        weights, lacking = np.empty((size, len(self))), np.ones(size, bool)
        while lacking.any():
            chances = np.full(len(self), 1 / len(self))
            weights[lacking] = rng.multinomial(len(self), chances, lacking.sum())
            lacking = self.lack_a_level(weights, levels)
        return weights

    def lack_a_level(self, weights: np.ndarray, levels: Levels) -> np.ndarray:
        """For each row of `weights`."""
        present = np.reshape([self.sums(1 * inside) for inside in levels.values()], (-1, len(self)))
        return (weights @ present.T == 0).any(axis=1)

    def held_out(self, folds: int, shuffle: bool, rng: np.random.Generator) -> np.ndarray:
        """Whether each cluster is held out, as (folds, clusters)."""
        if len(self) < folds:
            raise FitError(f"{len(self)} scored trials are too few for {folds} folds.")
        fold = np.arange(len(self)) % folds
        if shuffle or self.kind == "trials":
            fold = rng.permutation(fold)
        return fold == np.arange(folds)[:, None]


def tail_probability(clusters: int, level: float = 0.95) -> float:
    """The bootstrap quantile of an interval, expanded for few clusters (Hesterberg, 2015)."""
    student = stats.t.ppf((1 - level) / 2, clusters - 1)
    return float(stats.norm.cdf(np.sqrt(clusters / (clusters - 1)) * student))


def bootstrap_interval(draws: np.ndarray, clusters: int, level: float = 0.95) -> np.ndarray:
    """Lower and upper limits, as (2, parameters). A single draw has none."""
    if len(draws) == 1:
        return np.full((2, draws.shape[1]), np.nan)
    tail = tail_probability(clusters, level)
    return np.quantile(draws, [tail, 1 - tail], axis=0, method="inverted_cdf")
