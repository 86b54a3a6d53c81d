"""The log-likelihood of all of a participant's data, in latent space."""

from collections.abc import Sequence
from functools import partial

import numpy as np

from abcfit.core.problem import Problem
from abcfit.inference.method import Context

# What a core takes at a time: rows of one person, or several people's rows times their trials.
_ROWS_FOR_A_TASK, _VALUES_FOR_A_TASK = 64, 2**14


def total_log_likelihood(problem: Problem, context: Context, latent: np.ndarray) -> np.ndarray:
    tasks = np.split(latent, range(_ROWS_FOR_A_TASK, len(latent), _ROWS_FOR_A_TASK))
    each = context.pool.map if len(tasks) > 1 else map
    totals = np.concatenate(list(each(partial(_totals, problem), tasks)))
    context.on_progress(len(latent))
    return totals


def log_likelihoods(
    problems: Sequence[Problem], context: Context, latent: np.ndarray
) -> np.ndarray:
    """From (chains, people, coefficients) to (chains, people)."""

    def of_some(people: np.ndarray) -> list[np.ndarray]:
        return [_totals(problems[person], latent[:, person]) for person in people]

    values = len(latent) * sum(len(problem.trials) for problem in problems)
    tasks = np.array_split(np.arange(len(problems)), -(-values // _VALUES_FOR_A_TASK))
    parts = list((context.pool.map if len(tasks) > 1 else map)(of_some, tasks))
    context.on_progress(latent[..., 0].size)
    return np.column_stack([one for part in parts for one in part])


def _totals(problem: Problem, latent: np.ndarray) -> np.ndarray:
    chunks = problem.in_chunks(problem.from_latent(latent))
    totals = np.concatenate([problem.log_likelihood(chunk).sum(axis=1) for chunk in chunks])
    return np.where(np.isfinite(totals), totals, -np.inf)
