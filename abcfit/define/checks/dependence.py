"""Whether a column goes with the response of its own trial."""

from collections.abc import Mapping

import numpy as np
from scipy import signal

from abcfit.core.trials import Trials

_FEWEST_TRIALS, _MOST_LEVELS = 30, 8
_RATES = (1, 0.3, 0.1, 0.03)


def dependence(
    trials: Trials, column: np.ndarray, response: np.ndarray, others: Mapping[str, np.ndarray]
) -> np.ndarray:
    """A score test that the two are unrelated, given earlier trials and the other columns.

    Returns a chi-square statistic, its degrees of freedom, and the number of trials. The better
    option may change, so a relation also counts if its sign follows another column or its own past.
    """
    kept = np.isfinite(response) & trials.scored
    if kept.sum() < _FEWEST_TRIALS:
        return np.zeros(3)
    x, y = _features(column[kept], most_levels=2), _features(response[kept])
    ones = np.ones((len(x), 1))
    context = np.hstack([ones, *(_features(one[kept]) for one in others.values())])
    both = np.hstack([x, y])
    known = np.hstack([context, *(_earlier(both, rate) for rate in _RATES)])
    surprise = both - known @ np.linalg.lstsq(known, both, rcond=None)[0]
    surprise[np.abs(surprise) < 1e-9] = 0
    products = surprise[:, :1] * surprise[:, x.shape[1] :]
    lasting = np.sum(products * _earlier(products, 0.1), axis=1, keepdims=True)
    scores = np.hstack([lasting, *(products * weight[:, None] for weight in context.T)])
    weights, _, rank, _ = np.linalg.lstsq(scores, ones, rcond=1e-8)
    return np.array([np.sum(scores @ weights), rank, len(x)])


def _features(values: np.ndarray, most_levels: int = _MOST_LEVELS) -> np.ndarray:
    """Centred: an indicator for each level but the first, or else the ranks of the levels."""
    levels, index = np.unique(values, return_inverse=True)
    if 1 < len(levels) <= most_levels:
        columns = np.eye(len(levels))[index, 1:]
    else:
        columns = index[:, None] / len(levels)
    return columns - columns.mean(axis=0)


def _earlier(values: np.ndarray, rate: float) -> np.ndarray:
    """A running mean of the rows before each."""
    return signal.lfilter([0, rate], [1, rate - 1], values, axis=0)
