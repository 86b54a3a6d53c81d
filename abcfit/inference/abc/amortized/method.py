"""The `Amortized` method: simulate once for a design, then look each data set up."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from abcfit.core.errors import FitError
from abcfit.core.problem import Problem
from abcfit.inference.abc.adjustment import adjust
from abcfit.inference.abc.latent import LatentSpace
from abcfit.inference.abc.posterior import Posterior, assess
from abcfit.inference.abc.regression import Regression, error_whitening
from abcfit.inference.abc.scaling import Scaling, failed, typical
from abcfit.inference.abc.screening import is_ordinary
from abcfit.inference.method import Context, Fitted
from abcfit.inference.simulations import Simulations
from abcfit.parameters import Range

_SCREENING_SIZE = 2048


class OutOfRangeError(FitError):
    def __init__(self) -> None:
        super().__init__(
            "These data lie outside the range that was simulated, so an amortized posterior would "
            "be an extrapolation. Use --method abc, which follows the data and allows for misfit."
        )


@dataclass(frozen=True)
class Amortized:
    """A reference table with learned summaries and regression adjustment.

    Data sets with the same design and seed share one table, also across calls in one process.
    """

    name: ClassVar[str] = "amortized"
    progress_unit: ClassVar[str] = "simulations"

    simulations: int = 65_536
    particles: int = 500

    def __post_init__(self) -> None:
        particles = Range(100, 10_000, integer=True).check("particles", self.particles)
        size = Range(max(4096, 8 * particles), 10**6, True).check("simulations", self.simulations)
        object.__setattr__(self, "particles", particles)
        object.__setattr__(self, "simulations", size)

    def fit(self, problems: Sequence[Problem], context: Context) -> list[Fitted]:
        return [self.fit_one(context.simulations(problem), context.check) for problem in problems]

    def fit_one(self, simulations: Simulations, check: bool) -> Fitted:
        problem = simulations.problem
        table = simulations.once_for_design(
            ("table", self.simulations), lambda: ReferenceTable(simulations, self.simulations)
        )
        simulations.count = self.simulations  # whoever paid for it, the posterior rests on it
        posterior = table.posterior(problem.observed, self.particles)
        if check:
            # Simulations from the posterior lie far closer than the table's, so they show more.
            draws = np.resize(posterior.latent, (_SCREENING_SIZE, len(problem.free)))
            table.require_ordinary(simulations(problem.from_latent(draws)), problem.observed)
        return assess(posterior, simulations, check)


def usable_prior_rows(simulations: Simulations, size: int) -> tuple[np.ndarray, np.ndarray]:
    """The first rows of the design's table, without the simulations that failed."""
    latent, simulated = simulations.from_prior(0, size)
    good = ~failed(simulated, typical(simulated), simulations.problem.summary.statistics)
    if good.mean() < 0.25:
        raise FitError.from_failed_prior(size - good.sum(), size)
    return latent[good], simulated[good]


class ReferenceTable:
    def __init__(self, simulations: Simulations, size: int) -> None:
        problem = simulations.problem
        self._statistics = problem.summary.statistics
        self._space = LatentSpace.of(problem)
        self._latent, simulated = usable_prior_rows(simulations, size)
        self._failures = size - len(simulated)
        self._scaling = Scaling(simulated, typical(simulated), self._statistics)
        scaled, targets = self._scaling(simulated), self._space.targets(self._latent)
        rng = simulations.design_streams.generator("training")
        self._regression = Regression(scaled, targets, rng, whole_prior=True)
        predicted = self._regression(scaled)
        self._whitening = error_whitening(targets - predicted)
        self._summaries, self._scaled = predicted @ self._whitening, scaled.astype(np.float32)
        self._squares = np.sum(self._summaries**2, axis=1)

    def require_ordinary(self, simulated: np.ndarray, observed: np.ndarray) -> None:
        if not is_ordinary(self._scaling(simulated), self._scaling(observed[None])[0]):
            raise OutOfRangeError

    def posterior(self, observed: np.ndarray, particles: int) -> Posterior:
        scaled = self._scaling(observed[None])
        target = (self._regression(scaled) @ self._whitening)[0]
        distances = self._squares - 2 * self._summaries @ target
        count = min(max(_SCREENING_SIZE, particles), len(distances) - 1)
        near = np.argpartition(distances, count)[:count]
        near = near[np.argsort(distances[near])]
        columns = self._scaling.columns
        required = [not self._statistics[column].may_be_empty for column in columns]
        if (
            not np.isfinite(observed[columns][required]).all()
            or not is_ordinary(self._scaled[near], scaled[0])
            or not is_ordinary(self._summaries[near], target)
        ):
            raise OutOfRangeError
        deviations = self._summaries[near[:particles]] - target
        return Posterior(
            adjust(self._latent[near[:particles]], deviations, self._space),
            np.full(len(deviations), 1 / len(deviations)),
            used=columns[np.isfinite(observed[columns])],
            epsilon=float(np.linalg.norm(deviations[-1])),
            failed_simulations=self._failures,
            stop_reason="the nearest simulations in the reference table were kept",
        )
