"""Weighted draws as densities, on the scale that their parameter is drawn on."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
from matplotlib.ticker import LogLocator, MaxNLocator
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import ArrayLike

from abcfit.inference.weighted import variances


def to_position(values: ArrayLike, scale: str) -> np.ndarray:
    values = np.asarray(values, dtype=float)
    return np.log10(values) if scale == "log" else values


@dataclass(frozen=True)
class Span:
    """A stretch of a parameter's axis. Its ends are positions: logarithms on a log scale."""

    scale: str
    low: float
    high: float

    @classmethod
    def covering(cls, values: ArrayLike, scale: str) -> Self:
        positions = to_position(values, scale)
        low, high = np.nanmin(positions), np.nanmax(positions)
        margin = 0.5 if scale == "integer" or low == high else 0
        return cls(scale, low - margin, high + margin)

    def fraction(self, values: ArrayLike) -> np.ndarray:
        return (to_position(values, self.scale) - self.low) / (self.high - self.low)

    def edges(self, most_bins: int) -> np.ndarray:
        """Bins of equal width, which for an integer hold equally many of its values."""
        if self.scale == "integer":
            step = np.ceil((self.high - self.low) / most_bins)
            return np.arange(self.low, self.high + step, step)
        return np.linspace(self.low, self.high, most_bins + 1)

    def ticks(self, most: int) -> np.ndarray:
        """Round values inside the span."""
        low, high = (10**self.low, 10**self.high) if self.scale == "log" else (self.low, self.high)
        if self.scale == "log" and high > 8 * low:
            decades = self.high - self.low
            multiples = (1, 3) if 2 * decades <= most else (1,)
            locator = LogLocator(subs=multiples, numticks=99)
            values = np.asarray(locator.tick_values(low, high))
        else:
            steps = MaxNLocator(most, integer=self.scale == "integer", min_n_ticks=1)
            values = np.asarray(steps.tick_values(low, high))
        values = values[(values >= low) & (values <= high)]
        return values[:: max(1, -(-len(values) // most))]


def binned_shares(
    draws: Sequence[ArrayLike], spans: Sequence[Span], weights: np.ndarray, most_bins: int
) -> np.ndarray:
    """The share of the weight in each bin, with one axis for each parameter.

    Continuous axes are smoothed by Scott's rule for the effective sample size. Smoothing
    reflects at the ends, so a posterior piled against a prior's edge stays there.
    """
    positions = [to_position(x, span.scale) for x, span in zip(draws, spans, strict=True)]
    edges = [span.edges(most_bins) for span in spans]
    shares = np.histogramdd(positions, edges, weights=weights)[0]
    factor = np.sum(weights**2) ** (1 / (len(spans) + 4))
    sds = np.sqrt(variances(np.column_stack(positions), weights))
    for axis, (span, bins) in enumerate(zip(spans, edges, strict=True)):
        if span.scale != "integer":
            bandwidth = factor * sds[axis] / (bins[1] - bins[0])
            shares = smoothed(shares.swapaxes(axis, -1), bandwidth).swapaxes(axis, -1)
    return shares


def smoothed(values: np.ndarray, sd: float) -> np.ndarray:
    """A reflecting Gaussian filter on the last axis. scipy's takes longer to import than a figure
    takes to draw."""
    if not (reach := int(4 * sd + 0.5)):
        return values
    kernel = np.exp(-0.5 * (np.arange(-reach, reach + 1) / sd) ** 2)
    padded = values[..., np.pad(np.arange(values.shape[-1]), reach, "symmetric")]
    return sliding_window_view(padded, len(kernel), -1) @ (kernel / kernel.sum())


def correlation(x: np.ndarray, y: np.ndarray, weights: np.ndarray) -> float:
    """NaN if either does not vary."""
    if np.ptp(x[weights > 0]) == 0 or np.ptp(y[weights > 0]) == 0:
        return np.nan
    covariance = np.cov(x, y, aweights=weights, ddof=0)
    return covariance[0, 1] / np.sqrt(covariance[0, 0]) / np.sqrt(covariance[1, 1])
