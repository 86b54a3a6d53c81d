"""A global search of a likelihood, for many resamples of the data at once.

The search runs in the unit cube of the priors' quantiles. It scans the cube and every integer,
breeds new candidates near each resample's leaders, and polishes with Nelder-Mead. Resamples share
all candidates, so a thousand of them cost little more than one.
"""

import itertools
import math
from collections.abc import Sequence

import numpy as np
from scipy import optimize
from scipy.stats import qmc

from abcfit.core.priors import Prior

from .surface import Surface

_MOST_ENUMERATED = 512
_LEADERS, _POLISHED, _ROUNDS = 16, 3, 6
# In one or two dimensions, shared candidates alone place a bootstrap replicate closely enough.
_MOST_DIMENSIONS_UNPOLISHED, _MOST_RESAMPLES_POLISHED = 2, 50
_EDGE = 1e-9


class Search:
    def __init__(self, surface: Surface, priors: Sequence[Prior]) -> None:
        self._surface, self._priors = surface, priors
        self._integer = np.array([prior.scale == "integer" for prior in priors], bool)
        # Fixed, since an optimum should not depend on the run's seed.
        self._rng = np.random.default_rng(0)

    def everywhere(self) -> np.ndarray:
        """Each resample's best values, as (resamples, quantities)."""
        resamples = len(self._surface.weights[0])
        if not self._priors:
            return self._surface.completed(np.empty(0))
        cube, spacing = self._scan()
        cube, reach = np.vstack([cube, self._base]), spacing
        heights = self._surface(self._values(cube))
        polish = resamples <= _MOST_RESAMPLES_POLISHED
        for _ in range(_ROUNDS):
            leaders = self._leaders(cube, heights, _LEADERS if polish else 1)
            size = (16 if polish else 96) * len(self._priors) ** 2
            bred = self._breed(cube[leaders.ravel()], min(size, 512), reach)
            if not polish:  # under a sharp likelihood, resamples' optima lie close together
                spread = cube[leaders.ravel()].std(axis=0).max()
                reach = min(spacing, max(10 * spread, reach / 5))
            cube = np.vstack([cube, bred])
            heights = np.vstack([heights, self._surface(self._values(bred))])

        leaders = self._leaders(cube, heights, _POLISHED if polish else 1)
        best = cube[leaders[:, 0]]
        if polish or len(self._priors) > _MOST_DIMENSIONS_UNPOLISHED:
            for r, starts in enumerate(leaders):
                # A leader far below the best is on a lower hill, or on the best one's slope.
                starts = starts[heights[starts, r] >= heights[starts[0], r] - 5]
                surface = self._surface.only(np.array([r]))
                found = [self._polish(surface, cube[start], spacing / 8) for start in starts]
                best[r] = max(found, key=lambda pair: pair[1])[0]
        return self._completed(best)

    def nearby(self) -> np.ndarray:
        """The top of the hill that the surface's base stands on, for its one resample."""
        if not self._priors:
            return self._surface.completed(np.empty(0))
        best, height = self._polish(self._surface, self._base, 0.01)
        while neighbours := [self._polish(self._surface, n, 0.01) for n in self._beside(best)]:
            point, top = max(neighbours, key=lambda pair: pair[1])
            if top <= height:
                break
            best, height = point, top
        return self._completed(best[None])

    @property
    def _base(self) -> np.ndarray:
        return self._cube(self._surface.base[self._surface.searched])

    def _values(self, cube: np.ndarray) -> np.ndarray:
        cube = np.clip(cube, _EDGE, 1 - _EDGE)
        return np.column_stack([p.quantile(u) for p, u in zip(self._priors, cube.T, strict=True)])

    def _cube(self, values: np.ndarray) -> np.ndarray:
        return np.array([p.rank(value) for p, value in zip(self._priors, values, strict=True)])

    def _scan(self) -> tuple[np.ndarray, float]:
        dimensions, continuous = len(self._priors), int(np.sum(~self._integer))
        integers = [prior for prior in self._priors if prior.scale == "integer"]
        combinations = math.prod(prior.support[1] - prior.support[0] + 1 for prior in integers)
        if not integers or combinations > _MOST_ENUMERATED:
            power = min(4 + 2 * dimensions + 3 * len(integers), 13)
            cube = qmc.Sobol(dimensions, seed=self._rng).random_base2(power)
            return cube, 2 ** (-power / dimensions)
        ranks = [p.rank(np.arange(p.support[0], p.support[1] + 1)) for p in integers]
        power = min(2 + 2 * continuous, 7) if continuous else 0
        rest = qmc.Sobol(max(continuous, 1), seed=self._rng).random_base2(power)[:, :continuous]
        whole = np.array(list(itertools.product(*ranks)))
        cube = np.empty((len(whole) * len(rest), dimensions))
        cube[:, self._integer] = np.repeat(whole, len(rest), axis=0)
        cube[:, ~self._integer] = np.tile(rest, (len(whole), 1))
        return cube, 2 ** (-power / max(continuous, 1))

    def _leaders(self, cube: np.ndarray, heights: np.ndarray, count: int) -> np.ndarray:
        """For each resample, the best candidates of its best regions, as (resamples, count)."""
        if count == 1:
            return heights.argmax(axis=0)[:, None]
        keys = self._values(cube)[:, self._integer] if self._integer.any() else cube * 8 // 1
        region = np.unique(keys, axis=0, return_inverse=True)[1].ravel()
        orders = np.argsort(-heights, axis=0, kind="stable").T
        firsts = [np.sort(np.unique(region[order], return_index=True)[1]) for order in orders]
        return np.array([order[first[:count]] for order, first in zip(orders, firsts, strict=True)])

    def _breed(self, leaders: np.ndarray, size: int, reach: float) -> np.ndarray:
        """Jumps of many sizes, and steps along the differences between leaders."""
        parent, one, other = leaders[self._rng.integers(len(leaders), size=(3, size))]
        scale = reach * 10 ** self._rng.uniform(-2, 0, (size, 1))
        along = self._rng.uniform(0, 0.7, (size, 1)) * (self._rng.random((size, 1)) < 0.4)
        return _reflect(
            parent + scale * self._rng.normal(size=parent.shape) + along * (one - other)
        )

    def _beside(self, point: np.ndarray) -> list[np.ndarray]:
        values = self._values(point[None])[0]
        steps = np.eye(len(point))[self._integer]
        return [self._cube(values + sign * step) for step in steps for sign in (-1, 1)]

    def _polish(self, surface: Surface, start: np.ndarray, step: float) -> tuple[np.ndarray, float]:
        def placed(continuous: np.ndarray) -> np.ndarray:
            point = start.copy()
            point[~self._integer] = _reflect(continuous)
            return point

        def depth(continuous: np.ndarray) -> float:
            return min(-surface(self._values(placed(continuous)[None]))[0, 0], 1e300)

        origin = start[~self._integer]
        if not len(origin):
            return start, -depth(origin)
        simplex = origin + step * np.vstack([0 * origin, np.eye(len(origin))])
        options = {
            "initial_simplex": simplex,
            "xatol": 2e-5,
            "fatol": 1e-4,
            "adaptive": len(origin) > 2,
        }
        found = optimize.minimize(depth, origin, method="Nelder-Mead", options=options)
        return placed(found.x), -found.fun

    def _completed(self, best: np.ndarray) -> np.ndarray:
        points, which = np.unique(self._values(best), axis=0, return_inverse=True)
        values = np.empty((len(best), len(self._surface.base)))
        for index, point in enumerate(points):
            resamples = np.flatnonzero(which.ravel() == index)
            values[resamples] = self._surface.only(resamples).completed(point)
        return values


def _reflect(cube: np.ndarray) -> np.ndarray:
    """Fold back at the cube's faces, so that a search can reach them without sticking."""
    return 1 - np.abs(cube % 2 - 1)
