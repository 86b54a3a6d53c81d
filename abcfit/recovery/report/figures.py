"""The figures of a recovery study. Each is of one model."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import LogLocator, NullLocator
from scipy import stats

from abcfit.reports.canvas import Canvas
from abcfit.reports.drawing import DATA, FLAGGED, LITERAL, MODEL, MUTED, SIMULATED, label, shortened
from abcfit.reports.wording import two_decimals

from ..result import HIGH, RecoveryResult

_COLUMNS, _TITLE_LENGTH, _BINS = 4, 30, 10
_MOST_POINTS = 500


def plot_truths(model: str, result: RecoveryResult, canvas: Canvas) -> None:
    scores, estimates = (result.longest(t, model) for t in (result.recovery, result.estimates))
    grid = canvas.panels(SIMULATED, len(scores), _COLUMNS, 2.4)
    for axes, score in zip(grid, scores.itertuples(), strict=True):
        own = estimates[estimates["parameter"] == score.parameter].head(_MOST_POINTS)
        missed = (own["truth"] < own["lower_90"]) | (own["truth"] > own["upper_90"])
        for rows, colour in ((own[~missed], MODEL), (own[missed], FLAGGED)):
            axes.plot(rows["truth"], rows["estimate"], "o", color=colour, ms=3, mew=0, alpha=0.7)
        if score.scale == "log":
            _log_axes(axes)
        limits = [*axes.get_xlim(), *axes.get_ylim()]
        span = min(limits), max(limits)
        axes.plot(span, span, color=MUTED, lw=0.8, zorder=0)
        axes.set(xlim=span, ylim=span)
        if not np.isnan(score.correlation):
            axes.text(0.04, 0.92, f"r = {score.correlation:.2f}", size=8, transform=axes.transAxes)
        label(axes, shortened(score.parameter, _TITLE_LENGTH), "true", "estimated")


def plot_ranks(model: str, result: RecoveryResult, canvas: Canvas) -> None:
    by_parameter = result.longest(result.estimates, model).groupby("parameter", sort=False)
    grid = canvas.panels(SIMULATED, by_parameter.ngroups, _COLUMNS, 1.7)
    for axes, (name, ranks) in zip(grid, by_parameter["rank"], strict=True):
        counts, edges = np.histogram(ranks.dropna(), _BINS, (0, 1))
        axes.stairs(counts, edges, color=MODEL, lw=1.5, baseline=None)
        band = stats.binom.interval(0.99, ranks.count(), 1 / _BINS)
        axes.axhspan(*band, color=MUTED, alpha=0.2, lw=0, zorder=0)
        axes.set(xlim=(0, 1), xticks=[0, 0.5, 1], ylim=(0, 1.15 * max(band[1], counts.max(), 1)))
        label(axes, shortened(name, _TITLE_LENGTH), "rank of the truth", "data sets")


def plot_trade_offs(model: str, result: RecoveryResult, canvas: Canvas) -> None:
    pairs = result.longest(result.trade_offs, model)
    names = result.longest(result.recovery, model)["parameter"].tolist()
    matrix = pairs.pivot(index="second", columns="first", values="correlation")
    matrix = matrix.reindex(index=names[1:], columns=names[:-1])
    side = 1.6 + 0.36 * len(matrix)
    axes = canvas.fitted(SIMULATED, side - 0.3, side + 0.6)
    axes.pcolormesh(matrix.to_numpy(), cmap="RdBu", vmin=-1, vmax=1, edgecolors="white")
    for (row, column), r in np.ndenumerate(matrix.to_numpy()):
        if not np.isnan(r):
            colour = "white" if abs(r) > 0.6 else DATA
            text = two_decimals(r)
            axes.text(column + 0.5, row + 0.5, text, ha="center", va="center", size=7, color=colour)
    places, short = np.arange(len(matrix)) + 0.5, [shortened(name, 24) for name in names]
    axes.set_xticks(places, short[:-1], rotation=45, ha="right", rotation_mode="anchor", **LITERAL)
    axes.set_yticks(places, short[1:], **LITERAL)
    axes.invert_yaxis()
    axes.spines[:].set_visible(False)
    axes.tick_params(labelsize=8, length=0)


def plot_trials(model: str, result: RecoveryResult, canvas: Canvas) -> None:
    scores = result.recovery[result.recovery["model"] == model].groupby("parameter", sort=False)
    grid = canvas.panels(SIMULATED, scores.ngroups, _COLUMNS, 1.9)
    for axes, (name, own) in zip(grid, scores, strict=True):
        limits = own["correlation_lower"], own["correlation_upper"]
        axes.fill_between(own["trials"], *limits, color=MODEL, alpha=0.2, lw=0)
        axes.plot(own["trials"], own["correlation"], "o-", color=MODEL, ms=3, lw=1)
        axes.axhline(HIGH, color=MUTED, lw=0.8, ls=":")
        ticks = result.sizes[:: -(-len(result.sizes) // 4)]
        axes.set(xscale="log", ylim=(min(0, own["correlation"].min() - 0.05), 1.02))
        axes.set_xticks(ticks, [f"{size:,}" for size in ticks])
        axes.xaxis.set_minor_locator(NullLocator())
        label(axes, shortened(name, _TITLE_LENGTH), "trials", "correlation")


def _log_axes(axes: Axes) -> None:
    axes.set(xscale="log", yscale="log")
    limits = [*axes.get_xlim(), *axes.get_ylim()]
    steps = (1,) if max(limits) > 100 * min(limits) else (1, 3)
    for axis in (axes.xaxis, axes.yaxis):
        axis.set_major_locator(LogLocator(subs=steps, numticks=6))
        axis.set_major_formatter("{x:g}")
        axis.set_minor_locator(NullLocator())
