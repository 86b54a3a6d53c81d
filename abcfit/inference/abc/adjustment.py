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

_SCORING_STEPS, _SHRINKAGE = 4, 0.05
# One stray residual, in variances, must not set a slope.
_MOST_SQUARE = 12.0


def adjust(latent: np.ndarray, deviations: np.ndarray, space: LatentSpace) -> np.ndarray:
    """Move each draw to where it would be had its simulation matched the data exactly."""
    adjusted = latent.copy()
    for column, prior in zip(np.flatnonzero(space.integer), space.integer_priors, strict=True):
        adjusted[:, column] = _moved_integer(latent[:, column], deviations, prior)
    # Others may follow an integer on the latent scale, or on its prior's own.
    before, after = (
        np.hstack([c, special.ndtr(c)]) for c in map(space.centres, (latent, adjusted))
    )
    adjusted[:, ~space.integer] = _moved(
        latent[:, ~space.integer],
        np.hstack([deviations, before]),
        np.hstack([0 * deviations, after]),
    )
    return adjusted


def _moved_integer(latent: np.ndarray, deviations: np.ndarray, prior: Prior) -> np.ndarray:
    """Keep each draw's rank, under a multinomial regression. Shifting and rounding would blur."""
    values, index = np.unique(prior.from_latent(latent), return_inverse=True)
    if len(values) == 1:
        return latent
    below = prior.distribution.cdf(values - 1)
    mass = prior.distribution.cdf(values) - below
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
    axes = np.linalg.eigh(residuals.T @ residuals)[1]
    scores = residuals @ axes
    scaled = np.stack([predictors, destination]) / (predictors.std(axis=0) + 1e-12)
    here, there = np.dstack([scaled, np.mean(scaled**2, axis=2)])
    basis, slopes = here - here.mean(axis=0), np.zeros((here.shape[1], len(axes)))
    gram = basis.T @ basis / len(basis) + _SHRINKAGE * np.eye(len(slopes))
    for _ in range(_SCORING_STEPS):  # Fisher's, for log variances that are linear in the basis
        squares = scores**2 * np.exp(-(basis @ slopes).clip(-6, 6)) + 1e-300
        squares = np.minimum(squares / squares.mean(axis=0), _MOST_SQUARE)
        slopes += np.linalg.solve(gram, basis.T @ squares / len(basis) - _SHRINKAGE * slopes)
    return scores * np.exp(((there - here) @ slopes).clip(-3, 3) / 2) @ axes.T
