"""Shapes of belief other than the Gaussian: mixtures, and any log-density.

A shape is a function of x, the distance from the belief's centre in units of `target_sd`.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

import numba
import numpy as np
from numpy import float32

from .elementary import log
from .jit import helper

_GRID = 2**18
_QUANTILES = 2**16
# Impossible values cost this much, times their distance: a chain left there finds its way back.
_WALL = 1e12
_REACH = 50.0


@dataclass(frozen=True, eq=False)
class Target:
    """A shape of belief, as `from_log_density` and `mixture` return it."""

    name: str
    energy: Callable[[float32], float32] = field(repr=False)
    """Minus the log-density, compiled."""
    quantiles: np.ndarray = field(repr=False)
    """Equally likely values, for the chains' start and for independent samples."""


def from_log_density(log_density: Callable[[float], float], low: float, high: float) -> Target:
    """A shape of belief with any density.

    Parameters
    ----------
    log_density : callable
        Of one number; it need not be normalised. numba compiles it, so it may use arithmetic,
        `math` and NumPy, but not SciPy.
    low, high : float
        The density is zero outside these.

    Returns
    -------
    Target

    Raises
    ------
    ValueError
        If the limits are not finite and in order, or the density is undefined or all zero there.
    """
    if not -np.inf < low < high < np.inf:
        raise ValueError(f"low and high must be finite and in order, not {low} and {high}.")
    compiled = helper(getattr(log_density, "py_func", log_density))
    first, last, middle = float32(low), float32(high), float32((low + high) / 2)
    half_width = float32((high - low) / 2)

    @helper
    def energy(x: float32) -> float32:
        value = -float32(compiled(min(max(x, first), last)))
        possible = (x >= first) & (x <= last) & (value != float32(np.inf))
        return value if possible else float32(_WALL) * (float32(1) + abs(x - middle) / half_width)

    return _tabulated(log_density.__name__, energy, low, high)


def mixture(
    means: Sequence[float], sds: Sequence[float], weights: Sequence[float] | None = None
) -> Target:
    """A shape of belief that is a mixture of Gaussians.

    Parameters
    ----------
    means, sds : sequence of float
        One of each for every component.
    weights : sequence of float, optional
        They need not add up to 1, and are equal by default.

    Returns
    -------
    Target

    Raises
    ------
    ValueError
        If the lengths differ, a value is not finite, or an SD or a weight is not above 0.
    """
    shares = np.ones(len(means)) if weights is None else np.asarray(weights, float)
    if not 0 < len(means) == len(sds) == len(shares):
        raise ValueError("A mixture needs a mean, an SD and any weight for each of its components.")
    mean, sd = np.asarray(means, float), np.asarray(sds, float)
    if not (np.isfinite([mean, sd, shares]).all() and sd.min() > 0 and shares.min() > 0):
        raise ValueError("A mixture's values must be finite, and its SDs and weights above 0.")
    components = np.column_stack([mean, 0.5 / sd**2, np.log(sd / shares)]).astype(float32)
    energy = _component(*components[0])
    for component in components[1:]:
        energy = _either(energy, _component(*component))
    return _tabulated("mixture", energy, (mean - 7 * sd).min(), (mean + 7 * sd).max())


def _component(mean: float32, curvature: float32, offset: float32) -> Callable[..., float32]:
    return helper(lambda x: curvature * (x - mean) * (x - mean) + offset)


def _either(one: Callable[..., float32], other: Callable[..., float32]) -> Callable[..., float32]:
    """The energy of the sum of two densities."""

    @helper
    def energy(x: float32) -> float32:
        a, b = one(x), other(x)
        return min(a, b) - log(float32(1) + _exp_of_minus(abs(a - b)))

    return energy


@helper
def _exp_of_minus(x: float32) -> float32:
    """A short series at x / 32, squared five times: the library's exp would not vectorise."""
    y = min(x, float32(_REACH)) * float32(1 / 32)
    tail = float32(1 / 6) + y * (float32(1 / 24) + y * float32(1 / 120))
    value = float32(1) / (float32(1) + y * (float32(1) + y * (float32(0.5) + y * tail)))
    for _ in range(5):
        value *= value
    return value


@numba.njit
def _evaluate(energy: Callable[[float32], float32], points: np.ndarray, out: np.ndarray) -> None:
    for index in range(len(points)):
        out[index] = energy(points[index])


def _tabulated(name: str, energy: Callable[[float32], float32], low: float, high: float) -> Target:
    edges, energies = np.linspace(low, high, _GRID + 1), np.empty(_GRID)
    points = ((edges[:-1] + edges[1:]) / 2).astype(float32)
    _evaluate(energy, points, energies)
    if (undefined := ~np.isfinite(energies)).any():
        raise ValueError(
            f"The log-density is NaN or +inf at {points[undefined][0]:g}. Return -inf where the "
            "density is zero, or narrow low and high."
        )
    if energies.min() >= _WALL:
        raise ValueError(f"The density is zero from {low:g} to {high:g}. Choose other limits.")
    cumulative = np.append(0, np.cumsum(np.exp(energies.min() - energies)))
    shares = (np.arange(_QUANTILES) + 0.5) / _QUANTILES * cumulative[-1]
    return Target(name, energy, np.interp(shares, cumulative, edges).astype(float32))
