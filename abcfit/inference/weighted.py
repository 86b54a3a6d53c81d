"""Statistics of weighted draws. Weights sum to 1."""

from typing import Any

import numpy as np


def effective_sample_size(weights: np.ndarray) -> float:
    return float(1 / np.sum(weights**2))


def quantiles(values: np.ndarray, weights: np.ndarray, probabilities: Any) -> np.ndarray:
    """Along the first axis. Each is one of the draws, so an integer stays an integer."""
    return np.quantile(values, probabilities, axis=0, weights=weights, method="inverted_cdf")


def moments(values: np.ndarray, weights: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The mean and the covariance matrix."""
    mean = weights @ values
    return mean, (values - mean).T * weights @ (values - mean)


def variances(values: np.ndarray, weights: np.ndarray) -> np.ndarray:
    return np.diag(moments(values, weights)[1])


def resample(weights: np.ndarray, size: int, rng: np.random.Generator) -> np.ndarray:
    """Indices, by systematic resampling."""
    points = (np.arange(size) + rng.random()) / size
    return np.minimum(np.searchsorted(np.cumsum(weights), points), len(weights) - 1)


def truncated(weights: np.ndarray) -> np.ndarray:
    """No weight is left above the mean one times the root of their number (Ionides, 2008)."""
    ordered, most = np.sort(weights), len(weights) ** -0.5
    totals = np.cumsum(ordered) + ordered * np.arange(len(weights))[::-1]
    limit = ordered[(ordered <= most * totals * (1 + 1e-9)) | (ordered == ordered[0])][-1]
    kept = np.minimum(weights, limit or ordered[ordered > 0][0])
    return kept / kept.sum()


def tempered(weights: np.ndarray, fewest: float) -> np.ndarray:
    """Flatten the weights just enough that they are worth `fewest` equal ones."""
    for power in np.linspace(1, 0, 21):
        flatter = weights**power / np.sum(weights**power)
        if effective_sample_size(flatter) >= fewest:
            break
    return flatter
