"""The sampler of a population and its members, given their sites, for many chains at once.

Centred and non-centred moves alternate (Yu & Meng, 2011), so that the chains mix whether a person's
data say much or little. The covariance has the prior of Huang and Wand (2013): each SD is half-t,
and correlations lean gently towards 0.
"""

import numpy as np

from .hierarchy import Hierarchy
from .sites import Sites, times
from .state import State

DEGREES, SD_SCALE = 4, 0.5


class Gibbs:
    def __init__(
        self,
        hierarchy: Hierarchy,
        sites: Sites,
        state: State,
        rng: np.random.Generator,
        usual: np.ndarray,
    ) -> None:
        """A `usual` covariance, for all chains, only steers the moves."""
        self.state, self.rng, self.sites = state, rng, sites
        self.loadings, self.own = hierarchy.loadings, np.flatnonzero(hierarchy.personal)
        self.has_sds = hierarchy.pools and len(self.own) > 0
        self.steer(usual)

    def steer(self, usual: np.ndarray) -> None:
        """Find how a person's other coefficients follow each one, and what is unknown of each."""
        own, size = self.own, self.sites.shift.shape[-1]
        precision = self.sites.precision[..., own[:, None], own]
        posterior = np.linalg.inv(precision + np.linalg.inv(usual))
        pulled = precision @ posterior
        ratios = np.linalg.diagonal(pulled) / np.linalg.diagonal(posterior)
        self.unknown = np.linalg.diagonal(posterior) / np.diag(usual)
        self.ridges = np.zeros((*precision.shape[:-1], size))
        self.ridges[..., own] = np.eye(len(own)) - pulled + ratios[..., None] * posterior

    def sweep(self) -> None:
        state, root = self.state, self.conditional_root()
        following, precision = self.following(root)
        stacked = following.reshape(len(following), -1, following.shape[-1])
        linear = times(stacked.mT, self.sites.shift.reshape(*self.sites.shift.shape[:-2], -1))
        state.effects = self._normal(precision, linear)
        noise = self.rng.standard_normal((*root.shape[:2], len(self.own)))
        state.people = times(following, state.effects[:, None])
        state.people += times(root, times(root.mT, self.sites.shift) + noise)
        if self.has_sds:
            self._move_scales(self.move_centred())

    def conditional_root(self) -> np.ndarray:
        """A root of each person's covariance, given the population and their site."""
        own, (chains, people, size) = self.own, self.state.people.shape
        precision = self.sites.precision[..., own[:, None], own]
        root = np.zeros((chains, people, size, len(own)))
        root[:, :, own] = inverse_root(precision + np.linalg.inv(self.state.covariance)[:, None])
        return root

    def following(self, root: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """How far people follow the effects, and the effects' precision once they do."""
        weighted = self.sites.precision @ self.loadings
        following = self.loadings - root @ (root.mT @ weighted)
        stacked = following.reshape(len(following), -1, following.shape[-1])
        precision = stacked.mT @ weighted.reshape(*weighted.shape[:-3], -1, weighted.shape[-1])
        return following, precision + np.eye(following.shape[-1])

    def move_centred(self) -> np.ndarray:
        """The covariance and the effects, given the people. Returns the prior's own scales."""
        state, own, rng = self.state, self.own, self.rng
        loadings, (chains, size) = self.loadings[:, own], state.covariance.shape[:2]
        inverse = np.linalg.inv(state.covariance)
        precision = np.sum(loadings.mT @ (inverse[:, None] @ loadings), axis=1)
        linear = times(loadings.mT, state.people[..., own] @ inverse).sum(axis=1)
        drawn = self._normal(precision + np.eye(linear.shape[1]), linear)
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
        state, own, sites = self.state, self.own, self.sites
        means, people = times(self.loadings, state.effects[:, None]), state.people.copy()
        inverse, ratios = np.linalg.inv(state.covariance), np.ones_like(scales)
        for k in range(len(own)):
            deviations, ridge = (people - means)[..., own], self.ridges[..., k, :]
            standard = deviations[..., k] / scales[:, [k]]
            others = ridge[..., own] * (np.arange(len(own)) != k)
            by_site, by_prior = times(sites.precision, ridge), others @ inverse
            slopes = np.vecdot(ridge, sites.shift) - np.vecdot(by_site, people)
            slopes -= np.vecdot(by_prior, deviations)
            bends = np.vecdot(by_site, ridge) + np.vecdot(by_prior, others)
            precision = np.vecdot(standard**2, bends) + 2 / SD_SCALE**2
            mean = (np.vecdot(standard, slopes) - 2 * scales[:, k] / SD_SCALE**2) / precision
            change = mean + self.rng.standard_normal(len(mean)) / np.sqrt(precision)
            people += ridge * (standard * change[:, None])[..., None]
            ratios[:, k] += change / scales[:, k]  # a scale may change its sign
            inverse[:, k] /= ratios[:, [k]]
            inverse[:, :, k] /= ratios[:, [k]]
        state.people = people
        state.covariance = state.covariance * ratios[:, :, None] * ratios[:, None, :]

    def _normal(self, precision: np.ndarray, linear: np.ndarray) -> np.ndarray:
        root = inverse_root(precision)
        return times(root, times(root.mT, linear) + self.rng.standard_normal(linear.shape))


def inverse_root(precision: np.ndarray) -> np.ndarray:
    """Its product with its own transpose is the covariance."""
    return np.linalg.inv(np.linalg.cholesky(precision)).mT


def log_prior(covariance: np.ndarray) -> np.ndarray:
    """Up to a constant."""
    size, inverse = covariance.shape[-1], np.linalg.inv(covariance)
    rates = np.log(DEGREES * np.linalg.diagonal(inverse) + SD_SCALE**-2).sum(axis=-1)
    return -((DEGREES + 2 * size) * np.linalg.slogdet(covariance)[1] + (DEGREES + size) * rates) / 2
