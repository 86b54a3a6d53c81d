"""The statistics of a decision followed by an estimate, in cells of distance and of size."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from abcfit.summaries.anchoring import anchoring_index, centre_and_iqr, pull, trough
from abcfit.summaries.quantiles import row_quantiles
from abcfit.summaries.summary import Responses, Statistic, Summary, combine, statistic_in

from .cells import MOST_LEVELS, distance_from

DISTANCE = "distance from the boundary"
PULL = "pull toward the boundary"
ERROR = "error of estimates"
SPREAD = "IQR of errors"
FEWEST_PER_CELL = 12
_TAILS = (0.03, 0.1, 0.9, 0.97)


def binned(values: np.ndarray, fewest: int) -> np.ndarray:
    """Replace each value by the mean of its bin, of which there are at most `MOST_LEVELS`.

    Bins hold about `fewest` values or more. None spans a wide gap, as between near and far anchors.
    """
    levels, level_of, counts = np.unique(values, return_inverse=True, return_counts=True)
    cluster = np.cumsum(np.diff(levels, prepend=levels[0]) > np.ptp(levels) / 4)
    most, bins = MOST_LEVELS // (cluster[-1] + 1), np.zeros(len(levels), int)
    for index in range(cluster[-1] + 1):
        inside = counts[cluster == index]
        middle_rank = (np.cumsum(inside) - inside / 2) / inside.sum()
        bins[cluster == index] = index * most + middle_rank * np.clip(
            inside.sum() // fewest, 1, most
        )
    bin_of = np.unique(bins, return_inverse=True)[1][level_of]
    return (np.bincount(bin_of, values) / np.bincount(bin_of))[bin_of]


def estimates_after_decisions(
    stimulus: np.ndarray, boundary: np.ndarray, trials: np.ndarray, condition: str
) -> Summary:
    """Of one condition's `trials` with an estimate: by distance, by stimulus, and the tails."""

    def of_errors(measure: Callable[..., np.ndarray], rows: np.ndarray, r: Responses) -> np.ndarray:
        return measure(r["estimate"][:, rows] - stimulus[rows])

    statistic, parts = partial(_statistic, condition), []
    distance = binned(distance_from(stimulus, boundary)[trials], FEWEST_PER_CELL)
    for level in np.unique(distance):
        at = partial(statistic, axis=DISTANCE, level=level)
        statistics = (
            at(PULL),
            at(SPREAD, positive=True),
            at("estimate's distance from the boundary", positive=True, measure="other"),
            at("share of estimates on the chosen side", negligible=0.01),
        )
        compute = partial(_by_distance, stimulus, boundary, trials[distance == level])
        parts.append(Summary(statistics, compute))
    size = binned(stimulus[trials], FEWEST_PER_CELL)
    for level in np.unique(size):
        at = partial(statistic, axis="stimulus", level=level)
        errors = at(ERROR), at("IQR of errors, by stimulus", positive=True)
        parts.append(Summary(errors, partial(of_errors, centre_and_iqr, trials[size == level])))
    tails = tuple(statistic(f"error q{100 * q:.0f}", measure="other") for q in _TAILS)
    quantiles = partial(row_quantiles, probabilities=_TAILS)
    return combine(*parts, Summary(tails, partial(of_errors, quantiles, trials)))


def close_decisions(
    stimulus: np.ndarray, boundary: np.ndarray, trials: np.ndarray, condition: str
) -> Summary:
    """Bias and speed by stimulus, in the closer half of decisions: these show how it is seen."""
    parts = []
    for level, rows in _close_by_boundary(stimulus, boundary, trials):
        at = partial(_statistic, condition, axis="boundary", level=level, negligible=0.01)
        statistics = (
            at("share of upper responses, if close"),
            at("median RT, if close", positive=True, measure="other"),
        )
        parts.append(Summary(statistics, partial(_of_close, rows)))
    return combine(*parts)


def effect_sizes(
    stimulus: np.ndarray, boundary: np.ndarray, trials: np.ndarray, condition: str
) -> Summary:
    """The anchoring index, and the trough among the closer half of trials at each boundary."""

    def of(measure: Callable[..., np.ndarray], rows: np.ndarray, statistic: Statistic) -> Summary:
        return Summary(
            (statistic,), lambda r: measure(r["estimate"][:, rows], stimulus[rows], boundary[rows])
        )

    statistic = partial(_statistic, condition, measure="other")
    parts = [of(anchoring_index, trials, statistic("anchoring index"))]
    for level, rows in _close_by_boundary(stimulus, boundary, trials):
        parts.append(of(trough, rows, statistic("trough", axis="boundary", level=level)))
    return combine(*parts)


def _close_by_boundary(
    stimulus: np.ndarray, boundary: np.ndarray, trials: np.ndarray
) -> list[tuple[float, np.ndarray]]:
    distance = distance_from(stimulus, boundary)[trials]
    close = trials[distance <= np.sort(distance)[(len(trials) - 1) // 2]]
    size = binned(boundary[close], 3 * FEWEST_PER_CELL)
    return [(level, close[size == level]) for level in np.unique(size)]


def _statistic(
    condition: str, name: str, axis: str = "", level: float = np.nan, **fields: Any
) -> Statistic:
    place = f"{axis.split()[0]} {level:.6g}" if axis else ""
    fields = {"measure": name, "negligible": np.nan, "may_be_empty": True} | fields
    return statistic_in(condition, name, place, axis=axis, level=float(level), **fields)


def _by_distance(
    stimulus: np.ndarray, boundary: np.ndarray, trials: np.ndarray, responses: Responses
) -> np.ndarray:
    estimate = responses["estimate"][:, trials]
    stimulus, boundary = stimulus[trials], boundary[trials]
    # In one precision, so that an estimate of 0.3 is on neither side of a boundary of 0.3.
    agreement = (estimate - boundary.astype(estimate.dtype)) * responses["response"][:, trials]
    return np.column_stack(
        [
            pull(estimate, stimulus, boundary),
            centre_and_iqr(estimate - stimulus)[:, 1],
            centre_and_iqr(np.abs(estimate - boundary))[:, 0],
            (agreement > 0).sum(axis=1) / (np.abs(agreement) > 0).sum(axis=1),
        ]
    )


def _of_close(trials: np.ndarray, responses: Responses) -> np.ndarray:
    response = responses["response"][:, trials]
    upper = (response > 0).sum(axis=1) / (np.abs(response) > 0).sum(axis=1)
    return np.column_stack([upper, row_quantiles(responses["rt"][:, trials], (0.5,))])
