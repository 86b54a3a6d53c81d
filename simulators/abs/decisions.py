"""The Autocorrelated Bayesian Sampler's decisions, trial after trial, in lanes.

Each lane works through one simulated participant's trials at its own speed. A sample is drawn in
all lanes at once; only the lanes whose trial has just ended are then visited one by one. Choices,
choices among many and anchored estimates all run this loop, and differ in how samples are counted.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy import float32, uint32

from abcfit.simulators.design import Design
from abcfit.simulators.jit import helper, kernel
from abcfit.simulators.lanes import LANES, normal_pair, seed_lanes, use_widest_vectors, whole_groups
from abcfit.simulators.optimal_stopping import stopping_leads

from . import mc3
from . import stopping as row

# A simulation with a trial this long is abandoned, and returned as NaN.
SAMPLE_LIMIT = 100_000

# What a trial needs of the parameters, in the last axis of `settings`.
_SCALE, _CRITERION, _PROPOSAL_SD, _THRESHOLD, _MOST_SAMPLES, _HAD_FEEDBACK, _REPETITION = range(7)
_STOPPING = ("criterion", "threshold", "n_samples", "sample_cost")
_SAMPLING = ("proposal_sd", "n_chains", "carry_over")


class Decisions(NamedTuple):
    """Each is (simulations, trials)."""

    leads: np.ndarray
    """The upper answer's final lead; with `boundaries`, the winner's count."""
    samples: np.ndarray
    waits: np.ndarray
    """The time that the samples take at a rate of 1."""
    readouts: np.ndarray
    """The winning region, or the samples' readout in SDs from the target's mean; else empty."""


class _Rules(NamedTuple):
    n_chains: int
    direct: bool
    keep_position: bool
    anchored: bool
    summed: bool


@helper
def _move_lane(chains: np.ndarray, trial: np.ndarray, source: int, lane: int) -> None:
    for chain in range(len(chains)):
        chains[chain, lane] = chains[chain, source]
    for start in range(0, len(trial), LANES):
        trial[start + lane] = trial[start + source]


@kernel
def _decide(
    settings: np.ndarray,
    condition: np.ndarray,
    stimulus: np.ndarray,
    head_start: np.ndarray,
    continues: np.ndarray,
    restarts: np.ndarray,
    edges: np.ndarray,
    policies: np.ndarray,
    rules: _Rules,
    state: np.ndarray,
    results: Decisions,
) -> None:
    use_widest_vectors()
    leads, samples, waits, readouts = results
    active, n_trials = leads.shape
    chains, order = mc3.new_chains(rules.n_chains), np.arange(rules.n_chains)
    n_regions, optimal, own_stimulus = max(len(edges) - 1, 0), len(policies) > 0, len(stimulus) > 1
    is_plain = not (n_regions or optimal or rules.anchored)
    trial = np.zeros(row.COUNTS + n_regions * LANES, float32)
    counts = trial[row.COUNTS :].reshape(n_regions, LANES)
    proposal_sd, ended = np.zeros(LANES, float32), np.zeros(LANES, np.int32)
    # Unsigned indices spare numba's check for negative ones.
    simulation_in = np.arange(LANES).astype(uint32)
    next_trial_in = np.zeros(LANES, uint32)
    waiting, n_waiting = simulation_in.copy(), active

    while active:
        for k in range(n_waiting - 1, -1, -1):
            lane = waiting[k]
            simulation, t = simulation_in[lane], next_trial_in[lane]
            if t > 0:
                last = uint32(t - 1)
                leads[simulation, last] = trial[uint32(row.LEAD + lane)]
                samples[simulation, last] = trial[uint32(row.SAMPLES + lane)]
                waits[simulation, last] = trial[uint32(row.WAIT + lane)]
                if readouts.size:
                    readouts[simulation, last] = trial[uint32(row.READOUT + lane)]
            if t == n_trials or trial[uint32(row.SAMPLES + lane)] >= SAMPLE_LIMIT:
                # The last lane moves into the gap, so that no idle lane is computed.
                active -= 1
                simulation_in[lane] = simulation_in[active]
                next_trial_in[lane] = next_trial_in[active]
                proposal_sd[lane] = proposal_sd[active]
                _move_lane(chains, trial, active, lane)
                continue

            c = condition[t]
            scale = settings[simulation, c, _SCALE]
            lead = trial[uint32(row.LEAD + lane)]
            answer = continues[t] * (float32(lead > 0) - float32(lead < 0))
            signal = stimulus[uint32(simulation * own_stimulus), t]
            mean = scale * (signal + settings[simulation, c, _REPETITION] * answer)
            cut = settings[simulation, c, _CRITERION] - mean
            start = head_start[t] * settings[simulation, c, _HAD_FEEDBACK]
            if restarts[t]:
                mc3.restart(chains, lane, cut if rules.anchored else normal_pair(state, lane)[0])
            elif rules.keep_position:
                mc3.shift(chains, lane, trial[uint32(row.MEAN + lane)] - mean)
            proposal_sd[lane] = settings[simulation, c, _PROPOSAL_SD]
            trial[uint32(row.MEAN + lane)] = mean
            trial[uint32(row.CUT + lane)] = cut
            trial[uint32(row.BOUND + lane)] = settings[simulation, c, _THRESHOLD]
            trial[uint32(row.LIMIT + lane)] = settings[simulation, c, _MOST_SAMPLES]
            trial[uint32(row.LEAD + lane)] = start
            trial[uint32(row.SAMPLES + lane)] = 0
            trial[uint32(row.WAIT + lane)] = 0
            next_trial_in[lane] = t + 1
            if not is_plain:
                trial[uint32(row.READOUT + lane)] = 0
                trial[uint32(row.SCALE + lane)] = scale
                trial[uint32(row.POLICY + lane)] = simulation * settings.shape[1] + c
                trial[uint32(row.HEAD_START + lane)] = abs(start)
                for region in range(n_regions):
                    counts[region, lane] = start == region + 1

        lanes = whole_groups(active)
        if rules.direct:
            mc3.draw_directly(chains, state, lanes)
        else:
            mc3.step(chains, order, proposal_sd, state, lanes)
        if optimal:
            row.follow_policy(trial, policies, active)
        if rules.anchored:
            row.read_samples(trial, chains[0], float32(rules.summed), lanes)
        if n_regions:
            row.count_regions(trial, counts, edges, chains[0], ended, state, lanes)
        else:
            row.count_sides(trial, chains[0], ended, state, lanes)

        n_waiting = 0
        for lane in range(active):
            waiting[uint32(n_waiting)] = lane
            n_waiting += ended[lane]


def decide(
    design: Design,
    rng: np.random.Generator,
    stimulus: np.ndarray,
    head_start: np.ndarray,
    *,
    scale: np.ndarray,
    criterion: np.ndarray | float = 0.0,
    had_feedback: np.ndarray | float = 1.0,
    repetition: np.ndarray | float = 0.0,
    threshold: np.ndarray | None = None,
    n_samples: np.ndarray | None = None,
    sample_cost: np.ndarray | None = None,
    prior_count: float = 1.0,
    proposal_sd: np.ndarray | None = None,
    n_chains: int = 1,
    carry_over: str = "offset",
    boundaries: np.ndarray | None = None,
    anchored_readout: str | None = None,
) -> Decisions:
    """Sample from N(`scale` × `stimulus`, 1). An abandoned simulation's `samples` are NaN.

    `stimulus` is (trials,) or (simulations, trials). Two answers meet at `criterion`, and
    `head_start` is the upper one's first lead. With `boundaries`, regions meet at `scale` ×
    `boundaries` + `criterion`, and `head_start` numbers the favoured one from 1. With an
    `anchored_readout` of "last" or "mean", every trial's chains start at `criterion`. Where
    `had_feedback` is 0 rather than 1, there is no head start. `repetition` is added to the
    stimulus after an upper answer, and taken from it after a lower one.

    Sampling stops at a lead of `threshold`, after `n_samples`, or where that is optimal at a
    `sample_cost`. With no `proposal_sd` the samples are independent.
    """
    *columns, costs = np.broadcast_arrays(
        scale,
        criterion,
        0.0 if proposal_sd is None else proposal_sd,
        np.inf if threshold is None else threshold,
        SAMPLE_LIMIT if n_samples is None else n_samples,
        had_feedback,
        repetition,
        0.0 if sample_cost is None else sample_cost,
    )
    settings = np.ascontiguousarray(np.stack(columns, axis=-1), float32)
    condition = np.minimum(design.condition, settings.shape[1] - 1).astype(uint32)
    stimulus = np.ascontiguousarray(np.atleast_2d(stimulus), float32)
    edges = np.zeros(0) if boundaries is None else np.pad(boundaries, 1)  # the ends are not read
    anchored, summed = anchored_readout is not None, anchored_readout == "mean"
    rules = _Rules(int(n_chains), proposal_sd is None, carry_over == "position", anchored, summed)

    shape = len(settings), len(design)
    leads, samples, waits = np.zeros((3, *shape), float32)
    readouts = np.zeros(shape if anchored or len(edges) else (shape[0], 0), float32)
    results, policies = Decisions(leads, samples, waits, readouts), np.zeros((0, 0), np.uint8)
    for first in range(0, len(settings), LANES):
        rows = slice(first, first + LANES)
        if sample_cost is not None:
            policies = stopping_leads(costs[rows].ravel(), prior_count)
        _decide(
            settings[rows],
            condition,
            stimulus[rows] if len(stimulus) > 1 else stimulus,
            head_start.astype(float32),
            (~design.session_start).astype(float32),
            design.session_start | (anchored or carry_over == "none"),
            edges.astype(float32),
            policies,
            rules,
            seed_lanes(rng),
            Decisions(*(values[rows] for values in results)),
        )

    samples[(samples[:, -1] == 0) | (samples[:, -1] >= SAMPLE_LIMIT)] = np.nan
    if summed:
        readouts /= samples
    return results


def sampling_options(options: dict[str, Any]) -> dict[str, Any]:
    """Take out those that say how `decide` samples and stops. What is left is for `respond`."""
    return {name: options.pop(name) for name in _STOPPING + _SAMPLING if name in options}


def sides(leads: np.ndarray, rng: np.random.Generator, sampling: dict[str, Any]) -> np.ndarray:
    """Turn leads into answers of -1 and +1, in place. A tie is broken at random."""
    choice = np.sign(leads, out=leads)
    if sampling.get("threshold") is None or sampling.get("n_samples") is not None:
        tied = np.flatnonzero(choice == 0)
        choice.put(tied, rng.choice([-1, 1], len(tied)))
    return choice


def with_samples(responses: dict[str, np.ndarray], samples: np.ndarray) -> dict[str, np.ndarray]:
    """A simulator's result, in which an abandoned simulation has no responses."""
    for values in responses.values():
        values[np.isnan(samples[:, -1])] = np.nan
    return responses | {"samples": samples}
