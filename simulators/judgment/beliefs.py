"""The probabilities behind a participant's queries: known, or drawn so that they are coherent."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse


@dataclass(frozen=True)
class Beliefs:
    """For queries "event given condition", as (simulations or 1, queries).

    A query with no condition has a `condition` of 1, and an `event` equal to its `probability`.
    """

    probability: np.ndarray
    """The coherent answer."""
    event: np.ndarray
    condition: np.ndarray

    def take(self, queries: np.ndarray) -> "Beliefs":
        parts = (self.probability, self.event, self.condition)
        return Beliefs(*(part.take(queries, axis=1) for part in parts))


@dataclass(frozen=True)
class EventSpace:
    """Events that share a query form a family. A *cell* says which of a family's events hold.

    The matrices are (queries, cells), with a 1 where the cell belongs to what is named.
    """

    family: sparse.csr_array
    event: sparse.csr_array
    condition: sparse.csr_array
    both: sparse.csr_array
    holding: np.ndarray
    """For each cell, how many events hold in it."""
    failing: np.ndarray

    def draw(
        self, concentration: np.ndarray, base_rate: np.ndarray, rng: np.random.Generator
    ) -> Beliefs:
        """A Dirichlet distribution on each family's cells, for parameters as (simulations, 1).

        Whatever its family's size, an event's probability is then a Beta variate with mean
        `base_rate`, whose two counts add up to `concentration`.
        """
        counts = concentration * base_rate**self.holding * (1 - base_rate) ** self.failing
        # The floor defines a conditional whose condition's weight has underflowed.
        weights = rng.standard_gamma(counts).T + 1e-300
        whole, condition = self.family @ weights, self.condition @ weights
        shares = (self.both @ weights / condition, self.event @ weights / whole, condition / whole)
        return Beliefs(*(share.T.astype(np.float32) for share in shares))
