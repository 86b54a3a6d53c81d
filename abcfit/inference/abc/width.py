"""Whether a posterior is wider than the statistics allow.

Take the posterior as a prior, and simulate a second data set. It holds as much information as the
first, so it can explain at most about half of each parameter's variance. If it explains nearly all,
the posterior has not used what the data say, however well its generations agree.
"""

import numpy as np
from scipy import special, stats

TOO_WIDE = 2.0
"""An exact posterior's excess is about 1, or less where the prior matters."""


def excess_width(values: np.ndarray, statistics: np.ndarray) -> np.ndarray:
    """Each parameter's posterior SD, over the SD that one data set alone would leave.

    `statistics` were simulated from `values`, which are posterior draws of equal weight.
    """
    usable = np.isfinite(statistics).any(axis=1)
    targets, predictors = _normal_scores(values[usable]), _normal_scores(statistics[usable])
    slopes, _, rank, _ = np.linalg.lstsq(predictors, targets, rcond=None)
    if (freedom := len(targets) - rank - 1) < len(targets) / 4:
        return np.zeros(values.shape[1])
    unexplained = np.sum((targets - predictors @ slopes) ** 2, axis=0) / freedom
    return np.sqrt(np.maximum(targets.var(axis=0) / (unexplained + 1e-12) - 1, 0))


def _normal_scores(values: np.ndarray) -> np.ndarray:
    """Ranks, so that a heavy tail or a curved scale hides nothing. A gap gets the middle one."""
    ranks = stats.rankdata(values, axis=0, nan_policy="omit")
    scores = np.nan_to_num(special.ndtri(ranks / (np.isfinite(ranks).sum(axis=0) + 1)))
    return scores - scores.mean(axis=0)
