"""What a held-out score predicts of each trial, and what it may know in predicting it."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

Split = tuple[np.ndarray, int]
"""A value for each trial, or for each data set and trial, and the most levels to cut it into."""

_TRIALS_PER_LEVEL, _FEWEST_LEVELS, _MOST_LEVELS = 25, 8, 40


@dataclass(frozen=True)
class Outcome:
    """One measure of a trial, as `Task.outcomes` returns them.

    Its distribution is estimated from the simulated trials that have the same condition, and the
    same level of every split. A split is a pair: values, and the most levels to cut them into.

    Parameters
    ----------
    values : numpy.ndarray
        As (data sets, trials), on a scale where errors are about even. NaN is not scored.
    design : sequence of splits
        Of what the experiment fixed, as (trials,).
    given : sequence of splits
        Of the same trial's earlier outcomes, as (data sets, trials).
    history : sequence of splits
        Of what came before the trial, in either shape. NaN is a level of its own.
    bins : int, default 64
        The most that `values` are cut into.

    Examples
    --------
    >>> def outcomes(self, trials, responses):
    ...     return [abcfit.Outcome(responses["recalled"], design=[(trials.design["delay"], 8)])]
    """

    values: np.ndarray
    design: Sequence[Split] = ()
    given: Sequence[Split] = ()
    history: Sequence[Split] = ()
    bins: int = 64


def graded(stimulus: np.ndarray) -> Split:
    """As many levels as the experiment's length warrants."""
    levels = np.clip(len(stimulus) // _TRIALS_PER_LEVEL, _FEWEST_LEVELS, _MOST_LEVELS)
    return stimulus, int(levels)


def each_trial(count: int) -> Split:
    """For a response that can depend on the whole design so far."""
    return np.arange(count), count


def previous(values: np.ndarray, session_start: np.ndarray) -> np.ndarray:
    """The last trial's, along the last axis; NaN at the start of a session."""
    earlier = np.roll(values, 1, axis=-1).astype(np.float32, copy=False)
    earlier[..., session_start] = earlier[..., 0] = np.nan
    return earlier


def recent_mean(values: np.ndarray, session_start: np.ndarray, span: int) -> np.ndarray:
    """Of those among the session's last `span` trials that have a value."""
    total, count = np.zeros((2, *values.shape), np.float32)
    for _ in range(span):
        values = previous(values, session_start)
        known = np.isfinite(values)
        total += np.where(known, values, 0)
        count += known
    return total / np.where(count > 0, count, np.float32(np.nan))
