"""What confidence knows about accuracy: its resolution, and meta-d' by criterion.

Arrays are (data sets, trials), with NaN on missed trials. Only the order of ratings matters.
"""

from collections.abc import Sequence
from functools import partial

import numpy as np
import scipy

from .choice.cells import Cell, ChoiceLayout
from .choice.confidence import percentile_ranks, row_means
from .summary import Responses, Summary

MOST_RATINGS = 7
QUARTILES = (0.25, 0.5, 0.75)
# A ratio to a d' that is within this many standard errors of 0 could be anything.
_CLEAR = 3


def confidence_resolution(
    side: np.ndarray, response: np.ndarray, confidence: np.ndarray
) -> np.ndarray:
    """Mean percentile rank of confidence on correct trials, less that on errors.

    Parameters
    ----------
    side : ndarray, (trials,)
        The correct answer, -1 or +1.
    response, confidence : ndarray, (data sets, trials)
        Responses are -1 or +1. Both are NaN on missed trials.

    Returns
    -------
    ndarray, (data sets,)
        The area under the type 2 ROC curve, less 0.5. NaN with fewer than 5 of either kind.
    """
    outcome = response * side
    rank = percentile_ranks(np.where(np.abs(outcome) == 1, confidence, np.nan))
    with np.errstate(invalid="ignore"):
        correct, error = (row_means(np.where(outcome == kind, rank, np.nan)) for kind in (1, -1))
    return correct - error


def d_prime(side: np.ndarray, response: np.ndarray) -> np.ndarray:
    """z(hit rate) - z(false alarm rate); NaN if either rate is 0 or 1."""
    return _sensitivity(side, response > 0, ~np.isnan(response))[0]


def meta_d_ratio(
    side: np.ndarray, response: np.ndarray, confidence: np.ndarray, criteria: Sequence[float]
) -> np.ndarray:
    """meta-d'/d', by Zhu et al.'s Appendix D.

    meta-d' is d' with an answer counted only if its confidence is above the criterion, averaged
    over the two answers.

    Parameters
    ----------
    side : ndarray, (trials,)
        The correct answer, -1 or +1.
    response, confidence : ndarray, (data sets, trials)
        Responses are -1 or +1. Both are NaN on missed trials.
    criteria : sequence of float
        Values on the scale of `confidence`.

    Returns
    -------
    ndarray, (data sets, criteria)
        NaN if a rate is 0 or 1, or if d' is not clearly above 0.
    """
    rated = ~np.isnan(response + confidence)
    sensitivity, error = _sensitivity(side, response > 0, rated)
    sensitivity[~(sensitivity > _CLEAR * error)] = np.nan
    meta = np.zeros((len(response), len(criteria)))
    for column, criterion in enumerate(criteria):
        for answer in (-1, 1):
            confident = (response == answer) & (confidence > criterion)
            meta[:, column] += _sensitivity(answer * side, confident, rated)[0] / 2
    return meta / sensitivity[:, None]


def _sensitivity(
    side: np.ndarray, said_yes: np.ndarray, counted: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """d' and its standard error."""
    trials = np.stack([counted & (side > 0), counted & (side < 0)])
    count = trials.sum(axis=-1)
    rate = (trials & said_yes).sum(axis=-1) / np.maximum(count, 1)
    z = scipy.stats.norm.ppf(np.where((rate > 0) & (rate < 1), rate, np.nan))
    variance = rate * (1 - rate) / (count * scipy.stats.norm.pdf(z) ** 2)
    return z[0] - z[1], np.sqrt(variance.sum(axis=0))


def metacognition(layout: ChoiceLayout, observed: Responses) -> list[Summary]:
    """For each condition and difficulty: resolution, d', and meta-d'/d' at each criterion.

    The criteria are values on the observed scale. Difficulties are kept apart, because easy trials
    are both accurate and confident, which would pass for insight.
    """
    criteria = _criteria(observed["confidence"][layout.scored].astype(np.float32))
    names = ["confidence resolution", "d'", *(f"meta-d'/d' above {name}" for name in criteria)]
    return [
        Summary(tuple(map(cell.statistic, names)), partial(_of_cell, cell, list(criteria.values())))
        for cell in layout.cells()
        if cell.level > 0
    ]


def _criteria(confidence: np.ndarray) -> dict[str, float]:
    """Every step of a short rating scale, or the quartiles of a fine one."""
    ratings = np.unique(confidence[~np.isnan(confidence)])
    if len(ratings) <= MOST_RATINGS:
        return {f"rating {rating:g}": rating for rating in ratings[:-1]}
    return {
        f"confidence q{100 * q:.0f}": np.nanquantile(confidence, q, method="lower")
        for q in QUARTILES
    }


def _of_cell(cell: Cell, criteria: list[float], responses: Responses) -> np.ndarray:
    response, confidence = (responses[role][:, cell.trials] for role in ("response", "confidence"))
    return np.column_stack(
        [
            confidence_resolution(cell.target, response, confidence),
            d_prime(cell.target, response),
            meta_d_ratio(cell.target, response, confidence, criteria),
        ]
    )
