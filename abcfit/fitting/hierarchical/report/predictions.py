"""The group's observed against its predicted data, as means over people."""

from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.lines import Line2D

from abcfit.reports.canvas import Canvas
from abcfit.reports.drawing import DATA, MODEL, label, origin, shortened
from abcfit.reports.outline import Plot
from abcfit.reports.predictions import plot_predictions

from ..curves import cell_name
from ..result import HierarchicalResult

_MOST_PANELS, _FEWEST_PEOPLE = 12, 3
# By Cornish and Fisher's expansion, a mean is the median plus this much of the limits' imbalance.
_SKEW = 1 / (2 * 1.96**2)
_OBSERVED: dict[str, Any] = {"marker": "o", "ms": 3.5, "ls": "", "color": DATA}
_PREDICTED: dict[str, Any] = {"marker": "o", "ms": 6.5, "mfc": "none", "lw": 0.9, "color": MODEL}
_OF_CHOICES = (
    "Quantile-probability plots, averaged over people. Each column of points has the 10, 30, 50, "
    "70 and 90% quantiles of one response's times, placed at that response's share: errors to the "
    "left, and correct responses to the right. Quantiles are of those who gave the response often "
    "enough."
)
_OF_OTHERS = (
    "Means over people, of their statistics and of simulations from their own fits. Bars are the "
    "approximate 95% range of the simulated mean. Flagged statistics are missed across people."
)


def prediction_plots(result: HierarchicalResult) -> list[Plot]:
    checks = result.checks[result.checks["measure"] != "other"]
    checks = checks.assign(group=checks["participant"].map(_groups(result.people)))
    imbalance = checks["lower"] + checks["upper"] - 2 * checks["predicted"]
    checks = checks.assign(predicted=checks["predicted"] + _SKEW * imbalance)
    plots, title = [], origin(result.run)
    if len(points := quantile_points(checks)):
        plots.append(Plot("predictions", _OF_CHOICES, partial(_plot, result, points)))
        checks = checks[~checks["condition"].isin(points["condition"])]  # a joint fit's other tasks
    if len(checks) and len(means := _means(result, checks)):
        name = "other-predictions" if plots else "predictions"
        plots.append(Plot(name, _OF_OTHERS, partial(plot_predictions, means, title)))
    return plots


def _groups(people: pd.DataFrame) -> pd.Series:
    """Each participant's levels of the between-person labels."""
    labels = people.set_index("participant").select_dtypes(exclude="number")
    return pd.Series([cell_name(dict(own.dropna())) for _, own in labels.iterrows()], labels.index)


def quantile_points(checks: pd.DataFrame) -> pd.DataFrame:
    """For each group, condition, level, response and quantile: mean times and mean shares."""
    cell, both = ["group", "condition", "rank"], ["observed", "predicted"]
    # People's levels of strength may differ, so they are matched from the weakest up.
    rank = checks.groupby(["participant", "condition"])["level"].rank(method="dense")
    checks = checks.assign(rank=rank).dropna(subset=["rank", *both])

    def means(measures: list[str], keys: list[str]) -> pd.DataFrame:
        by_key = checks[checks["measure"].isin(measures)].groupby(keys)
        return by_key[both].mean().assign(people=by_key.size()).reset_index()

    times = means(["correct_rt", "error_rt"], [*cell, "measure", "quantile"])
    points = times.merge(means(["accuracy"], cell), on=cell, suffixes=("", "_share"))
    errors, shares = points["measure"] == "error_rt", [f"{name}_share" for name in both]
    points.loc[errors, shares] = 1 - points.loc[errors, shares]
    return points[points["people"] >= np.maximum(_FEWEST_PEOPLE, points["people_share"] / 4)]


def _plot(result: HierarchicalResult, points: pd.DataFrame, canvas: Canvas) -> None:
    panels = list(points.groupby(["group", "condition"]))[:_MOST_PANELS]
    grid = canvas.panels(origin(result.run), len(panels), 4 if len(panels) in (4, 8) else 3, 3.0)
    times = points[["observed", "predicted"]].to_numpy()
    margin = 0.06 * np.ptp(times)
    for axes, (names, own) in zip(grid, panels, strict=True):
        _draw_quantiles(axes, own)
        axes.set(xlim=(-0.03, 1.03), ylim=(times.min() - margin, times.max() + margin))
        title = ", ".join(filter(None, names)) or "all trials"
        label(axes, shortened(title, 36), "share of responses", "response time (s)")
    marks = {"observed": Line2D([], [], **_OBSERVED), "predicted": Line2D([], [], **_PREDICTED)}
    canvas.legend(marks)


def _draw_quantiles(axes: Axes, points: pd.DataFrame) -> None:
    for _, line in points.sort_values("predicted_share").groupby("quantile"):
        axes.plot(line["predicted_share"], line["predicted"], **_PREDICTED)
    axes.plot(points["observed_share"], points["observed"], **_OBSERVED)
    axes.locator_params(nbins=5)


def _means(result: HierarchicalResult, checks: pd.DataFrame) -> pd.DataFrame:
    """Of the statistics that most people have, in the form of one person's checks."""
    checks = checks.dropna(subset=["observed", "predicted"])
    variances = ((checks["upper"] - checks["lower"]) / 2) ** 2
    by_statistic = checks.assign(variance=variances).groupby("statistic", sort=False)
    means = by_statistic[["observed", "predicted", "level", "variance"]].mean()
    reach = np.sqrt(means["variance"] / by_statistic.size())
    missed = [one["statistic"] for one in result.run["cohort"]["shared_misses"]]
    means = means.join(by_statistic[["measure", "axis", "condition", "quantile"]].first()).assign(
        lower=means["predicted"] - reach,
        upper=means["predicted"] + reach,
        flagged=means.index.isin(missed),
    )
    means = means[2 * by_statistic.size() >= checks["participant"].nunique()].reset_index()
    return means[means.groupby(["condition", "measure"], sort=False).ngroup() < _MOST_PANELS]
