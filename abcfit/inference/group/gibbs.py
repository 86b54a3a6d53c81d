"""The sampler of a population and its members, for many chains at once.

Every move is exact for the people's sites. Given true likelihoods, the same moves are proposals,
which Metropolis's test corrects. Centred and non-centred moves alternate (Yu & Meng, 2011), so that
the chains mix whether a person's data say much or little. The covariance has the prior of Huang
and Wand (2013): each SD is half-t, and correlations lean gently towards 0.
"""

from collections.abc import Callable
from typing import Any

import numpy as np

from .hierarchy import Hierarchy
from .sites import Sites, times
from .state import State

DEGREES, SD_SCALE = 4, 0.5
_ACCEPTANCE, _SHORT_SHARE, _SHORT = 0.45, 0.3, 0.4
_TURNS = ("walk", "effects", "walk", "scales")

LogLikelihoods = Callable[[np.ndarray], np.ndarray]
"""From coefficients, as (chains, people, coefficients), to (chains, people)."""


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
        self.adapting, self._sweeps = False, 0
        self.steer(sites, state.usual)

    def steer(self, sites: Sites, usual: np.ndarray | None = None) -> None:
        """Take new sites, and find how a person's other coefficients follow each one."""
        own, size = self._own, sites.shift.shape[-1]
        self.sites = sites
        self.state.usual = self.state.covariance.mean(axis=0) if usual is None else usual
        precision = sites.precision[..., own[:, None], own]
        posterior = np.linalg.inv(precision + np.linalg.inv(self.state.usual))
        pulled = precision @ posterior
        ratios = np.linalg.diagonal(pulled) / np.linalg.diagonal(posterior)
        self._unknown = np.linalg.diagonal(posterior) / np.diag(self.state.usual)
        self._ridges = np.zeros((*precision.shape[:-1], size))
        self._ridges[..., own] = np.eye(len(own)) - pulled + ratios[..., None] * posterior

    def sweep(self) -> None:
        """A true likelihood is evaluated twice."""
        self._sweeps += 1
        root = self.conditional_root()
        covariance = root @ root.mT
        following = self._loadings - covariance @ (self.sites.precision @ self._loadings)
        pulled = times(covariance, self.sites.shift)

        mean = times(following, self.state.effects[:, None]) + pulled
        noise = times(root, self._rng.standard_normal((*mean.shape[:2], len(self._own))))
        sizes = self._sizes(self.state.steps[:-2], mean.shape[:2])
        self._move_people(_step(self.state.people, mean, noise, sizes[..., None]))
        has_sds = self._pools and len(self._own) > 0
        # A true likelihood is dear, so the other moves take turns.
        turn = _TURNS[self._sweeps % len(_TURNS)] if self._exact and has_sds else None
        if turn in (None, "effects"):
            self._move_effects(following)
        if turn == "walk":
            self._walk()
        if has_sds:
            scales = self._centred()
            if turn in (None, "scales"):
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

    def _walk(self) -> None:
        """Step one little-known coefficient of each person, where no normal site fits the data.

        Near 0 a log scale leaves the likelihood flat, and then the others must not follow.
        """
        state, own, rng = self.state, self._own, self._rng
        (chains, people), weights = state.people.shape[:2], self._unknown
        chosen = np.argmax(np.log(weights) + rng.gumbel(size=(chains, *weights.shape)), axis=-1)
        alone = np.eye(state.people.shape[2])[own[chosen]]
        following = rng.random((chains, people, 1)) * (rng.random((chains, people, 1)) < 0.4)
        direction = alone + following * (self._ridges[np.arange(people), chosen] - alone)
        sds = np.take_along_axis(np.sqrt(np.linalg.diagonal(state.covariance)), chosen, axis=1)
        proposed = (
            state.people + direction * (1.5 * sds * rng.standard_normal(sds.shape))[..., None]
        )

        means, inverse = (
            times(self._loadings, state.effects[:, None]),
            np.linalg.inv(state.covariance),
        )
        before, after = ((one - means)[..., own] for one in (state.people, proposed))
        heights, gains = self._judged(proposed)
        gains += self.sites(proposed) - self.sites(state.people)
        gains += (np.vecdot(before @ inverse, before) - np.vecdot(after @ inverse, after)) / 2
        self._take(gains > -rng.standard_exponential(gains.shape), proposed, heights, None)

    def _move_effects(self, following: np.ndarray) -> None:
        """With the people integrated out. They then follow, as far as their data let them."""
        state, stacked = self.state, following.reshape(len(following), -1, following.shape[-1])
        weighted = self.sites.precision @ self._loadings
        precision = stacked.mT @ weighted.reshape(*weighted.shape[:-3], -1, weighted.shape[-1])
        linear = times(stacked.mT, self.sites.shift.reshape(*self.sites.shift.shape[:-2], -1))
        mean, noise = self._normal(precision + np.eye(linear.shape[1]), linear)
        effects = _step(state.effects, mean, noise, self._sizes(state.steps[-2], (len(mean), 1)))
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
        """Stretch each SD with everyone's deviations, along the ridges of their likelihoods."""
        state, own, sites = self.state, self._own, self.sites
        means, people = times(self._loadings, state.effects[:, None]), state.people.copy()
        inverse, ratios = np.linalg.inv(state.covariance), np.ones_like(scales)
        sizes = self._sizes(state.steps[-1], (len(scales),))
        # In either order, so that the whole is reversible.
        for k in range(len(own))[:: self._rng.choice([-1, 1])]:
            deviations, ridge = (people - means)[..., own], self._ridges[..., k, :]
            standard = deviations[..., k] / scales[:, [k]]
            others = ridge[..., own] * (np.arange(len(own)) != k)
            by_site, by_prior = times(sites.precision, ridge), others @ inverse
            slopes = np.vecdot(ridge, sites.shift) - np.vecdot(by_site, people)
            slopes -= np.vecdot(by_prior, deviations)
            bends = np.vecdot(by_site, ridge) + np.vecdot(by_prior, others)
            precision = np.vecdot(standard**2, bends) + 2 / SD_SCALE**2
            mean = (np.vecdot(standard, slopes) - 2 * scales[:, k] / SD_SCALE**2) / precision
            noise = self._rng.standard_normal(len(mean)) / np.sqrt(precision)
            change = _step(0 * mean, mean, noise, sizes)
            people += ridge * (standard * change[:, None])[..., None]
            ratios[:, k] += change / scales[:, k]  # a scale may change its sign
            inverse[:, k] /= ratios[:, [k]]
            inverse[:, :, k] /= ratios[:, [k]]
        ratios = np.where(self._move_together(people, -1), ratios, 1)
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
        self, taken: np.ndarray, moved: np.ndarray, heights: np.ndarray, steps: slice | None
    ) -> None:
        state = self.state
        state.people = np.where(taken[..., None], moved, state.people)
        self.log_likelihood = np.where(taken, heights, self.log_likelihood)
        if self.adapting and steps:
            change = np.exp(0.4 * (taken.mean(axis=0) - _ACCEPTANCE))
            state.steps[steps] = np.clip(state.steps[steps] * change, 0.02, 1)

    def _sizes(self, steps: np.ndarray, shape: tuple[int, ...]) -> np.ndarray:
        """Short steps free a chain from a tail that is heavier than the sites'."""
        is_short = self._rng.random(shape) < (_SHORT_SHARE if self._exact else 0)
        return steps * np.where(is_short, _SHORT, 1)

    def _normal(self, precision: np.ndarray, linear: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The mean, and a draw of the deviation from it."""
        root = np.linalg.inv(np.linalg.cholesky(precision)).mT
        noise = self._rng.standard_normal(linear.shape)
        return times(root, times(root.mT, linear)), times(root, noise)


def _step(here: np.ndarray, mean: np.ndarray, noise: np.ndarray, size: Any) -> np.ndarray:
    """A Crank-Nicolson step, which is reversible under the normal that `noise` comes from."""
    return mean + np.sqrt(1 - size**2) * (here - mean) + size * noise
