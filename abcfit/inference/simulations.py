"""Simulating in chunks, which threads share. The kernels release the GIL."""

import threading
from collections.abc import Callable, Hashable, Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager
from functools import cached_property, lru_cache
from typing import Any, Protocol, TypeVar

import numpy as np

from abcfit.core.findings import Finding
from abcfit.core.problem import Problem
from abcfit.core.rng import Streams
from abcfit.simulators.lanes import GROUP, LANES
from abcfit.summaries.summary import Responses

# A comparison visits its models in turn, so with fewer it would simulate each one's table anew.
_DESIGNS_REMEMBERED = 16

T = TypeVar("T")

OnInterim = Callable[[Iterable[Finding], int], None]
"""Takes a fit's findings so far, and the simulations that it has spent. It may raise, to end a fit
that must be made again with wider priors, so a method calls it before work that would be wasted.
"""


def carry_on(findings: Iterable[Finding], spent: int) -> None:
    """The `OnInterim` of a fit whose priors stay as they are."""


class Pool(Protocol):
    def map(self, function: Callable[[Any], T], items: Iterable[Any], /) -> Iterable[T]: ...

    def idle(self) -> AbstractContextManager[None]:
        """Lend this thread's core to others while it waits."""


@lru_cache(_DESIGNS_REMEMBERED)
def _caches(design: Hashable) -> tuple[threading.RLock, dict[Hashable, Any]]:
    return threading.RLock(), {}


class Simulations:
    """Simulates statistics in chunks, each with its own stream, so workers cannot change them."""

    def __init__(
        self,
        problem: Problem,
        streams: Streams,
        pool: Pool,
        on_progress: Callable[[int], object] = lambda count: None,
        on_interim: OnInterim = carry_on,
    ) -> None:
        self.problem, self.streams = problem, streams
        self.count, self.on_interim = 0, on_interim
        self.pool, self._on_progress = pool, on_progress
        groups = problem.model.trials_at_once // len(problem.trials) // GROUP
        self.chunk = int(np.clip(groups * GROUP, GROUP, LANES))

    def __call__(self, values: np.ndarray) -> np.ndarray:
        def simulate(first: int) -> np.ndarray:
            rng = self.streams.generator("chunk", self.count + first)
            return self._statistics(values[first : first + self.chunk], rng)

        chunks = list(self.pool.map(simulate, range(0, len(values), self.chunk)))
        self.count += len(values)
        return np.concatenate(chunks)

    def responses(self, values: np.ndarray) -> Iterator[Responses]:
        """The data sets themselves, a chunk at a time, so that memory stays flat."""
        for first in range(0, len(values), self.chunk):
            rows = values[first : first + self.chunk]
            yield self.problem.simulate(rows, self.streams.generator("chunk", self.count))
            self.count += len(rows)
            self._on_progress(len(rows))

    def from_prior(self, start: int, stop: int) -> tuple[np.ndarray, np.ndarray]:
        """Latent values and statistics: these rows of an endless table that the design shares."""

        def simulate(number: int) -> tuple[np.ndarray, np.ndarray]:
            rng = self.design_streams.generator("chunk", number)
            latent = rng.standard_normal((self.chunk, len(self.problem.free)))
            statistics = self._statistics(self.problem.from_latent(latent), rng)
            return latent, statistics.astype(np.float32)

        numbers = range(start // self.chunk, -(-stop // self.chunk))
        with self._cache() as kept:
            missing = [number for number in numbers if number not in kept]
            kept.update(zip(missing, self.pool.map(simulate, missing), strict=True))
        rows = slice(start % self.chunk, start % self.chunk + stop - start)
        latent, statistics = zip(*(kept[number] for number in numbers), strict=True)
        self.count += stop - start
        return np.concatenate(latent)[rows], np.concatenate(statistics)[rows].astype(float)

    def independent(self) -> "Simulations":
        """Of the same problem, with other streams."""
        return Simulations(self.problem, self.streams.branch("again"), self.pool, self._on_progress)

    def once_for_design(self, name: Hashable, make: Callable[[], T]) -> T:
        """`make` may use only the prior's table and `design_streams`, so a repeat is the same."""
        with self._cache() as kept:
            if name not in kept:
                kept[name] = make()
        return kept[name]

    @property
    def design_streams(self) -> Streams:
        """The same for every participant, so that it cannot matter who was fitted first."""
        return Streams(self.streams.seed).branch(self.problem.model.name, "prior")

    @cached_property
    def design(self) -> Hashable:
        return self.design_streams, self.problem.model.simulator, self.problem.fingerprint

    @contextmanager
    def _cache(self) -> Iterator[dict[Hashable, Any]]:
        """What is kept for this design, which one thread may use at a time."""
        lock, kept = _caches(self.design)
        with self.pool.idle():
            lock.acquire()
        try:
            yield kept
        finally:
            lock.release()

    def _statistics(self, values: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        statistics = self.problem.statistics(values, rng)
        self._on_progress(len(values))
        return statistics
