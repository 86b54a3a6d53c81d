"""Where a population's chains stand, in a form that a job can hand to the next."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from .hierarchy import Hierarchy


@dataclass
class State:
    """The first three have the chains as their first axis."""

    effects: np.ndarray
    covariance: np.ndarray
    """Of the coefficients that are personal."""
    people: np.ndarray
    steps: np.ndarray
    """The size of each person's move, then of the effects' and the SDs'. 1 is a fresh draw."""
    usual: np.ndarray
    """A covariance from the warm-up, for all chains. It only steers the moves."""

    @classmethod
    def start(cls, hierarchy: Hierarchy, chains: int, rng: np.random.Generator) -> Self:
        people, coefficients, effects = hierarchy.loadings.shape
        size = int(hierarchy.personal.sum())
        sds = rng.uniform(0.2, 1, (chains, size, 1)) if hierarchy.pools else np.ones((chains, 1, 1))
        zeros = np.zeros((chains, effects)), np.zeros((chains, people, coefficients))
        return cls(zeros[0], sds**2 * np.eye(size), zeros[1], np.ones(people + 2), np.eye(size))

    @classmethod
    def of(cls, record: dict[str, Any]) -> Self:
        state = cls(**{name: np.array(values, float) for name, values in record.items()})
        size = len(state.usual)  # JSON loses an empty matrix's shape
        state.usual = state.usual.reshape(size, size)
        state.covariance = state.covariance.reshape(len(state.effects), size, size)
        return state
