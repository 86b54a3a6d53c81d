"""A change of coordinates that straightens curved ridges, along which parameters trade off.

On the posterior's principal axes, from the widest down, each coordinate loses its regression on
powers of the wider ones. That only shears, so densities keep their values.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np

from abcfit.inference import weighted

_MOST_LEADING, _DRAWS_FOR_A_TERM = 5, 12


@dataclass(frozen=True)
class Bend:
    mean: np.ndarray
    axes: np.ndarray
    spreads: np.ndarray
    """Along the leading axes, which the others follow."""
    slopes: np.ndarray

    @classmethod
    def of(cls, points: np.ndarray, weights: np.ndarray, worth: float) -> Self:
        mean, covariance = weighted.moments(points, weights)
        variances, axes = (one[..., ::-1] for one in np.linalg.eigh(covariance))
        sizes = range(min(_MOST_LEADING, len(mean) - 1) + 1)
        leading = max(n for n in sizes if n * (n + 5) / 2 * _DRAWS_FOR_A_TERM <= worth)
        turned, spreads = (points - mean) @ axes, np.sqrt(variances[:leading].clip(1e-24))
        terms = np.hstack([np.ones((len(points), 1)), _terms(turned[:, :leading] / spreads)])
        gram, products = terms.T * weights @ terms, terms.T * weights @ turned
        gram += np.eye(len(gram)) / worth
        slopes = np.zeros_like(products)
        for axis in range(1, len(mean)):
            used = 1 + _count(min(axis, leading))
            slopes[:used, axis] = np.linalg.solve(gram[:used, :used], products[:used, axis])
        return cls(mean, axes, spreads, slopes[1:])

    def straighten(self, points: np.ndarray) -> np.ndarray:
        turned = (points - self.mean) @ self.axes
        return turned - self._shear(turned)

    def restore(self, straight: np.ndarray) -> np.ndarray:
        turned = straight
        for _ in self.spreads:  # each pass settles one more axis
            turned = straight + self._shear(turned)
        return self.mean + turned @ self.axes.T

    def _shear(self, turned: np.ndarray) -> np.ndarray:
        return _terms(turned[:, : len(self.spreads)] / self.spreads) @ self.slopes


def _count(leading: int) -> int:
    return leading * (leading + 5) // 2


def _terms(scores: np.ndarray) -> np.ndarray:
    """Each column, its cube and its products with those before it; all level off in the tails."""
    scores = 4 * np.tanh(scores / 4)
    parts = [scores[:, :0]]
    for n in range(scores.shape[1]):
        own = scores[:, n : n + 1]
        parts += [own, own * own * own, own * scores[:, : n + 1]]
    return np.hstack(parts)
