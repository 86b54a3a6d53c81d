"""Figures 4 to 12 and S1 to S3. Each is a grid of panels of curves from `curves.csv`."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from abcfit.reports.canvas import Canvas
from abcfit.reports.drawing import DATA, FLAGGED, MODEL, MUTED, SIMULATED, label

from ..result import Zhu2024Result
from .tables import MODEL_NAMES


@dataclass(frozen=True)
class Axis:
    """How a panel is labelled and scaled."""

    x: str
    y: str
    diagonal: bool = False
    log: bool = False
    counts: bool = False


@dataclass(frozen=True)
class Layout:
    caption: str
    axis: Axis
    other_axes: Mapping[str, Axis] = field(default_factory=dict)
    """For panels that differ from the rest."""
    columns: int = 4
    height: float = 2.6
    by_column: bool = False
    simulated: bool = True


_ESTIMATES = Axis("estimate", "density")
_SPECTRUM = Axis("cycles a trial", "power", log=True)
_CRITERION = "criterion: more supporting samples than"

FIGURES = {
    "4": Layout(
        "Mean judgments regress to 1/M among M alternatives, and more so with fewer samples N. "
        "The last panel has where the lines for 5 samples cross the diagonal.",
        Axis("true probability", "mean judgment", diagonal=True),
        {"indifference points": Axis("1 / alternatives", "indifference point", diagonal=True)},
    ),
    "5": Layout(
        "The variance of repeated judgments is an inverted U. A stronger prior β moves it inward, "
        "while more samples N widen it and, after the first few, move it down.",
        Axis("mean judgment", "variance"),
    ),
    "6": Layout(
        "Explicit subadditivity, for an event of probability 0.5. The paper derives (parts − 1)/7 "
        "for the Bayesian Sampler, whose line the full model's covers.",
        Axis("parts", "sum of the parts less the whole", counts=True),
    ),
    "7": Layout(
        "RTs of correct responses and of errors. Vertical lines are their means.",
        Axis("RT (s)", "density"),
        by_column=True,
        height=2.3,
    ),
    "8": Layout(
        "Deciles of RT at each difficulty against those at the easiest, a distance of 2 SDs from "
        "the boundary, under accuracy instructions.",
        Axis("RT at the easiest level (s)", "RT (s)", diagonal=True),
    ),
    "9": Layout(
        "Confidence under accuracy instructions: by difficulty, and meta-d′/d′ at the hardest "
        "level. Then the full model's, with Appendix A's three contrasts at that level, and "
        "against RT with a point for each difficulty.",
        Axis("distance from the boundary (SDs)", "mean confidence"),
        {
            "efficiency": Axis("confidence criterion", "meta-d′/d′"),
            "resolution": Axis("contrast", "mean confidence", counts=True),
            "response time": Axis("mean RT (s)", "mean confidence"),
        },
        columns=2,
    ),
    "10": Layout(
        "Produced intervals are too narrow, while judgments of an interval of known coverage are "
        "right on average. The third curve sorts intervals of all kinds by the judgment that "
        "they got.",
        Axis("requested or judged probability", "share that hold the truth", diagonal=True),
        height=3.6,
    ),
    "11": Layout(
        "Estimates of 21 to 30 dots after a decision against 25.5 (near) or 75.5 (far), with the "
        "beliefs that were sampled. A fixed sample from a near boundary is pulled toward it.",
        _ESTIMATES,
    ),
    "12": Layout(
        "Power spectra of standardised series: the mean over participants, and one participant.",
        _SPECTRUM,
        height=3.0,
    ),
    "S1": Layout(
        "The optimal stopping rule when a sample costs 0.006 of an error, with a Beta(1, 1) "
        "prior. This is computed exactly.",
        Axis("samples against", "samples in favour", counts=True),
        height=4.4,
        simulated=False,
    ),
    "S2": Layout(
        "With 12 independent samples, each right with probability 0.8, meta-d′ falls as the "
        "criterion rises, though no information is lost. This is computed exactly.",
        Axis(_CRITERION, "z of the rate", counts=True),
        {"meta-d′": Axis(_CRITERION, "z(hits) − z(false alarms)", counts=True)},
        simulated=False,
    ),
    "S3": Layout(
        "Figures 11 and 12 for the full model, with the mean of the samples as the estimate.",
        _ESTIMATES,
        {"spectrum": _SPECTRUM},
        height=3.0,
    ),
}

_LINE = {"marker": ""}
_STYLES: dict[str, dict[str, Any]] = {
    "full": {"color": MODEL},
    "no-prior": {"color": "#009e73", "marker": "^"},
    "direct": {"color": FLAGGED, "marker": "s"},
    "fixed-n": {"color": MUTED, "marker": "D"},
    "bayesian-sampler": {"color": DATA, "ms": 8, "mfc": "none"},
    **dict.fromkeys(("correct", "near boundary", "estimates"), _LINE | {"color": MODEL}),
    **dict.fromkeys(("error", "far boundary", "log RT"), _LINE | {"color": FLAGGED}),
    **{name: {"color": MODEL} for name in ("accuracy", "produced", "hits", "meta-d′")},
    **{name: {"color": FLAGGED, "marker": "s"} for name in ("speed", "evaluated", "false alarms")},
    "evaluated, by judgment": {"color": MUTED, "marker": "^"},
    "beliefs": _LINE | {"color": DATA, "ls": ":"},
    "stop": {"color": "#e6b422", "marker": "s", "ms": 9, "ls": ""},
    "sample again": {"color": MODEL, "marker": "s", "ms": 9, "ls": ""},
}


def plot_figure(number: str, result: Zhu2024Result, canvas: Canvas) -> None:
    layout, curves = FIGURES[number], result.curves[result.curves["figure"] == number]
    names = curves["panel"].unique().tolist()
    if layout.by_column:
        names = names[::2] + names[1::2]
    title = SIMULATED if layout.simulated else ""
    grid = canvas.panels(title, len(names), layout.columns, layout.height)
    for axes, name in zip(grid, names, strict=True):
        points, axis = curves[curves["panel"] == name], layout.other_axes.get(name, layout.axis)
        _draw_curves(axes, points)
        _scale(axes, axis)
        model, colon, condition = name.partition(":")
        label(axes, MODEL_NAMES.get(model, model) + colon + condition, axis.x, axis.y)
    _add_legends(canvas, grid)


def _add_legends(canvas: Canvas, grid: list[Axes]) -> None:
    """The first panel's series go above the figure, and any others inside their own panel."""
    lines, shared = grid[0].get_legend_handles_labels()
    canvas.legend(dict(zip(shared, lines, strict=True)))
    for axes in grid:
        own = axes.get_legend_handles_labels()[1]
        if len(own) > 1 and own != shared:
            axes.legend(fontsize=7, frameon=False, labelspacing=0.3)


def _draw_curves(axes: Axes, points: pd.DataFrame) -> None:
    curves = points.groupby("series", sort=False)
    shades = colormaps["Blues"](np.linspace(0.4, 1, len(curves)))
    for (name, curve), shade in zip(curves, shades, strict=True):
        if name.endswith(" mean"):
            colour = _STYLES[name.removesuffix(" mean")]["color"]
            axes.axvline(curve["x"].item(), color=colour, lw=0.8, ls="--")
        elif name.endswith(", one participant"):
            colour = _STYLES[name.partition(",")[0]]["color"]
            axes.plot(curve["x"], curve["y"], color=colour, lw=0.7, ls="--", alpha=0.6)
        else:
            style = {"color": shade, "marker": "o", "ms": 3, "lw": 1.3} | _STYLES.get(name, {})
            axes.plot(curve["x"], curve["y"], label=MODEL_NAMES.get(name, name), **style)


def _scale(axes: Axes, axis: Axis) -> None:
    if axis.diagonal:
        start = max(axes.get_xlim()[0], axes.get_ylim()[0])
        axes.axline((start, start), slope=1, color=MUTED, ls="--", lw=0.8)
    if axis.log:
        axes.set(xscale="log", yscale="log", ylim=(0.03, 100))
    if axis.counts:
        axes.xaxis.set_major_locator(MaxNLocator(integer=True))
