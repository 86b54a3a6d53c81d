"""The `ABC` method: ABC-SMC with learned summaries and regression adjustment."""

import math
import time
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import ClassVar, Self

import numpy as np

from abcfit.core.errors import FitError, UsageError
from abcfit.core.problem import Problem
from abcfit.inference.abc import classifier
from abcfit.inference.abc.group.rounds import by_shared_simulations
from abcfit.inference.abc.posterior import AS_MEDIANS, Posterior, assess
from abcfit.inference.diagnostics.assessment import interim_caveats
from abcfit.inference.diagnostics.checks import PREDICTIVE_SIMULATIONS
from abcfit.inference.group.hierarchy import Hierarchy, Run
from abcfit.inference.group.population import GroupPosterior
from abcfit.inference.method import Context, Draws, Evidence, Fitted, Method, Record
from abcfit.inference.simulations import Simulations
from abcfit.messages import counted, option
from abcfit.parameters import POSITIVE, Range

from .distances import AdaptiveDistance, Distance, LearnedDistance
from .generations import Budget, Generations
from .halves import fit_halves
from .model_choice import joint_generation
from .schedule import CONVERGED, FEWEST_SIMULATIONS, MOST_GENERATIONS, Schedule, generation_size

DISTANCES: dict[str, type[Distance]] = {"learned": LearnedDistance, "adaptive": AdaptiveDistance}
# More simulations lower the error of the evidence; averaging two trainings hardly does.
_JOINT_PER_PARTICLE = 30


@dataclass(frozen=True)
class ABC(Method):
    """Approximate Bayesian computation by sequential Monte Carlo. The defaults need no tuning.

    Parameters
    ----------
    distance : {"learned", "adaptive"}
        How simulations are compared with the data: on summaries learned by regression, or on the
        scaled statistics themselves.
    particles : int, default 800
        Draws in each generation.
    max_simulations : int, default 300000
        The budget for each participant.
    max_seconds : float, optional
        The same, in time. A fit that this cuts short depends on the machine's speed, so its seed
        does not repeat it.
    skip_bayes_factor : bool, default False
        In `compare`, give only the held-out score, and spare the joint generation.
    """

    name = "abc"
    title = "ABC-SMC"
    unused_by: ClassVar = dict.fromkeys(("fit", "recover"), ("skip_bayes_factor",))

    distance: str = "learned"
    particles: int = 800
    max_simulations: int = 300_000
    max_seconds: float | None = None
    skip_bayes_factor: bool = False

    def __post_init__(self) -> None:
        if self.distance not in DISTANCES:
            raise UsageError(f"distance must be {' or '.join(DISTANCES)}, not {self.distance!r}.")
        particles = Range(100, 10_000, integer=True).check("particles", self.particles)
        fewest = self._fewest_simulations
        simulations = Range(fewest, integer=True).check("max_simulations", self.max_simulations)
        object.__setattr__(self, "particles", particles)
        object.__setattr__(self, "max_simulations", simulations)
        if self.max_seconds is not None:
            POSITIVE.check("max_seconds", self.max_seconds)

    @property
    def _fewest_simulations(self) -> int:
        size = generation_size(int(self.particles), 0)
        return max(2 * FEWEST_SIMULATIONS, size) + PREDICTIVE_SIMULATIONS

    def after(self, simulations: int, seconds: float) -> Self | None:
        left, time_left = self.max_simulations - simulations, (self.max_seconds or 0) - seconds
        is_late = self.max_seconds and time_left < seconds
        if is_late or left < max(simulations + PREDICTIVE_SIMULATIONS, self._fewest_simulations):
            return None
        return replace(self, max_simulations=left, max_seconds=self.max_seconds and time_left)

    @property
    def gives_bayes_factor(self) -> bool:
        return not self.skip_bayes_factor

    def fit(self, problems: Sequence[Problem], context: Context) -> list[Fitted]:
        simulators = map(context.simulations, problems)
        return [assess(self._in_one_run_or_two(one), one, context.check) for one in simulators]

    def fit_group(self, hierarchy: Hierarchy, run: Run) -> GroupPosterior:
        return by_shared_simulations(hierarchy, run, self.max_simulations * len(hierarchy))

    def evidence(self, problems: Sequence[Problem], context: Context) -> Evidence:
        simulators = [context.simulations(problem) for problem in problems]
        posteriors = [self.posterior(simulations) for simulations in simulators]
        if self.gives_bayes_factor:
            size = _JOINT_PER_PARTICLE * self.particles
            return joint_generation(simulators, posteriors, size, context)
        fits = [assess(*pair, context.check) for pair in zip(posteriors, simulators, strict=True)]
        unknown, count = np.full(len(fits), np.nan), sum(one.count for one in simulators)
        return Evidence(unknown, np.zeros(len(fits), bool), unknown, fits, count)

    def fit_halves(
        self, halves: Sequence[Problem], fit: Fitted | FitError, context: Context
    ) -> tuple[list[Draws], int]:
        assert isinstance(fit, Fitted)
        size = 2 * generation_size(self.particles, len(fit.problem.observed))
        return fit_halves(halves, fit, DISTANCES[self.distance], size, context)

    def describe(self, fits: Sequence[Record]) -> str:
        return f"{self._algorithm} {AS_MEDIANS}"

    def describe_comparison(self) -> str:
        if self.skip_bayes_factor:
            return self._algorithm
        return (
            f"{self._algorithm} In a last, joint generation every model was simulated near "
            f"its posterior, and importance weights restored its prior. {classifier.DESCRIPTION}"
        )

    def describe_fit(self, fit: Record) -> str:
        runs = " of two runs" if fit.get("runs") == 2 else ""
        return (
            f"The fit made {counted(fit['n_simulations'], 'simulation')} "
            f"({fit['failed_simulations']:,} failed) in {counted(fit['generations'], 'generation')}"
            f"{runs}, down to an epsilon of {fit['epsilon']:.3g}. Why it stopped: "
            f"{fit['stop_reason']}. The effective sample size is "
            f"{fit['effective_sample_size']:,.0f} of {counted(fit['n_draws'], 'draw')}."
        )

    def irreproducible(self) -> str:
        sentence = f"A fit that {option('max-seconds')} cuts short depends on the machine's speed."
        return sentence if self.max_seconds else ""

    @property
    def _algorithm(self) -> str:
        distance = "adaptively scaled statistics (Prangle, 2017)"
        if self.distance == "learned":
            distance = "summaries learned by regression (Fearnhead & Prangle, 2012)"
        limit = f" or {self.max_seconds:g} s" if self.max_seconds else ""
        return (
            "Posteriors were approximated by abcfit's sequential Monte Carlo sampler for "
            f"approximate Bayesian computation (ABC), with {self.particles:,} particles and at "
            f"most {self.max_simulations:,} simulations{limit} for each fit. Each generation drew "
            "its proposals independently from a mixture of two normal distributions around the "
            "previous generation, with the priors transformed to standard normals. Simulations "
            f"were compared with the data on {distance}. The nearest were adjusted by regression "
            "(Beaumont et al., 2002; Blum & François, 2010), and then given importance weights. A "
            "fit converged no sooner than three successive generations agreed, and pooled the last "
            "two or three. pyABC (Schälte et al., 2022) ran the loop over generations; the "
            "proposals, distances, weights and stopping rule were abcfit's own."
        )

    def posterior(self, simulations: Simulations) -> Posterior:
        """From one run."""
        return self._run(Generations(simulations, self._budget()))[0]

    def _in_one_run_or_two(self, simulations: Simulations) -> Posterior:
        budget = self._budget()
        first, searched = self._run(Generations(simulations, budget))
        left = replace(budget, simulations=budget.simulations - simulations.count)
        affordable = left.simulations >= simulations.count and time.monotonic() < left.until
        if not (first.needed_screening and first.converged and affordable):
            return first
        interim_caveats(simulations, first.latent, first.weights)
        again = simulations.independent()
        second = self._run(rest := searched.branch(again, left))[0]
        simulations.count += again.count
        # A run that the budget cut short would only blur the first.
        is_whole = second.converged or len(rest.finished) == MOST_GENERATIONS
        return first.pooled_with(second) if is_whole else first

    def _budget(self) -> Budget:
        allowed = self.max_simulations - PREDICTIVE_SIMULATIONS
        return Budget(allowed, time.monotonic() + (self.max_seconds or math.inf))

    def _run(self, generations: Generations) -> tuple[Posterior, Generations]:
        """The posterior, and the run as it stood when its search had found the region."""
        from .loop import run_smc  # pyabc takes seconds to import

        inherited = len(generations.finished)
        schedule = Schedule(generations, DISTANCES[self.distance], self.particles)
        stop_reason = run_smc(generations, schedule)
        if not generations.finished:
            raise FitError(f"No generation was finished: {stop_reason}.")
        last = generations.finished[-1]
        posterior = Posterior(
            *schedule.posterior(),
            last.distance.features.used,
            last.epsilon,
            generations.failures,
            stop_reason,
            stop_reason == CONVERGED,
            len(generations.finished) - inherited,
            last.distance.features,
            schedule.predictions,
        )
        return posterior, schedule.searched
