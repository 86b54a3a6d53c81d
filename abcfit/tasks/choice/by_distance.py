"""The choice task's statistics, for tasks whose figure has further panels beside them."""

import re
from dataclasses import replace

import pandas as pd

from abcfit.core.task import Gap
from abcfit.summaries.choice.anchor_cells import DISTANCE
from abcfit.summaries.summary import Summary

from .task import CHOICE

# Under their usual names these measures would get the whole figure to themselves.
_PANELS = {
    "accuracy": "share correct",
    "correct_rt": "correct RT (s)",
    "error_rt": "error RT (s)",
    "correct_confidence": "confidence rank, correct",
    "error_confidence": "confidence rank, error",
}


def by_distance(summary: Summary) -> Summary:
    """The same statistics, with a stimulus's strength called its distance from the boundary."""
    statistics = (
        replace(
            statistic,
            name=re.sub(r"(\[|, )strength ", r"\1distance ", statistic.name),
            measure=_PANELS.get(statistic.measure, statistic.measure),
            axis=DISTANCE if statistic.measure in _PANELS else statistic.axis,
        )
        for statistic in summary.statistics
    )
    return replace(summary, statistics=tuple(statistics))


def gaps_in_decisions(checks: pd.DataFrame) -> list[Gap]:
    usual = {panel: measure for measure, panel in _PANELS.items()}
    return CHOICE.gaps(checks.replace({"measure": usual}))
