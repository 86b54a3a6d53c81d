"""From a parameter's coefficients to its value in each condition."""

from dataclasses import dataclass

import numpy as np

from .links import Link

EFFECT_SCALE = 0.5
"""The prior SD of a standardised effect, as a share of the parameter's own on the link scale."""


@dataclass(frozen=True)
class Slopes:
    """The columns of a formula, for one participant."""

    names: tuple[str, ...]
    matrix: np.ndarray
    """As (conditions, slopes). Each column is 0 on the average trial."""
    spreads: np.ndarray
    """The columns' SDs."""


NO_SLOPES = Slopes((), np.zeros((1, 0)), np.zeros(0))


@dataclass(frozen=True)
class Predictor:
    link: Link
    slopes: Slopes
    is_linked: bool = False
    """Whether the first coefficient is on the link scale, as the slopes are."""

    def __call__(self, coefficients: np.ndarray) -> np.ndarray:
        """Takes the value on the average trial and then the slopes, as (rows, coefficients)."""
        linear = coefficients[:, :1] if self.is_linked else self.link(coefficients[:, :1])
        if self.slopes.names:
            linear = linear + coefficients[:, 1:] @ self.slopes.matrix.T
        return self.link.value(linear)
