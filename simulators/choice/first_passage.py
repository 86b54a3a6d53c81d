"""The density of a diffusion's choice and decision time, as `ddm` simulates them.

The drift's variability has a closed form (Blurton et al., 2017), and the start's is integrated by
Gauss-Legendre quadrature. The series are those of Navarro and Fuss (2009).
"""

import math
from functools import cache

import numpy as np

from abcfit.simulators.elementary import exp, sin
from abcfit.simulators.jit import helper, kernel
from abcfit.simulators.lanes import use_widest_vectors

# At this time, in units of the squared separation, three terms of either series are good to 1e-5.
_SHORT = 0.3
_quadrature = cache(np.polynomial.legendre.leggauss)


@helper
def _without_drift(time: float, start: float) -> tuple[float, float]:
    """The density at the lower of two boundaries 1 apart, as a factor and an exponent."""
    twice = 2 / time
    short = start + (start - 2) * exp(twice * (start - 1)) + (start + 2) * exp(-twice * (start + 1))
    short *= twice * math.sqrt(twice) / (4 * math.sqrt(math.pi))
    cos, decay = sin(math.pi * (0.5 - start)), exp(-(math.pi**2) * time / 2)
    third = decay * decay * decay
    long = 1 + 4 * cos * third + 3 * (4 * cos * cos - 1) * (third * decay) ** 2
    long *= math.pi * sin(math.pi * min(start, 1 - start))
    if time < _SHORT:
        return short, -start * start * twice / 4
    return long, -(math.pi**2) * time / 2


@kernel
def _at_the_lower_boundary(
    time: np.ndarray,
    drift: np.ndarray,
    drift_sd: np.ndarray,
    threshold: np.ndarray,
    start: np.ndarray,
    reach: np.ndarray,
    nodes: np.ndarray,
    weights: np.ndarray,
) -> np.ndarray:
    use_widest_vectors()
    density = np.zeros(len(time))
    for node in range(len(nodes)):
        offset, weight = nodes[node], weights[node] / 2
        for i in range(len(time)):
            t, v, variance = max(time[i], 1e-9), drift[i], drift_sd[i] ** 2
            share, per_area = start[i] + offset * reach[i], 1 / threshold[i] ** 2
            factor, exponent = _without_drift(t * per_area, share)
            z, shrinking = share * threshold[i], 1 / (1 + variance * t)
            exponent += (z * z * variance - 2 * z * v - v * v * t) * shrinking / 2
            density[i] += (
                weight * max(factor, 0.0) * per_area * math.sqrt(shrinking) * exp(exponent)
            )
    return density


def ddm_density(
    response: np.ndarray,
    time: np.ndarray,
    stimulus: np.ndarray,
    *,
    drift: np.ndarray,
    drift_bias: np.ndarray,
    drift_sd: np.ndarray,
    threshold: np.ndarray,
    start: np.ndarray,
    start_range: np.ndarray,
) -> np.ndarray:
    """The joint density of a response (-1 or +1) and a decision time. The arrays broadcast."""
    widest = float(np.max(start_range))
    nodes, weights = _quadrature(3 + math.ceil(10 * widest) if widest else 1)
    # The upper boundary is the lower one of the mirrored process.
    arrays = np.broadcast_arrays(
        time,
        -response * (drift * stimulus + drift_bias),
        drift_sd,
        threshold,
        0.5 - response * (start - 0.5),
        start_range * np.minimum(start, 1 - start),
    )
    flat = (np.array(one, float).ravel() for one in arrays)
    return _at_the_lower_boundary(*flat, nodes, weights).reshape(arrays[0].shape)
