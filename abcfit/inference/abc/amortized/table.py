"""A design's reference table, in which each data set is looked up."""

import numpy as np

from abcfit.core.errors import FitError
from abcfit.inference.abc.adjustment import adjust
from abcfit.inference.abc.latent import LatentSpace
from abcfit.inference.abc.posterior import Posterior
from abcfit.inference.abc.prior_predictive import usable_prior_rows
from abcfit.inference.abc.regression import Regression, error_whitening
from abcfit.inference.abc.scaling import Scaling, typical
from abcfit.inference.abc.screening import is_ordinary
from abcfit.inference.simulations import Simulations
from abcfit.messages import option

SCREENING_SIZE = 2048


class OutOfRangeError(FitError):
    def __init__(self) -> None:
        super().__init__(
            "These data lie outside the range that was simulated, so an amortized posterior would "
            f"be an extrapolation. Use {option('method', 'abc')}, which follows the data and "
            "allows for misfit."
        )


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
        self._regression = Regression(scaled, targets, rng)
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
        count = min(max(SCREENING_SIZE, particles), len(distances) - 1)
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

    def nearest(self, observed: np.ndarray, count: int) -> np.ndarray:
        """Never an estimate: it tells a model that misses from one that its prior holds back."""
        target = self._regression(self._scaling(observed[None])) @ self._whitening
        deviations = self._summaries - target
        near = np.argsort(np.sum(deviations**2, axis=1))[:count]
        return adjust(self._latent[near], deviations[near], self._space)
