"""Moves of the population, where people's own data say little of a coefficient.

Its mean, SD or correlations take a random step, and take everyone's value with them. People's other
coefficients follow along their curved ridges, and so do the population's. That is a plain step in
sheared coordinates, in which the ridges are straight and volumes are the same.
"""

from collections.abc import Callable

import numpy as np

from abcfit.inference.group.gibbs import DEGREES, SD_SCALE, Gibbs
from abcfit.inference.group.sites import times
from abcfit.inference.group.state import State

from ..proposals import accepted
from .surrogate import Surrogate

# A random walk mixes best with steps of this many SDs. Ours vary, since the SD is only a guess.
_STRIDE, _JITTER = 2.0, 0.5


class Slides:
    """Those of one personal coefficient."""

    def __init__(self, gibbs: Gibbs, surrogate: Surrogate, usual: np.ndarray, k: int) -> None:
        self._loadings, self._own, self._surrogate = gibbs.loadings, gibbs.own, surrogate
        self._k, self._column, self._rng = k, gibbs.own[k], gibbs.rng
        ridges = gibbs.ridges[:, k]
        self._followers = ridges * (np.arange(ridges.shape[1]) != self._column)
        projection = np.linalg.pinv(np.concatenate(self._loadings))
        self._to_effects = np.sum(projection.reshape(-1, *ridges.shape) * self._followers, -1).T
        self._shear = np.zeros_like(usual)
        self._shear[:, k] = self._followers[:, self._own].mean(axis=0)
        unlike = self._followers[:, self._own] - self._shear[:, k]
        self._information = np.vecdot(times(gibbs.sites.precision, ridges), ridges)
        self._information += np.vecdot(unlike @ np.linalg.inv(usual), unlike)
        weights = np.mean(self._loadings[:, self._column] ** 2, axis=0)
        self._effects = np.flatnonzero(weights > 1e-12)
        self._steps = {"mean": self._mean, "sd": self._sd, "correlations": self._correlations}

    def move(
        self,
        kind: str,
        sizes: np.ndarray,
        state: State,
        heights: np.ndarray,
        density: Callable[[State], np.ndarray],
    ) -> tuple[State, np.ndarray]:
        """One of Metropolis's steps under the log `density`, which is `heights` at the state."""
        strides = sizes * self._rng.lognormal(np.log(_STRIDE), _JITTER, sizes.shape)
        stepped, log_jacobian = self._steps[kind](self._sheared(state, -1), strides)
        proposed = self._sheared(stepped, 1)
        theirs = density(proposed)
        taken = accepted(heights, theirs + log_jacobian, self._rng)
        return state.unless(taken, proposed), np.where(taken, theirs, heights)

    def _sheared(self, state: State, sign: int) -> State:
        along = sign * self._surrogate.warped(state.people[..., self._column], self._column)
        shear = np.eye(len(self._shear)) + sign * self._shear
        return State(
            state.effects + along @ self._to_effects,
            shear @ state.covariance @ shear.T,
            state.people + along[..., None] * self._followers,
        )

    def _mean(self, state: State, strides: np.ndarray) -> tuple[State, np.ndarray | float]:
        precisions = self._information @ self._loadings[:, self._column, self._effects] ** 2 + 1
        change = np.zeros_like(state.effects)
        change[:, self._effects] = self._noise(strides, precisions)
        people = state.people + np.tensordot(change, self._loadings, (1, 2))
        return State(state.effects + change, state.covariance, people), 0.0

    def _sd(self, state: State, strides: np.ndarray) -> tuple[State, np.ndarray | float]:
        """A step past 0 turns everyone's deviation round."""
        precision = self._information.sum(keepdims=True) + 2 / SD_SCALE**2
        sds = np.sqrt(state.covariance[:, self._k, [self._k]])
        change = self._noise(strides, precision) / sds
        stretched = self._added(state, change * np.eye(len(self._own))[self._k])
        return stretched, (len(self._loadings) + len(self._own)) * np.log(np.abs(1 + change[:, 0]))

    def _correlations(self, state: State, strides: np.ndarray) -> tuple[State, np.ndarray | float]:
        """The step's size depends only on what it leaves alone."""
        others = np.arange(len(self._own)) != self._k
        given_the_rest = np.linalg.inv(state.covariance)[:, self._k, [self._k]]
        precisions = self._information.sum() + (DEGREES + len(self._own)) * given_the_rest
        shares = np.zeros(state.covariance.shape[:2])
        variances = np.linalg.diagonal(state.covariance)[:, others]
        shares[:, others] = self._noise(strides, precisions * variances)
        return self._added(state, shares), 0.0

    def _noise(self, strides: np.ndarray, precisions: np.ndarray) -> np.ndarray:
        noise = self._rng.standard_normal((len(strides), count := precisions.shape[-1]))
        return strides * noise / np.sqrt(count * precisions)

    def _added(self, state: State, shares: np.ndarray) -> State:
        """Everyone's coefficient gains these shares of their deviations."""
        deviations = state.deviations(self._loadings)[..., self._own]
        people, mixing = state.people.copy(), np.tile(np.eye(len(self._own)), (len(shares), 1, 1))
        people[..., self._column] += times(deviations, shares)
        mixing[:, self._k] += shares
        return State(state.effects, mixing @ state.covariance @ mixing.mT, people)
