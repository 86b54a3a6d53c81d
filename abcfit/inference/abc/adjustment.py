"""Regression adjustment (Beaumont, Zhang and Balding, 2002): removing what epsilon adds.

Draws are adjusted first and weighted after. Unweighted, they come from the posterior that the
proposal would give as a prior, so the regression is of that posterior, and prior over proposal at
the *adjusted* values turns it into the true one. Weighting first is as valid, but epsilon scatters
draws into the proposal's tails, and a handful of them then hold most of the weight.
"""

import warnings

import numpy as np
from scipy import special
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import LogisticRegression

from abcfit.core.priors import Prior

from .latent import LatentSpace
from .regression import whitening

# The log of a squared residual is noisy near 0, unless it has a floor. With this one, it follows
# the log of a normal variance at this rate.
_FLOOR, _RESPONSE = 0.3, 0.53


def adjust(latent: np.ndarray, deviations: np.ndarray, space: LatentSpace) -> np.ndarray:
    """Move each draw to where it would be had its simulation matched the data exactly."""
    adjusted = latent.copy()
    for column, prior in zip(np.flatnonzero(space.integer), space.integer_priors, strict=True):
        adjusted[:, column] = _moved_integer(latent[:, column], deviations, prior)
    adjusted[:, ~space.integer] = _moved(
        latent[:, ~space.integer],
        np.hstack([deviations, space.centres(latent)]),
        np.hstack([0 * deviations, space.centres(adjusted)]),
    )
    return adjusted


def _moved_integer(latent: np.ndarray, deviations: np.ndarray, prior: Prior) -> np.ndarray:
    """Keep each draw's rank, under a multinomial regression. Shifting and rounding would blur."""
    values, index = np.unique(prior.from_latent(latent), return_inverse=True)
    if len(values) == 1:
        return latent
    mass = prior.distribution.pmf(values)
    below = prior.distribution.cdf(values) - mass
    inside = np.clip((special.ndtr(latent) - below[index]) / mass[index], 1e-6, 1 - 1e-6)

    # The last row stands for an exact match.
    scaled = np.vstack([deviations, 0 * deviations[0]]) / (deviations.std(axis=0) + 1e-12)
    centred = scaled - scaled[:-1].mean(axis=0)
    predictors = centred @ whitening(centred[:-1], 0.01)  # the solver then takes fewer steps
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", ConvergenceWarning)
        warnings.filterwarnings("ignore", "The number of unique classes")
        # Weights weaken the penalty, which scikit-learn's versions have no common argument for.
        weights = np.full(len(index), 3.0)
        regression = LogisticRegression(tol=1e-3).fit(predictors[:-1], index, weights)
    shares = regression.predict_proba(predictors) + 1e-12
    starts, own = np.cumsum(shares, axis=1) - shares, (np.arange(len(index)), index)
    rank = starts[own] + inside * shares[own]

    moved = np.searchsorted(starts[-1], rank, side="right") - 1
    inside = np.clip((rank - starts[-1, moved]) / shares[-1, moved], 1e-6, 1 - 1e-6)
    return special.ndtri(below[moved] + inside * mass[moved])


def _moved(values: np.ndarray, predictors: np.ndarray, destination: np.ndarray) -> np.ndarray:
    """The values' linear prediction at `destination`, plus their own residuals."""
    centre, mean = predictors.mean(axis=0), values.mean(axis=0)
    basis = predictors - centre
    solver = np.linalg.solve(basis.T @ basis + 1e-6 * np.eye(len(centre)), basis.T)
    slopes = solver @ (values - mean)
    # Fitted residuals are smaller than true ones, by their leverage.
    leverage = np.minimum(np.einsum("ij,ji->i", basis, solver), 0.75)[:, None]
    residuals = (values - mean - basis @ slopes) / np.sqrt(1 - leverage)
    return mean + (destination - centre) @ slopes + _rescaled(residuals, predictors, destination)


def _rescaled(residuals: np.ndarray, predictors: np.ndarray, destination: np.ndarray) -> np.ndarray:
    """Give residuals the size that they would have at `destination` (Blum and François, 2010)."""
    variances, axes = np.linalg.eigh(residuals.T @ residuals / len(residuals))
    scores = residuals @ axes
    scaled = np.stack([predictors, destination]) / (predictors.std(axis=0) + 1e-12)
    here, there = np.dstack([scaled, np.linalg.norm(scaled, axis=2)])
    basis = here - here.mean(axis=0)
    gram = basis.T @ basis + 0.05 * len(basis) * np.eye(basis.shape[1])
    sizes = np.log(scores**2 / (variances + 1e-30) + _FLOOR)
    slopes = np.linalg.solve(gram, basis.T @ sizes) / _RESPONSE
    return scores * np.exp(((there - here) @ slopes).clip(-3, 3) / 2) @ axes.T
