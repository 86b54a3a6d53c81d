"""How long a diffusion takes to leave an interval that is centred on its start.

With noise SD 1, radius r and drift v, the time is r² times that for radius 1 and drift |v| r, the
*pull*, and it does not depend on the side left by. So one table serves every diffusion model.
"""

from functools import cache

import numpy as np
from numpy import float32
from scipy import integrate, special

from abcfit.simulators.jit import helper

_ROWS, _COLUMNS = 128, 512
_SCORE_LIMIT = 6.8  # beyond any normal variate of the lanes


@cache
def exit_time_table() -> np.ndarray:
    """Quantiles of time × (1 + pull), by 1 / √(1 + pull) and by the quantile's normal score.

    On these scales the surface is nearly flat, and the table's edge is an infinite pull.
    """
    scores = np.linspace(-_SCORE_LIMIT, _SCORE_LIMIT, _COLUMNS + 1)
    table = np.ones((_ROWS + 1, _COLUMNS + 1), float32)
    for row in range(1, _ROWS + 1):
        width = row / _ROWS
        log_scaled = width * np.linspace(-9, 9, 4001)
        time, pull = np.exp(log_scaled) * width**2, width**-2 - 1
        log_mass = _log_density_without_drift(time) - pull**2 * time / 2 + log_scaled
        mass = np.exp(log_mass - log_mass.max())
        below = integrate.cumulative_trapezoid(mass, initial=0)
        found = special.ndtri(below / below[-1])
        known = np.isfinite(found)
        table[row] = np.exp(np.interp(scores, found[known], log_scaled[known]))
    return table


def _log_density_without_drift(time: np.ndarray) -> np.ndarray:
    """Two terms of the series for short times or for long ones, each good to 1e-7 on its side."""
    short = time < 2 / np.pi
    leading = np.where(
        short,
        np.log(2 / (np.pi * time**3)) / 2 - 1 / (2 * time),
        np.log(np.pi / 2) - np.pi**2 * time / 8,
    )
    return leading + np.log1p(-3 * np.exp(np.where(short, -4 / time, -(np.pi**2) * time)))


@helper
def exit_time(table: np.ndarray, pull: float32, score: float32) -> float32:
    """The time at radius 1. A standard normal `score` makes it a random draw."""
    scale = float32(1) / (float32(1) + pull)
    y = np.sqrt(scale) * float32(_ROWS)
    x = (score + float32(_SCORE_LIMIT)) * float32(_COLUMNS / (2 * _SCORE_LIMIT))
    row, column = min(np.uint32(y), np.uint32(_ROWS - 1)), np.uint32(x)
    next_row, next_column = np.uint32(row + 1), np.uint32(column + 1)
    across = x - float32(column)
    low = table[row, column] + across * (table[row, next_column] - table[row, column])
    high = table[next_row, column] + across * (
        table[next_row, next_column] - table[next_row, column]
    )
    return scale * (low + (y - float32(row)) * (high - low))
