"""The sequential probability ratio test (Zhu et al., Eqs. 1 and 2), in lanes.

Trials are independent, so a lane whose trial has ended takes the next one of any simulation.
`reference.rivals` is the readable specification.
"""

from typing import Any

import numpy as np
from numpy import float32
from scipy.special import expit

from abcfit.simulators.abs.decisions import SAMPLE_LIMIT, with_samples
from abcfit.simulators.design import ChoiceDesign
from abcfit.simulators.jit import helper, kernel
from abcfit.simulators.lanes import LANES, normal_pair, seed_lanes, use_widest_vectors, whole_groups

from .responding import respond

# Looking for the trials that have ended costs more than a sample does.
_PAIRS_BETWEEN_LOOKS = 6

# Each lane's running trial: where its values start in the flat array `trial`.
_MEAN, _BOUND, _TOTAL, _SAMPLES = range(0, 4 * LANES, LANES)


@helper
def _add_sample(trial: np.ndarray, lane: int, noise: float32) -> None:
    total = trial[_TOTAL + lane]
    running = float32(1) if abs(total) <= trial[_BOUND + lane] else float32(0)
    trial[_TOTAL + lane] = total + running * (trial[_MEAN + lane] + noise)
    trial[_SAMPLES + lane] += running


@helper
def _add_pair(trial: np.ndarray, state: np.ndarray, lanes: int) -> None:
    use_widest_vectors()
    for lane in range(lanes):
        first, second = normal_pair(state, lane)
        _add_sample(trial, lane, first)
        _add_sample(trial, lane, second)


@kernel
def _accumulate(
    mean: np.ndarray,
    bound: np.ndarray,
    n_trials: int,
    state: np.ndarray,
    totals: np.ndarray,
    samples: np.ndarray,
) -> None:
    """Fill in each trial's sum of samples, and their number, once the sum has passed its bound."""
    use_widest_vectors()
    trial, trial_in = np.zeros(4 * LANES, float32), np.zeros(LANES, np.uint64)
    active = started = 0
    while active or started < len(mean):
        fresh = min(LANES - active, len(mean) - started)
        for k in range(fresh):
            lane, t = np.uint32(active + k), np.uint64(started + k)
            trial_in[lane] = t
            trial[_MEAN + lane], trial[_BOUND + lane] = mean[t], bound[t]
            trial[_TOTAL + lane] = trial[_SAMPLES + lane] = 0
        active, started = active + fresh, started + fresh

        for _ in range(_PAIRS_BETWEEN_LOOKS):
            _add_pair(trial, state, whole_groups(active))

        kept = np.uint32(0)
        for i in range(active):
            t, total, count = trial_in[i], trial[_TOTAL + i], trial[_SAMPLES + i]
            if count >= SAMPLE_LIMIT:  # skip the rest of this simulation
                started = max(started, int(np.int64(t) // n_trials + 1) * n_trials)
                continue
            totals[t], samples[t] = total, count
            trial_in[kept] = t
            trial[_MEAN + kept], trial[_BOUND + kept] = trial[_MEAN + i], trial[_BOUND + i]
            trial[_TOTAL + kept], trial[_SAMPLES + kept] = total, count
            kept = np.uint32(kept + (abs(total) <= trial[_BOUND + kept]))
        active = int(kept)


def simulate_sprt(
    design: ChoiceDesign,
    rng: np.random.Generator,
    *,
    discriminability: np.ndarray,
    assumed_discriminability: np.ndarray,
    criterion: np.ndarray,
    threshold: np.ndarray,
    rate: np.ndarray,
    overshoot: bool,
    with_confidence: bool = True,
    **responding: Any,
) -> dict[str, np.ndarray]:
    """Simulate one participant for each row of the parameters.

    `responding` goes to `respond`, whose result gains `samples`.
    """
    shape, per_trial = (len(threshold), len(design)), design.per_trial
    mean = per_trial(discriminability / 2) * design.stimulus.astype(float32) - per_trial(criterion)
    # Between N(-a/2, 1) and N(a/2, 1), a sample's log-likelihood ratio is a times the sample.
    bound = np.broadcast_to(per_trial(threshold / assumed_discriminability), shape).copy()
    totals, samples = np.zeros((2, *shape), float32)
    results = totals.ravel(), samples.ravel()
    _accumulate(mean.ravel(), bound.ravel(), len(design), seed_lanes(rng), *results)

    reached = np.abs(totals)
    samples[~(reached > bound).all(axis=1)] = np.nan
    confidence = None
    if with_confidence:
        confidence = expit((reached if overshoot else bound) * per_trial(assumed_discriminability))
    time = samples / per_trial(rate)
    responses = respond(design, rng, np.sign(totals), time, confidence, **responding)
    return with_samples(responses, samples)
