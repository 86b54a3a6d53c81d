"""From learned summaries to each person's site, by simulations that did not train them.

A regression of the coefficients on the summaries gives a normal posterior under the distribution
that the simulations came from. Dividing that distribution out leaves the site.
"""

import numpy as np
from scipy import linalg, spatial

from abcfit.inference.abc.regression import whitening
from abcfit.inference.group.sites import Sites, times

# Only where the data halve the variance can a person's own precision be told from the average.
_WELL_KNOWN, _LARGEST_VARIANCE = 0.5, 0.8
# A person's neighbours are this share of the simulations, or so many for each well-known axis.
_NEAR, _NEAR_FOR_AN_AXIS = 0.04, 40
_SHRINKAGE = 0.02


def calibrated(
    latent: np.ndarray,
    summaries: np.ndarray,
    person: np.ndarray,
    observed: np.ndarray,
    cohort: np.ndarray,
) -> Sites:
    """For people of like designs. `person` gives each simulation's row of `observed`.

    `cohort` is the covariance of people's coefficients, as far as it is known.
    """
    (size, dimensions), centre = latent.shape, latent.mean(axis=0)
    offsets = _offsets(_unexplained(latent, summaries), person, len(observed))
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
    white = (latent - centre) @ axes
    at += _for_bends(white, predictors - white * correlations, shares, axes.T @ cohort @ axes)
    predicted, means = predictors * np.sqrt(shares), at * np.sqrt(shares)
    inverse = np.tile(np.diag(1 / (1 - shares)), (len(at), 1, 1))
    if known := int(np.sum(shares > _WELL_KNOWN)):  # the axes are in order
        errors = white - predicted
        shifts, covariances = _locally(*(one[:, :known] for one in (predicted, errors, means)))
        variances, turned = np.linalg.eigh(covariances)
        means[:, :known] += shifts
        inverse[:, :known, :known] = (
            turned / variances.clip(1e-9, _LARGEST_VARIANCE)[:, None] @ turned.mT
        )

    precision = axes @ (inverse - np.eye(dimensions)) @ axes.T
    return Sites(precision, times(inverse, means) @ axes.T + precision @ centre)


def _for_bends(
    white: np.ndarray, residuals: np.ndarray, shares: np.ndarray, cohort: np.ndarray
) -> np.ndarray:
    """What the simulations' summaries gain, where they curve, by spreading wider than people do.

    A variability on its log link would otherwise come out too low.
    """
    as_people = np.linalg.solve(np.eye(len(shares)) + cohort * shares / (1 - shares), cohort)
    excess = np.vecdot(white @ (np.diag(1 - shares) - as_people), white)
    return (excess - excess.mean()) @ residuals / (2 * len(white))


def _locally(
    predicted: np.ndarray, errors: np.ndarray, at: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """The errors' mean and covariance at each point, by a linear regression on its neighbours."""
    size, dimensions = predicted.shape
    count = min(size, max(int(_NEAR * size), _NEAR_FOR_AN_AXIS * dimensions))
    near = spatial.KDTree(predicted).query(at, count)[1]
    basis = np.insert(predicted[near] - at[:, None], 0, 1, axis=2)
    gram = basis.mT @ basis + _SHRINKAGE * count * np.eye(dimensions + 1)
    slopes = np.linalg.solve(gram, basis.mT @ errors[near])
    left = errors[near] - basis @ slopes
    # Less this many, the inverse is unbiased, and a cohort's precision is a sum of inverses.
    return slopes[:, 0], left.mT @ left / max(count - 2 * dimensions - 2, 1)


def _unexplained(inputs: np.ndarray, outputs: np.ndarray) -> np.ndarray:
    inputs, outputs = inputs - inputs.mean(axis=0), outputs - outputs.mean(axis=0)
    return outputs - inputs @ np.linalg.lstsq(inputs, outputs)[0]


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
