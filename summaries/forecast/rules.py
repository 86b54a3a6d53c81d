"""Estimates against reference forecasts, by least squares on the log odds.

A reference is fixed by the design, as (trials,) or (candidates, trials) in log odds. The candidate
that fits best says nearly all that the data can about the parameter that it stands for.
"""

import numpy as np

from abcfit.summaries.summary import Measure, Statistic

from .cells import Batch

LAG_1 = "lag-1 correlation of residuals"
_SMALLEST_VARIANCE = 1e-6  # below this, float32 sums are rounding error


def observer_regression(observer: np.ndarray, follows: np.ndarray) -> Measure:
    """Eq. 1 of Khaw, Stevens and Woodford (2021), and the lag-1 correlation of its residuals.

    `follows` is True where a trial's previous estimate is that of the trial before it here.
    """
    lines, observer = _Lines(observer[None]), observer.astype(np.float32)
    run = np.cumsum(~follows)

    def compute(batch: Batch) -> np.ndarray:
        alpha, beta, variance = (values[:, 0] for values in lines.fit(batch))
        sets, trials = np.divmod(np.flatnonzero(batch.counted != 0), len(observer))
        residual = batch.log_odds[sets, trials] - alpha[sets] - beta[sets] * observer[trials]
        paired = (np.diff(sets) == 0) & (np.diff(run[trials]) == 0)
        products = np.bincount(sets[1:], residual[1:] * residual[:-1] * paired, len(alpha))
        lag_1 = products / np.bincount(sets[1:], paired, len(alpha)) / variance
        return np.column_stack([alpha, beta, np.sqrt(variance), lag_1])

    statistics = (
        Statistic("intercept on the ideal observer's log odds"),
        Statistic("slope on the ideal observer's log odds"),
        Statistic("residual SD about the ideal observer", positive=True),
        Statistic(LAG_1, family="persistence of errors", negligible=0.003),
    )
    return statistics, compute


def closest_rule(name: str, values: np.ndarray, forecasts: np.ndarray, rescaled: bool) -> Measure:
    """Which of the `values` fits best, and how well. If `rescaled`, each has its own line."""
    lines, log_values = _Lines(forecasts), np.log(values)

    def compute(batch: Batch) -> np.ndarray:
        variance = lines.fit(batch)[2] if rescaled else lines.mean_squared_error(batch)
        position, least = _minimum(variance)
        value = np.exp(np.interp(position, np.arange(len(values)), log_values))
        return np.column_stack([value, np.sqrt(np.maximum(least, _SMALLEST_VARIANCE))])

    statistics = (
        Statistic(f"closest {name}", positive=True, negligible=0.03),
        Statistic(f"residual SD at the closest {name}", positive=True),
    )
    return statistics, compute


class _Lines:
    def __init__(self, forecasts: np.ndarray) -> None:
        self._x = np.ascontiguousarray(forecasts, np.float32)
        self._squared = self._x**2

    def mean_squared_error(self, batch: Batch) -> np.ndarray:
        excess = batch.counted @ self._squared.T - 2 * (batch.log_odds @ self._x.T)
        return (batch.squares[:, None] + excess) / batch.count[:, None]

    def fit(self, batch: Batch) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Intercept, slope and residual variance, each as (data sets, candidates)."""
        count = batch.count[:, None]
        x, y = batch.counted @ self._x.T / count, batch.log_odds.sum(axis=1)[:, None] / count
        spread = np.maximum(batch.counted @ self._squared.T / count - x**2, _SMALLEST_VARIANCE)
        covariance = batch.log_odds @ self._x.T / count - x * y
        slope = covariance / spread
        variance = batch.squares[:, None] / count - y**2 - slope * covariance
        return y - slope * x, slope, np.maximum(variance, _SMALLEST_VARIANCE)


def _minimum(curves: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each row's lowest position and value, on a parabola through the three nearest points."""
    lowest = curves.argmin(axis=1)
    centre = np.clip(lowest, 1, curves.shape[1] - 2)
    left, middle, right = np.take_along_axis(curves, centre[:, None] + [-1, 0, 1], axis=1).T
    slope, bend = (right - left) / 2, left - 2 * middle + right
    step = np.where(bend <= 0, lowest - centre, np.clip(-slope / bend, -1, 1))
    return centre + step, middle + step * (slope + step * bend / 2)
