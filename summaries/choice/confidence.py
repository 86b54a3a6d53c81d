"""Confidence, through its ranks.

A rating scale is not the model's probability; the two share only an order. So each simulated
participant's confidence is mapped, in order, onto the ratings that the real participant gave,
ties included, and every statistic is of those ratings' percentile ranks. Equal confidence gets
one rank: the mean of those that it spans.
"""

import numpy as np
import scipy

from abcfit.summaries.quantiles import row_quantiles
from abcfit.summaries.summary import Responses, Statistic, Summary

from .cells import ChoiceLayout

FEWEST_PER_MEAN = 5
_OUTLYING = (0.02, 0.98)


def percentile_ranks(confidence: np.ndarray) -> np.ndarray:
    """Along the last axis, from 0 to 1 with a mean of 0.5. Ties share a rank, and NaN stays NaN."""
    count = np.count_nonzero(~np.isnan(confidence), axis=-1, keepdims=True)
    return (scipy.stats.rankdata(confidence, axis=-1, nan_policy="omit") - 0.5) / count


def confidence_ranks(layout: ChoiceLayout, observed: Responses) -> Summary:
    """Mean rank by cell for correct and error trials, and its correlation with log RT."""
    cells, conditions = layout.cells(), layout.conditions()
    statistics = [
        cell.statistic(
            f"mean confidence rank, {side if cell.level == 0 else kind}",
            family="confidence",
            measure=f"{kind}_confidence",
        )
        for cell in cells
        for kind, side in (("correct", "upper"), ("error", "lower"))
    ]
    names = (cell.name("correlation of confidence and log RT") for cell in conditions)
    statistics += [Statistic(name, may_be_empty=True, family="confidence") for name in names]
    rated = layout.scored & ~np.isnan(observed["confidence"])
    scale = np.sort(percentile_ranks(observed["confidence"][rated])).astype(np.float32)
    # A trial that timed out has no rating in the data, but may have one in a simulation.
    asked = rated | (layout.scored & np.isnan(observed["rt"]))

    def compute(responses: Responses) -> np.ndarray:
        rank = _onto_scale(np.where(asked, responses["confidence"], np.nan), scale)
        columns = []
        for cell in cells:
            outcome = responses["response"].take(cell.trials, axis=1) * cell.target
            ranks = rank.take(cell.trials, axis=1)
            columns += [row_means(np.where(outcome == kind, ranks, np.nan)) for kind in (1, -1)]
        for cell in conditions:
            x = rank.take(cell.trials, axis=1)
            rt = responses["rt"].take(cell.trials, axis=1)
            # One anticipation or one long pause would otherwise dilute the whole correlation.
            limits = row_quantiles(rt, _OUTLYING).astype(np.float32)
            y = np.log(np.clip(rt, limits[:, :1], limits[:, 1:]))
            x, y = x + 0 * y, y + 0 * x  # keep the trials that have both
            x, y = x - row_means(x)[:, None], y - row_means(y)[:, None]
            columns.append(row_means(x * y) / np.sqrt(row_means(x * x) * row_means(y * y)))
        return np.column_stack(columns)

    return Summary(tuple(statistics), compute)


def _onto_scale(confidence: np.ndarray, scale: np.ndarray) -> np.ndarray:
    missing = np.isnan(confidence)
    count = np.maximum(confidence.shape[1] - missing.sum(axis=1, keepdims=True), 1)
    position = (np.arange(confidence.shape[1]) + 0.5) * (len(scale) / count)
    values = np.where(missing, np.inf, confidence)  # NaN slows the sort
    order = np.argsort(values, axis=1)
    ranks = _tied(scale.take(position.astype(int), mode="clip"), np.sort(values, axis=1))
    rank = np.empty(confidence.shape, np.float32)
    np.put_along_axis(rank, order, ranks, axis=1)
    rank[missing] = np.nan
    return rank


def _tied(ranks: np.ndarray, ordered: np.ndarray) -> np.ndarray:
    """Left to the sort, ties would rank by trial number, and so differ between blocks."""
    differs = np.ones(ordered.shape, bool)
    differs[:, 1:] = ordered[:, 1:] != ordered[:, :-1]
    run = np.cumsum(differs) - 1
    return (np.bincount(run, ranks.ravel()) / np.bincount(run))[run].reshape(ranks.shape)


def row_means(values: np.ndarray) -> np.ndarray:
    """Of each row's values that are not NaN; NaN if they are too few."""
    present = ~np.isnan(values)
    count = np.count_nonzero(present, axis=1)
    total = np.where(present, values, 0).sum(axis=1)
    return np.where(count >= FEWEST_PER_MEAN, total / count, np.nan)
