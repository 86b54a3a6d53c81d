"""A `NormalRegression` with censored trials (a Tobit model), by Newton's method.

A censored trial's log-likelihood is log Φ(z), where z says how far its mean lies beyond the limit,
in SDs. Each step replaces that by its parabola at the last z, which makes a weighted least-squares
problem. Only the censored trials are visited again.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np
from scipy import special

from .least_squares import Bounds, Cell, Values, solve, value_of

_MOST_STEPS, _PRECISION = 40, 1e-9
# Of SDs. At a maximum, the height's error is of the order of its square.
_RANKING_PRECISION = 1e-4


@dataclass(frozen=True)
class Tail:
    """The censored trials of a cell."""

    x: np.ndarray
    """As (candidates, 1, trials)."""
    y: np.ndarray
    """The upper limit, which is positive, or the lower, which is negative."""
    starts: np.ndarray
    """Where each cluster that has any begins among them."""
    weights: np.ndarray
    """How often those clusters count, as (resamples, clusters)."""

    def beyond(self, cell: Cell, values: Values) -> np.ndarray:
        """z, as (candidates, resamples, trials)."""
        a, b, sd = (value_of(t, values)[..., None] for t in (cell.intercept, cell.slope, cell.sd))
        return np.sign(self.y) * (a + b * self.x - self.y) / sd

    def added_to(self, cell: Cell, z: np.ndarray) -> Cell:
        """The cell with these trials' parabolas at `z`, which all resamples may have in common."""
        slope, x, y = _inverse_mills(z), self.x, self.y
        weight = np.clip(slope * (slope + z), 0, 1)
        pull = np.sign(y) * (slope + weight * z)
        constant = special.log_ndtr(z) - z * (slope + weight * z / 2)
        wx, wy = weight * x, weight * y
        terms = [weight, wx, wy, wx * x, wx * y, wy * y, pull, pull * x, pull * y, constant]
        by_cluster = np.array([np.add.reduceat(term, self.starts, axis=-1) for term in terms])
        if z.shape[1] == 1:
            sums = by_cluster[:, :, 0] @ self.weights.T
        else:
            sums = np.sum(by_cluster * self.weights, axis=-1)
        return replace(cell, sums=cell.sums + sums[:6], pull=sums[6:9], constant=sums[9])


def solve_censored(
    cells: Sequence[Cell], tails: Mapping[int, Tail], bounds: Bounds, exactly: bool
) -> tuple[np.ndarray, Values]:
    """As `solve`. Cells hold their uncensored trials, and `tails` the rest, by the cell's index.

    Unless solved `exactly`, resamples take one step from the solution for their average. That ranks
    candidates well enough, and its cost does not grow with the number of censored trials.
    """
    z = {index: np.zeros_like(tail.x) for index, tail in tails.items()}
    if resampled := len(cells[0].count) > 1:
        mean_cells = [
            replace(c, sums=c.sums.mean(-1, keepdims=True), count=c.count.mean(keepdims=True))
            for c in cells
        ]
        mean_tails = {
            index: replace(tail, weights=tail.weights.mean(0, keepdims=True))
            for index, tail in tails.items()
        }
        values = solve_censored(mean_cells, mean_tails, bounds, exactly)[1]
        z = {index: tail.beyond(cells[index], values) for index, tail in tails.items()}
    last = np.array(np.inf)
    for _ in range(_MOST_STEPS):
        whole = [tails[i].added_to(cell, z[i]) if i in z else cell for i, cell in enumerate(cells)]
        if resampled and not exactly:
            return solve(whole, bounds, _RANKING_PRECISION)
        height, values = solve(whole, bounds)
        if np.allclose(height, last, _PRECISION, _PRECISION, True):
            break
        last, z = height, {i: tail.beyond(cells[i], values) for i, tail in tails.items()}
    return height, values


def _inverse_mills(z: np.ndarray) -> np.ndarray:
    """φ(z) / Φ(z), the slope of log Φ, accurate in both tails."""
    return np.sqrt(2 / np.pi) / special.erfcx(-z / np.sqrt(2))
