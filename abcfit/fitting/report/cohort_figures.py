"""Figures of one fit that hold every participant, however many there are."""

from os.path import commonprefix
from string import digits

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.lines import Line2D

from abcfit.reports.canvas import Canvas
from abcfit.reports.drawing import DATA, FLAGGED, LITERAL, MODEL, MUTED, label, origin, shortened

from ..result import FitResult

_MOST_NAMED, _MOST_MEASURES, _ID_LENGTH = 20, 12, 7
# Beyond this, points are stored as one image, which keeps the file small.
_MOST_VECTOR_POINTS = 500


def plot_estimates(fit: FitResult, canvas: Canvas) -> None:
    by_parameter = fit.estimates.groupby("parameter", sort=False)
    height = min(1.3 + 0.12 * len(fit.run["fits"]), 3.2)
    grid = canvas.panels(origin(fit.run), len(by_parameter), height=height)
    for axes, (name, rows) in zip(grid, by_parameter, strict=True):
        draw_estimates(axes, rows)
        label(axes, name, rows["unit"].iloc[0])


def about_estimates(estimates: pd.DataFrame) -> str:
    intervals = " and 95% interval" if estimates["lower"].notna().any() else ""
    return f"Each participant's estimate{intervals}. Each panel sorts the participants anew."


def draw_estimates(axes: Axes, estimates: pd.DataFrame) -> dict[str, int]:
    """One parameter's estimates and intervals, in order. Returns each participant's height."""
    rows, few = estimates.sort_values("estimate"), len(estimates) <= _MOST_NAMED
    heights = range(len(rows))
    # Hundreds of bars would merge, and hide the points.
    width, alpha = (2, 1.0) if few else (0.7, min(1.0, 75 / len(rows)))
    axes.hlines(heights, rows["lower"], rows["upper"], color=MODEL, lw=width, alpha=alpha)
    axes.plot(rows["estimate"], heights, "o", color=MODEL, ms=4 if few else 2)
    named = _short_ids(list(rows["participant"])) if few else []
    axes.set_yticks(range(len(named)), named, **LITERAL)
    axes.set_ylim(-0.5, len(rows) - 0.5)
    return dict(zip(rows["participant"], heights, strict=True))


def _short_ids(ids: list[str]) -> list[str]:
    """Long ids lose the start and the end that all share. None, if some would then look alike."""
    if len(ids) > 1 and max(map(len, ids)) > _ID_LENGTH:
        # A number stays whole, so that sub_11 and sub_12 do not pass for participants 1 and 2.
        start = commonprefix(ids).rstrip(digits)  # noqa: RUF071
        end = commonprefix([one[len(start) :][::-1] for one in ids]).rstrip(digits)  # noqa: RUF071
        before, after = ("…" if shared else "" for shared in (start, end))
        ids = [before + one[len(start) : len(one) - len(end)] + after for one in ids]
    short = [shortened(one, _ID_LENGTH) for one in ids]
    return short if len(set(short)) == len(short) else []


def drawn_checks(fit: FitResult) -> pd.DataFrame:
    checks = fit.checks[fit.checks["measure"] != "other"].dropna(subset=["observed", "predicted"])
    return checks[checks["measure"].isin(checks["measure"].unique()[:_MOST_MEASURES])]


def plot_agreement(fit: FitResult, canvas: Canvas) -> None:
    """Everyone's observed statistics against their predicted ones."""
    checks = drawn_checks(fit)
    by_measure = checks.groupby("measure", sort=False)
    grid = canvas.panels(origin(fit.run), len(by_measure), height=3)
    many = len(checks) > _MOST_VECTOR_POINTS
    for axes, (measure, rows) in zip(grid, by_measure, strict=True):
        for flagged, own in rows.groupby("flagged"):
            marker, colour, size = ("X", FLAGGED, 5) if flagged else ("o", DATA, 3)
            x, y = own["predicted"], own["observed"]
            axes.plot(x, y, marker, c=colour, ms=size, mew=0, alpha=0.6, rasterized=many)
        axes.axline((rows["predicted"].median(),) * 2, slope=1, color=MUTED, lw=0.8)
        axes.locator_params(nbins=5)
        label(axes, measure.replace("_rt", " RT").replace("_", " "), "predicted", "observed")
    canvas.legend({"flagged": Line2D([], [], marker="X", ls="", color=FLAGGED)})
