"""Noise that persists from one new estimate to the next: a stationary AR(1) process.

It takes a step at every new estimate and at every trial that has none on record. It stands still
while an estimate is held, and each session draws it afresh.
"""

import math

import numpy as np

from abcfit.simulators.elementary import exp
from abcfit.simulators.jit import helper, kernel
from abcfit.simulators.lanes import use_widest_vectors

_NODES, _WEIGHTS = np.polynomial.legendre.leggauss(40)
_REACH = 6.5  # SDs
_LEAST_VARIANCE = 1e-8
_FARTHEST = 300.0  # nats; it keeps slow, subnormal numbers away
_LOG_ROOT_2_PI = 0.5 * math.log(2 * math.pi)


@kernel
def persistent_log_density(noise: np.ndarray, side: np.ndarray, kept: np.ndarray) -> np.ndarray:
    """The log density of each standardised `noise` given those before it, as (rows, trials).

    `kept` is its correlation with the one before. Where `side` is 1 or -1, the noise is only known
    to lie above or below that value, and the result is the log probability of that. Through a run
    of such trials, the noise is a weight on each of a set of Gauss-Legendre nodes.
    """
    use_widest_vectors()
    result = np.empty(noise.shape)
    values, weights = np.zeros(len(_NODES)), np.zeros(len(_NODES))
    nodes, masses = np.empty(len(_NODES)), np.empty(len(_NODES))
    for row in range(len(noise)):
        count, last_kept, sd, log_sd = 1, 0.0, 1.0, 0.0
        values[0], weights[0] = 0, 1
        for trial in range(noise.shape[1]):
            if kept[row, trial] != last_kept:
                last_kept = kept[row, trial]
                sd = math.sqrt(max(1 - last_kept**2, _LEAST_VARIANCE))
                log_sd = math.log(sd)
            here, pull = noise[row, trial] / sd, last_kept / sd
            if side[trial]:
                sign = side[trial]
                height = _beyond(sign * here, sign * pull, values, weights, count, nodes, masses)
                result[row, trial], count = height - _LOG_ROOT_2_PI, len(nodes)
                for k in range(count):
                    values[k], weights[k] = sign * sd * nodes[k], masses[k]
                continue
            nearest = np.inf
            for k in range(count):
                nearest = min(nearest, (here - pull * values[k]) ** 2 / 2)
            result[row, trial] = -nearest - log_sd - _LOG_ROOT_2_PI
            if count > 1:
                result[row, trial] += math.log(_mixed(here, pull, values, weights, count, nearest))
            values[0], weights[0], count = noise[row, trial], 1, 1
    return result


@helper
def _mixed(
    at: float, pull: float, values: np.ndarray, weights: np.ndarray, count: int, shift: float
) -> float:
    total = 0.0
    for k in range(count):
        total += weights[k] * math.exp(max(shift - (at - pull * values[k]) ** 2 / 2, -_FARTHEST))
    return total


@helper
def _beyond(
    limit: float,
    pull: float,
    values: np.ndarray,
    weights: np.ndarray,
    count: int,
    nodes: np.ndarray,
    masses: np.ndarray,
) -> float:
    """Put what passes the limit on `nodes`, in SDs of one step, and return the log of its sum."""
    mean, variance, highest = 0.0, 1.0, -np.inf
    for k in range(count):
        mean += weights[k] * pull * values[k]
        highest = max(highest, pull * values[k])
    for k in range(count):
        variance += weights[k] * (pull * values[k] - mean) ** 2
    low = max(limit, mean - _REACH * math.sqrt(variance))
    high = mean + math.sqrt(max(limit - mean, 0) ** 2 + _REACH**2 * variance)
    shift, half = max(limit - highest, 0) ** 2 / 2, max(high - low, 1e-12) / 2
    for j in range(len(nodes)):
        nodes[j], masses[j] = low + half * (_NODES[j] + 1), 0
    for k in range(count):
        centre, weight = pull * values[k], weights[k]
        for j in range(len(nodes)):
            masses[j] += weight * exp(max(shift - (nodes[j] - centre) ** 2 / 2, -_FARTHEST))
    total = 0.0
    for j in range(len(nodes)):
        masses[j] *= _WEIGHTS[j]
        total += masses[j]
    for j in range(len(nodes)):
        masses[j] /= total
    return math.log(total * half) - shift
