"""Observed against predicted statistics: a panel for each condition and measure."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from abcfit.reports.canvas import Canvas
from abcfit.reports.drawing import MUTED, set_title, shortened, whose

from .curves import checks_legend, draw_checks, draw_curve
from .data import Names, ParticipantFit, chosen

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


def plot_predictions(fit: ParticipantFit, canvas: Canvas, measures: Names = None) -> None:
    """Choices have a layout of their own, unless some of their measures are picked."""
    checks = fit.checks[fit.checks["measure"] != "other"]
    of_choices = checks["measure"].isin(MEASURES).any()
    if of_choices:
        checks = checks[checks["measure"].isin(MEASURES) & checks["level"].notna()]
        rated = checks["measure"].str.endswith("confidence").any()
        names = [name for name in MEASURES if rated or not name.endswith("confidence")]
        panels = [(one, name) for one in checks["condition"].unique() for name in names]
    else:
        panels = list(dict.fromkeys(zip(checks["condition"], checks["measure"], strict=True)))
    picked = chosen(list(dict.fromkeys(name for _, name in panels)), measures)
    if measures is not None:
        panels = [panel for name in picked for panel in panels if panel[1] == name]

    if of_choices and measures is None:
        places = [_PLACES[name] for name in picked]
        step, conditions = 1 + places[-1][0], range(checks["condition"].nunique())
        cells = [(step * one + row, column) for one in conditions for row, column in places]
        grid = canvas.grid(whose(fit), cells, COLUMNS, ROW_HEIGHT)
    else:
        grid = canvas.even_rows(whose(fit), len(panels), COLUMNS, ROW_HEIGHT)
    for axes, (condition, measure) in zip(grid, panels, strict=True):
        own = checks[checks["condition"] == condition]
        if of_choices:
            _draw_measure(axes, own, measure)
        else:
            draw_curve(axes, own[own["measure"] == measure])
    canvas.legend(checks_legend())


def _draw_measure(axes: Axes, cells: pd.DataFrame, measure: str) -> None:
    checks, levels = cells[cells["measure"] == measure], np.unique(cells["level"])
    # Levels are spaced evenly: strengths often double, which would crowd the weak ones.
    checks = checks.assign(x=np.searchsorted(levels, checks["level"])).sort_values("x")
    draw_checks(axes, checks)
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
