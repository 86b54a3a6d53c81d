"""Stretches of trials whose errors are nearly independent of each other's, by where they start."""

import numpy as np

FEWEST_CLUSTERS, BLOCKS = 5, 12


def sessions_or_blocks(session: np.ndarray, fewest: int = 0) -> tuple[str, np.ndarray]:
    """Which they are, and their starts. `session` numbers each trial's, in rising order."""
    starts = np.unique(session, return_index=True)[1]
    if len(starts) >= max(FEWEST_CLUSTERS, fewest):
        return "sessions", starts
    return blocks(len(session), max(BLOCKS, fewest))


def blocks(trials: int, count: int) -> tuple[str, np.ndarray]:
    return "contiguous blocks", np.unique(np.arange(count) * trials // count)
