"""Student's t distributions in latent space, and the two Metropolis moves that use them."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
from sklearn.mixture import GaussianMixture

from abcfit.inference import weighted

LogLikelihood = Callable[[np.ndarray], np.ndarray]
"""From latent values, as (points, parameters), to the log-likelihood of all the data."""

_DEGREES = 8
_MOST_COMPONENTS, _DRAWS_FOR_A_DIMENSION = 6, 40
# One much wider component bounds the importance ratios, so that no chain sticks in a tail.
_DEFENSIVE_SHARE, _DEFENSIVE_WIDENING = 0.08, 2.0


def log_prior(latent: np.ndarray) -> np.ndarray:
    return -0.5 * np.sum(latent**2 + np.log(2 * np.pi), axis=-1)


@dataclass(frozen=True)
class Student:
    mean: np.ndarray
    root: np.ndarray
    """The Cholesky factor of its scale matrix."""

    @classmethod
    def around(cls, points: np.ndarray, weights: np.ndarray) -> Self:
        mean, covariance = weighted.moments(points, weights)
        ridge = np.diag(1e-6 * np.diag(covariance) + 1e-24)
        return cls(mean, np.linalg.cholesky(covariance + ridge))

    @cached_property
    def whitening(self) -> np.ndarray:
        return np.linalg.inv(self.root).T

    def log_density(self, points: np.ndarray) -> np.ndarray:
        half = len(self.mean) / 2
        top = math.lgamma(_DEGREES / 2 + half) - math.lgamma(_DEGREES / 2)
        top -= half * math.log(_DEGREES * math.pi) + np.log(np.diag(self.root)).sum()
        return top - (_DEGREES / 2 + half) * np.log1p(self._squares(points) / _DEGREES)

    def sample(self, size: int, rng: np.random.Generator) -> np.ndarray:
        scales = np.sqrt(_DEGREES / rng.chisquare(_DEGREES, (size, 1)))
        return self.mean + scales * rng.standard_normal((size, len(self.mean))) @ self.root.T

    def step(self, points: np.ndarray, size: float, rng: np.random.Generator) -> np.ndarray:
        """A Crank-Nicolson step, which is reversible under this distribution.

        It is a small random walk at a `size` near 0, and an independent draw at 1.
        """
        spread = (_DEGREES + self._squares(points)) / rng.chisquare(
            _DEGREES + len(self.mean), len(points)
        )
        noise = np.sqrt(spread)[:, None] * rng.standard_normal(points.shape) @ self.root.T
        return self.mean + np.sqrt(1 - size**2) * (points - self.mean) + size * noise

    def _squares(self, points: np.ndarray) -> np.ndarray:
        return np.sum(((points - self.mean) @ self.whitening) ** 2, axis=-1)


@dataclass(frozen=True)
class Mixture:
    """It follows skewed and curved posteriors, which one component cannot."""

    components: list[Student]
    shares: np.ndarray

    @classmethod
    def around(
        cls, points: np.ndarray, weights: np.ndarray, worth: float, rng: np.random.Generator
    ) -> Self:
        whole = Student.around(points, weights)
        count = int(np.clip(worth / _DRAWS_FOR_A_DIMENSION / points.shape[1], 1, _MOST_COMPONENTS))
        components, shares = [whole], np.ones(1)
        if count > 1:
            drawn = points[weighted.resample(weights, min(int(3 * worth), 4000), rng)]
            # The default start is k-means, whose threads escape the limit that a run sets.
            found = GaussianMixture(
                count, reg_covar=0.02, tol=0.01, init_params="k-means++", random_state=0
            )
            found.fit((drawn - whole.mean) @ whole.whitening)
            means, roots = (
                whole.mean + found.means_ @ whole.root.T,
                np.linalg.cholesky(found.covariances_),
            )
            components, shares = list(map(Student, means, whole.root @ roots)), found.weights_
        wide = Student(whole.mean, _DEFENSIVE_WIDENING * whole.root)
        return cls(
            [*components, wide], np.append((1 - _DEFENSIVE_SHARE) * shares, _DEFENSIVE_SHARE)
        )

    def sample(self, size: int, rng: np.random.Generator) -> np.ndarray:
        counts = rng.multinomial(size, self.shares / self.shares.sum())
        parts = [one.sample(n, rng) for one, n in zip(self.components, counts, strict=True)]
        return rng.permutation(np.vstack(parts))

    def log_density(self, points: np.ndarray) -> np.ndarray:
        parts = np.array([one.log_density(points) for one in self.components])
        return np.logaddexp.reduce(parts + np.log(self.shares)[:, None], axis=0)


def accepted(before: np.ndarray, after: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Metropolis's test, from log ratios of the target to the proposal's reversible law."""
    return after > before - rng.standard_exponential(np.shape(after))


def adapted(size: float, acceptance: float) -> float:
    """A Crank-Nicolson step's size, moved towards an acceptance rate of 0.3."""
    return float(np.clip(size * np.exp(2 * (acceptance - 0.3)), 0.01, 1))
