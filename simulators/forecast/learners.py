"""Forecasts from experience alone: the delta rule, and probability theory plus noise (PTN).

These are Eqs. 5 and 6 of Khaw, Stevens and Woodford (2021). Each session starts at 0.5, and every
function returns (simulations, wanted trials).
"""

import numpy as np
from numpy import float32

from abcfit.simulators.design import ForecastDesign
from abcfit.simulators.jit import kernel
from abcfit.simulators.lanes import LANES, seed_lanes, uniform, use_widest_vectors


def delta_forecasts(design: ForecastDesign, learning_rate: np.ndarray) -> np.ndarray:
    (learning_rate,) = design.per_condition(learning_rate)
    forecasts = np.empty((len(learning_rate), len(design.wanted)))
    _delta_rule(design.sequence, learning_rate, forecasts)
    return forecasts


def ptn_forecasts(design: ForecastDesign, window: np.ndarray, flip: np.ndarray) -> np.ndarray:
    """The expected share of events among the last `window` outcomes, some of them flipped."""
    events, size = _remembered(design, window)
    lead = (events - size / 2) / np.maximum(size, 1)
    return 0.5 + (1 - 2 * design.per_wanted(flip)) * lead


def ptn_recalled(
    design: ForecastDesign, window: np.ndarray, flip: np.ndarray, rng: np.random.Generator
) -> np.ndarray:
    """The share itself: for every forecast, each outcome is misread with probability `flip`."""
    events, size = _remembered(design, window)
    chance = np.broadcast_to(design.per_wanted(flip), size.shape).astype(float32, order="C")
    shares = np.empty(size.shape, float32)
    _recall(seed_lanes(rng), events.ravel(), size.ravel(), chance.ravel(), shares.ravel())
    return shares


def _remembered(design: ForecastDesign, window: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """How many events the window holds, and how many outcomes: fewer early in a session."""
    end = design.wanted + design.after
    seen = (end - design.session_first).astype(np.int32)
    size = np.minimum(design.per_wanted(window).astype(np.int32), seen)
    so_far = np.zeros(len(design) + 1, np.int32)
    np.cumsum(design.outcome, out=so_far[1:])
    return so_far[end] - so_far.take(end - size), size


@kernel
def _delta_rule(sequence: tuple, learning_rate: np.ndarray, forecasts: np.ndarray) -> None:
    outcome, session_start, condition, wanted, after = sequence
    every = np.empty(len(outcome))
    for row in range(len(learning_rate)):
        forecast = 0.5
        for trial in range(len(outcome)):
            earlier = 0.5 if session_start[trial] else forecast
            rate = learning_rate[row, condition[trial]]
            forecast = (1 - rate) * earlier + rate * outcome[trial]
            every[trial] = forecast if after else earlier
        for column in range(len(wanted)):
            forecasts[row, column] = every[wanted[column]]


@kernel
def _recall(
    state: np.ndarray, events: np.ndarray, size: np.ndarray, flip: np.ndarray, shares: np.ndarray
) -> None:
    """Each lane makes one forecast."""
    use_widest_vectors()
    for first in range(0, len(size), LANES):
        block = slice(first, first + LANES)
        held, length, chance, share = events[block], size[block], flip[block], shares[block]
        share[:] = 0
        for item in range(length.max()):
            for lane in range(len(share)):
                recalled = (item < held[lane]) != (uniform(state, lane) <= chance[lane])
                share[lane] += float32(recalled & (item < length[lane]))
        for lane in range(len(share)):
            share[lane] = share[lane] / length[lane] if length[lane] else 0.5
