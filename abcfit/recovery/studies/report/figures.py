"""The figures of a planned study."""

from collections.abc import Sequence

import matplotlib
import numpy as np
import pandas as pd
from matplotlib.ticker import MaxNLocator, PercentFormatter

from abcfit.reports.canvas import Canvas
from abcfit.reports.drawing import DATA, FLAGGED, MODEL, MUTED, SIMULATED, label

from ..result import ENOUGH_POWER, LEVEL, SIZE


def plot_power(effects: Sequence[pd.DataFrame], canvas: Canvas) -> None:
    """A panel for each effect: by people with a line for each number of trials, or by trials."""
    every = pd.concat(effects)
    across, lines = SIZE if every["people"].nunique() > 1 else SIZE[::-1]
    ticks, counts = (sorted(set(every[name])) for name in (across, lines))
    colours = matplotlib.colormaps["viridis"](np.linspace(0.7, 0.1, len(counts)))
    # Side by side, so that intervals do not hide each other.
    shifts = 0.015 * np.ptp(ticks) * (np.arange(len(counts)) - (len(counts) - 1) / 2)
    handles = {}
    for axes, rows in zip(canvas.panels(SIMULATED, len(effects), 3, 3), effects, strict=True):
        for count, colour, shift in zip(counts, colours, shifts, strict=True):
            own = rows[rows[lines] == count]
            axes.vlines(own[across] + shift, own["power_lower"], own["power_upper"], colour, lw=1)
            [line] = axes.plot(own[across] + shift, own["power"], "o-", color=colour, ms=4, lw=1.4)
            handles[f"{count:,} {lines}"] = line
        row, is_real = rows.iloc[0], rows["truth"].any()
        axes.axhline(ENOUGH_POWER if is_real else 1 - LEVEL, color=MUTED, lw=0.8, ls=":")
        axes.set(ylim=(-0.02, 1.02), xticks=ticks)
        axes.yaxis.set_major_formatter(PercentFormatter(1))
        title = f"{row.parameter}: {row.term} = {row.truth:.3g}"
        label(axes, title, across, "power" if is_real else "false alarms")
    canvas.legend(handles)


def plot_estimates(estimates: pd.DataFrame, canvas: Canvas) -> None:
    """A panel for each quantity, with a line for each study."""
    groups = estimates.groupby(["parameter", "quantity", "term"], sort=False)
    grid = canvas.panels(SIMULATED, groups.ngroups, 3, 2.4)
    for axes, ((parameter, _, term), own) in zip(grid, groups, strict=True):
        own, places = own.sort_values("estimate"), np.arange(len(own)) + 1
        held = own["truth"].between(own["lower"], own["upper"])
        colours = [MODEL if is_held else FLAGGED for is_held in held]
        axes.vlines(places, own["lower"], own["upper"], colours, lw=1)
        axes.axhline(own["truth"].median(), color=DATA, lw=1)
        axes.xaxis.set_major_locator(MaxNLocator(5, integer=True))
        label(axes, f"{parameter}: {term}" if term else parameter, "studies", "95% interval")
