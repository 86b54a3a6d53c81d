"""A fixed number of ABS samples on each trial, and what a response reads from them, in lanes.

As in `decisions`, each lane works through its own trials, and only the lanes whose trial has just
ended are visited one by one. Lanes are sorted by their total of samples, so the last ends first.
"""

from collections.abc import Iterator
from typing import Any

import numba
import numpy as np
from numpy import float32, uint32

from abcfit.simulators.design import Design
from abcfit.simulators.jit import helper, kernel
from abcfit.simulators.lanes import (
    LANES,
    exponential,
    normal_pair,
    seed_lanes,
    uniform,
    use_widest_vectors,
    whole_groups,
)
from abcfit.simulators.targets import Target

from . import mc3

LAST, MEAN, QUANTILES, SHARE = range(4)
"""Readouts: the last sample, the mean, two quantiles, or the share between two bounds."""

_SD, _PROPOSAL_SD, _N_SAMPLES = range(3)
# Each lane's running trial: where its values start in the flat array `trial`.
_LEFT, _SUM, _INSIDE, _LOW, _HIGH, _WAIT, _CARRIED = range(0, 7 * LANES, LANES)


@helper
def _tally(
    trial: np.ndarray, samples: np.ndarray, ended: np.ndarray, state: np.ndarray, lanes: int
) -> None:
    use_widest_vectors()
    for lane in range(lanes):
        x, left = samples[lane], trial[_LEFT + lane] - float32(1)
        inside = (x >= trial[_LOW + lane]) & (x <= trial[_HIGH + lane])
        trial[_INSIDE + lane] += float32(1) if inside else float32(0)
        trial[_SUM + lane] += x
        trial[_WAIT + lane] += exponential(state, lane)
        trial[_CARRIED + lane] = x
        trial[_LEFT + lane] = left
        ended[lane] = left == 0


@helper
def _insert(ordered: np.ndarray, carried: np.ndarray, lanes: int) -> None:
    """One rank of an insertion sort without branches: keep the smaller, and carry the larger."""
    use_widest_vectors()
    for lane in range(lanes):
        held, x = ordered[lane], carried[lane]
        ordered[lane] = x if x < held else held
        carried[lane] = held if x < held else x


@helper
def _quantile(ordered: np.ndarray, lane: int, count: float32, probability: float32) -> float32:
    position = probability * (count - float32(1))
    rank = uint32(position)
    below, above = ordered[rank, lane], ordered[uint32(np.ceil(position)), lane]
    return below + (above - below) * (position - float32(rank))


@helper
def _draw(quantiles: np.ndarray, state: np.ndarray, lane: int) -> float32:
    return quantiles[min(int(uniform(state, lane) * len(quantiles)), len(quantiles) - 1)]


def _walk(
    energy: Any,
    quantiles: np.ndarray,
    simulation_in: np.ndarray,
    settings: np.ndarray,
    centre: np.ndarray,
    condition: np.ndarray,
    restarts: np.ndarray,
    asked: np.ndarray,
    readout: int,
    keep_position: bool,
    n_chains: int,
    direct: bool,
    state: np.ndarray,
    out: np.ndarray,
) -> None:
    """Fill in each trial's waiting time and readout. An `energy` of None is the Gaussian's."""
    use_widest_vectors()
    active, n_trials = len(simulation_in), len(condition)
    chains, order = mc3.new_chains(n_chains), np.arange(n_chains)
    energies, moves = mc3.new_chains(n_chains), np.zeros(4 * LANES, float32)
    trial, proposal_sd = np.zeros(7 * LANES, float32), np.zeros(LANES, float32)
    ranks = int(settings[:, :, _N_SAMPLES].max()) if readout == QUANTILES else 0
    ordered = np.full((ranks, LANES), np.inf, float32)
    ended, next_trial_in = np.zeros(LANES, np.int32), np.zeros(LANES, uint32)
    waiting, n_waiting = np.arange(LANES).astype(uint32), active

    while active:
        for k in range(n_waiting):
            lane = waiting[k]
            simulation, t = simulation_in[lane], next_trial_in[lane]
            last = uint32(max(t, 1) - 1)
            last_sd = settings[simulation, condition[last], _SD]
            if t > 0:
                count = settings[simulation, condition[last], _N_SAMPLES]
                out[0, simulation, last] = trial[uint32(_WAIT + lane)]
                if readout == QUANTILES:
                    out[1, simulation, last] = _quantile(ordered, lane, count, asked[0, last])
                    out[2, simulation, last] = _quantile(ordered, lane, count, asked[1, last])
                    for rank in range(uint32(count)):
                        ordered[rank, lane] = np.inf
                elif readout == LAST:
                    out[1, simulation, last] = chains[0, lane]
                else:
                    total = trial[uint32((_SUM if readout == MEAN else _INSIDE) + lane)]
                    out[1, simulation, last] = total / count
            if t == n_trials:
                active -= 1
                continue

            c = condition[t]
            sd = settings[simulation, c, _SD]
            if restarts[t]:
                start = (
                    normal_pair(state, lane)[0] if energy is None else _draw(quantiles, state, lane)
                )
                mc3.restart(chains, lane, start)
            elif keep_position:
                moved = centre[simulation, last] - centre[simulation, t]
                for chain in range(len(chains)):
                    chains[chain, lane] = (chains[chain, lane] * last_sd + moved) / sd
            if energy is not None and (restarts[t] or keep_position):
                for chain in range(len(chains)):
                    energies[chain, lane] = energy(chains[chain, lane])
            if readout == SHARE:
                trial[uint32(_LOW + lane)] = (asked[0, t] - centre[simulation, t]) / sd
                trial[uint32(_HIGH + lane)] = (asked[1, t] - centre[simulation, t]) / sd
            proposal_sd[lane] = settings[simulation, c, _PROPOSAL_SD]
            trial[uint32(_LEFT + lane)] = settings[simulation, c, _N_SAMPLES]
            trial[uint32(_SUM + lane)] = 0
            trial[uint32(_INSIDE + lane)] = 0
            trial[uint32(_WAIT + lane)] = 0
            next_trial_in[lane] = t + 1

        lanes = whole_groups(active)
        if energy is None:
            if direct:
                mc3.draw_directly(chains, state, lanes)
            else:
                mc3.step(chains, order, proposal_sd, state, lanes)
        elif direct:
            for each in range(active):
                chains[0, each] = _draw(quantiles, state, each)
        else:
            mc3.step_on(energy, chains, energies, moves, order, proposal_sd, state, lanes)
        _tally(trial, chains[0], ended, state, lanes)
        for row in range(ranks):
            _insert(ordered[row], trial[_CARRIED:], lanes)

        n_waiting = 0
        for each in range(active):
            waiting[uint32(n_waiting)] = each
            n_waiting += ended[each]


_walk_on_gaussian = kernel(_walk)
# Code that holds a user's function cannot be cached on disk.
_walk_on_target = numba.njit(nogil=True, error_model="numpy")(_walk)


def _side_by_side(
    totals: np.ndarray, n_chains: np.ndarray | int
) -> Iterator[tuple[int, np.ndarray]]:
    """A number of chains, and the simulations with that many that fill one set of lanes."""
    longest_first = np.argsort(-totals, kind="stable").astype(uint32)
    counts = np.broadcast_to(n_chains, (len(totals), 1))[longest_first, 0]
    for count in np.unique(counts):
        alike = longest_first[counts == count]
        for first in range(0, len(alike), LANES):
            yield int(count), alike[first : first + LANES]


def draw_samples(
    design: Design,
    rng: np.random.Generator,
    centre: np.ndarray,
    sd: np.ndarray,
    readout: int,
    asked: np.ndarray | None = None,
    *,
    n_samples: np.ndarray,
    proposal_sd: np.ndarray | None = None,
    n_chains: np.ndarray | int = 1,
    carry_over: str = "offset",
    target: Target | None = None,
) -> np.ndarray:
    """The waiting time at a rate of 1, then the readout's one or two values, for every trial.

    `centre` is (simulations, trials), and `asked` holds each trial's two probabilities or bounds.
    Sampled values are in units of `sd` from `centre`. With no `proposal_sd` they are independent.
    `n_chains` may differ between simulations, but not between conditions.
    """
    columns = np.broadcast_arrays(sd, 0.0 if proposal_sd is None else proposal_sd, n_samples)
    settings = np.ascontiguousarray(np.stack(columns, axis=-1), float32)
    condition = np.minimum(design.condition, settings.shape[1] - 1).astype(uint32)
    totals = columns[_N_SAMPLES] @ np.bincount(condition, minlength=settings.shape[1])
    out = np.empty((2 + (readout == QUANTILES), *centre.shape), float32)
    walk = _walk_on_target if target else _walk_on_gaussian
    for chains, simulations in _side_by_side(totals, n_chains):
        walk(
            *((target.energy, target.quantiles) if target else (None, np.empty(0, float32))),
            simulations,
            settings,
            np.ascontiguousarray(centre, float32),
            condition,
            design.session_start | (carry_over == "none"),
            np.ascontiguousarray(np.empty((2, 0)) if asked is None else asked, float32),
            readout,
            carry_over == "position",
            chains,
            proposal_sd is None,
            seed_lanes(rng),
            out,
        )
    return out
