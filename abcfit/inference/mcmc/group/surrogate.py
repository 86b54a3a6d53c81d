"""A cheap stand-in for each person's log-likelihood, fitted to values of the true one.

It is a cubic, in powers of the parameters: a variability that is near 0 on its log link leaves the
likelihood flat, and trades off with the other parameters along a curve.
"""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from abcfit.inference.group.sites import Sites, times

from .cubic import Cubic

_POWER_STEP, _MOST_STEPS, _PEOPLE_FOR_POWERS = 0.5, 2, 6
# In nats. A point far from the rest must not bend the whole fit.
_LARGEST_MISS = 4.0
_FARTHEST_EXPONENT = 20.0

Sample = tuple[np.ndarray, np.ndarray]
"""One person's points, less their centre, and the heights there."""


@dataclass(frozen=True)
class Surrogate:
    """Points are as (chains, people, coefficients), and latent."""

    powers: np.ndarray
    """Of the Box-Cox transform of each coefficient's exponential; 0 leaves it as it is."""
    centres: np.ndarray
    cubics: Cubic

    @classmethod
    def from_sites(cls, sites: Sites, centres: np.ndarray) -> Self:
        slopes = sites.shift - times(sites.precision, centres)
        cubics = map(Cubic.quadratic, sites(centres), slopes, sites.precision)
        return cls(np.zeros(centres.shape[1]), centres, Cubic.stacked(list(cubics)))

    @classmethod
    def of(cls, record: dict[str, Any]) -> Self:
        cubics = Cubic(**{name: np.array(values) for name, values in record["cubics"].items()})
        return cls(np.array(record["powers"]), np.array(record["centres"]), cubics)

    def plain(self) -> dict[str, Any]:
        return vars(self) | {"cubics": vars(self.cubics)}

    def __call__(self, points: np.ndarray) -> np.ndarray:
        return self.cubics(self.warped(points).transpose(1, 2, 0)).T

    def gradient(self, points: np.ndarray) -> np.ndarray:
        warped = self.warped(points)
        slopes = self.cubics.gradient(warped.transpose(1, 2, 0)).transpose(2, 0, 1)
        return slopes * (1 + self.powers * warped)

    def warped(self, points: np.ndarray, part: int | slice = slice(None)) -> np.ndarray:
        """Of all coefficients, or of that `part`."""
        return _warped(points - self.centres[:, part], self.powers[part])

    def sites(self) -> Sites:
        """The normal likelihoods that are like it at its centres."""
        curvature = self.cubics.curvature
        return Sites(curvature, self.cubics.slope + times(curvature, self.centres))

    def refitted(self, points: np.ndarray, heights: np.ndarray) -> Self:
        """To the true `heights` at these points. Each power may take a few steps."""
        centres, samples = self.centres.copy(), dict[int, Sample]()
        for person, former in enumerate(np.vstack(list(map(self, np.array_split(points, 16)))).T):
            possible = np.isfinite(misses := heights[:, person] - former)
            if len(np.unique(misses[possible])) > 4 * len(self.powers):
                usual, seen = np.median(misses[possible]), points[possible, person]
                misses = misses[possible].clip(usual - _LARGEST_MISS, usual + _LARGEST_MISS)
                centres[person] = seen.mean(axis=0)
                samples[person] = seen - centres[person], former[possible] + misses
        some = list(samples.values())[:: len(samples) // _PEOPLE_FOR_POWERS or 1]
        powers, cubics = _better_powers(self.powers, some), self.cubics.unstacked()
        for person, (offsets, values) in samples.items():
            cubics[person] = Cubic.fitted(_warped(offsets, powers), values)
        return type(self)(powers, centres, Cubic.stacked(cubics))


def _warped(offsets: np.ndarray, powers: np.ndarray) -> np.ndarray:
    powers = np.where(powers == 0, 1e-9, powers)
    return np.expm1(np.minimum(powers * offsets, _FARTHEST_EXPONENT)) / powers


def _better_powers(powers: np.ndarray, samples: list[Sample]) -> np.ndarray:
    """Those under which a quadratic fits better."""

    def error(tried: np.ndarray) -> float:
        errors = []
        for offsets, values in samples:
            points = _warped(offsets, tried)
            errors.append(np.std(values - Cubic.fitted(points, values, degree=2)(points.T)))
        return sum(errors)

    least = error(powers)
    for step in _POWER_STEP * np.eye(len(powers)):
        for sign in 1, -1:
            for _ in range(_MOST_STEPS):
                if (found := error(powers + sign * step)) >= 0.99 * least:
                    break
                powers, least = powers + sign * step, found
    return powers
