"""How far a simulation is from the data. A distance is fitted afresh before each generation."""

from collections.abc import Sequence

import numpy as np

from abcfit.core.errors import FitError
from abcfit.inference.abc.regression import error_whitening, quadratic_terms
from abcfit.inference.abc.ridge import RidgeRegression
from abcfit.inference.abc.scaling import Scaling
from abcfit.inference.abc.screening import Screen, screen
from abcfit.summaries.summary import Statistic

# Far from the posterior, misfit cannot be told from a wrong guess. So the search starts on the
# primary statistics alone, and with this discrepancy, which costs little while epsilon is large.
_FIRST_DISCREPANCY = 3.0
_ROWS_FOR_A_RANK = 10


class Features:
    """The statistics that are compared, scaled and with any discrepancy added."""

    def __init__(
        self,
        latent: np.ndarray,
        simulated: np.ndarray,
        observed: np.ndarray,
        statistics: Sequence[Statistic],
    ) -> None:
        self._scaling = scaling = Scaling(simulated, observed, statistics)
        if not len(scaling.columns):
            raise FitError("No statistic is both defined in the data and variable in the model.")
        compared = [statistics[column] for column in scaling.columns]
        self._families = [statistic.family for statistic in compared]
        scaled, terms = scaling(simulated), quadratic_terms(latent)
        sampling_sd = (scaled - terms @ (terms.T @ scaled / len(terms))).std(axis=0)
        negligible = np.array([statistic.negligible for statistic in compared]) / scaling.spread
        self._negligible = np.where(np.isnan(negligible), sampling_sd / 2, negligible)

        self.screen: Screen | None = None
        self._kept = np.flatnonzero([not family for family in self._families])

    def apply_screen(
        self, similar: np.ndarray, earlier: Screen | None, rng: np.random.Generator
    ) -> None:
        """Choose statistics and discrepancy, by the simulations most `similar` to the data."""
        scaled, observed = self._scaling(similar), self._scaling.observed
        self._kept, self.screen = screen(
            scaled, observed, self._negligible, self._families, earlier, rng
        )

    @property
    def discrepancy(self) -> float:
        return self.screen.discrepancy if self.screen else _FIRST_DISCREPANCY

    @property
    def used(self) -> np.ndarray:
        return self._scaling.columns[self._kept]

    @property
    def rejected(self) -> np.ndarray:
        """The statistics left out because the model cannot produce them."""
        return np.setdiff1d(self._scaling.columns, self.used) if self.screen else self.used[:0]

    @property
    def waiting(self) -> int:
        """How many statistics join only once the data are screened."""
        return 0 if self.screen else len(self._scaling.columns) - len(self._kept)

    @property
    def observed(self) -> np.ndarray:
        return self._scaling.observed[self._kept]

    def __call__(self, simulated: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        kept = self._scaling(simulated)[:, self._kept]
        if self.discrepancy:
            sd = self.discrepancy * self._negligible[self._kept]
            kept += sd * rng.standard_normal(kept.shape)
        return kept


class AdaptiveDistance:
    """The plain distance: absolute differences, each over its spread in recent simulations."""

    def __init__(self, features: Features, inputs: np.ndarray, latent: object, own: int) -> None:
        self.features, self.own = features, inputs[:own] - features.observed

    def deviations(self, simulated: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        """Signed differences from the data, a row for each simulation."""
        return self.features(simulated, rng) - self.features.observed

    def norm(self, deviations: np.ndarray) -> np.ndarray:
        return np.abs(deviations).mean(axis=1)


class LearnedDistance:
    """The distance between predicted parameters, in units of the prediction's error."""

    def __init__(
        self, features: Features, inputs: np.ndarray, latent: np.ndarray, own: int
    ) -> None:
        """Learn from the features of some simulations. `own` holds the first ones' deviations."""
        self.features = features
        weights = _nearness(inputs - features.observed, latent)
        self._regression = regression = RidgeRegression(inputs, latent, weights, own)
        self._whitening = error_whitening(latent[:own] - regression.left_out)
        self._target = regression(features.observed[None])
        self.own = (regression.left_out - self._target) @ self._whitening
        # Leaving a row out moves its prediction away from its own parameters. Where nothing else
        # tells rows apart, adjustment would read the parameters from that, and leave no spread.
        indistinct = _indistinct(inputs, latent.shape[1], features.waiting)
        if len(rows := np.flatnonzero(indistinct[:own])):
            self.own[rows] = (regression(inputs[rows]) - self._target) @ self._whitening

    def deviations(self, simulated: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        return (self._regression(self.features(simulated, rng)) - self._target) @ self._whitening

    def norm(self, deviations: np.ndarray) -> np.ndarray:
        return np.linalg.norm(deviations, axis=1)


def _indistinct(inputs: np.ndarray, parameters: int, waiting: int) -> np.ndarray:
    """The rows that tie with another; all, if no more statistics vary than there are parameters."""
    _, index, counts = np.unique(inputs.sum(axis=1), return_inverse=True, return_counts=True)
    sample = inputs[: _ROWS_FOR_A_RANK * (parameters + 1)]
    rank = np.linalg.matrix_rank(sample - sample.mean(axis=0), 1e-3)
    return (counts[index] > 1) | (rank + waiting <= parameters)


def _nearness(differences: np.ndarray, latent: np.ndarray) -> np.ndarray:
    """Weights that favour simulations like the data, as judged by linear summaries.

    They depend on the statistics alone, so they leave the posterior given those as it is.
    """
    basis, weights = np.column_stack([np.ones(len(latent)), differences]), np.ones(len(latent))
    for _ in range(2):
        roots = np.sqrt(weights / weights.sum())[:, None]
        scaled = roots * basis
        gram = scaled.T @ scaled + 1e-5 * np.eye(basis.shape[1])
        slopes = np.linalg.solve(gram, scaled.T @ (roots * latent))
        to_errors = error_whitening(roots * latent - scaled @ slopes)
        squares = np.sum((differences @ slopes[1:] @ to_errors) ** 2, axis=1)
        weights = (1 + squares / (np.median(squares[squares > 0]))) ** -3.0
    return np.maximum(weights, 1e-4)


Distance = AdaptiveDistance | LearnedDistance
