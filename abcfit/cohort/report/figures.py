"""Figures of individual differences."""

from itertools import product

import numpy as np
from matplotlib.lines import Line2D
from matplotlib.ticker import MaxNLocator

from abcfit.fitting.report.cohort_figures import draw_estimates
from abcfit.reports.canvas import Canvas
from abcfit.reports.drawing import DATA, FLAGGED, MODEL, MUTED, label, origin, scatter_with_line

from ..result import CohortResult

MEASURES = {
    "rt": "mean RT (s)",
    "adjustment_lag": "adjustment lag (trials)",
    "adjustment_rt": "RT before an adjustment (s)",
}
_GROUP_COLOURS = {"low": MODEL, "high": FLAGGED}


def plot_participants(cohort: CohortResult, canvas: Canvas) -> None:
    """Each person's estimate and interval, in order, beside their sessions' estimates."""
    by_parameter = cohort.estimates.groupby("parameter", sort=False)
    grid = canvas.panels(origin(cohort.run), len(by_parameter), height=3.2)
    for axes, (name, rows) in zip(grid, by_parameter, strict=True):
        place = draw_estimates(axes, rows)
        sessions = cohort.sessions[cohort.sessions["parameter"] == name]
        heights = sessions["participant"].map(place)
        axes.plot(sessions["estimate"], heights, "|", color=MUTED, ms=5, zorder=1)
        label(axes, name)
    session = Line2D([], [], marker="|", ls="", color=MUTED)
    canvas.legend({"participant": Line2D([], [], marker="o", color=MODEL), "session": session})


def plot_variances(cohort: CohortResult, canvas: Canvas) -> None:
    count = len(cohort.variance)
    grid = canvas.panels(origin(cohort.run), 2 * count, min(count, 3) + (count == 1), 2.3)
    for bars, spread, row in zip(grid, grid[count:], cohort.variance.itertuples(), strict=False):
        bars.bar(["within", "between"], [row.within, row.between], 0.6, color=[MUTED, MODEL])
        bars.ticklabel_format(axis="y", scilimits=(-2, 4))  # long numbers would hide the label
        bars.yaxis.get_offset_text().set_fontsize(8)
        label(bars, row.parameter, y="mean variance")
        ratios = cohort.ratios.loc[cohort.ratios["parameter"] == row.parameter, "ratio"]
        spread.hist(ratios[np.isfinite(ratios)], 20, color=MODEL, alpha=0.6)
        spread.axvline(1, color=DATA, ls="--", lw=1)
        spread.set_yticks([])
        label(spread, row.parameter, x="within / between, bootstrapped")


def plot_stability(cohort: CohortResult, canvas: Canvas) -> None:
    names = list(cohort.variance["parameter"])
    count = len(names)
    grid = canvas.panels(origin(cohort.run), 2 * count, min(count, 3) + (count == 1), 2.5)
    grouped = cohort.sessions.merge(cohort.groups, on=["participant", "parameter"])
    for course, halves, name in zip(grid, grid[count:], names, strict=False):
        for group, rows in grouped[grouped["parameter"] == name].groupby("group"):
            means = rows.groupby("position")["estimate"].agg(["mean", "sem"])
            course.errorbar(means.index, means["mean"], means["sem"], color=_GROUP_COLOURS[group])
        course.xaxis.set_major_locator(MaxNLocator(integer=True))
        label(course, name, x="session", y="mean ± standard error")
        people = cohort.groups[cohort.groups["parameter"] == name]
        scatter_with_line(halves, people["early"], people["late"])
        label(halves, name, x="early sessions", y="late sessions")
    canvas.legend({f"{group} half": Line2D([], [], color=c) for group, c in _GROUP_COLOURS.items()})


def plot_behaviour(cohort: CohortResult, canvas: Canvas, parameter: str) -> None:
    """One parameter against each measure: by participant, and below that by session."""
    keys = ["participant", "position"]
    levels = {"participants": cohort.estimates.assign(position=0), "sessions": cohort.sessions}
    shown = [level for level, table in levels.items() if (table["parameter"] == parameter).any()]
    measures = cohort.behaviour["measure"].unique()
    cells = list(product(shown, measures))
    grid = canvas.panels(origin(cohort.run), len(cells), max(len(measures), 2), 2.5)
    for axes, (level, measure) in zip(grid, cells, strict=True):
        estimates = levels[level][levels[level]["parameter"] == parameter].set_index(keys)
        values = cohort.behaviour[cohort.behaviour["measure"] == measure].set_index(keys)
        scatter_with_line(axes, estimates["estimate"], values["value"])
        label(axes, level, x=parameter, y=MEASURES[measure])
