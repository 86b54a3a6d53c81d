"""A search of a smooth likelihood, which follows its gradient from the best points of a scan.

It moves in angles, whose cosines are the priors' quantiles. So it needs no bounds, and a maximum
on an edge is a hilltop like any other.
"""

from collections.abc import Callable

import numpy as np
from scipy import optimize
from scipy.stats import qmc

from .search import Search
from .surface import Surface

Heights = Callable[[np.ndarray], np.ndarray]

_STARTS, _MOST_CLIMBS, _SMALLEST_GAIN = 3, 8, 0.01
# Finite differences: of angles, and then of axes that are scaled to standard errors.
_ANGLE_STEP, _STEP = 0.01, 0.05
# A slope of s in those units leaves s² / 2 nats to gain.
_FLAT, _FLAT_FOR_RESAMPLES = 0.02, 0.08
_LEAST_CURVATURE, _MOST_RESAMPLES_CLIMBED_TWICE = 10.0, 50
# An edge is always level, so a climb that began there would stay.
_INSIDE = 0.2


class SmoothSearch(Search):
    def everywhere(self) -> np.ndarray:
        weights = self._surface.weights
        mean = self._heights(self._surface.averaged())
        starts = _angles(self._base[None])
        if len(weights[0]) == 1:  # resamples start from the fit to all the data
            scan = qmc.Sobol(len(self._priors), seed=self._rng).random_base2(8)
            starts = _angles(np.vstack([scan, self._base]))
            starts = starts[np.argsort(-mean(starts))[:_STARTS]]
        top = max((_summit(mean, start) for start in starts), key=lambda pair: pair[1])[0]
        if len(weights[0]) == 1:
            return self._completed(_quantiles(top[None]))

        start, found = _off_the_edges(top), []
        axes = _axes(mean, start)
        for r in range(len(weights[0])):
            heights = self._heights(self._surface.only(np.array([r])))
            if len(weights[0]) <= _MOST_RESAMPLES_CLIMBED_TWICE:
                found.append(_summit(heights, start)[0])
            else:
                found.append(_climb(heights, start, axes, _FLAT_FOR_RESAMPLES)[0])
        return self._completed(_quantiles(np.array(found)))

    def nearby(self) -> np.ndarray:
        top, _ = _summit(self._heights(self._surface), _angles(self._base))
        return self._completed(_quantiles(top[None]))

    def _heights(self, surface: Surface) -> Heights:
        return lambda angles: surface(self._values(_quantiles(angles)))[:, 0].clip(-1e100)


def _angles(quantiles: np.ndarray) -> np.ndarray:
    return np.arccos(1 - 2 * quantiles)


def _quantiles(angles: np.ndarray) -> np.ndarray:
    return (1 - np.cos(angles)) / 2


def _off_the_edges(angles: np.ndarray) -> np.ndarray:
    return np.clip(_angles(_quantiles(angles)), _INSIDE, np.pi - _INSIDE)


def _summit(heights: Heights, start: np.ndarray) -> tuple[np.ndarray, float]:
    """Climb, and measure the curvature again, until that gains nothing."""
    best, height = start, float(heights(start[None])[0])
    for turn in range(_MOST_CLIMBS):
        start = best if turn else _off_the_edges(best)
        point, reached = _climb(heights, start, _axes(heights, start), _FLAT)
        gain = reached - height
        if gain > 0:
            best, height = point, reached
        if gain < _SMALLEST_GAIN:
            break
    return best, height


def _axes(heights: Heights, point: np.ndarray) -> np.ndarray:
    """Rows along which the curvature here is 1."""
    steps, (one, other) = _ANGLE_STEP * np.eye(len(point)), np.triu_indices(len(point))
    offsets = np.vstack([0 * point, steps, steps[one] + steps[other]])
    both = heights(np.vstack([point + offsets, point - offsets])).reshape(2, -1).mean(axis=0)
    single, pairs = np.split(both[1:] - both[0], [len(point)])
    hessian = np.zeros_like(steps)
    hessian[other, one] = (pairs - single[one] - single[other]) / _ANGLE_STEP**2
    curvatures, directions = np.linalg.eigh(hessian)
    return (directions / np.sqrt(np.maximum(np.abs(curvatures), _LEAST_CURVATURE))).T


def _climb(
    heights: Heights, start: np.ndarray, axes: np.ndarray, flat: float
) -> tuple[np.ndarray, float]:
    offsets = _STEP * np.vstack([0 * start, axes, -axes])

    def depth(place: np.ndarray) -> tuple[float, np.ndarray]:
        here, ahead, behind = np.split(heights(start + place @ axes + offsets), [1, 1 + len(axes)])
        return -here[0], (behind - ahead) / (2 * _STEP)

    options = {"gtol": flat, "maxiter": 40, "maxls": 8, "ftol": 1e-9}
    found = optimize.minimize(depth, 0 * start, jac=True, method="L-BFGS-B", options=options)
    return start + found.x @ axes, -found.fun
