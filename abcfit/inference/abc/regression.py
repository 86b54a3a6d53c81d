"""Learning to predict parameters from statistics.

The posterior mean is the best summary of its size (Fearnhead and Prangle, 2012). A linear step
keeps the combinations of statistics that move with the parameters, and discards the many that are
only noise. A small network then learns what a linear prediction from those misses.
"""

import warnings
from functools import partial
from typing import Any

import numpy as np
from sklearn.exceptions import ConvergenceWarning
from sklearn.neural_network import MLPRegressor
from sklearn.preprocessing import PolynomialFeatures

_BATCH = 512
# Epochs at each learning rate.
_SCHEDULE = ((1e-2, 16), (1.5e-3, 5))


def quadratic_terms(latent: np.ndarray, roots: np.ndarray | float = 1.0) -> np.ndarray:
    """Uncorrelated columns of unit variance that span the parameters, squares and products.

    For a weighted regression, each row is multiplied by the root of its weight.
    """
    standard = np.clip((latent - latent.mean(axis=0)) / latent.std(axis=0), -4, 4)
    terms = PolynomialFeatures(2, include_bias=False).fit_transform(standard)
    terms -= np.mean(roots**2 * terms, axis=0)
    terms *= roots
    return terms @ whitening(terms, 1e-8)


def whitening(centred: np.ndarray, ridge: float) -> np.ndarray:
    variances, axes = np.linalg.eigh(centred.T @ centred / len(centred))
    return axes / np.sqrt(np.maximum(variances, 0) + ridge)


def error_whitening(errors: np.ndarray) -> np.ndarray:
    """The matrix that puts predictions in units of their error."""
    return np.linalg.inv(np.linalg.cholesky(errors.T @ errors / len(errors))).T


def telling_axes(white: np.ndarray, terms: np.ndarray, most: int) -> tuple[np.ndarray, np.ndarray]:
    """The combinations of whitened statistics that move most with the parameters, and how much."""
    axes, correlations, _ = np.linalg.svd(white.T @ terms / len(white), full_matrices=False)
    return axes[:, :most], correlations[:most]


class Regression:
    def __init__(
        self, statistics: np.ndarray, latent: np.ndarray, rng: np.random.Generator
    ) -> None:
        size, dimensions = latent.shape
        self._centre, self._mean = statistics.mean(axis=0), latent.mean(axis=0)
        to_white = whitening(statistics - self._centre, 1e-5)
        white = (statistics - self._centre) @ to_white
        self._linear = to_white @ (white.T @ (latent - self._mean) / size)

        axes, correlations = telling_axes(white, quadratic_terms(latent), 6 * dimensions + 4)
        self._reduction = to_white @ (axes * correlations)

        residual = latent - self._mean - (statistics - self._centre) @ self._linear
        unmixing = whitening(residual, 1e-10)
        self._mixing = np.linalg.inv(unmixing)
        targets = np.squeeze(residual @ unmixing).astype(np.float32)
        # tanh predicts as well as the default activation, and scikit-learn trains it faster.
        network = partial(MLPRegressor, activation="tanh", alpha=0.03)
        self._network = train(network, self._inputs(statistics), targets, rng, 2)

    def __call__(self, statistics: np.ndarray) -> np.ndarray:
        correction = self._network.predict(self._inputs(statistics)).reshape(len(statistics), -1)
        return self._mean + (statistics - self._centre) @ self._linear + correction @ self._mixing

    def _inputs(self, statistics: np.ndarray) -> np.ndarray:
        return ((statistics - self._centre) @ self._reduction).astype(np.float32)


def train(
    kind: Any, inputs: np.ndarray, targets: np.ndarray, rng: np.random.Generator, length: int = 1
) -> Any:
    """One of scikit-learn's networks, trained for `length` times the usual epochs."""
    network = kind(
        hidden_layer_sizes=(64, 64),
        # With less, idle weights decay into subnormal numbers, which processors are slow at.
        epsilon=1e-4,
        batch_size=min(_BATCH, len(inputs)),
        shuffle=False,  # once, below, is enough
        warm_start=True,
        random_state=np.random.RandomState(rng.integers(2**31)),
    )
    order = rng.permutation(len(inputs))
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        for rate, epochs in _SCHEDULE:
            network.set_params(learning_rate_init=rate, max_iter=length * epochs)
            network.fit(inputs[order], targets[order])
    return network
