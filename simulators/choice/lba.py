"""The linear ballistic accumulator (Brown & Heathcote, 2008): its simulator and its density.

Each answer has an accumulator, which starts up to `start_range` short of its gap's beginning and
rises at a normal rate that is truncated at 0. The first to arrive is chosen.
"""

from typing import Any

import numpy as np
from scipy import special

from abcfit.simulators.design import ChoiceDesign
from abcfit.simulators.lanes import uniforms

from .responding import respond

# Below this range, differences over it would be all rounding error.
_NARROWEST = 1e-4


def _accumulator(
    side: Any, stimulus: Any, drift: Any, urgency: Any, threshold: Any, start: Any
) -> tuple[np.ndarray, np.ndarray]:
    """The mean rate for the answer -1 or +1, and the least distance that it has to cover."""
    return urgency + side * drift * stimulus / 2, threshold * (1 - side * (2 * start - 1))


def simulate_lba(
    design: ChoiceDesign,
    rng: np.random.Generator,
    *,
    drift: np.ndarray,
    urgency: np.ndarray,
    drift_sd: np.ndarray,
    threshold: np.ndarray,
    start: np.ndarray,
    start_range: np.ndarray,
    with_confidence: bool = True,
    **responding: Any,
) -> dict[str, np.ndarray]:
    """Simulate one participant for each row of the parameters. `responding` goes to `respond`."""
    shape, stimulus = (len(drift), len(design)), design.stimulus.astype(np.float32)
    common = list(map(design.per_trial, (drift, urgency, threshold, start)))
    sd, rates, distances = design.per_trial(drift_sd), [], []
    for side in (-1, 1):
        mean, gap = _accumulator(side, stimulus, *common)
        above = special.ndtr(mean / sd) * np.minimum(uniforms(rng, shape), np.float32(1 - 1e-7))
        rates.append(np.maximum(mean - sd * special.ndtri(above), np.float32(1e-6)))
        distances.append(gap + design.per_trial(start_range) * uniforms(rng, shape))
    lower, upper = (distance / rate for distance, rate in zip(distances, rates, strict=True))
    choice, time = np.where(upper < lower, np.float32(1), np.float32(-1)), np.minimum(lower, upper)

    confidence = None
    if with_confidence:  # Vickers's balance of evidence: how far the loser still had to go
        behind = np.abs(upper - lower) * np.where(choice > 0, *rates)
        confidence = 0.5 + 0.5 * behind / (1 + behind)
    return respond(design, rng, choice, time, confidence, **responding)


def arrival(time: Any, mean: Any, sd: Any, gap: Any, start_range: Any) -> tuple[Any, Any]:
    """One accumulator's density of arriving at this time, and its chance of arriving later."""
    width, time = np.maximum(start_range, _NARROWEST), np.maximum(time, 1e-9)
    near, far = (gap / time - mean) / sd, ((gap + width) / time - mean) / sd
    # Tails are taken on the side where they are small, or their difference would vanish.
    side = np.where(near + far > 0, -1.0, 1.0)
    tail_near, tail_far = special.ndtr(side * near), special.ndtr(side * far)
    bell_near, bell_far = (np.exp(-z * z / 2) / np.sqrt(2 * np.pi) for z in (near, far))
    positive = special.ndtr(mean / sd)
    density = (mean * side * (tail_far - tail_near) + sd * (bell_near - bell_far)) / width
    mean_tail = far * tail_far - near * tail_near + side * (bell_far - bell_near)
    mean_tail *= time * sd / width
    later = np.where(side < 0, positive - mean_tail, mean_tail - special.ndtr(-mean / sd))
    return np.maximum(density, 0) / positive, np.maximum(later, 0) / positive


def lba_density(
    response: np.ndarray,
    time: np.ndarray,
    stimulus: np.ndarray,
    *,
    drift: np.ndarray,
    urgency: np.ndarray,
    drift_sd: np.ndarray,
    threshold: np.ndarray,
    start: np.ndarray,
    start_range: np.ndarray,
) -> np.ndarray:
    """The joint density of a response (-1 or +1) and a decision time. The arrays broadcast."""
    both = []
    for side in (response, -response):
        mean, gap = _accumulator(side, stimulus, drift, urgency, threshold, start)
        both.append(arrival(time, mean, drift_sd, gap, start_range))
    (arrives, _), (_, is_later) = both
    return arrives * is_later
