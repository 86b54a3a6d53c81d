"""A bounded scale for parameters whose posterior runs up to an edge of the prior.

In latent space that edge is infinitely far away. The posterior gets a long, flat tail there, which
proposals learn slowly and in which chains stick. As the angle whose sine is the prior's quantile,
from -1 to 1, the same posterior is close to normal.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy import special

from abcfit.inference import weighted
from abcfit.inference.arcsine import angle_of, quantile_at

# In nats a draw. A sample that has not yet found the tail cannot tell the two scales apart.
_HEAD_START = 0.05
_EDGE, _NEAREST = np.pi / 2, 1e-12
# Beyond this latent value, a posterior would be cut short by `_NEAREST`.
_FARTHEST = 6.0


@dataclass(frozen=True)
class Angles:
    chosen: np.ndarray
    """True for the parameters that are measured as angles. The others stay latent."""

    @classmethod
    def of(cls, latent: np.ndarray, weights: np.ndarray) -> Self:
        """Each parameter gets the scale on which a normal distribution fits it better."""
        turned, plain = (weighted.variances(one, weights) for one in (_angle(latent), latent))
        with np.errstate(divide="ignore", invalid="ignore"):
            gain = weights @ _log_slope(latent) - np.log(turned / plain) / 2
        return cls((gain > -_HEAD_START) & (np.abs(weights @ latent) < _FARTHEST))

    def from_latent(self, latent: np.ndarray) -> np.ndarray:
        return np.where(self.chosen, _angle(latent), latent)

    def to_latent(self, points: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Latent values, and for each point whether it lies within the edges."""
        left = np.clip(_EDGE - np.abs(points), _NEAREST, None)
        latent = np.where(
            self.chosen, np.copysign(special.ndtri(quantile_at(left)), points), points
        )
        return latent, np.all((left > _NEAREST) | ~self.chosen, axis=1)

    def log_jacobian(self, latent: np.ndarray) -> np.ndarray:
        """What a log density in latent space loses on this scale."""
        return _log_slope(latent[:, self.chosen]).sum(axis=1)


def _angle(latent: np.ndarray) -> np.ndarray:
    """From the nearer edge, where a quantile near 1 would have lost its digits."""
    return np.copysign(_EDGE - angle_of(special.ndtr(-np.abs(latent))), latent)


def _log_slope(latent: np.ndarray) -> np.ndarray:
    tails = special.log_ndtr(latent) + special.log_ndtr(-latent)
    return -(latent**2 + np.log(2 * np.pi) + tails) / 2
