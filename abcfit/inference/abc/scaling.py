"""Statistics on a common scale, with no gaps, ready for linear algebra."""

from collections.abc import Sequence

import numpy as np

from abcfit.summaries.summary import Statistic

# A statistic is used only if this share of simulations defines it.
_FEWEST_DEFINED = 0.3
_CLIP = 8.0
# A statistic's scale is at most this many times the distance that holds the tenth of simulations
# nearest the data. A normal's SD is 8 times that, so only a few far simulations are overruled.
_MOST_SPREAD = 30.0


def failed(
    simulated: np.ndarray, observed: np.ndarray, statistics: Sequence[Statistic]
) -> np.ndarray:
    """Which simulations gave nothing, or lack a statistic that the data has and must have."""
    required = np.isfinite(observed) & [not statistic.may_be_empty for statistic in statistics]
    undefined = ~np.isfinite(simulated)
    return undefined[:, required].any(axis=1) | undefined.all(axis=1)


def typical(simulated: np.ndarray) -> np.ndarray:
    """Stands in for the data where work must serve any data set: each statistic's median."""
    defined = np.isfinite(simulated)
    median = np.ma.median(np.ma.array(simulated, mask=~defined), axis=0).filled(np.nan)
    return np.where(defined.mean(axis=0) >= _FEWEST_DEFINED, median, np.nan)


def _nearest_tenth(values: np.ndarray, target: np.ndarray) -> np.ndarray:
    """The distance from the target that holds a tenth of the values that differ from it."""
    distances = np.abs(values[:: max(len(values) // 1000, 1)] - target)
    distances = np.sort(np.where(distances > 1e-6 * np.abs(target), distances, np.nan), axis=0)
    return distances[np.isfinite(distances).sum(axis=0) // 10, np.arange(len(target))]


class Scaling:
    """Takes logs where asked, standardises, and predicts empty cells from the full ones."""

    def __init__(
        self, simulated: np.ndarray, observed: np.ndarray, statistics: Sequence[Statistic]
    ) -> None:
        self._positive = np.array([statistic.positive for statistic in statistics])
        values, target = self._logged(simulated), self._logged(observed)
        defined = np.isfinite(values)
        columns = np.flatnonzero(np.isfinite(target) & (defined.mean(axis=0) >= _FEWEST_DEFINED))
        spread = np.nanstd(values[:, columns], axis=0)
        varies = spread > 1e-7 * np.abs(target[columns])
        self.columns = columns[varies]
        """The statistics that can be compared at all."""
        compared, spread = values[:, self.columns], spread[varies]
        self.spread = np.fmin(spread, _MOST_SPREAD * _nearest_tenth(compared, target[self.columns]))
        mean = np.nanmean(compared, axis=0)
        self._centre = np.where(self.spread < spread, target[self.columns], mean)
        self.observed = (target[self.columns] - self._centre) / self.spread

        standard = self._standard(simulated)
        gaps = np.isnan(standard)
        self._full = gaps.mean(axis=0) < 0.02
        basis = self._basis(standard)
        gram = basis.T @ basis + 1e-3 * len(basis) * np.eye(basis.shape[1])
        self._filling = np.zeros((basis.shape[1], len(self.columns)))
        for column in np.flatnonzero(~self._full):
            absent = basis[gaps[:, column]]
            moment = np.nan_to_num(standard[:, column]) @ basis
            self._filling[:, column] = np.linalg.solve(gram - absent.T @ absent, moment)

    def __call__(self, simulated: np.ndarray) -> np.ndarray:
        standard = self._standard(simulated)
        return np.where(np.isnan(standard), self._basis(standard) @ self._filling, standard)

    def _logged(self, values: np.ndarray) -> np.ndarray:
        with np.errstate(invalid="ignore", divide="ignore"):
            logged = np.log(values, out=values.copy(), where=self._positive)
        return np.where(np.isfinite(logged), logged, np.nan)

    def _standard(self, simulated: np.ndarray) -> np.ndarray:
        standard = (self._logged(simulated)[:, self.columns] - self._centre) / self.spread
        return np.clip(standard, -_CLIP, _CLIP)

    def _basis(self, standard: np.ndarray) -> np.ndarray:
        return np.column_stack([np.ones(len(standard)), np.nan_to_num(standard[:, self._full])])
