"""Accuracy and the distributions of correct and error response times."""

from functools import partial

import numpy as np

from .choice.cells import Cell, ChoiceLayout
from .quantiles import row_quantiles, sorted_quantiles
from .summary import Responses, Statistic, Summary, combine

QUANTILES = (0.1, 0.3, 0.5, 0.7, 0.9)
TAILS = (0.01, 0.03, 0.97, 0.99)
FEWEST_FOR_QUANTILES = 8
FEWEST_FOR_QQ = 20
# One accuracy stands against ten RT quantiles, and should count as much as they do together.
NEGLIGIBLE_SHARE = 0.003


def accuracy_and_rt(layout: ChoiceLayout) -> Summary:
    """For each condition and difficulty: accuracy, then correct and error RT quantiles."""
    return combine(
        *(Summary(_cell_statistics(cell), partial(_of_cell, cell)) for cell in layout.cells())
    )


def _cell_statistics(cell: Cell) -> tuple[Statistic, ...]:
    share = "share of upper responses" if cell.level == 0 else "accuracy"
    kinds = ("upper", "lower") if cell.level == 0 else ("correct", "error")
    return cell.statistic(share, negligible=NEGLIGIBLE_SHARE, measure="accuracy"), *(
        cell.statistic(f"{kind} RT q{100 * q:.0f}", positive=True, measure=measure, quantile=q)
        for kind, measure in zip(kinds, ("correct_rt", "error_rt"), strict=True)
        for q in QUANTILES
    )


def _of_cell(cell: Cell, responses: Responses) -> np.ndarray:
    # With errors' times negated, one sort orders errors, then correct trials, then missed ones.
    signed = (responses["rt"] * responses["response"]).take(cell.trials, axis=1)
    signed *= cell.target
    signed.sort(axis=1)
    errors, hits = np.count_nonzero(signed < 0, axis=1), np.count_nonzero(signed > 0, axis=1)
    return np.column_stack(
        [
            hits / (hits + errors),
            sorted_quantiles(signed, hits, QUANTILES, errors, FEWEST_FOR_QUANTILES),
            -sorted_quantiles(signed, errors, QUANTILES, None, FEWEST_FOR_QUANTILES)[:, ::-1],
        ]
    )


def bias_and_tails(layout: ChoiceLayout, with_timeouts: bool) -> Summary:
    """For each condition: response bias, the extreme RTs that reveal lapses, and timeouts."""
    parts = []
    for cell in layout.conditions():
        statistic = partial(cell.statistic, may_be_empty=False)
        statistics = (
            statistic("overall share of upper responses"),
            *(statistic(f"RT q{100 * q:.0f}", positive=True, quantile=q) for q in TAILS),
        )
        if with_timeouts:
            # Trials are missed for other reasons too, so this must agree with the rest to count.
            statistics += (statistic("share of trials timed out", family="timeouts"),)
        parts.append(Summary(statistics, partial(_of_condition, cell, with_timeouts)))
    return combine(*parts)


def _of_condition(cell: Cell, with_timeouts: bool, responses: Responses) -> np.ndarray:
    rt = np.sort(responses["rt"].take(cell.trials, axis=1), axis=1)
    answered = np.count_nonzero(rt > 0, axis=1)
    upper = np.count_nonzero(responses["response"].take(cell.trials, axis=1) > 0, axis=1)
    timeouts = [1 - answered / len(cell.trials)] if with_timeouts else []
    return np.column_stack([upper / answered, sorted_quantiles(rt, answered, TAILS), *timeouts])


def qq_line(rt: np.ndarray, reference: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The line through the quantiles of one set of RTs against another's (Zhu et al., Figure 8).

    Parameters
    ----------
    rt, reference : ndarray, (data sets, trials)
        NaN marks a missed trial. The numbers of trials may differ.

    Returns
    -------
    slope, r_squared : ndarray, (data sets,)
        A slope above 1 means that `rt` is wider, and an R² near 1 that the shape is the same.
        NaN where either has fewer than 20 RTs.
    """
    centred = []
    for times in (reference, rt):
        quantiles = row_quantiles(times, QUANTILES)
        quantiles[np.count_nonzero(~np.isnan(times), axis=1) < FEWEST_FOR_QQ] = np.nan
        centred.append(quantiles - quantiles.mean(axis=1, keepdims=True))
    x, y = centred
    xx, xy, yy = (np.sum(product, axis=1) for product in (x * x, x * y, y * y))
    with np.errstate(invalid="ignore"):  # constant RTs have no line
        return xy / xx, xy**2 / (xx * yy)


def qq_lines(layout: ChoiceLayout) -> list[Summary]:
    """For each condition: the RTs of every difficulty against those of the easiest."""
    cells, parts = layout.cells(), []
    easiest = {cell.condition: cell for cell in cells}  # strengths rise within a condition
    for cell in cells:
        if (reference := easiest[cell.condition]) is not cell:
            names = (f"Q-Q {what} of RT against the easiest level" for what in ("slope", "R²"))
            statistics = tuple(map(cell.statistic, names))
            parts.append(Summary(statistics, partial(_against, cell, reference)))
    return parts


def _against(cell: Cell, reference: Cell, responses: Responses) -> np.ndarray:
    rt = responses["rt"]
    return np.column_stack(qq_line(rt[:, cell.trials], rt[:, reference.trials]))
