"""Observed against predicted statistics: a table, or a panel for each condition and measure."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.lines import Line2D

from .canvas import Canvas
from .drawing import DATA, FLAGGED, LITERAL, MODEL, MUTED, set_title, shortened, wrapped
from .outline import Table
from .wording import Names, chosen, number, with_interval

MEASURES = {
    "accuracy": "Accuracy",
    "correct_rt": "Correct RT (s)",
    "error_rt": "Error RT (s)",
    "correct_confidence": "Correct: mean confidence rank",
    "error_confidence": "Error: mean confidence rank",
}
# A panel's row within its condition, and its column. Correct and error panels share a scale, so
# that slow errors, fast errors and the resolution of confidence can be seen.
_PLACES = dict(zip(MEASURES, [(0, 0), (0, 1), (0, 2), (1, 1), (1, 2)], strict=True))
COLUMNS, ROW_HEIGHT = 3, 2.7
_OBSERVED, _FLAGGED, _PREDICTED = "observed", "observed, flagged", "predicted, 95% interval"


def checks_table(checks: pd.DataFrame, extra: dict[str, list[str]]) -> Table:
    """`extra` holds further columns."""
    rows = [
        [r.statistic, number(r.observed), *with_interval(r.predicted, r.lower, r.upper), *more]
        for r, *more in zip(checks.itertuples(), *extra.values(), strict=True)
    ]
    return Table.of(["statistic", "observed", "predicted", "95% interval", *extra], rows)


def plot_predictions(
    checks: pd.DataFrame, title: str, canvas: Canvas, measures: Names = None
) -> None:
    """Choices have a layout of their own, unless some of their measures are picked."""
    checks = checks[checks["measure"] != "other"]
    checks = checks[checks["measure"] != "other"]
    # In a joint fit, only some conditions may be of choices.
    of_choices = checks["condition"][checks["measure"].isin(MEASURES)].unique()
    is_choice = checks["condition"].isin(of_choices)
    checks = checks[~is_choice | (checks["measure"].isin(MEASURES) & checks["level"].notna())]
    rated = checks["measure"].isin(["correct_confidence", "error_confidence"]).any()
    names = [name for name in MEASURES if rated or not name.endswith("confidence")]
    others = checks[~checks["condition"].isin(of_choices)]
    curves = list(dict.fromkeys(zip(others["condition"], others["measure"], strict=True)))
    panels = [(one, name) for one in of_choices for name in names] + curves
    picked = chosen(list(dict.fromkeys(name for _, name in panels)), measures)
    if measures is not None:
        panels = [panel for name in picked for panel in panels if panel[1] == name]

    if len(of_choices) and measures is None:
        places = [_PLACES[name] for name in names]
        step, conditions = 1 + places[-1][0], range(len(of_choices))
        cells = [(step * one + row, column) for one in conditions for row, column in places]
        first = step * len(of_choices) * COLUMNS
        cells += [divmod(first + place, COLUMNS) for place in range(len(curves))]
        grid = canvas.grid(title, cells, COLUMNS, ROW_HEIGHT)
    else:
        grid = canvas.even_rows(title, len(panels), COLUMNS, ROW_HEIGHT)
    for axes, (condition, measure) in zip(grid, panels, strict=True):
        own = checks[checks["condition"] == condition]
        if condition in of_choices:
            _draw_measure(axes, own, measure)
        else:
            _draw_curve(axes, own[own["measure"] == measure])
    marks = {
        _OBSERVED: Line2D([], [], marker="o", ms=4, ls="", color=DATA),
        _FLAGGED: Line2D([], [], marker="X", ms=7, ls="", color=FLAGGED),
        _PREDICTED: Line2D([], [], marker="|", ms=9, mew=5, color=MODEL),
    }
    canvas.legend(marks)


def _draw_curve(axes: Axes, checks: pd.DataFrame) -> None:
    """A measure of any task. Statistics that have no level are named along the axis."""
    if checks["level"].isna().any():
        checks = checks.assign(x=np.arange(len(checks)))
        names = [wrapped(name.split(" [")[0], 14) for name in checks["statistic"]]
        if len(names) <= 4:
            axes.set_xticks(checks["x"], names, size=6.5, **LITERAL)
        axes.margins(x=0.15)
        _draw_checks(axes, checks, joined=False)
    else:
        _draw_checks(axes, checks.assign(x=checks["level"]).sort_values("x"))
    condition, measure, axis = checks[["condition", "measure", "axis"]].iloc[0]
    set_title(axes, f"{shortened(condition, 36)}\n{shortened(measure, 60)}".strip())
    if axis.endswith("(log scale)"):
        axes.set_xscale("log")
    axes.set_xlabel(shortened(axis, 60), size=8, color=MUTED, **LITERAL)
    axes.locator_params("y", nbins=5)


def _draw_checks(axes: Axes, checks: pd.DataFrame, joined: bool = True) -> None:
    """Rows of the predictive check, at the positions in their column `x`."""
    for _, line in checks.groupby("quantile", dropna=False):
        axes.plot(line["x"], line["predicted"], "_-" if joined else "_", color=MODEL, lw=1, ms=10)
    width = 7 if checks["x"].nunique() < 15 else 3
    limits = checks["x"], checks["lower"], checks["upper"]
    axes.vlines(*limits, color=MODEL, alpha=0.3, lw=width, label=_PREDICTED)
    matched, missed = checks[~checks["flagged"]], checks[checks["flagged"]]
    axes.plot(matched["x"], matched["observed"], "o", ms=3.5, color=DATA, label=_OBSERVED)
    axes.plot(missed["x"], missed["observed"], "X", ms=6.5, mew=0, color=FLAGGED, label=_FLAGGED)
    if checks["observed"].isna().all():
        axes.text(0.5, 0.95, "too few trials", ha="center", size=8, transform=axes.transAxes)


def _draw_measure(axes: Axes, cells: pd.DataFrame, measure: str) -> None:
    checks, levels = cells[cells["measure"] == measure], np.unique(cells["level"])
    # Levels are spaced evenly: strengths often double, which would crowd the weak ones.
    checks = checks.assign(x=np.searchsorted(levels, checks["level"])).sort_values("x")
    _draw_checks(axes, checks)
    axes.set_xticks(range(len(levels)), [f"{float(f'{level:.3g}'):g}" for level in levels])
    if len(levels) > 5:
        axes.tick_params("x", labelsize=6.5)
    axes.set_xlim(-0.5, len(levels) - 0.5)
    axes.set_xlabel("stimulus strength", size=8, color=MUTED)
    axes.locator_params("y", nbins=5)
    _set_range(axes, cells[cells["measure"].str.endswith(measure.split("_")[-1])])
    title = f"{shortened(cells['condition'].iloc[0], 36)}\n{MEASURES[measure]}"
    set_title(axes, title.strip())


def _set_range(axes: Axes, checks: pd.DataFrame) -> None:
    # Rare errors are often lapses, whose wide intervals would flatten everything else.
    intervals = checks.loc[checks["measure"] != "error_rt", ["lower", "upper"]]
    values = np.append(checks[["observed", "predicted"]].to_numpy(float), intervals.to_numpy(float))
    values = values[np.isfinite(values)]
    if values.size:
        margin = 0.06 * np.ptp(values) or 0.05
        axes.set_ylim(values.min() - margin, values.max() + margin)
