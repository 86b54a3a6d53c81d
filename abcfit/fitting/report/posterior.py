"""Each parameter's posterior against its prior, as densities on the parameter's own scale."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.patches import StepPatch
from matplotlib.ticker import LogLocator, MaxNLocator
from numpy.typing import ArrayLike
from scipy.ndimage import gaussian_filter

from abcfit.inference.weighted import variances
from abcfit.reports.canvas import Canvas
from abcfit.reports.drawing import DATA, LITERAL, MODEL, MUTED, set_title, shortened, whose, wrapped

from ..participant import ParticipantFit

MOST_COLUMNS = 4
ROW_HEIGHT = 1.9
BINS = 160
INTEGER_BINS = 40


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
    bandwidths = [
        0 if span.scale == "integer" else factor * sd / (bins[1] - bins[0])
        for span, sd, bins in zip(spans, sds, edges, strict=True)
    ]
    return gaussian_filter(shares, bandwidths, mode="reflect")


def correlation(x: np.ndarray, y: np.ndarray, weights: np.ndarray) -> float:
    """NaN if either does not vary."""
    if np.ptp(x[weights > 0]) == 0 or np.ptp(y[weights > 0]) == 0:
        return np.nan
    covariance = np.cov(x, y, aweights=weights, ddof=0)
    return covariance[0, 1] / np.sqrt(covariance[0, 0]) / np.sqrt(covariance[1, 1])


def plot_posterior(fit: ParticipantFit, canvas: Canvas) -> None:
    title = whose(fit.record["participant"], fit.simulated)
    grid = canvas.even_rows(title, len(fit.estimates), MOST_COLUMNS, ROW_HEIGHT)
    legend: dict[str, Any] = {}
    for axes, estimate in zip(grid, fit.estimates.to_dict("records"), strict=True):
        legend |= _draw_parameter(axes, fit, estimate)
    canvas.legend(legend)


def _draw_parameter(axes: Axes, fit: ParticipantFit, estimate: dict[str, Any]) -> dict[str, Any]:
    name, scale = estimate["parameter"], estimate["scale"]
    draws, prior = fit.draws[name], fit.priors[fit.priors["parameter"] == name]
    truth = estimate.get("truth", np.nan)
    span = Span.covering(np.hstack([draws, prior["value"], estimate["estimate"], truth]), scale)

    bins = INTEGER_BINS if scale == "integer" else BINS
    edges = span.edges(bins)
    density = binned_shares([draws], [span], fit.weights, bins) / np.diff(edges)
    interval = to_position([estimate["lower"], estimate["estimate"], estimate["upper"]], scale)
    # `stairs` would spend most of its time on axis limits, which are set below.
    shape = axes.add_artist(StepPatch(density, edges, color=MODEL, alpha=0.45, lw=0))
    legend: dict[str, Any] = {"bootstrap" if fit.is_bootstrap else "posterior": shape}
    peak = density.max()
    if len(prior):
        heights, steps = _prior_density(prior, span)
        line: dict[str, Any] = {"baseline": None, "fill": False, "color": MUTED, "lw": 1.2}
        legend["prior"] = axes.add_artist(StepPatch(heights, steps, **line))
        peak = max(peak, np.median(heights))
    below = -0.09 * peak
    marked = "estimate, 95% interval" if len(draws) > 1 else "estimate"
    [legend[marked]] = axes.plot(interval, [below] * 3, "o-", markevery=[1], ms=4.5, color=MODEL)
    if not np.isnan(truth):
        position = float(to_position(truth, scale))
        legend["truth"] = axes.axvline(position, color=DATA, ls="--", lw=1)

    ticks, margin = span.ticks(5), 0.03 * (span.high - span.low)
    axes.set_xticks(to_position(ticks, scale), [f"{tick:g}" for tick in ticks])
    axes.set(xlim=(span.low - margin, span.high + margin), ylim=(2 * below, 1.1 * peak), yticks=[])
    axes.spines["left"].set_visible(False)
    set_title(axes, wrapped(name, 28))
    unit = [shortened(estimate["unit"], 24), "log scale" if scale == "log" else ""]
    axes.set_xlabel(", ".join(filter(None, unit)), size=8, color=MUTED, **LITERAL)
    for label, artist in legend.items():
        artist.set_label(label)
    return legend


def _prior_density(prior: pd.DataFrame, span: Span) -> tuple[np.ndarray, np.ndarray]:
    """Heights and edges of the steps that the prior's quantiles imply."""
    positions = to_position(prior["value"], span.scale)
    if span.scale == "integer":
        return np.histogram(positions, span.edges(INTEGER_BINS), density=True)
    edges, first = np.unique(positions, return_index=True)
    return np.diff(prior["probability"].to_numpy()[first]) / np.diff(edges), edges
