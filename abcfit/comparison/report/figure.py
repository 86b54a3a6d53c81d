"""How far each model trails the best one."""

import numpy as np

from abcfit.reports.canvas import Canvas
from abcfit.reports.drawing import FLAGGED, LITERAL, MODEL, MUTED, origin, shortened

from ..ranking import STRONG_LOG_K
from ..result import ComparisonResult
from .tables import HEADINGS

MOST_WITH_BARS = 30


def plot_comparison(result: ComparisonResult, canvas: Canvas) -> None:
    """A band for each model, with a point for each participant."""
    overall, people = result.rankings()
    models, few = overall.order, len(people) <= MOST_WITH_BARS
    band = min(0.3 + 0.05 * len(people), 1.2)
    axes = canvas.fitted(origin(result.run), 0.7 + band * len(models))
    offsets = 0.8 * ((np.arange(len(people)) + 0.5) / len(people) - 0.5)
    for position, model in enumerate(models):
        rows = [one.evidence[model] for one in people]
        behind, spread = np.array([(-row.value, row.spread) for row in rows]).T
        bound, y = np.array([row.bound for row in rows]), position + offsets
        exact = np.isfinite(behind) & ~bound
        errors = np.nan_to_num(spread[exact]) if few else None
        size = 4.5 if few else 2.5
        axes.errorbar(behind[exact], y[exact], None, errors, "o", ms=size, lw=1, c=MODEL)
        axes.plot(behind[bound], y[bound], ">", ms=size + 2, mfc="none", c=FLAGGED)
    axes.set_xscale("symlog", linthresh=STRONG_LOG_K, subs=range(2, 10))
    widest = max(axes.dataLim.x1 * 1.3, 11)  # so that the logarithmic part has a label
    ticks = [0, 1, STRONG_LOG_K, *10 ** np.arange(1, np.log10(widest))]
    axes.set_xticks(ticks, [f"{tick:,.0f}" for tick in ticks])
    axes.set(xlim=(-0.3, widest), ylim=(len(models) - 0.5, -0.5))
    axes.axvspan(-0.3, STRONG_LOG_K, color=MUTED, alpha=0.12, lw=0)
    axes.hlines(np.arange(1, len(models)) - 0.5, -0.3, widest, color=MUTED, lw=0.4)
    names = [shortened(model, 40) for model in models]
    axes.set_yticks(range(len(models)), names, **LITERAL)
    axes.set_xlabel(f"{HEADINGS[overall.criterion]} behind the participant's best model", size=9)
    axes.spines[["top", "right"]].set_visible(False)
    axes.tick_params(labelsize=8)
