"""A search of a smooth likelihood, which follows its gradient from the best points of a scan.

It moves in angles, whose cosines are the priors' quantiles. So it needs no bounds, and a maximum
on an edge is a hilltop like any other. A group's slopes and curvatures are summed over its members,
each of whom is evaluated only along their own few quantities.
"""

from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np
from scipy import optimize
from scipy.stats import qmc

from abcfit.inference.arcsine import angle_of, quantile_at

from .search import Search
from .surface import Surface

Heights = Callable[[np.ndarray], np.ndarray]
Terms = Sequence[tuple[Heights, np.ndarray]]
"""What adds up to the height, each with the places of the angles that it takes."""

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
        mean = self._terms(self._surface.averaged())
        starts = angle_of(self._base[None])
        if len(weights[0]) == 1:  # resamples start from the fit to all the data
            scan = qmc.Sobol(len(self._priors), seed=self._rng).random_base2(8)
            starts = angle_of(np.vstack([scan, self._base]))
            starts = starts[np.argsort(-_total(mean, starts))[:_STARTS]]
        top = max((_summit(mean, start) for start in starts), key=lambda pair: pair[1])[0]
        if len(weights[0]) == 1:
            return self._completed(quantile_at(top[None]))

        start, found = _off_the_edges(top), []
        axes = _axes(mean, start)
        for r in range(len(weights[0])):
            terms = self._terms(self._surface.only(np.array([r])))
            if len(weights[0]) <= _MOST_RESAMPLES_CLIMBED_TWICE:
                found.append(_summit(terms, start)[0])
            else:
                found.append(_climb(terms, start, axes, _FLAT_FOR_RESAMPLES)[0])
        return self._completed(quantile_at(np.array(found)))

    def nearby(self) -> np.ndarray:
        top, _ = _summit(self._terms(self._surface), angle_of(self._base))
        return self._completed(quantile_at(top[None]))

    def _terms(self, surface: Surface) -> Terms:
        searched = np.array(surface.searched)
        own = [np.flatnonzero(np.isin(searched, one.quantities)) for one in surface.members]
        if surface.solved or not 0 < min(map(len, own)) < len(searched):
            everything = np.arange(len(searched))
            return [(self._heights(surface, everything), everything)]
        terms = []
        for member, weights, places in zip(surface.members, surface.weights, own, strict=True):
            alone = replace(
                surface, members=[member], weights=[weights], searched=searched[places].tolist()
            )
            terms.append((self._heights(alone, places), places))
        return terms

    def _heights(self, surface: Surface, places: np.ndarray) -> Heights:
        own = SmoothSearch(surface, [self._priors[place] for place in places])
        return lambda angles: surface(own._values(quantile_at(angles)))[:, 0].clip(-1e100)


def _off_the_edges(angles: np.ndarray) -> np.ndarray:
    return np.clip(angle_of(quantile_at(angles)), _INSIDE, np.pi - _INSIDE)


def _total(terms: Terms, points: np.ndarray) -> np.ndarray:
    return np.sum([heights(points[:, places]) for heights, places in terms], axis=0)


def _summit(terms: Terms, start: np.ndarray) -> tuple[np.ndarray, float]:
    """Climb, and measure the curvature again, until that gains nothing."""
    best, height = start, float(_total(terms, start[None])[0])
    for turn in range(_MOST_CLIMBS):
        start = best if turn else _off_the_edges(best)
        point, reached = _climb(terms, start, _axes(terms, start), _FLAT)
        gain = reached - height
        if gain > 0:
            best, height = point, reached
        if gain < _SMALLEST_GAIN:
            break
    return best, height


def _axes(terms: Terms, point: np.ndarray) -> list[np.ndarray]:
    """Rows along which the curvature here is 1: of the total, and then of each term."""
    own = [_hessian(heights, point[places]) for heights, places in terms]
    total = np.zeros((len(point), len(point)))
    for hessian, (_, places) in zip(own, terms, strict=True):
        total[np.ix_(places, places)] += hessian
    return [
        (directions / np.sqrt(np.maximum(np.abs(curvatures), _LEAST_CURVATURE))).T
        for curvatures, directions in map(np.linalg.eigh, [total, *own])
    ]


def _hessian(heights: Heights, point: np.ndarray) -> np.ndarray:
    """Its lower triangle."""
    steps, (one, other) = _ANGLE_STEP * np.eye(len(point)), np.triu_indices(len(point))
    offsets = np.vstack([0 * point, steps, steps[one] + steps[other]])
    both = heights(np.vstack([point + offsets, point - offsets])).reshape(2, -1).mean(axis=0)
    single, pairs = np.split(both[1:] - both[0], [len(point)])
    hessian = np.zeros_like(steps)
    hessian[other, one] = (pairs - single[one] - single[other]) / _ANGLE_STEP**2
    return hessian


def _climb(
    terms: Terms, start: np.ndarray, all_axes: list[np.ndarray], flat: float
) -> tuple[np.ndarray, float]:
    axes, *of_terms = all_axes

    def depth(place: np.ndarray) -> tuple[float, np.ndarray]:
        point, height, slope = start + place @ axes, 0.0, np.zeros_like(start)
        for (heights, places), own in zip(terms, of_terms, strict=True):
            offsets = _STEP * np.vstack([0 * places, own, -own])
            here, ahead, behind = np.split(heights(point[places] + offsets), [1, 1 + len(own)])
            height += here[0]
            slope[places] += np.linalg.solve(own, ahead - behind) / (2 * _STEP)
        return -height, -axes @ slope

    options = {"gtol": flat, "maxiter": 40, "maxls": 8, "ftol": 1e-9}
    found = optimize.minimize(depth, 0 * start, jac=True, method="L-BFGS-B", options=options)
    return start + found.x @ axes, -found.fun
