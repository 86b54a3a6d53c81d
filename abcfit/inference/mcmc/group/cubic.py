"""A cubic regression that is safe to follow beyond its data: a hill, whose skew levels off."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from itertools import combinations_with_replacement
from typing import Self

import numpy as np

# In SDs of the points, and in nats.
_REACH, _HEADROOM = 3.5, 1.5
# In more dimensions, only the first so many get third-order terms.
_MOST_SKEWED = 10
_POINTS_FOR_A_TERM = 2


@dataclass(frozen=True)
class Cubic:
    """One, or a stack of them. Points are as (..., dimensions, points), which is quickest."""

    level: np.ndarray
    slope: np.ndarray
    curvature: np.ndarray
    whitening: np.ndarray
    skew: np.ndarray
    """For each whitened dimension, the weights of its products with each pair."""
    top: np.ndarray
    """Where it is cut off."""

    @classmethod
    def quadratic(cls, level: np.ndarray, slope: np.ndarray, curvature: np.ndarray) -> Self:
        size = min(len(slope), _MOST_SKEWED)
        skew = np.zeros((size, len(_products(size, 2).T)))
        return cls(level, slope, curvature, np.eye(size, len(slope)), skew, level + np.inf)

    @classmethod
    def fitted(cls, points: np.ndarray, values: np.ndarray, degree: int = 3) -> Self:
        """To `points` around 0, as (points, dimensions). Where unsure, it is flat."""
        count, size = points.shape
        whitening = np.linalg.inv(
            np.linalg.cholesky(points.T @ points / count + 1e-12 * np.eye(size))
        )
        white, skewed = points @ whitening.T, min(size, _MOST_SKEWED)
        pairs, triples = _products(size, 2), _products(skewed, 3)
        if degree < 3 or count < _POINTS_FOR_A_TERM * (len(pairs.T) + len(triples.T)):
            triples = triples[:, :0]
        odd = np.hstack([white, white.clip(-_REACH, _REACH)[:, triples].prod(axis=1)])
        bend = np.zeros((size, size))
        even = white[:, pairs].prod(axis=1)
        bend[*pairs] = _regression(np.hstack([even, odd]), values)[0][: len(pairs.T)]
        # One that curved upwards would lure the chains to where it has seen nothing.
        curvatures, axes = np.linalg.eigh(-bend - bend.T)
        curvature = axes * curvatures.clip(0) @ axes.T
        slopes, level = _regression(odd, values + np.vecdot(white @ curvature, white) / 2)
        third = np.zeros((skewed,) * 3)
        third[*triples] = slopes[size:]
        # Its derivative along each dimension, which is a quadratic form.
        third = third + third.transpose(1, 0, 2) + third.transpose(2, 0, 1)
        return cls(
            level,
            whitening.T @ slopes[:size],
            whitening.T @ curvature @ whitening,
            whitening[:skewed],
            third[:, *_products(skewed, 2)],
            values.max() + _HEADROOM,
        )

    @classmethod
    def stacked(cls, each: Sequence[Self]) -> Self:
        return cls(*map(np.array, zip(*(vars(one).values() for one in each), strict=True)))

    def unstacked(self) -> list[Self]:
        return list(map(type(self), *vars(self).values()))

    def __call__(self, points: np.ndarray) -> np.ndarray:
        white, slopes = self._skewed(points)
        rise = np.sum(points * (self.slope[..., None] - self.curvature @ points / 2), axis=-2)
        rise += np.sum(white * slopes, axis=-2) / 3
        return np.minimum(self.level[..., None] + rise, self.top[..., None])

    def gradient(self, points: np.ndarray) -> np.ndarray:
        """Below the top."""
        white, slopes = self._skewed(points)
        slopes *= np.abs(white) < _REACH
        return self.slope[..., None] - self.curvature @ points + self.whitening.mT @ slopes

    def _skewed(self, points: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        white = (self.whitening @ points).clip(-_REACH, _REACH)
        first, second = (white.take(one, axis=-2) for one in _products(white.shape[-2], 2))
        return white, self.skew @ (first * second)


@cache
def _products(size: int, degree: int) -> np.ndarray:
    """Each term's factors, in rising order, as (degree, terms)."""
    return np.array(list(combinations_with_replacement(range(size), degree))).T


def _regression(basis: np.ndarray, values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The slopes, drawn a little towards 0, and the intercept."""
    centred = basis - (means := basis.mean(axis=0))
    slopes = np.linalg.solve(centred.T @ centred + np.eye(len(means)), centred.T @ values)
    return slopes, values.mean() - means @ slopes
