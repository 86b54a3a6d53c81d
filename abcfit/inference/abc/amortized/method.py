"""The `Amortized` method: simulate once for a design, then look each data set up."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from abcfit.core.errors import FitError
from abcfit.core.problem import Problem
from abcfit.inference.abc import classifier
from abcfit.inference.abc.group.rounds import by_shared_simulations
from abcfit.inference.abc.posterior import AS_MEDIANS, assess
from abcfit.inference.abc.prior_predictive import prior_classifier
from abcfit.inference.group.hierarchy import Hierarchy, Run
from abcfit.inference.group.population import GroupPosterior
from abcfit.inference.method import Context, Draws, Evidence, Fitted, Method, Record
from abcfit.inference.simulations import Simulations
from abcfit.parameters import Range

from .table import SCREENING_SIZE, OutOfRangeError, ReferenceTable

_SMALLEST_TABLE = 4096


@dataclass(frozen=True)
class Amortized(Method):
    """ABC from a reference table, with learned summaries and regression adjustment.

    Data sets with the same design and seed share one table, also across calls in one process.

    Parameters
    ----------
    simulations : int, default 65536
        The table's size.
    particles : int, default 500
        How many of the nearest simulations make a posterior.
    """

    name = "amortized"
    title = "amortized ABC"
    only_in_python = ("particles",)

    simulations: int = 65_536
    particles: int = 500

    def __post_init__(self) -> None:
        particles = Range(100, 10_000, integer=True).check("particles", self.particles)
        sizes = Range(max(_SMALLEST_TABLE, 8 * particles), 10**6, True)
        object.__setattr__(self, "particles", particles)
        object.__setattr__(self, "simulations", sizes.check("simulations", self.simulations))

    @property
    def shared_simulations(self) -> int:
        return self.simulations

    def fit(self, problems: Sequence[Problem], context: Context) -> list[Fitted]:
        return [self._fit(context.simulations(problem), context.check) for problem in problems]

    def fit_group(self, hierarchy: Hierarchy, run: Run) -> GroupPosterior:
        return by_shared_simulations(hierarchy, run, self.simulations)

    def evidence(self, problems: Sequence[Problem], context: Context) -> Evidence:
        simulators = [context.simulations(problem) for problem in problems]
        fits: list[Fitted | FitError] = []
        nearest = []
        for one in simulators:
            try:
                fits.append(self._fit(one, context.check))
            except OutOfRangeError as error:
                fits.append(error)
                nearest.append(self._table(one).nearest(one.problem.observed, self.particles))
        if len(nearest) == len(fits):
            raise OutOfRangeError
        scaling, network = prior_classifier(simulators, self.simulations)
        found = network.survival(scaling(problems[0].observed[None])[0])
        count = sum(one.count for one in simulators)
        evidence = Evidence.of(found.log_share, found.error, fits, count, found.bound)
        return replace(evidence, confusion=network.confusion(), nearest=nearest)

    def fit_halves(
        self, halves: Sequence[Problem], fit: Fitted | FitError, context: Context
    ) -> tuple[list[Draws], int]:
        """From smaller tables, which are not refused out of range: a poor guess can only lose."""
        size = max(self.simulations // 4, _SMALLEST_TABLE)
        smaller = Amortized(size, min(self.particles, size // 16))
        weights, draws = np.full(smaller.particles, 1 / smaller.particles), []
        for half in halves:
            table = smaller._table(context.simulations(half))
            draws.append((half.from_latent(table.nearest(half.observed, len(weights))), weights))
        return draws, size * len(halves)

    def describe(self, fits: Sequence[Record]) -> str:
        return f"{self._algorithm} {AS_MEDIANS}"

    def describe_comparison(self) -> str:
        return f"{self._algorithm} {classifier.DESCRIPTION}"

    def describe_fit(self, fit: Record) -> str:
        return (
            f"The posterior is the {self.particles:,} simulations nearest to the data in the "
            f"design's reference table (where {fit['failed_simulations']:,} failed), adjusted by "
            f"regression. The farthest lies at a distance of {fit['epsilon']:.3g}."
        )

    @property
    def _algorithm(self) -> str:
        return (
            "Posteriors were approximated by amortized approximate Bayesian computation (ABC). For "
            f"each model and design, one reference table of {self.simulations:,} simulations was "
            "drawn from the prior, and summaries were learned from it by regression (Fearnhead & "
            f"Prangle, 2012). A posterior consisted of the {self.particles:,} simulations nearest "
            "to the data, adjusted by regression (Beaumont et al., 2002). Data outside the "
            "simulated range were not fitted."
        )

    def _table(self, simulations: Simulations) -> ReferenceTable:
        return simulations.once_for_design(
            ("table", self.simulations), lambda: ReferenceTable(simulations, self.simulations)
        )

    def _fit(self, simulations: Simulations, check: bool) -> Fitted:
        problem, table = simulations.problem, self._table(simulations)
        simulations.count = self.simulations  # whoever paid for it, the posterior rests on it
        posterior = table.posterior(problem.observed, self.particles)
        if check:
            # Simulations from the posterior lie far closer than the table's, so they show more.
            draws = np.resize(posterior.latent, (SCREENING_SIZE, len(problem.free)))
            table.require_ordinary(simulations(problem.from_latent(draws)), problem.observed)
        return assess(posterior, simulations, check)
