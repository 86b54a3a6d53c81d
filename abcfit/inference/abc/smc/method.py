"""The `ABC` method: a pilot run, then ABC-SMC, then regression adjustment."""

import math
import time
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import ClassVar

from abcfit.core.errors import FitError, UsageError
from abcfit.core.problem import Problem
from abcfit.inference.abc.posterior import Posterior, assess
from abcfit.inference.diagnostics.checks import PREDICTIVE_SIMULATIONS
from abcfit.inference.method import Context, Fitted
from abcfit.inference.simulations import Simulations
from abcfit.parameters import POSITIVE, Range

from .distances import AdaptiveDistance, Distance, LearnedDistance
from .generations import Budget, Generations
from .schedule import CONVERGED, MOST_GENERATIONS, Schedule
from .second_run import pooled

DISTANCES: dict[str, type[Distance]] = {"learned": LearnedDistance, "adaptive": AdaptiveDistance}
PILOT = 12_288
_FEWEST_IN_PILOT = 2048
_LONG_EXPERIMENT = 3000


@dataclass(frozen=True)
class ABC:
    """Approximate Bayesian computation by sequential Monte Carlo. The defaults need no tuning.

    The budgets are for each participant. A fit that `max_seconds` cuts short depends on the
    machine's speed, so its seed does not repeat it.
    """

    name: ClassVar[str] = "abc"
    progress_unit: ClassVar[str] = "simulations"

    distance: str = "learned"
    particles: int = 1000
    max_simulations: int = 300_000
    max_seconds: float | None = None

    def __post_init__(self) -> None:
        if self.distance not in DISTANCES:
            raise UsageError(f"distance must be {' or '.join(DISTANCES)}, not {self.distance!r}.")
        particles = Range(100, 10_000, integer=True).check("particles", self.particles)
        fewest = 2 * self._smallest_pilot + PREDICTIVE_SIMULATIONS
        simulations = Range(fewest, integer=True).check("max_simulations", self.max_simulations)
        object.__setattr__(self, "particles", particles)
        object.__setattr__(self, "max_simulations", simulations)
        if self.max_seconds is not None:
            POSITIVE.check("max_seconds", self.max_seconds)

    @property
    def _smallest_pilot(self) -> int:
        return max(_FEWEST_IN_PILOT, 2 * int(self.particles))

    def fit(self, problems: Sequence[Problem], context: Context) -> list[Fitted]:
        simulators = map(context.simulations, problems)
        return [assess(self._in_one_run_or_two(one), one, context.check) for one in simulators]

    def posterior(self, simulations: Simulations) -> Posterior:
        """From one run."""
        return self._run(simulations, self._budget())

    def _in_one_run_or_two(self, simulations: Simulations) -> Posterior:
        budget = self._budget()
        first = self._run(simulations, budget)
        left = replace(budget, simulations=budget.simulations - simulations.count)
        affordable = left.simulations >= simulations.count and time.monotonic() < left.until
        if not (first.needed_screening and first.converged and affordable):
            return first
        second = self._run(again := simulations.independent(), left)
        simulations.count += again.count
        # A run that the budget cut short would only blur the first.
        is_whole = second.converged or second.generations == MOST_GENERATIONS
        return pooled(first, second) if is_whole else first

    def _budget(self) -> Budget:
        allowed = self.max_simulations - PREDICTIVE_SIMULATIONS
        return Budget(allowed, time.monotonic() + (self.max_seconds or math.inf))

    def _run(self, simulations: Simulations, budget: Budget) -> Posterior:
        from .loop import run_smc  # pyabc takes seconds to import

        generations = Generations(simulations, budget)
        # In a long experiment simulations are dear, and the pilot need only find the region.
        pilot = PILOT if len(simulations.problem.trials) <= _LONG_EXPERIMENT else PILOT // 2
        pilot = max(min(pilot, budget.simulations // 4), self._smallest_pilot)
        generations.run_pilot(pilot, self._smallest_pilot)
        schedule = Schedule(generations, DISTANCES[self.distance], self.particles)
        stop_reason = run_smc(generations, schedule, self.particles)
        if not generations.finished:
            raise FitError(f"No generation was finished: {stop_reason}.")
        last = generations.finished[-1]
        return Posterior(
            *schedule.posterior(),
            last.distance.features.used,
            last.epsilon,
            generations.failures,
            stop_reason,
            stop_reason == CONVERGED,
            len(generations.finished),
            last.distance.features,
        )
