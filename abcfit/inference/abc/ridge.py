"""Summaries that are learned in closed form, so that a generation can learn from itself.

Near one posterior or one cohort, parameters are almost linear in the statistics. A ridge regression
on products of their most telling combinations supplies the rest. It predicts as well as a network
there, in a fraction of the time, and each simulation can be left out of its own prediction. So none
has to be held back from learning to keep the errors honest.
"""

import numpy as np

from abcfit.inference.abc.regression import quadratic_terms, telling_axes, whitening

# Each product has one of this many leading combinations as a factor.
_LEADING = 8
_MOST_LEVERAGE = 0.99
_PENALTIES = np.geomspace(1e-5, 10, 13)


class RidgeRegression:
    def __init__(
        self, statistics: np.ndarray, latent: np.ndarray, weights: np.ndarray, own: int
    ) -> None:
        """`left_out` predicts each of the first `own` rows from all the other rows."""
        size, dimensions = latent.shape
        roots = np.sqrt(weights / weights.mean())[:, None]
        self._centre = np.average(statistics, 0, weights)
        self._to_white = whitening(roots * (statistics - self._centre), 1e-5)
        basis = roots * self._basis(statistics)
        leverage = np.sum(basis**2, axis=1, keepdims=True).clip(max=_MOST_LEVERAGE * size) / size
        self._linear = basis.T @ (roots * latent) / size
        residual = roots * latent - basis @ self._linear

        terms = quadratic_terms(latent, roots)
        self._axes, correlations = telling_axes(basis[:, 1:], terms, 3 * dimensions + 4)
        # The axes were fitted to these rows too, so each row's pull on its own scores is undone.
        scores = basis[:, 1:] @ self._axes
        pulls = terms @ (terms.T @ scores / size) / (correlations**2 + 1e-12)
        scores = (scores - leverage * pulls) / (1 - leverage) / roots
        pairs = np.array(np.triu_indices(len(correlations)))
        self._pairs = pairs[:, pairs[0] < _LEADING]
        self._sizes = correlations[self._pairs].prod(axis=0).astype(np.float32)

        # Without their linear part, the products can be fitted to what the linear step has left.
        products = self._products(scores) * roots.astype(np.float32)
        single = basis.astype(np.float32)
        overlap = single.T @ products / size
        products -= single @ overlap
        unmixing = whitening(residual, 1e-20)
        mixing, targets = np.linalg.inv(unmixing), (residual @ unmixing).astype(np.float32)
        slopes, added = _ridge(products, targets, own)
        self._slopes = slopes @ mixing
        self._linear -= overlap @ self._slopes

        leverage = np.minimum(leverage[:own] + added, _MOST_LEVERAGE)
        errors = (targets[:own] - products[:own] @ slopes) / (1 - leverage)
        self.left_out = latent[:own] - errors @ mixing / roots[:own]

    def __call__(self, statistics: np.ndarray) -> np.ndarray:
        basis = self._basis(statistics)
        return basis @ self._linear + self._products(basis[:, 1:] @ self._axes) @ self._slopes

    def _basis(self, statistics: np.ndarray) -> np.ndarray:
        white = (statistics - self._centre) @ self._to_white
        return np.column_stack([np.ones(len(white)), white])

    def _products(self, scores: np.ndarray) -> np.ndarray:
        """They level off in the tails, where a polynomial would run wild."""
        scores = 3 * np.tanh(np.ascontiguousarray(scores.T, np.float32) / 3)
        return (scores[self._pairs[0]] * scores[self._pairs[1]] * self._sizes[:, None]).T


def _ridge(terms: np.ndarray, targets: np.ndarray, own: int) -> tuple[np.ndarray, np.ndarray]:
    """Slopes, and the first rows' leverage. Generalised cross-validation sets each penalty."""
    variances, axes = np.linalg.eigh(terms.T @ terms / len(terms))
    variances = variances.clip(0)[:, None]
    moments = axes.T @ (terms.T @ targets) / len(terms)
    inverse = 1 / (variances + _PENALTIES)
    explained = (inverse * (2 - variances * inverse)).T @ moments**2
    freedom = 1 - np.sum(variances * inverse, axis=0)[:, None] / len(terms)
    errors = (np.mean(targets**2, axis=0) - explained) / freedom**2
    inverse = inverse[:, errors.argmin(axis=0)].astype(np.float32)
    return axes @ (inverse * moments), (terms[:own] @ axes) ** 2 @ inverse / len(terms)
