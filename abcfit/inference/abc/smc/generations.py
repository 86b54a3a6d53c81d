"""The generations of ABC-SMC, as whole arrays: propose, simulate, accept, weigh."""

import math
import time
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy import special

from abcfit.core.errors import FitError
from abcfit.inference import weighted
from abcfit.inference.abc.adjustment import adjust
from abcfit.inference.abc.latent import LatentSpace
from abcfit.inference.abc.scaling import failed
from abcfit.inference.simulations import Simulations

from .distances import Distance
from .proposal import Proposal

_ROUND = 16_384
# The distance learns from this many of the latest simulations, so memory stays flat.
_REMEMBERED = 16_000
# A generation opens with at most this many proposals for each usable simulation that it wants.
_MOST_TRIES = 4


@dataclass(frozen=True)
class Budget:
    simulations: int
    until: float
    """On the clock `time.monotonic`."""


@dataclass(frozen=True)
class _Rows:
    """Arrays with a row for each simulation."""

    latent: np.ndarray

    def __len__(self) -> int:
        return len(self.latent)

    def __getitem__(self, rows: slice | np.ndarray) -> Self:
        return type(self)(*(values[rows] for values in vars(self).values()))

    @classmethod
    def joined(cls, parts: Sequence[Self]) -> Self:
        return cls(*map(np.concatenate, zip(*(vars(part).values() for part in parts), strict=True)))


@dataclass(frozen=True)
class Batch(_Rows):
    statistics: np.ndarray


@dataclass(frozen=True)
class Measured(_Rows):
    deviations: np.ndarray
    distances: np.ndarray

    @classmethod
    def of(cls, batch: Batch, distance: Distance, rng: np.random.Generator) -> Self:
        deviations = distance.deviations(batch.statistics, rng)
        return cls(batch.latent, deviations, distance.norm(deviations))

    def within(self, epsilon: float) -> Self:
        return self[self.distances <= epsilon]


@dataclass(frozen=True)
class Generation:
    accepted: Measured
    accepted_weights: np.ndarray
    adjusted: np.ndarray
    weights: np.ndarray
    epsilon: float
    proposals: int
    distance: Distance


class OutOfBudgetError(Exception):
    """A generation could not be finished. The message says why."""


class Generations:
    def __init__(self, simulations: Simulations, budget: Budget) -> None:
        self.simulations, self.budget = simulations, budget
        self.problem = simulations.problem
        self.rng = simulations.streams.generator("generations")
        self.space = LatentSpace.of(self.problem)
        self.finished: list[Generation] = []
        self.failures = self._start = 0
        sizes = len(self.problem.free), len(self.problem.observed)
        self.recent = Batch(*(np.empty((0, size)) for size in sizes))
        self.opening = Measured(*np.empty((3, 0)))

    def branch(self, simulations: Simulations, budget: Budget) -> Self:
        """Another run, which goes on from where this one stands now."""
        run = type(self)(simulations, budget)
        run.finished, run.recent = list(self.finished), self.recent
        return run

    def open(self, proposal: Proposal, size: int) -> Batch:
        """A generation's first usable simulations. The first generation's are the prior's table."""
        self._start, batches = self.simulations.count, list[Batch]()
        while (needed := size - sum(map(len, batches))) > size / 10:
            tried = self.simulations.count - self._start
            if batches and (tried >= _MOST_TRIES * size or not self._left or not any(batches)):
                break
            # A small first round, so that a fault shows at once.
            wanted = needed if self.finished or batches else 2 * self.simulations.chunk
            batches.append(self._simulate(proposal, wanted))
        if (usable := sum(map(len, batches))) >= min(size, self.simulations.count) / 8:
            return Batch.joined(batches)
        if not self.finished:
            raise FitError.from_failed_prior(self.failures, self.simulations.count)
        raise OutOfBudgetError(f"all but {usable} simulations of a generation failed")

    def finish(
        self, size: int, proposal: Proposal, distance: Distance, epsilon: float, most: int
    ) -> None:
        """Accept `size` particles, from the opening and then from up to `most` proposals."""
        kept = [self.opening.within(epsilon)]
        while (accepted := sum(map(len, kept))) < size:
            if (tried := self.simulations.count - self._start) >= most:
                raise OutOfBudgetError("too few simulations came close to the data")
            needed = 1.05 * (size - accepted) * (tried + size) / (accepted + size / 10)
            if len(batch := self._simulate(proposal, needed)):
                kept.append(Measured.of(batch, distance, self.rng).within(epsilon))

        near = Measured.joined(kept)[:size]
        adjusted = adjust(near.latent, near.deviations, self.space)
        before, after = (special.softmax(proposal.log_weights(z)) for z in (near.latent, adjusted))
        # Adjustment throws the odd draw far out, where the proposal is thin.
        after = weighted.truncated(after)
        tried = self.simulations.count - self._start
        self.finished.append(Generation(near, before, adjusted, after, epsilon, tried, distance))

    @property
    def _left(self) -> int:
        return max(self.budget.simulations - self.simulations.count, 0)

    def _round_size(self) -> int:
        # Under a time limit, the clock must be read often.
        return _ROUND if math.isinf(self.budget.until) else 2 * self.simulations.chunk

    def _simulate(self, proposal: Proposal, needed: float) -> Batch:
        """One round toward the `needed` number, if the budget allows."""
        count, pair = self.simulations.count, 2 * self.simulations.chunk
        if self.finished and time.monotonic() > self.budget.until:
            raise OutOfBudgetError("the time budget ran out")
        if not self._left:
            raise OutOfBudgetError("the simulation budget ran out")
        size = min(math.ceil(needed / pair) * pair, self._round_size(), self._left)
        if not self.finished:
            return self._remember(*self.simulations.from_prior(count, count + size))
        latent = proposal.sample(size, self.rng)
        return self._remember(latent, self.simulations(self.problem.from_latent(latent)))

    def _remember(self, latent: np.ndarray, statistics: np.ndarray) -> Batch:
        good = ~failed(statistics, self.problem.observed, self.problem.summary.statistics)
        self.failures += int(np.sum(~good))
        batch = Batch(latent, statistics)[good]
        self.recent = Batch.joined([self.recent, batch])[-_REMEMBERED:]
        return batch
