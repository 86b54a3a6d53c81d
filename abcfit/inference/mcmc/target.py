"""The log-likelihood of all of one participant's data, in latent space."""

import numpy as np

from abcfit.core.problem import Problem
from abcfit.inference.method import Context

_ROWS_AT_ONCE, _VALUES_AT_ONCE = 64, 2**19


def total_log_likelihood(problem: Problem, context: Context, latent: np.ndarray) -> np.ndarray:
    values = problem.from_latent(latent)
    size = int(np.clip(_VALUES_AT_ONCE // len(problem.trials), 1, _ROWS_AT_ONCE))
    chunks = [values[first : first + size] for first in range(0, len(values), size)]
    each = context.pool.map if len(chunks) > 1 else map
    totals = np.concatenate(list(each(lambda own: problem.log_likelihood(own).sum(axis=1), chunks)))
    context.on_progress(len(values))
    return np.where(np.isfinite(totals), totals, -np.inf)
