"""Repeated probability judgments: how their variance depends on their mean."""

import numpy as np


def item_means(estimates: np.ndarray, item: np.ndarray) -> np.ndarray:
    """As (data sets, items), from the arguments of `item_moments`."""
    repeats = np.bincount(item)
    grouped = estimates[:, np.argsort(item, kind="stable")]
    return np.add.reduceat(grouped, repeats.cumsum() - repeats, axis=1, dtype=float) / repeats


def item_moments(estimates: np.ndarray, item: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each item's mean and unbiased variance.

    Parameters
    ----------
    estimates : ndarray, (data sets, trials)
        None may be missing.
    item : ndarray of int, (trials,)
        Numbers each trial's query from 0, with no number skipped.

    Returns
    -------
    means, variances : ndarray, (data sets, items)
        The variance is NaN if the item was asked once.
    """
    means, repeats = item_means(estimates, item), np.bincount(item)
    correction = repeats / np.where(repeats > 1, repeats - 1, np.nan)
    return means, item_means((estimates - means[:, item]) ** 2, item) * correction


def mean_variance_curve(means: np.ndarray, variances: np.ndarray, bins: int = 5) -> np.ndarray:
    """The average variance in equal bins of the mean.

    Parameters
    ----------
    means, variances : ndarray, (data sets, items)
        As `item_moments` returns them.
    bins : int, default 5

    Returns
    -------
    ndarray, (data sets, bins)
        NaN where a bin is empty.
    """
    # Rounded judgments put means exactly on an edge, where float error must not pick the bin.
    offset = np.round((means - 0.5) * bins, 4) * (1 - 1e-9)
    position = np.floor(offset + bins / 2).astype(int) + bins * np.arange(len(means))[:, None]
    defined, size = ~np.isnan(variances), bins * len(means)
    count = np.bincount(position[defined], minlength=size)
    total = np.bincount(position[defined], variances[defined], size)
    return (total / np.where(count > 0, count, np.nan)).reshape(-1, bins)


def implied_sampler(means: np.ndarray, variances: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The Bayesian Sampler's N and β that the mean-variance curve implies.

    Its variance is (m(1 - m) - d(1 - d)) / N at a mean of m, where d = β / (N + 2β). This is fitted
    by least squares to the items that have a variance.

    Parameters
    ----------
    means, variances : ndarray, (data sets, items)
        As `item_moments` returns them.

    Returns
    -------
    n, beta : ndarray, (data sets,)
        Both are NaN if the curve is no inverted U. β is negative if the curve reaches zero outside
        the scale, as it does with noise.
    """
    repeated = ~np.isnan(variances).any(axis=0)
    if repeated.sum() < 3:
        return np.full(len(means), np.nan), np.full(len(means), np.nan)
    height, variances = (means * (1 - means))[:, repeated], variances[:, repeated]
    centred = height - height.mean(axis=1, keepdims=True)
    with np.errstate(invalid="ignore", divide="ignore"):
        n = (centred**2).sum(axis=1) / (centred * variances).sum(axis=1)
        n[~(np.isfinite(n) & (n > 0))] = np.nan
        slope = np.sqrt(1 - 4 * (height.mean(axis=1) - n * variances.mean(axis=1)))  # 1 - 2d
        return n, n * (1 - slope) / (2 * slope)
