"""Figures of the parameters: each by condition or covariate, and everyone against the group."""

from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.lines import Line2D

from abcfit.reports.canvas import WIDTH, Canvas
from abcfit.reports.drawing import LITERAL, MODEL, label, origin, shortened

from ...report.cohort_figures import draw_estimates
from ..result import HierarchicalResult
from .rows import Row

# Okabe and Ito's colours after our own, which readers with any colour vision can tell apart.
_COLOURS = (MODEL, "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#000000")
_MOST_PANELS, _MOST_UPRIGHT = 12, 32


def plot_effect(result: HierarchicalResult, curves: pd.DataFrame, canvas: Canvas) -> None:
    """`curves` are those of one parameter along one column."""
    name, column = curves["parameter"].iloc[0], curves["column"].iloc[0]
    about = result.run["group"]["parameters"][name]
    panels, series = curves["panel"].unique()[:_MOST_PANELS], list(curves["series"].unique())
    levels, columns = (
        about["columns"][column]["levels"],
        min(len(panels), 4 - (len(panels) % 4 > 0)),
    )
    across = 4.8 + 0.3 * max(len(levels) - 4, 0)
    cells = [divmod(place, columns) for place in range(len(panels))]
    grid = canvas.grid(origin(result.run), cells, columns, 3.3, min(WIDTH, across * columns))
    colours = [_COLOURS[number % len(_COLOURS)] for number in range(len(series))]
    for axes, panel, (_, place) in zip(grid, panels, cells, strict=True):
        for number, colour in enumerate(colours):
            own = curves[(curves["panel"] == panel) & (curves["series"] == series[number])]
            if levels:
                own = own.assign(x=own["x"] + (number - (len(series) - 1) / 2) * 0.36 / len(series))
            _draw_people(axes, own[own["participant"] != ""], colour, bool(levels))
            _draw_group(axes, own[own["participant"] == ""], colour, about["columns"][column])
        if levels:
            _name_levels(axes, levels, columns)
        unit = f" ({about['unit']})" if about["unit"] else ""
        label(axes, panel, column, "" if place else name + unit)
        axes.locator_params("y", nbins=6)
    lows, highs = zip(*(axes.get_ylim() for axes in grid), strict=True)
    for axes in grid:
        axes.set_ylim(min(lows), max(highs))
    if len(series) > 1:
        lines = (Line2D([], [], color=colour, lw=2) for colour in colours)
        canvas.legend(dict(zip((shortened(one, 28) for one in series), lines, strict=False)))


def about_effect(result: HierarchicalResult, curves: pd.DataFrame) -> str:
    name, column = curves["parameter"].iloc[0], curves["column"].iloc[0]
    columns = result.run["group"]["parameters"][name]["columns"]
    group = "Large points and bars" if columns[column]["levels"] else "Thick lines and bands"
    people = "Each small point" if columns[column]["between"] else "Each thin line"
    caption = (
        f"The {name} by {column}. {group} are the population's typical value and its 95% interval. "
        f"{people} is one person's pooled estimate."
    )
    if len(columns) > 1:
        caption += " Any column that is not shown is averaged over."
    if curves["panel"].nunique() > _MOST_PANELS:
        caption += f" These are the first {_MOST_PANELS} cells; curves.csv has them all."
    return caption


def _draw_people(axes: Axes, points: pd.DataFrame, colour: str, of_levels: bool) -> None:
    lines = [own[["x", "estimate"]].to_numpy() for _, own in points.groupby("participant")]
    alpha = float(np.clip(1.3 / np.sqrt(len(lines) + 1), 0.08, 0.4))
    if any(len(line) > 1 for line in lines):
        axes.add_collection(LineCollection(lines, colors=colour, linewidths=0.7, alpha=alpha))
        return
    # Spread by the golden ratio, so that points stay apart with no random numbers.
    spread = 0.14 * (np.arange(len(points)) * 0.618 % 1 - 0.5) if of_levels else 0
    look: dict[str, Any] = {"color": colour, "ms": 3.5, "mew": 0, "alpha": min(2 * alpha, 0.6)}
    axes.plot(points["x"] + spread, points["estimate"], "o", **look)


def _draw_group(axes: Axes, points: pd.DataFrame, colour: str, column: dict[str, Any]) -> None:
    x, look = points["x"], dict[str, Any](color=colour, lw=2, zorder=3)
    if not column["levels"]:
        axes.fill_between(x, points["lower"], points["upper"], color=colour, alpha=0.18, lw=0)
        axes.plot(x, points["estimate"], **look)
        return
    reach = points["estimate"] - points["lower"], points["upper"] - points["estimate"]
    style = "o" if column["between"] else "o-"
    axes.errorbar(x, points["estimate"], reach, fmt=style, ms=5, capsize=5, elinewidth=1.4, **look)


def _name_levels(axes: Axes, levels: list[str], panels: int) -> None:
    room = 2 * _MOST_UPRIGHT // min(panels, 3) // len(levels)
    size = 8 if max(map(len, levels)) <= room else 6.5
    names = [shortened(level, max(6, round(room * 1.3))) for level in levels]
    axes.set_xticks(range(len(levels)), names, size=size, **LITERAL)
    axes.set_xlim(-0.4, len(levels) - 0.6)


def plain_rows(rows: list[Row]) -> list[Row]:
    """The typical values of the main parameters that have no formula."""
    typical = (row for row in rows if row.quantity == "typical")
    return [row for row in typical if row.parameter["main"] and not row.parameter["terms"]]


def plot_people(result: HierarchicalResult, rows: list[Row], canvas: Canvas) -> None:
    height = min(1.5 + 0.08 * len(result.run["fits"]), 3.0)
    grid = canvas.panels(origin(result.run), len(rows), 4 if len(rows) in (4, 7, 8) else 3, height)
    for axes, row in zip(grid, rows, strict=True):
        axes.axvspan(*row.values[1:], color=_COLOURS[1], alpha=0.15, lw=0)
        axes.axvline(row.values[0], color=_COLOURS[1], lw=1.2, zorder=3)
        draw_estimates(axes, result.estimates[result.estimates["parameter"] == row.name])
        label(axes, row.name, row.parameter["unit"])
