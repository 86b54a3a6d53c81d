"""From the density of a decision to that of a recorded trial: `responding`, as a likelihood.

A model gives the density of its choice and decision time. For each cell of like trials, that is
tabulated and integrated, so the spread of non-decision time is a difference, and a timeout a
remainder. The drifting pace is a hidden Markov chain on a grid, which a forward filter integrates
out. So a trial's density is given the trials before it in its session.
"""

import math
from collections.abc import Callable
from functools import cache

import numpy as np
from numpy import float32, int32, uint32

from abcfit.simulators.jit import helper, kernel, summing_helper
from abcfit.simulators.lanes import use_widest_vectors

from .observations import LONGEST, UNANSWERED, UNSCORED, Observations
from .responding import PACE_PERSISTENCE

DecisionDensity = Callable[[np.ndarray, np.ndarray, np.ndarray], np.ndarray]
"""Takes n trials' numbers, a response for each, and times that broadcast to (rows, n, any)."""

# Steps in log time: of the decisions' table, and of the RTs' own.
_STEP, _FINE_STEP = 0.1, 0.015
_STATES, _BAND, _FARTHEST_PACE = 32, 5, 4.0
# Where the filter's vectors start in its flat array.
_BELIEF, _AHEAD, _CHANCE, _PACE, _STATIONARY, _MOVES = 16, 128, 256, 384, 416, 448
_LEAST = 1e-30


@cache
def _chain(is_steady: bool) -> np.ndarray:
    """Rows of the pace's states, its stationary law, and the diagonals of its transition matrix."""
    if is_steady:
        return np.array([[0], [1]], float32)
    paces = np.linspace(-_FARTHEST_PACE, _FARTHEST_PACE, _STATES)
    steps = paces - PACE_PERSISTENCE * paces[:, None]
    moves = np.exp(-(steps**2) / (2 * (1 - PACE_PERSISTENCE**2)))
    moves = np.triu(np.tril(moves, _BAND), -_BAND)
    padded = np.pad(moves / moves.sum(axis=1, keepdims=True), ((_BAND, _BAND), (0, 0)))
    diagonals = [np.diagonal(padded, -shift) for shift in range(2 * _BAND + 1)]
    stationary = np.exp(-(paces**2) / 2)
    return np.array([paces, stationary / stationary.sum(), *diagonals], float32)


def observed_log_density(
    data: Observations,
    density: DecisionDensity,
    condition: np.ndarray,
    *,
    nondecision: np.ndarray,
    nondecision_range: np.ndarray,
    pace_sd: np.ndarray,
    lapse: np.ndarray,
    step: float = _STEP,
) -> np.ndarray:
    """As (rows, scored trials), for parameters of shape (rows, 1) or (rows, conditions)."""

    def on(trials: np.ndarray, parameter: np.ndarray) -> np.ndarray:
        return parameter if parameter.shape[1] == 1 else parameter[:, condition[trials]]

    scored = np.flatnonzero(data.outcome != UNSCORED)
    outcome, time = data.outcome[scored], data.time[scored]
    is_plain = not (nondecision_range.any() or pace_sd.any() or data.truncated.any())
    if is_plain and np.all(outcome < UNANSWERED):  # there is nothing to integrate
        taken = time - on(scored, nondecision)
        values = density(scored, 2.0 * outcome - 1, taken[..., None])[..., 0] * time
        if lapse.any():
            values += on(scored, lapse) * (data.under_a_lapse[0][scored] - values)
    else:
        example, terms = data.cells.example, (nondecision, nondecision_range, pace_sd, lapse)
        by_cell = np.empty((len(lapse), len(example), len(terms)))
        for place, term in enumerate(terms):
            by_cell[..., place] = on(example, term)
        values = _through_tables(data, density, by_cell, step)[:, scored]
    return np.log(np.maximum(values, _LEAST)) - np.where(outcome < UNANSWERED, np.log(time), 0)


def _through_tables(
    data: Observations, density: DecisionDensity, terms: np.ndarray, step: float
) -> np.ndarray:
    (rows, cells), (shortest, typical, longest) = terms.shape[:2], data.log_times
    first, last = typical - math.log(1000), longest + _FARTHEST_PACE * terms[..., 2].max()
    times = np.exp(np.arange(first, last + 3 * step, step))
    tables = np.empty((rows, 2 * cells, len(times)))
    sides = np.tile([-1.0, 1.0], cells)
    densities = density(data.cells.example.repeat(2), sides, times[None, None])
    np.multiply(densities, times * step, out=tables)  # per step of log time
    cut = np.minimum(data.deadline, LONGEST)
    return _filter(
        tables.reshape(rows, cells, 2, -1),
        terms,
        np.array([first, step, shortest, longest, *data.recorded]),
        np.array([data.cells.first, data.outcome, data.session_start, data.truncated], np.int64),
        np.array([np.log(data.time), np.log(cut), *data.under_a_lapse]),
        data.cells.blend,
        pace := _chain(not terms[..., 2].any()),
        tuple(range(pace.shape[1])),
    )


@helper
def _integrate(density: np.ndarray, total: np.ndarray) -> None:
    """Cumulatively, by the cubic through each four points."""
    total[0] = 0
    for j in range(len(density) - 1):
        outer = density[max(j - 1, 0)] + density[min(j + 2, len(density) - 1)]
        total[j + 1] = total[j] + (13 * (density[j] + density[j + 1]) - outer) * (1 / 24)


@helper
def _place(
    times: np.ndarray, terms: np.ndarray, first: float, step: float, size: int, places: np.ndarray
) -> None:
    """Where these RTs fall in a table of decision times, for each end of non-decision time."""
    for end in range(2):
        taken = terms[0] + end * max(terms[1], 1e-6)
        for i in range(len(times)):
            place = (math.log(times[i] - taken) - first) * (1 / step) if times[i] > taken else 0.0
            places[end, i] = min(max(place, 0.0), size - 1.000001)


@helper
def _decided_by(place: float, density: np.ndarray, total: np.ndarray) -> float:
    """The chance of this choice by then, from a cubic Hermite spline."""
    j = uint32(place)
    x, rise = place - j, total[uint32(j + 1)] - total[j]
    before, after = density[j], density[uint32(j + 1)]
    bend = 3 * rise - 2 * before - after + x * (before + after - 2 * rise)
    return total[j] + x * (before + x * bend)


@helper
def _fill_curve(
    curve: np.ndarray,
    outcome: int,
    times: np.ndarray,
    places: np.ndarray,
    tables: np.ndarray,
    totals: np.ndarray,
    spread: float,
) -> None:
    """At a steady pace: an answer's density in log time, or the chance of none by then."""
    density, total, scale = tables[outcome], totals[outcome], 1 / max(spread, 1e-6)
    for i in range(len(times)):
        within = _decided_by(places[0, i], density, total)
        mean = max(within - _decided_by(places[1, i], density, total), 0.0) * scale
        curve[i] = max(1 - mean, 0.0) if outcome == UNANSWERED else mean * times[i]


@kernel
def _filter(
    tables: np.ndarray,
    terms: np.ndarray,
    layout: np.ndarray,
    codes: np.ndarray,
    trials: np.ndarray,
    blend: np.ndarray,
    pace: np.ndarray,
    lanes: tuple[int, ...],
) -> np.ndarray:
    """Each outcome's density in log time or its probability, given the session so far.

    There are as many `lanes` as states. A tuple's length is compiled in, so their loops unroll.
    """
    use_widest_vectors()
    (rows, cells, _, size), n = tables.shape, codes.shape[1]
    first, step, shortest, longest = layout[0], layout[1], layout[2], layout[3]
    recorded = layout[4:]
    cell_of, outcome_of, session_start, truncated = codes[0], codes[1], codes[2], codes[3]
    outcomes = 3 if np.any(outcome_of == UNANSWERED) or np.any(truncated) else 2
    result, spans = np.ones((rows, n)), step * np.exp(first + step * np.arange(size))
    rates, totals = np.empty((cells, 3, size)), np.empty((cells, 3, size))
    # One flat array, so that LLVM sees that its parts cannot overlap.
    states, work = len(lanes), np.zeros(_MOVES + (2 * _BAND + 1) * _STATES, float32)
    for part in range(len(pace)):
        work[_PACE + part * _STATES :][:states] = pace[part]
    own = np.empty(states, float32)
    for row in range(rows):
        for cell in range(cells):
            for side in range(2):
                for i in range(size):
                    rates[cell, side, i] = tables[row, cell, side, i]
                _integrate(rates[cell, side], totals[cell, side])
            if outcomes == 3:  # the chance of an answer is integrated too, to average it exactly
                for i in range(size):
                    answered = recorded[0] * totals[cell, 0, i] + recorded[1] * totals[cell, 1, i]
                    rates[cell, UNANSWERED, i] = answered * spans[i]
                _integrate(rates[cell, UNANSWERED], totals[cell, UNANSWERED])

        # Where many trials share a cell, its curves are tabulated. Otherwise they are evaluated.
        reach = _FARTHEST_PACE * terms[row, :, 2].max()
        origin = shortest - _FINE_STEP * math.ceil(reach / _FINE_STEP + 1)
        points = int((longest + reach - origin) / _FINE_STEP) + 3
        tabulated = cells * points < 16 * n * states
        times = np.exp(origin + _FINE_STEP * np.arange(points if tabulated else states))
        places = np.empty((2, len(times)))
        curves = np.empty((cells if tabulated else 0, outcomes, points), float32)
        flat = curves.ravel()
        for cell in range(len(curves)):
            at = terms[row, cell]
            if cell == 0 or at[0] != terms[row, cell - 1, 0] or at[1] != terms[row, cell - 1, 1]:
                _place(times, at, first, step, size, places)
            for outcome in range(outcomes):
                given = times, places, rates[cell], totals[cell], at[1]
                _fill_curve(curves[cell, outcome], outcome, *given)

        for t in range(n):
            _look_ahead(work, states, session_start[t] or states == 1)
            if outcome_of[t] == UNSCORED:
                for k in range(states):
                    work[_BELIEF + k] = work[_AHEAD + k]
                continue
            pace_sd, lapse, total = terms[row, cell_of[t], 2], terms[row, cell_of[t], 3], float32(1)
            # A truncated trial first needs its chance of passing the deadline.
            for turn in range(truncated[t], -1, -1):
                outcome, log_time = UNANSWERED if turn else outcome_of[t], trials[turn, t]
                for node in range(blend.shape[1]):
                    cell, weight = min(cell_of[t] + node, cells - 1), float32(blend[t, node])
                    before = float32(node > 0)
                    if tabulated:
                        centre = float32((log_time - origin) * (1 / _FINE_STEP))
                        stride, start = (
                            float32(pace_sd / _FINE_STEP),
                            (cell * outcomes + outcome) * points,
                        )
                        for k in range(states):
                            place = centre - stride * work[_PACE + k]
                            j = uint32(start + int32(place))
                            left, right = flat[j], flat[uint32(j + 1)]
                            value = left + (place - float32(int32(place))) * (right - left)
                            work[_CHANCE + k] = before * work[_CHANCE + k] + weight * value
                    else:
                        for k in range(states):
                            times[k] = math.exp(log_time - pace_sd * work[_PACE + k])
                        at = terms[row, cell]
                        _place(times, at, first, step, size, places)
                        given = times, places, rates[cell], totals[cell], at[1]
                        _fill_curve(own, outcome, *given)
                        for k in range(states):
                            work[_CHANCE + k] = before * work[_CHANCE + k] + weight * own[k]
                kept, lapsed = float32(1 - lapse), float32(lapse * trials[2 + turn, t] + _LEAST)
                total = _weigh(work, states, kept, lapsed)
                result[row, t] *= 1 / max(1 - total, 1e-6) if turn else total
            scale = float32(1) / total
            for k in range(states):  # the floor keeps slow, subnormal numbers away
                work[_BELIEF + k] = work[_CHANCE + k] * scale + float32(1e-15)
    return result


@summing_helper
def _look_ahead(work: np.ndarray, states: int, afresh: bool) -> None:
    if afresh:
        for k in range(states):
            work[_AHEAD + k] = work[_STATIONARY + k]
    else:
        for k in range(states):
            arriving = float32(0)
            for shift in range(2 * _BAND + 1):
                arriving += work[_MOVES + shift * _STATES + k] * work[_BELIEF - _BAND + shift + k]
            work[_AHEAD + k] = arriving


@summing_helper
def _weigh(work: np.ndarray, states: int, kept: float32, lapsed: float32) -> float32:
    total = float32(0)
    for k in range(states):
        chance = work[_AHEAD + k] * (kept * max(work[_CHANCE + k], float32(0)) + lapsed)
        work[_CHANCE + k] = chance
        total += chance
    return total
