"""From a judged probability to the number that a person reports."""

import numpy as np
from numpy import float32

from abcfit.simulators.design import JudgmentDesign
from abcfit.simulators.jit import kernel
from abcfit.simulators.lanes import (
    LANES,
    normal_pair,
    seed_lanes,
    uniform,
    uniforms,
    use_widest_vectors,
)


@kernel
def _report(
    estimates: np.ndarray, habits: np.ndarray, condition: np.ndarray, state: np.ndarray
) -> None:
    """In place, on `estimates` as (trials, lanes). `habits` is (conditions, 5, lanes)."""
    use_widest_vectors()
    for t in range(len(estimates)):
        row, own = estimates[t], habits[condition[t]]
        noise, lapse, fifty_fifty, to_10, to_5 = own[0], own[1], own[2], own[3], own[4]
        for lane in range(len(row)):
            noisy = row[lane] + noise[lane] * normal_pair(state, lane)[0]
            row[lane] = min(max(noisy, float32(0)), float32(1))
        for lane in range(len(row)):
            judged, guess = row[lane], uniform(state, lane)
            row[lane] = guess if uniform(state, lane) <= lapse[lane] else judged
        for lane in range(len(row)):
            exact = row[lane]
            fives = np.rint(exact * float32(20)) / float32(20)
            tens = np.rint(exact * float32(10)) / float32(10)
            finer = fives if uniform(state, lane) <= to_5[lane] else exact
            row[lane] = tens if uniform(state, lane) <= to_10[lane] else finer
        for lane in range(len(row)):
            rounded = row[lane]
            row[lane] = float32(0.5) if uniform(state, lane) <= fifty_fifty[lane] else rounded


def report_judgments(
    design: JudgmentDesign,
    rng: np.random.Generator,
    judged: np.ndarray,
    *,
    negation_slip: np.ndarray,
    response_bias: np.ndarray,
    response_noise: np.ndarray,
    lapse: np.ndarray,
    fifty_fifty: np.ndarray,
    round_to_10: np.ndarray,
    round_to_5: np.ndarray,
) -> np.ndarray:
    """Reverse slips, add bias and noise, replace lapses, round, and put in "fifty-fifty"."""
    if negation_slip.any():
        kept = 1 - design.per_trial(negation_slip).astype(float32)
        sound = kept ** design.negations.astype(float32)
        judged = np.where(uniforms(rng, judged.shape) > sound, 1 - judged, judged)
    judged = judged + design.per_trial(response_bias).astype(float32)
    habits = np.array(
        np.broadcast_arrays(response_noise, lapse, fifty_fifty, round_to_10, round_to_5)
    )
    condition = np.minimum(design.condition, habits.shape[2] - 1)
    reported = np.empty(judged.shape, float32)
    for first in range(0, len(judged), LANES):
        rows = slice(first, first + LANES)
        block = np.array(judged[rows].T, float32, order="C")
        own = np.ascontiguousarray(habits[:, rows].transpose(2, 0, 1), float32)
        _report(block, own, condition, seed_lanes(rng))
        reported[rows] = block.T
    return reported
