"""The sampler of a population and its members, for many chains at once.

Every move is exact for the people's sites. Given true likelihoods, the same moves are proposals,
which Metropolis's test corrects. Centred and non-centred moves alternate (Yu & Meng, 2011), so that
the chains mix whether a person's data say much or little. The covariance has the prior of Huang
and Wand (2013): each SD is half-t, and correlations lean gently towards 0.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from .hierarchy import Hierarchy
from .sites import Sites, times

DEGREES, SD_SCALE = 4, 0.5
_ACCEPTANCE = 0.45

LogLikelihoods = Callable[[np.ndarray], np.ndarray]
"""From coefficients, as (chains, people, coefficients), to (chains, people)."""


@dataclass
class State:
    """Each has the chains as its first axis."""

    effects: np.ndarray
    covariance: np.ndarray
    """Of the coefficients that are personal."""
    people: np.ndarray
    steps: np.ndarray
    """The size of each person's move, then of the effects' and the SDs'. 1 is a fresh draw."""

    @classmethod
    def start(cls, hierarchy: Hierarchy, chains: int, rng: np.random.Generator) -> Self:
        people, coefficients, effects = hierarchy.loadings.shape
        size = int(hierarchy.personal.sum())
        sds = rng.uniform(0.2, 1, (chains, size, 1)) if hierarchy.pools else np.ones((chains, 1, 1))
        zeros = np.zeros((chains, effects)), np.zeros((chains, people, coefficients))
        return cls(zeros[0], sds**2 * np.eye(size), zeros[1], np.ones(people + 2))

    @classmethod
    def of(cls, record: dict[str, Any]) -> Self:
        return cls(**{name: np.array(values, float) for name, values in record.items()})


class Gibbs:
    def __init__(
        self,
        hierarchy: Hierarchy,
        sites: Sites,
        state: State,
        rng: np.random.Generator,
        exact: LogLikelihoods | None = None,
    ) -> None:
        self.state, self._rng, self._exact = state, rng, exact
        self._loadings, self._pools = hierarchy.loadings, hierarchy.pools
        self._own = np.flatnonzero(hierarchy.personal)
        self.log_likelihood = exact(state.people) if exact else np.zeros(state.people.shape[:2])
        self.sites, self.adapting, self._sweeps = sites, False, 0

    def sweep(self) -> None:
        """A true likelihood is evaluated twice."""
        self._sweeps += 1
        root = self.conditional_root()
        covariance = root @ root.mT
        following = self._loadings - covariance @ (self.sites.precision @ self._loadings)
        pulled = times(covariance, self.sites.shift)

        mean = times(following, self.state.effects[:, None]) + pulled
        noise = times(root, self._rng.standard_normal((*mean.shape[:2], len(self._own))))
        self._move_people(_step(self.state.people, mean, noise, self.state.steps[:-2, None]))
        has_sds = self._pools and len(self._own) > 0
        if not (self._exact and has_sds and self._sweeps % 2):
            self._move_effects(following)
        if has_sds:
            scales = self._centred()
            if not self._exact or self._sweeps % 2:
                self._move_scales(scales)

    def conditional_root(self) -> np.ndarray:
        """A root of each person's covariance, given the population and their site."""
        own, (chains, people, size) = self._own, self.state.people.shape
        precision = self.sites.precision[..., own[:, None], own]
        precision = precision + np.linalg.inv(self.state.covariance)[:, None]
        root = np.zeros((chains, people, size, len(own)))
        root[:, :, own] = np.linalg.inv(np.linalg.cholesky(precision)).mT
        return root

    def _move_people(self, proposed: np.ndarray) -> None:
        heights, gains = self._judged(proposed)
        taken = gains > -self._rng.standard_exponential(gains.shape)
        self._take(taken, proposed, heights, slice(-2))

    def _move_effects(self, following: np.ndarray) -> None:
        """With the people integrated out. They then follow, as far as their data let them."""
        state, stacked = self.state, following.reshape(len(following), -1, following.shape[-1])
        weighted = self.sites.precision @ self._loadings
        precision = stacked.mT @ weighted.reshape(*weighted.shape[:-3], -1, weighted.shape[-1])
        linear = times(stacked.mT, self.sites.shift.reshape(*self.sites.shift.shape[:-2], -1))
        mean, noise = self._normal(precision + np.eye(linear.shape[1]), linear)
        effects = _step(state.effects, mean, noise, state.steps[-2])
        moved = state.people + times(following, (effects - state.effects)[:, None])
        state.effects = np.where(self._move_together(moved, -2), effects, state.effects)

    def _centred(self) -> np.ndarray:
        """The covariance and the effects, given the people. Returns the prior's own scales."""
        state, own, rng = self.state, self._own, self._rng
        loadings, (chains, size) = self._loadings[:, own], state.covariance.shape[:2]
        inverse = np.linalg.inv(state.covariance)
        precision = np.sum(loadings.mT @ (inverse[:, None] @ loadings), axis=1)
        linear = times(loadings.mT, state.people[..., own] @ inverse).sum(axis=1)
        drawn = np.add(*self._normal(precision + np.eye(linear.shape[1]), linear))
        state.effects = np.where(loadings.any(axis=(0, 1)), drawn, state.effects)

        rate = DEGREES * np.diagonal(inverse, axis1=1, axis2=2) + SD_SCALE**-2
        squares = rng.gamma((DEGREES + size) / 2, 1 / rate)
        deviations = state.people[..., own] - times(loadings, state.effects[:, None])
        scatter = deviations.mT @ deviations + 2 * DEGREES * squares[..., None] * np.eye(size)
        # Bartlett's decomposition; scipy's inverse Wishart takes only one matrix at a time.
        freedom = DEGREES + size - 1 + len(loadings) - np.arange(size)
        lower = np.tril(rng.standard_normal((chains, size, size)), -1)
        lower += np.sqrt(rng.chisquare(freedom, (chains, size)))[..., None] * np.eye(size)
        root = np.linalg.cholesky(scatter) @ np.linalg.inv(lower).mT
        state.covariance = root @ root.mT
        return np.sqrt(squares)

    def _move_scales(self, scales: np.ndarray) -> None:
        """Stretch everyone's deviations together with the SDs. A scale may change its sign."""
        state, own = self.state, self._own
        means = times(self._loadings, state.effects[:, None])
        standard = (state.people - means)[..., own] / scales[:, None]
        products = standard[..., :, None] * standard[..., None, :]
        precision = np.sum(products * self.sites.precision[..., own[:, None], own], axis=1)
        slopes = self.sites.shift - times(self.sites.precision, means)
        linear = np.sum(standard * slopes[..., own], axis=1)
        mean, noise = self._normal(precision + 2 / SD_SCALE**2 * np.eye(len(own)), linear)
        proposed = _step(scales, mean, noise, state.steps[-1])
        means[..., own] += standard * proposed[:, None]
        ratios = np.where(self._move_together(means, -1), proposed / scales, 1)
        state.covariance = state.covariance * ratios[:, :, None] * ratios[:, None, :]

    def _move_together(self, proposed: np.ndarray, step: int) -> np.ndarray:
        heights, gains = self._judged(proposed)
        with np.errstate(invalid="ignore"):  # one person's gain is infinite, and another's loss
            gain = gains.sum(axis=1, keepdims=True)
        taken = gain > -self._rng.standard_exponential(gain.shape)
        self._take(taken, proposed, heights, slice(step, step + 1 or None))
        return taken

    def _judged(self, proposed: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The true log-likelihoods, and how much more they rise than the sites do."""
        if not self._exact:
            return self.log_likelihood, self.log_likelihood
        heights = self._exact(proposed)
        with np.errstate(invalid="ignore"):  # from one impossible value to another
            gains = heights - self.log_likelihood
        return heights, gains - self.sites(proposed) + self.sites(self.state.people)

    def _take(
        self, taken: np.ndarray, moved: np.ndarray, heights: np.ndarray, steps: slice
    ) -> None:
        state = self.state
        state.people = np.where(taken[..., None], moved, state.people)
        self.log_likelihood = np.where(taken, heights, self.log_likelihood)
        if self.adapting:
            change = np.exp(0.4 * (taken.mean(axis=0) - _ACCEPTANCE))
            state.steps[steps] = np.clip(state.steps[steps] * change, 0.02, 1)

    def _normal(self, precision: np.ndarray, linear: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The mean, and a draw of the deviation from it."""
        root = np.linalg.inv(np.linalg.cholesky(precision)).mT
        noise = self._rng.standard_normal(linear.shape)
        return times(root, times(root.mT, linear)), times(root, noise)


def _step(here: np.ndarray, mean: np.ndarray, noise: np.ndarray, size: Any) -> np.ndarray:
    """A Crank-Nicolson step, which is reversible under the normal that `noise` comes from."""
    return mean + np.sqrt(1 - size**2) * (here - mean) + size * noise
