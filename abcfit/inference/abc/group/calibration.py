"""From learned summaries to each person's site, by simulations that the network has not seen.

A regression of the coefficients on the summaries gives a normal posterior under the distribution
that the simulations came from. Dividing that distribution out leaves the site.
"""

import numpy as np
from scipy import linalg

from abcfit.inference.abc.regression import whitening
from abcfit.inference.group.sites import Sites

# Only where the data halve the variance can a person's own precision be told from the average.
_WELL_KNOWN = 0.5
_MOST_LOG_FACTOR = 1.5


def calibrated(
    latent: np.ndarray, summaries: np.ndarray, person: np.ndarray, observed: np.ndarray
) -> Sites:
    """For people of like designs. `person` gives each simulation's row of `observed`."""
    (size, dimensions), centre = latent.shape, latent.mean(axis=0)
    offsets = _offsets(summaries - _fitted(latent, summaries, latent), person, len(observed))
    summaries, observed = summaries - offsets[person], observed - offsets

    # On the canonical axes, coefficients have unit variance and summaries predict each alone.
    to_white, middle = whitening(latent - centre, 1e-12), summaries.mean(axis=0)
    reading = whitening(summaries - middle, 1e-12)
    products = ((latent - centre) @ to_white).T @ ((summaries - middle) @ reading) / size
    left, correlations, right = linalg.svd(products)
    axes, reading = to_white @ left, reading @ right.T
    predictors, at = (summaries - middle) @ reading, (observed - middle) @ reading

    # Chance correlations are small, but over a whole cohort they would add up to false precision.
    shares = np.where(correlations**2 > 5 * dimensions / size, correlations**2, 0)
    shares = np.clip(shares - dimensions / size, 0, 1 - 1e-9)
    errors = (latent - centre) @ axes - predictors * np.sqrt(shares)
    logs = np.log(errors**2 / (1 - shares) + 0.05)
    usual, own = np.split(_fitted(predictors, logs, np.vstack([predictors, at])), [size])
    usual, own = (
        np.clip(one - logs.mean(axis=0), -_MOST_LOG_FACTOR, _MOST_LOG_FACTOR)
        for one in (usual, own)
    )
    variances = np.exp(own) * np.mean(errors**2 / np.exp(usual), axis=0)
    variances = np.where(shares > _WELL_KNOWN, variances.clip(max=0.8), 1 - shares)

    precision = (axes * (1 / variances - 1)[:, None, :]) @ axes.T
    return Sites(precision, (at * np.sqrt(shares) / variances) @ axes.T + precision @ centre)


def _fitted(inputs: np.ndarray, outputs: np.ndarray, at: np.ndarray) -> np.ndarray:
    centre, mean = inputs.mean(axis=0), outputs.mean(axis=0)
    return mean + (at - centre) @ np.linalg.lstsq(inputs - centre, outputs - mean)[0]


def _offsets(residuals: np.ndarray, person: np.ndarray, people: int) -> np.ndarray:
    """What each person's own design adds to the summaries, shrunk by its Monte Carlo error."""
    counts, sums = (
        np.bincount(person, minlength=people)[:, None],
        np.zeros((people, residuals.shape[1])),
    )
    np.add.at(sums, person, residuals)
    within = residuals.var(axis=0) + 1e-12
    between = (np.sum(sums**2 / counts.clip(1), axis=0) - (people - 1) * within).clip(0) / len(
        person
    )
    return sums * between / (counts * between + within)
