"""The drift-diffusion model with across-trial variability, simulated with no time step.

From where it stands, the process leaves the widest interval that is centred there and fits between
the boundaries. One end of that interval is a boundary, so a trial takes about two such jumps, and
both the side and the time of a jump have known laws.
`reference.rivals` is the readable specification.
"""

from typing import Any

import numpy as np
from numpy import float32

from abcfit.simulators.design import ChoiceDesign
from abcfit.simulators.elementary import log
from abcfit.simulators.jit import kernel
from abcfit.simulators.lanes import (
    LANES,
    normal_pair,
    normals,
    seed_lanes,
    uniform,
    uniforms,
    use_widest_vectors,
    whole_groups,
)

from .exit_times import exit_time, exit_time_table
from .responding import respond

# Each lane's running trial: where its values start in the flat array `trial`.
_DRIFT, _BELOW, _ABOVE, _TIME, _PULL, _SCORE, _AREA = range(0, 7 * LANES, LANES)


@kernel
def _diffuse(
    drift: np.ndarray,
    below: np.ndarray,
    above: np.ndarray,
    table: np.ndarray,
    state: np.ndarray,
    decisions: np.ndarray,
) -> None:
    """Fill in each trial's choice and time, from its start's distances to the two boundaries."""
    use_widest_vectors()
    choice, time = decisions[0], decisions[1]
    trial, trial_in = np.zeros(7 * LANES, float32), np.zeros(LANES, np.uint64)
    active = started = 0
    while active or started < len(drift):
        fresh = min(LANES - active, len(drift) - started)
        for k in range(fresh):
            lane, t = np.uint32(active + k), np.uint64(started + k)
            trial_in[lane] = t
            trial[_DRIFT + lane], trial[_TIME + lane] = drift[t], 0
            trial[_BELOW + lane], trial[_ABOVE + lane] = below[t], above[t]
        active, started = active + fresh, started + fresh

        for i in range(whole_groups(active)):
            radius = min(trial[_BELOW + i], trial[_ABOVE + i])
            pull = trial[_DRIFT + i] * radius
            chance = uniform(state, i)
            logistic = log(chance) - log(float32(1) - chance)
            jump = radius if logistic < float32(2) * pull else -radius
            trial[_BELOW + i] += jump
            trial[_ABOVE + i] -= jump
            trial[_PULL + i], trial[_AREA + i] = abs(pull), radius * radius
            trial[_SCORE + i] = normal_pair(state, i)[0]

        # Unfinished trials move to the front. All are written, since a branch would cost more.
        kept = np.uint32(0)
        for i in range(active):
            t, to_lower, to_upper = trial_in[i], trial[_BELOW + i], trial[_ABOVE + i]
            taken = exit_time(table, trial[_PULL + i], trial[_SCORE + i])
            time[t] = elapsed = trial[_TIME + i] + trial[_AREA + i] * taken
            choice[t] = np.copysign(float32(1), to_lower - to_upper)
            trial_in[kept] = t
            trial[_DRIFT + kept], trial[_TIME + kept] = trial[_DRIFT + i], elapsed
            trial[_BELOW + kept], trial[_ABOVE + kept] = to_lower, to_upper
            kept = np.uint32(kept + ((to_lower > 0) & (to_upper > 0)))
        active = int(kept)


def simulate_ddm(
    design: ChoiceDesign,
    rng: np.random.Generator,
    *,
    drift: np.ndarray,
    drift_bias: np.ndarray,
    drift_sd: np.ndarray,
    threshold: np.ndarray,
    start: np.ndarray,
    start_range: np.ndarray,
    postdecision: np.ndarray,
    with_confidence: bool = True,
    **responding: Any,
) -> dict[str, np.ndarray]:
    """Simulate one participant for each row of the parameters. `responding` goes to `respond`.

    The noise has SD 1 per √s, and the boundaries are `threshold` apart.
    """
    shape, per_trial = (len(drift), len(design)), design.per_trial
    drifts = normals(rng, shape) * per_trial(drift_sd)
    drifts += per_trial(drift) * design.stimulus.astype(float32)
    drifts += per_trial(drift_bias)

    reach = start_range * np.minimum(start, 1 - start)
    below = uniforms(rng, shape) * per_trial(2 * reach * threshold)
    below += per_trial((start - reach) * threshold)
    above = per_trial(threshold) - below

    choice, time = decisions = np.empty((2, *shape), float32)
    starts = drifts.ravel(), below.ravel(), above.ravel()
    _diffuse(*starts, exit_time_table(), seed_lanes(rng), decisions.reshape(2, -1))

    confidence = None
    if with_confidence:  # Pleskac and Busemeyer's second stage: the same diffusion runs on
        evidence = normals(rng, shape) * per_trial(np.sqrt(postdecision))
        evidence += choice * drifts * per_trial(postdecision)
        evidence += per_trial(threshold / 2)
        # A logistic curve would round strong evidence to 1, and lose its order.
        confidence = 0.5 + 0.5 * evidence / (1 + np.abs(evidence))
    return respond(design, rng, choice, time, confidence, **responding)
