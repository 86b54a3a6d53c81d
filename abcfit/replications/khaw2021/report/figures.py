"""Figures 1 to 5 and 9. The others are those of any cohort."""

from typing import Any

import numpy as np
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.lines import Line2D
from matplotlib.patches import Patch
from scipy.special import expit, logit

from abcfit.comparison.ranking import POOL
from abcfit.reports.canvas import Canvas
from abcfit.reports.drawing import DATA, FLAGGED, MODEL, MUTED, label, origin

from ..result import Khaw2021Result

_NAMES = {"truth": "true probability", "estimate": "estimate", "observer": "ideal observer"}
_PROBABILITIES = np.linspace(0.001, 0.999, 200)
_OURS: dict[str, Any] = {"marker": "o", "ls": "", "color": MODEL, "ms": 4}
_PUBLISHED: dict[str, Any] = {"marker": "o", "ls": "", "color": FLAGGED, "mfc": "none", "ms": 8}


def plot_histograms(result: Khaw2021Result, canvas: Canvas) -> None:
    subjects = result.estimates["participant"].unique()
    grid = canvas.panels(origin(result.run), len(subjects), columns=4, height=1.9)
    shares = result.histograms.pivot(index="centre", columns=["participant", "of"], values="share")
    shares, edges = shares.fillna(0), np.linspace(0, 1, len(shares) + 1)
    for axes, subject in zip(grid, subjects, strict=True):
        axes.stairs(shares[subject, "estimate"], edges, fill=True, color=MODEL, alpha=0.6)
        axes.stairs(shares[subject, "truth"], edges, color=DATA)
        axes.set_ylim(0, 1.05 * shares.max(axis=None))
        label(axes, f"subject {subject}", x="probability", y="share of trials")
    estimates, truth = Patch(color=MODEL, alpha=0.6), Line2D([], [], color=DATA, lw=1)
    canvas.legend({"estimates": estimates, "true probabilities": truth})


def plot_medians(result: Khaw2021Result, canvas: Canvas, pairs: list[tuple[str, str]]) -> None:
    """For each (of, given): the pooled median with its quartiles, and each subject's median."""
    grid = canvas.panels(origin(result.run), 2 * len(pairs), columns=2, height=2.9)
    beta = result.estimates[result.estimates["parameter"] == "beta"].set_index("participant")
    shade = 1 - 0.75 * beta["estimate"].rank(pct=True)
    for pooled, each, (of, given) in zip(grid[::2], grid[1::2], pairs, strict=True):
        medians = result.medians[(result.medians["of"] == of) & (result.medians["given"] == given)]
        for subject, rows in medians.groupby("participant"):
            if subject == POOL:
                pooled.vlines(rows["centre"], rows["lower"], rows["upper"], color=MODEL, lw=1)
                pooled.plot(rows["centre"], rows["median"], **_OURS)
            else:
                each.plot(rows["centre"], rows["median"], color=colormaps["Blues"](shade[subject]))
        _unit_square(pooled, "all subjects", _NAMES[given], _NAMES[of])
        _unit_square(each, "each subject", _NAMES[given], _NAMES[of])


def plot_biases(_: Khaw2021Result, canvas: Canvas) -> None:
    grid = canvas.panels("", 2, height=2.9)
    cases = [{"α = 0.5": (0.5, 1.0), "α = -0.5": (-0.5, 1.0)}]
    cases.append({"β = 0.5": (0.0, 0.5), "β = 2": (0.0, 2.0)})
    for axes, title, curves in zip(grid, ["additive bias", "distortion"], cases, strict=True):
        for (name, values), colour in zip(curves.items(), [MODEL, FLAGGED], strict=True):
            axes.plot(_PROBABILITIES, _distorted(*values), color=colour, label=name)
        axes.legend(frameon=False, fontsize=8)
        _unit_square(axes, title, _NAMES["observer"], _NAMES["estimate"])


def plot_parameters(result: Khaw2021Result, canvas: Canvas) -> None:
    grid = canvas.panels(origin(result.run), 6, height=2.9)
    by_parameter = result.estimates.groupby("parameter", sort=False)
    for axes, (name, rows) in zip(grid, by_parameter, strict=False):
        axes.plot(rows["participant"], rows["published"], **_PUBLISHED)
        axes.vlines(rows["participant"], rows["lower"], rows["upper"], color=MODEL, lw=1)
        axes.plot(rows["participant"], rows["estimate"], **_OURS)
        label(axes, name, x="subject")
    for axes, (tercile, cells) in zip(grid[3:], result.densities.groupby("tercile"), strict=True):
        area = 120 * cells["count"] / cells["count"].max()
        axes.scatter(cells["observer"], cells["estimate"], area, color=MUTED, lw=0)
        alpha, beta = cells[["alpha", "beta"]].iloc[0]
        axes.plot(_PROBABILITIES, _distorted(alpha, beta), color=MODEL, lw=2)
        title = f"tercile {tercile}: median β = {beta:.2f}"
        _unit_square(axes, title, _NAMES["observer"], _NAMES["estimate"])
    _ours_and_published(canvas, "published")


def plot_alternatives(result: Khaw2021Result, canvas: Canvas) -> None:
    grid = canvas.panels(origin(result.run), 6)
    fits = result.alternatives.set_index(["source", "model", "participant"]).sort_index()
    subjects = result.estimates["participant"].unique()
    benchmark, *rivals = result.alternatives["model"].unique()
    cells = [(measure, name) for measure in ("bic", "sigma") for name in rivals]
    for axes, (measure, name) in zip(grid, cells, strict=True):
        for source, style in [("published", _PUBLISHED), ("ours", _OURS)]:
            excess = fits[measure][source, name] - fits[measure]["ours", benchmark]
            axes.plot(subjects, excess[subjects], **style)
        axes.axhline(0, color=MUTED, lw=0.8)
        if measure == "bic":
            axes.set_yscale("symlog", linthresh=10)
            axes.set_ylim(-1000, 10_000)
        quantity = "BIC" if measure == "bic" else "σ"
        label(axes, name, x="subject", y=f"{quantity} minus that of {benchmark}")
    _ours_and_published(canvas, "at the published parameters")


def _distorted(alpha: float, beta: float) -> np.ndarray:
    return expit(alpha + beta * logit(_PROBABILITIES))


def _unit_square(axes: Axes, title: str, x: str, y: str) -> None:
    axes.plot([0, 1], [0, 1], color=MUTED, ls="--", lw=0.8)
    axes.set(xlim=(0, 1), ylim=(0, 1))
    label(axes, title, x, y)


def _ours_and_published(canvas: Canvas, published: str) -> None:
    canvas.legend({"ours": Line2D([], [], **_OURS), published: Line2D([], [], **_PUBLISHED)})
