"""Probability estimates: their log odds, and which of them are adjustments."""

import numpy as np

CLIP = 0.01
"""Estimates are kept this far from 0 and 1, as in Khaw, Stevens and Woodford (2021)."""


def log_odds(probability: np.ndarray, clip: float = CLIP) -> np.ndarray:
    odds = np.clip(probability, clip, 1 - clip)
    odds /= 1 - odds
    return np.log(odds, out=odds)


def is_clipped(probability: np.ndarray) -> np.ndarray:
    """An estimate on the limit counts too, since a response scale may end there."""
    return np.abs(probability - 0.5) > 0.5 - CLIP - 1e-7


def successive(answered: np.ndarray, session_start: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Trials with an estimate that is not their session's first, and the trial of the last one."""
    trials = np.flatnonzero(answered)
    same_session = np.diff(np.cumsum(session_start)[trials]) == 0
    return trials[1:][same_session], trials[:-1][same_session]


def recent_share(outcome: np.ndarray, seen: np.ndarray, nearest: int, furthest: int) -> np.ndarray:
    """For each trial, the share of events from `nearest` to `furthest` trials back.

    `seen` counts the session's earlier trials. Lags from before the session count as one half.
    """
    so_far = np.concatenate([[0], np.cumsum(outcome - 0.5)])
    trial = np.arange(len(outcome))
    end, start = trial - np.minimum(nearest - 1, seen), trial - np.minimum(furthest, seen)
    return 0.5 + (so_far[end] - so_far[start]) / (furthest - nearest + 1)


def trials_seen(session_start: np.ndarray) -> np.ndarray:
    """For each trial, how many came before it in its session."""
    trial = np.arange(len(session_start))
    return trial - np.maximum.accumulate(trial * session_start)
