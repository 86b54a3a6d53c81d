"""Choices among several ordered alternatives, which are numbered from 1."""

from functools import partial

import numpy as np

from abcfit.summaries.quantiles import row_quantiles
from abcfit.summaries.summary import Responses, Statistic, Summary, combine, statistic_in

from .cells import Cell

AXIS = "alternative"
ACCURACY = "share correct, by alternative"


def two_sided(correct: np.ndarray, on_boundary: np.ndarray) -> np.ndarray:
    """Signs that change whenever the correct alternative does, so that binary summaries apply.

    A stimulus on a boundary has no side, and those summaries count the upper answer as correct.
    """
    changes = np.cumsum(np.diff(correct, prepend=correct[0]) != 0)
    return np.where(on_boundary | (changes % 2 == 0), 1, -1).astype(np.float32)


def by_alternative(correct: np.ndarray, n_alternatives: int, cell: Cell) -> Summary:
    """How often each is chosen; accuracy and median RT where it is right; where errors fall."""
    statistic, parts = partial(statistic_in, cell.condition, may_be_empty=True, axis=AXIS), []
    for number in range(1, n_alternatives + 1):
        at = partial(statistic, place=f"{AXIS} {number}", level=number)
        own = cell.trials[correct[cell.trials] == number]
        statistics = [at("share of responses", measure="share of responses")]
        if len(own):
            statistics.append(at("accuracy", measure=ACCURACY))
            statistics.append(at("median RT", positive=True, measure="median RT (s)"))
        parts.append(Summary(tuple(statistics), partial(_of_alternative, number, cell.trials, own)))
    if n_alternatives > 2:
        adjacent = Statistic(cell.name("share of errors on a neighbour"), may_be_empty=True)
        parts.append(Summary((adjacent,), partial(_adjacent_errors, correct, cell.trials)))
    return combine(*parts)


def _share(response: np.ndarray, number: int) -> np.ndarray:
    return np.count_nonzero(response == number, axis=1) / np.count_nonzero(response > 0, axis=1)


def _of_alternative(
    number: int, trials: np.ndarray, own: np.ndarray, responses: Responses
) -> np.ndarray:
    columns = [_share(responses["response"].take(trials, axis=1), number)]
    if len(own):
        columns.append(_share(responses["response"].take(own, axis=1), number))
        columns.append(row_quantiles(responses["rt"].take(own, axis=1), (0.5,)))
    return np.column_stack(columns)


def _adjacent_errors(correct: np.ndarray, trials: np.ndarray, responses: Responses) -> np.ndarray:
    return _share(np.abs(responses["response"].take(trials, axis=1) - correct[trials]), 1)
