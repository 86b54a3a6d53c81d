"""Each parameter's posterior against its prior."""

from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.patches import StepPatch

from abcfit.reports.canvas import Canvas
from abcfit.reports.drawing import DATA, LITERAL, MODEL, MUTED, set_title, shortened, whose, wrapped

from ..participant import ParticipantFit
from .density import Span, binned_shares, to_position

MOST_COLUMNS = 4
ROW_HEIGHT = 1.9
BINS = 160
INTEGER_BINS = 40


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
