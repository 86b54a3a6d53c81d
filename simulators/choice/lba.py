"""The linear ballistic accumulator (Brown & Heathcote, 2008): its simulator and its density.

Each answer has an accumulator, which starts up to `start_range` short of its gap's beginning and
rises at a normal rate that is truncated at 0. The first to arrive is chosen.
"""

from typing import Any

import numpy as np
from scipy import special

from abcfit.simulators.design import ChoiceDesign
from abcfit.simulators.elementary import normal_bell_and_tail
from abcfit.simulators.jit import helper, kernel
from abcfit.simulators.lanes import uniforms, use_widest_vectors

from .layouts import evaluate
from .responding import respond

# Below this range, differences over it would be all rounding error.
_NARROWEST = 1e-4
# In SDs. Below it, the chance of a positive rate would underflow.
_LOWEST_MEAN = -30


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


@helper
def _arrival(
    time: float, mean: float, sd: float, gap: float, width: float, rarer: float
) -> tuple[float, float]:
    """An accumulator's density of arriving now, and its chance of arriving later.

    `rarer` is the chance of the less likely sign of its rate, before that is truncated.
    """
    near, far = (gap / time - mean) / sd, ((gap + width) / time - mean) / sd
    bell_near, tail_near = normal_bell_and_tail(near)
    bell_far, tail_far = normal_bell_and_tail(far)
    # Tails are taken on the side where they are small, or their difference would vanish.
    side = -1.0 if near + far > 0 else 1.0
    tail_near = tail_near if side * near <= 0 else 1 - tail_near
    tail_far = tail_far if side * far <= 0 else 1 - tail_far
    density = (mean * side * (tail_far - tail_near) + sd * (bell_near - bell_far)) / width
    mean_tail = far * tail_far - near * tail_near + side * (bell_far - bell_near)
    mean_tail *= time * sd / width
    rises, stalls = (1 - rarer, rarer) if mean > 0 else (rarer, 1 - rarer)
    later = rises - mean_tail if side < 0 else mean_tail - stalls
    return max(density, 0.0) / rises, max(later, 0.0) / rises


@helper
def _wins(time: float, races: np.ndarray, r: int) -> float:
    time, sd, width = max(time, 1e-9), races[0, r], races[1, r]
    arrives = _arrival(time, races[2, r], sd, races[3, r], width, races[4, r])[0]
    return arrives * _arrival(time, races[5, r], sd, races[6, r], width, races[7, r])[1]


@kernel
def _at_each(time: np.ndarray, races: np.ndarray) -> np.ndarray:
    use_widest_vectors()
    density = np.empty(len(time))
    for r in range(len(time)):
        density[r] = _wins(time[r], races, r)
    return density


@kernel
def _on_a_grid(time: np.ndarray, races: np.ndarray) -> np.ndarray:
    use_widest_vectors()
    density = np.empty((races.shape[1], len(time)))
    for r in range(len(density)):
        for i in range(len(time)):
            density[r, i] = _wins(time[i], races, r)
    return density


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
    races = [drift_sd, np.maximum(start_range, _NARROWEST)]
    for side in (response, -response):
        mean, gap = _accumulator(side, stimulus, drift, urgency, threshold, start)
        mean = np.maximum(mean, _LOWEST_MEAN * drift_sd)
        races += [mean, gap, special.ndtr(-np.abs(mean) / drift_sd)]
    return evaluate(_at_each, _on_a_grid, time, races)
