"""ABC-SMC under pyabc's `ABCSMC`. This is the only module that imports pyabc.

pyabc spends over a millisecond on each proposal and on each stored particle, which is many times
what a simulation costs. These parts let its loop work on whole arrays, and in memory.
"""

import logging
import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np
import pandas as pd

from .generations import Generations, OutOfBudgetError
from .proposal import Proposal

_environment = set(os.environ)
import pyabc  # noqa: E402

# Importing pyabc limits every later subprocess to one thread, and logs to standard error.
if "OMP_NUM_THREADS" not in _environment:
    os.environ.pop("OMP_NUM_THREADS", None)
if "ABC_LOG_LEVEL" not in _environment:
    logging.getLogger("ABC").setLevel(logging.WARNING)


def run_smc(generations: Generations, schedule: Any) -> str:
    """Add generations until the schedule or the budget stops, and say why."""
    sampler = _BatchSampler(generations, schedule)
    transition = _Transition(Proposal.prior(generations.space))
    distance = _Distance(lambda: schedule.distance(transition.proposal), sampler)
    smc = pyabc.ABCSMC(
        pyabc.Model(generations.problem.model.name),
        pyabc.Distribution({free.name: pyabc.RV("norm") for free in generations.problem.free}),
        distance,
        pyabc.populationstrategy.ListPopulationSize(schedule.particles),
        transitions=transition,
        eps=_Epsilon(schedule.epsilon, sampler),
        sampler=sampler,
    )
    smc.history = _History(generations)
    smc.run(minimum_epsilon=-np.inf)
    return str(sampler.stop_reason)


class _BatchSampler(pyabc.sampler.Sampler):
    def __init__(self, generations: Generations, schedule: Any) -> None:
        super().__init__()
        self._generations, self._schedule = generations, schedule
        self.stop_reason: str | None = None

    @contextmanager
    def within_budget(self) -> Iterator[None]:
        try:
            yield
        except OutOfBudgetError as reason:
            self.stop_reason = str(reason)

    def sample_until_n_accepted(
        self, n: int, simulate_one: Any, t: int, *, ana_vars: Any, **unused: Any
    ) -> Any:
        sample = self._create_empty_sample()
        if self.stop_reason is None:
            proposal = ana_vars.transitions[0].proposal
            distance, epsilon = ana_vars.distance_function.current, ana_vars.eps(t)
            most = self._schedule.most_proposals
            with self.within_budget():
                self._generations.finish(n, proposal, distance, epsilon, most)
        if self.stop_reason is not None:
            sample.ok = False
            return sample

        generation = self._generations.finished[-1]
        self.nr_evaluations_ = generation.proposals
        distances = generation.accepted.distances
        for weight, distance in zip(generation.accepted_weights, distances, strict=True):
            sample.append(pyabc.Particle(0, {}, weight, {}, distance))
        self.stop_reason = self._schedule.stop_reason()
        return sample


class _Distance(pyabc.NoDistance):
    def __init__(self, learn: Callable[[], Any], sampler: _BatchSampler) -> None:
        super().__init__()
        self._learn, self._sampler = learn, sampler

    def update(self, **unused: Any) -> bool:
        if self._sampler.stop_reason is None:
            with self._sampler.within_budget():
                self.current = self._learn()
        return False  # no particle's distance needs to be recomputed, one at a time

    initialize = update


class _Epsilon(pyabc.Epsilon):
    def __init__(self, choose: Callable[[], float], sampler: _BatchSampler) -> None:
        super().__init__()
        self._choose, self._sampler = choose, sampler

    def update(self, **unused: Any) -> None:
        self._value = 0.0 if self._sampler.stop_reason else self._choose()

    initialize = update

    def __call__(self, t: int) -> float:
        return self._value


class _Transition(pyabc.transition.Transition):
    def __init__(self, proposal: Proposal) -> None:
        self.proposal = proposal

    def fit(self, X: pd.DataFrame, w: np.ndarray) -> None:
        self.proposal = Proposal.around(self.proposal.space, X.to_numpy(), w)

    def rvs_single(self) -> Any:
        raise TypeError("The batch sampler draws whole arrays from `proposal`.")

    def pdf(self, x: Any) -> Any:
        raise TypeError("The batch sampler weighs whole arrays by `proposal`.")


class _History:
    """What `ABCSMC` asks of its database, answered from the generations in memory."""

    def __init__(self, generations: Generations) -> None:
        self._generations = generations

    @property
    def max_t(self) -> int:
        return len(self._generations.finished) - 1

    @property
    def total_nr_simulations(self) -> int:
        return self._generations.simulations.count

    def get_distribution(self, m: int, t: int) -> tuple[pd.DataFrame, np.ndarray]:
        # Adjusted draws are near the posterior long before epsilon is small.
        generation = self._generations.finished[t]
        names = [free.name for free in self._generations.problem.free]
        return pd.DataFrame(generation.adjusted, columns=names), generation.weights

    def get_all_populations(self) -> pd.DataFrame:
        epsilons = [generation.epsilon for generation in self._generations.finished]
        return pd.DataFrame({"t": range(len(epsilons)), "epsilon": epsilons})

    def get_model_probabilities(self, t: int) -> pd.DataFrame:
        return pd.DataFrame({"p": [1.0]})

    def alive_models(self, t: int) -> list[int]:
        return [0]

    def nr_of_models_alive(self) -> int:
        return 1

    def append_population(self, *unused: Any, **timing: Any) -> None:
        """The sampler has already kept it."""

    def done(self, end_time: Any) -> None:
        """Nothing is open."""
