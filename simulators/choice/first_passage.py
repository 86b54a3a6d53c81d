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

from .layouts import evaluate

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


@helper
def _for_any_drift(
    time: float, drift_sd: float, threshold: float, start: float
) -> tuple[float, float, float, float]:
    """The density at the lower boundary is a exp(b + c v + d v²), for a mean drift v."""
    time, per_area, distance = max(time, 1e-9), 1 / threshold**2, start * threshold
    factor, exponent = _without_drift(time * per_area, start)
    shrinking = 1 / (1 + drift_sd**2 * time)
    return (
        max(factor, 0.0) * per_area * math.sqrt(shrinking),
        exponent + (distance * drift_sd) ** 2 * shrinking / 2,
        -distance * shrinking,
        -time * shrinking / 2,
    )


@kernel
def _at_each(
    time: np.ndarray, processes: np.ndarray, nodes: np.ndarray, weights: np.ndarray
) -> np.ndarray:
    """Each process has its own time."""
    use_widest_vectors()
    drift, drift_sd, threshold = processes[0], processes[1], processes[2]
    start, reach, density = processes[3], processes[4], np.zeros(len(time))
    for node in range(len(nodes)):
        offset, weight = nodes[node], weights[node] / 2
        for i in range(len(time)):
            share = start[i] + offset * reach[i]
            a, b, c, d = _for_any_drift(time[i], drift_sd[i], threshold[i], share)
            density[i] += weight * a * exp(b + drift[i] * (c + drift[i] * d))
    return density


@kernel
def _on_a_grid(
    time: np.ndarray, processes: np.ndarray, nodes: np.ndarray, weights: np.ndarray
) -> np.ndarray:
    """Every process at every time. The two answers take turns, and often only the drift changes."""
    use_widest_vectors()
    density = np.zeros((processes.shape[1], len(time)))
    terms = np.empty((4, 2 * len(nodes), len(time)))
    for p in range(len(density)):
        is_new, own, drift = p < 2, density[p], processes[0, p]
        for part in range(1, 5):
            is_new = is_new or processes[part, p] != processes[part, p - 2]
        for node in range(len(nodes)):
            kept, weight = 2 * node + p % 2, weights[node] / 2
            a, b, c, d = terms[0, kept], terms[1, kept], terms[2, kept], terms[3, kept]
            if is_new:
                drift_sd, threshold = processes[1, p], processes[2, p]
                share = processes[3, p] + nodes[node] * processes[4, p]
                for i in range(len(time)):
                    a[i], b[i], c[i], d[i] = _for_any_drift(time[i], drift_sd, threshold, share)
            for i in range(len(time)):
                own[i] += weight * a[i] * exp(b[i] + drift * (c[i] + drift * d[i]))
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
    parameters = (
        -response * (drift * stimulus + drift_bias),
        drift_sd,
        threshold,
        0.5 - response * (start - 0.5),
        start_range * np.minimum(start, 1 - start),
    )
    return evaluate(_at_each, _on_a_grid, time, parameters, nodes, weights)
