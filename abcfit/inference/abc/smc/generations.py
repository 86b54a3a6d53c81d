"""The generations of ABC-SMC, as whole arrays: propose, simulate, accept, weigh."""

import math
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy import special

from abcfit.core.errors import FitError
from abcfit.inference.abc.adjustment import adjust
from abcfit.inference.abc.latent import LatentSpace
from abcfit.inference.abc.scaling import failed
from abcfit.inference.simulations import Simulations

from .distances import Distance
from .proposal import Proposal

_ROUND = 16_384
# The distance learns from this many of the latest simulations, so memory stays flat.
_REMEMBERED = 24_000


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

    def run_pilot(self, size: int, fewest: int) -> None:
        """Simulate from the prior, for at most a quarter of the time once there are `fewest`."""
        until = time.monotonic() + (self.budget.until - time.monotonic()) / 4
        step = 2 * self.simulations.chunk  # a small first round, so that a fault shows at once
        while (done := self.simulations.count) < size:
            self._remember(*self.simulations.from_prior(done, min(done + step, size)))
            if not len(self.recent) or (len(self.recent) >= fewest and time.monotonic() > until):
                break
            step = self._round_size()
        if len(self.recent) < min(fewest, size) / 4:
            raise FitError.from_failed_prior(self.failures, self.simulations.count)

    def begin(self, proposal: Proposal, size: int, learn: Callable[[], Distance]) -> Distance:
        """Simulate a generation's first `size` proposals while another core learns its distance.

        The first generation takes the pilot instead, and a third as many again.
        """
        learned = self.simulations.pool.start(learn)
        try:
            opening = self._opening(proposal, size)
        finally:
            distance = learned()  # no thread may outlive its fit
        self.opening = self._measure(opening, distance)
        return distance

    def _opening(self, proposal: Proposal, size: int) -> Batch:
        count = self.simulations.count
        if not self.finished:
            self._remember(*self.simulations.from_prior(count, count + count // 3))
            return self.recent
        self._start, batches = count, []
        while (needed := count + size - self.simulations.count) > 0:
            batches.append(self._simulate(proposal, needed))
        if not any(batches):
            raise OutOfBudgetError("every simulation of a generation failed")
        return Batch.joined(batches)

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
                kept.append(self._measure(batch, distance).within(epsilon))

        near = Measured.joined(kept)[:size]
        adjusted = adjust(near.latent, near.deviations, self.space)
        before, after = (special.softmax(proposal.log_weights(z)) for z in (near.latent, adjusted))
        tried = self.simulations.count - self._start
        self.finished.append(Generation(near, before, adjusted, after, epsilon, tried, distance))

    def _measure(self, batch: Batch, distance: Distance) -> Measured:
        deviations = distance.deviations(batch.statistics, self.rng)
        return Measured(batch.latent, deviations, distance.norm(deviations))

    def _round_size(self) -> int:
        # Under a time limit, the clock must be read often.
        return _ROUND if math.isinf(self.budget.until) else 8 * self.simulations.chunk

    def _simulate(self, proposal: Proposal, needed: float) -> Batch:
        """One round toward the `needed` number, if the budget allows."""
        left, pair = self.budget.simulations - self.simulations.count, 2 * self.simulations.chunk
        if self.finished and time.monotonic() > self.budget.until:
            raise OutOfBudgetError("the time budget ran out")
        if left <= 0:
            raise OutOfBudgetError("the simulation budget ran out")
        size = min(math.ceil(needed / pair) * pair, self._round_size(), left)
        latent = proposal.sample(size, self.rng)
        return self._remember(latent, self.simulations(self.problem.from_latent(latent)))

    def _remember(self, latent: np.ndarray, statistics: np.ndarray) -> Batch:
        good = ~failed(statistics, self.problem.observed, self.problem.summary.statistics)
        self.failures += int(np.sum(~good))
        batch = Batch(latent, statistics)[good]
        self.recent = Batch.joined([self.recent, batch])[-_REMEMBERED:]
        return batch
