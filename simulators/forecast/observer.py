"""The ideal observer of a probability that is redrawn, uniformly, with a constant hazard.

Its belief is a weight on each of a set of probabilities. An outcome multiplies the belief by the
likelihood to the power q (1 is Bayes' rule); then the share `hazard` returns to the prior. The
forecast is the belief's mean (Khaw, Stevens and Woodford, 2021).
"""

import math
from functools import cache

import numba
import numpy as np

from abcfit.simulators.design import ForecastDesign
from abcfit.simulators.jit import kernel
from abcfit.simulators.lanes import use_widest_vectors

_FEWEST_NODES, _MOST_NODES, _NODE_STEP = 64, 256, 32
# Weights that underflowed could never recover, and arithmetic on them is slow.
_SMALLEST_HAZARD = 1e-200


def observer_forecasts(
    design: ForecastDesign, q: np.ndarray, hazard: np.ndarray, grid: int | None = None
) -> np.ndarray:
    """Forecasts as (simulations, wanted trials).

    The belief lies on `grid` evenly spaced points from 0 to 1, or else on Gauss-Legendre nodes,
    which are far more accurate for their number.
    """
    nodes, prior = _even_grid(grid) if grid else _gauss_legendre(_enough_nodes(design))
    q, hazard = design.per_condition(q, np.maximum(hazard, _SMALLEST_HAZARD))
    forecasts = np.empty((len(q), len(design.wanted)))
    _filter(design.sequence, nodes, prior, q, hazard, forecasts)
    return forecasts


def _enough_nodes(design: ForecastDesign) -> int:
    """A belief narrows with the square root of the outcomes seen, and nodes must keep up."""
    longest = np.diff(np.flatnonzero(design.session_start), append=len(design)).max()
    nodes = _NODE_STEP * math.ceil(2 * math.sqrt(longest) / _NODE_STEP)
    return min(max(nodes, _FEWEST_NODES), _MOST_NODES)


@cache
def _even_grid(points: int) -> tuple[np.ndarray, np.ndarray]:
    return np.linspace(0, 1, points), np.full(points, 1 / points)


@cache
def _gauss_legendre(points: int) -> tuple[np.ndarray, np.ndarray]:
    nodes, weights = np.polynomial.legendre.leggauss(points)
    return (nodes + 1) / 2, weights / 2


# Sums vectorise only if their order may change, which `helper` does not allow.
@numba.njit(forceinline=True, error_model="numpy", fastmath={"reassoc", "contract", "nsz"})
def _update(
    belief: np.ndarray,
    kept: float,
    redrawn: float,
    prior: np.ndarray,
    likelihoods: np.ndarray,
    which: int,
    nodes: np.ndarray,
) -> tuple[float, float]:
    """Apply the last trial's hazard and this trial's outcome. Returns the sum and first moment."""
    total = moment = 0.0
    for node in range(len(nodes)):
        weight = (kept * belief[node] + redrawn * prior[node]) * likelihoods[which, node]
        belief[node] = weight
        total += weight
        moment += weight * nodes[node]
    return total, moment


@kernel
def _filter(
    sequence: tuple,
    nodes: np.ndarray,
    prior: np.ndarray,
    q: np.ndarray,
    hazard: np.ndarray,
    forecasts: np.ndarray,
) -> None:
    use_widest_vectors()
    outcome, session_start, condition, wanted, after = sequence
    belief = np.zeros(len(nodes))
    likelihoods = np.empty((2 * q.shape[1], len(nodes)))
    every = np.empty(len(outcome))
    for row in range(len(q)):
        for level in range(q.shape[1]):
            for node in range(len(nodes)):
                likelihoods[2 * level, node] = (1 - nodes[node]) ** q[row, level]
                likelihoods[2 * level + 1, node] = nodes[node] ** q[row, level]
        kept, redrawn, forecast = 0.0, 1.0, 0.5
        for trial in range(len(outcome)):
            if session_start[trial]:
                kept, redrawn, forecast = 0.0, 1.0, 0.5
            earlier, which = forecast, 2 * condition[trial] + outcome[trial]
            total, moment = _update(belief, kept, redrawn, prior, likelihoods, which, nodes)
            redrawn = hazard[row, condition[trial]]
            kept = (1 - redrawn) / total
            forecast = kept * moment + redrawn / 2
            every[trial] = forecast if after else earlier
        for column in range(len(wanted)):
            forecasts[row, column] = every[wanted[column]]
