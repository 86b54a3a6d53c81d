"""Where a population's chains stand, in a form that a job can hand to the next."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from .hierarchy import Hierarchy


@dataclass
class State:
    """Each has the chains as its first axis."""

    effects: np.ndarray
    covariance: np.ndarray
    """Of the coefficients that are personal."""
    people: np.ndarray

    @classmethod
    def start(cls, hierarchy: Hierarchy, chains: int, rng: np.random.Generator) -> Self:
        people, coefficients, effects = hierarchy.loadings.shape
        size = int(hierarchy.personal.sum())
        sds = rng.uniform(0.2, 1, (chains, size, 1)) if hierarchy.pools else np.ones((chains, 1, 1))
        zeros = np.zeros((chains, effects)), np.zeros((chains, people, coefficients))
        return cls(zeros[0], sds**2 * np.eye(size), zeros[1])

    @classmethod
    def of(cls, record: dict[str, Any]) -> Self:
        state = cls(**{name: np.array(values, float) for name, values in record.items()})
        size = state.covariance.shape[1]  # JSON loses an empty matrix's shape
        state.covariance = state.covariance.reshape(len(state.effects), size, size)
        return state

    def deviations(self, loadings: np.ndarray) -> np.ndarray:
        """Of people's coefficients from what the effects make them."""
        means = self.effects @ loadings.reshape(-1, loadings.shape[2]).T
        return self.people - means.reshape(self.people.shape)

    def unless(self, taken: np.ndarray, other: Self) -> Self:
        """With the `other` state in the chains where it is `taken`."""
        pairs = zip(vars(other).values(), vars(self).values(), strict=True)
        return type(self)(*(np.where(taken, new.T, old.T).T for new, old in pairs))
