"""What each person's data say of their coefficients, as a normal likelihood: a *site*."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np


@dataclass(frozen=True)
class Sites:
    """The log-likelihood of b is shift · b - b' precision b / 2. A precision may be singular."""

    precision: np.ndarray
    """As (..., people, coefficients, coefficients)."""
    shift: np.ndarray

    @classmethod
    def of(cls, record: dict[str, Any]) -> Self:
        return cls(np.array(record["precision"]), np.array(record["shift"]))

    def __getitem__(self, index: Any) -> Self:
        return type(self)(self.precision[index], self.shift[index])

    def __call__(self, points: np.ndarray) -> np.ndarray:
        return np.sum(points * (self.shift - times(self.precision, points) / 2), axis=-1)


def times(matrices: np.ndarray, vectors: np.ndarray) -> np.ndarray:
    return (matrices @ vectors[..., None])[..., 0]
