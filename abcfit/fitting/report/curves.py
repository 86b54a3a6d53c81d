"""One panel of observed against predicted statistics."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.lines import Line2D

from abcfit.reports.drawing import (
    DATA,
    FLAGGED,
    LITERAL,
    MODEL,
    MUTED,
    set_title,
    shortened,
    wrapped,
)

_OBSERVED, _FLAGGED, _PREDICTED = "observed", "observed, flagged", "predicted, 95% interval"


def draw_curve(axes: Axes, checks: pd.DataFrame) -> None:
    """A measure of any task. Statistics that have no level are named along the axis."""
    if checks["level"].isna().any():
        checks = checks.assign(x=np.arange(len(checks)))
        names = [wrapped(name.split(" [")[0], 14) for name in checks["statistic"]]
        if len(names) <= 4:
            axes.set_xticks(checks["x"], names, size=6.5, **LITERAL)
        axes.margins(x=0.15)
        draw_checks(axes, checks, joined=False)
    else:
        draw_checks(axes, checks.assign(x=checks["level"]).sort_values("x"))
    condition, measure, axis = checks[["condition", "measure", "axis"]].iloc[0]
    set_title(axes, f"{shortened(condition, 36)}\n{shortened(measure, 60)}".strip())
    if axis.endswith("(log scale)"):
        axes.set_xscale("log")
    axes.set_xlabel(shortened(axis, 60), size=8, color=MUTED, **LITERAL)
    axes.locator_params("y", nbins=5)


def draw_checks(axes: Axes, checks: pd.DataFrame, joined: bool = True) -> None:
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


def checks_legend() -> dict[str, Line2D]:
    return {
        _OBSERVED: Line2D([], [], marker="o", ms=4, ls="", color=DATA),
        _FLAGGED: Line2D([], [], marker="X", ms=7, ls="", color=FLAGGED),
        _PREDICTED: Line2D([], [], marker="|", ms=9, mew=5, color=MODEL),
    }
