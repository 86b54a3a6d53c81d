"""The closed-form part of a `NormalRegression`, for many predictors and resamples at once.

A search needs this at every candidate and a bootstrap at every replicate, often a million times,
so it works on sums of squares rather than calling a regression library for each.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

_SMALLEST_SD, _LARGEST_SD = 1e-6, 1e6
_MOST_ROUNDS, _PRECISION = 500, 1e-9

Term = int | np.ndarray
"""The number of a quantity to solve for, or its known value."""
Values = dict[int, np.ndarray]
"""By quantity, each as (candidates, resamples)."""
Bounds = Mapping[int, tuple[float, float]]
"""For the quantities that have any."""


@dataclass(frozen=True)
class Cell:
    """Trials that share an intercept, a slope and an SD.

    Their log-likelihood is constant + Σ(g z - w z² / 2) - count × log(√(2π) SD), where z is
    (mean - y) / SD. A trial has w = 1 and g = 0, unless it is censored.
    """

    sums: np.ndarray
    """Σw, Σwx, Σwy, Σwx², Σwxy and Σwy², as (6, candidates, resamples)."""
    count: np.ndarray
    """Of uncensored trials, in each resample."""
    intercept: Term
    slope: Term
    sd: Term
    pull: np.ndarray | None = None
    """Σg, Σgx and Σgy."""
    constant: np.ndarray | float = 0.0


def solve(
    cells: Sequence[Cell], bounds: Bounds, precision: float = _PRECISION
) -> tuple[np.ndarray, Values]:
    """The greatest log-likelihood, as (candidates, resamples), and the values that give it."""
    values = {cell.sd: np.ones(cell.sums.shape[1:]) for cell in cells if isinstance(cell.sd, int)}
    if pulled := any(cell.pull is not None for cell in cells):
        # Residuals from the line without the pull give the final SD, which saves many rounds.
        values |= _coefficients([replace(cell, pull=None) for cell in cells], values, bounds)
        values |= _sds(cells, [_residual_sums(cell, values) for cell in cells], bounds)
    # Coefficients and SDs depend on each other only if they are shared unequally, or bounded.
    for _ in range(_MOST_ROUNDS):
        values |= _coefficients(cells, values, bounds)
        residuals = [_residual_sums(cell, values) for cell in cells]
        sds = _sds(cells, residuals, bounds)
        settled = (len(cells) == 1 and not pulled) or all(
            _same(sds[q], values[q], precision) for q in sds
        )
        values |= sds
        if settled:
            break
    total = np.zeros(cells[0].sums.shape[1:])
    for cell, (squares, pull) in zip(cells, residuals, strict=True):
        sd = value_of(cell.sd, values)
        total += cell.constant + (pull - squares / (2 * sd)) / sd
        total -= cell.count * np.log(np.sqrt(2 * np.pi) * sd)
    return total, values


def value_of(term: Term, values: Values) -> np.ndarray:
    return values[term] if isinstance(term, int) else term


def _same(one: np.ndarray, other: np.ndarray, precision: float = _PRECISION) -> bool:
    return not np.any(np.abs(one - other) > precision * (1 + np.abs(other)))


def _coefficients(cells: Sequence[Cell], values: Values, bounds: Bounds) -> Values:
    terms = [term for cell in cells for term in (cell.intercept, cell.slope)]
    if not (keys := sorted({term for term in terms if isinstance(term, int)})):
        return {}
    shape = cells[0].sums.shape[1:]
    gram, moment = np.zeros((*shape, len(keys), len(keys))), np.zeros((*shape, len(keys)))
    for cell in cells:
        sd = value_of(cell.sd, values)
        n, x, y, xx, xy = cell.sums[:5] / sd**2
        if cell.pull is not None:
            y, xy = y + cell.pull[0] / sd, xy + cell.pull[1] / sd
        for row, products, target in [(cell.intercept, (n, x), y), (cell.slope, (x, xx), xy)]:
            if not isinstance(row, int):
                continue
            moment[..., keys.index(row)] += target
            for column, product in zip((cell.intercept, cell.slope), products, strict=True):
                if isinstance(column, int):
                    gram[..., keys.index(row), keys.index(column)] += product
                else:
                    moment[..., keys.index(row)] -= product * column
    # The ridge matters only where a candidate's predictor is constant.
    gram += np.eye(len(keys)) * (1e-12 * gram + 1e-300)
    solution = np.linalg.solve(gram, moment[..., None])[..., 0]
    low, high = np.array([bounds.get(key, (-np.inf, np.inf)) for key in keys]).T
    if (outside := np.any((solution < low) | (solution > high), axis=-1)).any():
        solution[outside] = _inside(gram[outside], moment[outside], solution[outside], low, high)
    return {key: solution[..., index] for index, key in enumerate(keys)}


def _inside(
    gram: np.ndarray, moment: np.ndarray, start: np.ndarray, low: np.ndarray, high: np.ndarray
) -> np.ndarray:
    """Least squares within bounds, by one coefficient at a time. Rows are separate problems."""
    solution = np.clip(start, low, high)
    for _ in range(_MOST_ROUNDS):
        last = solution.copy()
        for i in range(len(low)):
            step = (moment[:, i] - np.einsum("rj,rj->r", gram[:, i], solution)) / gram[:, i, i]
            solution[:, i] = np.clip(solution[:, i] + step, low[i], high[i])
        if _same(solution, last):
            break
    return solution


def _residual_sums(cell: Cell, values: Values) -> tuple[np.ndarray, np.ndarray | float]:
    """Σw (mean - y)² and Σg (mean - y)."""
    n, x, y, xx, xy, yy = cell.sums
    a, b = value_of(cell.intercept, values), value_of(cell.slope, values)
    squares = np.maximum(yy - 2 * (a * y + b * xy) + a * a * n + 2 * a * b * x + b * b * xx, 0)
    return squares, 0.0 if cell.pull is None else a * cell.pull[0] + b * cell.pull[1] - cell.pull[2]


def _sds(cells: Sequence[Cell], residuals: Sequence[tuple], bounds: Bounds) -> Values:
    by_sd: dict[int, list[tuple]] = {}
    for cell, sums in zip(cells, residuals, strict=True):
        if isinstance(cell.sd, int):
            by_sd.setdefault(cell.sd, []).append((cell.count, *sums))
    sds = {}
    for key, own in by_sd.items():
        count, squares, pull = (sum(column) for column in zip(*own, strict=True))
        # The positive root of count × SD² + pull × SD = squares.
        divisor = np.maximum(pull + np.sqrt(pull**2 + 4 * count * squares), 1e-100)
        low, high = bounds.get(key, (0, np.inf))
        sds[key] = np.clip(2 * squares / divisor, max(low, _SMALLEST_SD), min(high, _LARGEST_SD))
    return sds
