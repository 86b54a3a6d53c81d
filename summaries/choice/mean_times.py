"""Mean response times, which quantiles of correct and error trials leave out.

A diffusion's likelihood depends on its times mostly through their sum and the sum of their
reciprocals. And a biased start shows less in which answer is given than in how early it comes.
"""

from functools import partial
from typing import Any

import numpy as np

from abcfit.summaries.quantiles import row_quantiles
from abcfit.summaries.summary import Responses, Statistic, Summary, combine

from .cells import Cell, ChoiceLayout

_KINDS = ("mean", "geometric mean", "harmonic mean")
BY_SIDE = tuple(f"{kind} RT, upper over lower responses" for kind in _KINDS)
FEWEST_PER_MEAN = 8
# Times beyond these quantiles are pulled in, or a few lapses would rule the means.
_OUTLYING = (0.03, 0.97)


def mean_times(layout: ChoiceLayout) -> Summary:
    """For each condition: one side's RTs over the other's, and correct and error RTs by cell."""
    parts, every_cell = [], layout.cells()
    for whole in layout.conditions():
        cells = [cell for cell in every_cell if cell.condition == whole.condition]
        inside = np.column_stack([np.isin(whole.trials, cell.trials) for cell in cells])
        compute = partial(_of_condition, whole, inside.astype(np.float32))
        parts.append(Summary(_statistics(whole, cells), compute))
    return combine(*parts)


def _statistics(whole: Cell, cells: list[Cell]) -> tuple[Statistic, ...]:
    by_side = partial(whole.statistic, positive=True, family="RT by the side of the response")
    overall: dict[str, Any] = {"positive": True, "family": "mean RTs"}
    return (
        *map(by_side, BY_SIDE),
        whole.statistic("harmonic mean RT", **overall),
        *(
            cell.statistic(f"{kind} RT, {side if cell.level == 0 else outcome}", **overall)
            for outcome, side in (("correct", "upper"), ("error", "lower"))
            for kind in _KINDS[:2]
            for cell in cells
        ),
    )


def _of_condition(whole: Cell, inside: np.ndarray, responses: Responses) -> np.ndarray:
    response, rt = (responses[role].take(whole.trials, axis=1) for role in ("response", "rt"))
    limits = row_quantiles(rt, _OUTLYING).astype(np.float32)
    rt = np.fmin(np.fmax(rt, limits[:, :1]), limits[:, 1:])
    terms = np.stack([np.ones_like(rt), rt, np.log(rt), 1 / rt], axis=1)

    def sums(chosen: np.ndarray) -> np.ndarray:
        return terms @ chosen[..., None].astype(np.float32)

    upper, lower = sums(response > 0), sums(response < 0)
    columns = [*np.divide(_means(upper), _means(lower)), _means(upper + lower)[2]]
    for target in (whole.target, -whole.target):
        columns += _means(terms @ ((response == target)[..., None] * inside))[:2]
    return np.hstack(columns)


def _means(sums: np.ndarray) -> list[np.ndarray]:
    """From (data sets, terms, cells): the arithmetic, geometric and harmonic means."""
    count, total, logs, speeds = sums.swapaxes(0, 1)
    count = np.where(count < FEWEST_PER_MEAN, np.nan, count)
    return [total / count, np.exp(logs / count), count / speeds]
