"""A prior's quantile as an angle from 0 to pi, on which a pile at an edge is a round hilltop."""

import numpy as np


def angle_of(quantiles: np.ndarray) -> np.ndarray:
    return 2 * np.arcsin(np.sqrt(quantiles))


def quantile_at(angles: np.ndarray) -> np.ndarray:
    """Angles past an edge fold back."""
    return np.sin(angles / 2) ** 2
