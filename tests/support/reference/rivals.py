"""The diffusion model's and the SPRT's decisions, one trial and one step at a time.

This is the specification: `ddm` and `sprt` must produce the same distributions, only faster.
Each returns rows of choice, decision time and confidence, before `respond` adds to them.
`arrival` specifies the LBA's density.
"""

import numpy as np
from scipy import special

from . import kernel


@kernel
def ddm_decisions(
    rng: np.random.Generator,
    stimulus: np.ndarray,
    drift: float,
    drift_bias: float,
    drift_sd: float,
    threshold: float,
    start: float,
    start_range: float,
    postdecision: float,
    step: float = 0.001,
) -> np.ndarray:
    """Small time steps, which allow for a path that touches a boundary between two of them."""
    result = np.empty((3, len(stimulus)))
    for t in range(len(stimulus)):
        rate = rng.normal(drift * stimulus[t] + drift_bias, drift_sd)
        position = threshold * (start + start_range * min(start, 1 - start) * rng.uniform(-1, 1))
        choice, time = 0, -step / 2
        while not choice:
            previous, position = position, position + rng.normal(rate * step, np.sqrt(step))
            time += step
            if rng.random() < np.exp(-2 * (threshold - previous) * (threshold - position) / step):
                choice = 1
            elif rng.random() < np.exp(-2 * previous * position / step):
                choice = -1
        evidence = threshold / 2 + choice * rng.normal(rate * postdecision, np.sqrt(postdecision))
        result[0, t], result[1, t] = choice, time
        result[2, t] = (1 + evidence / (1 + abs(evidence))) / 2
    return result


@kernel
def sprt_decisions(
    rng: np.random.Generator,
    stimulus: np.ndarray,
    discriminability: float,
    assumed_discriminability: float,
    criterion: float,
    threshold: float,
    rate: float,
    overshoot: bool,
) -> np.ndarray:
    result = np.empty((3, len(stimulus)))
    upper, lower = (
        criterion + assumed_discriminability / 2,
        criterion - assumed_discriminability / 2,
    )
    for t in range(len(stimulus)):
        log_ratio, samples = 0.0, 0
        while abs(log_ratio) <= threshold:
            sample = rng.normal(discriminability * stimulus[t] / 2, 1)
            log_ratio += (sample - lower) ** 2 / 2 - (sample - upper) ** 2 / 2
            samples += 1
        result[0, t], result[1, t] = np.sign(log_ratio), samples / rate
        result[2, t] = 1 / (1 + np.exp(-(abs(log_ratio) if overshoot else threshold)))
    return result


def arrival(time, mean, sd, gap, start_range):
    """An LBA accumulator's density of arriving at this time, and its chance of arriving later."""
    width, time = np.maximum(start_range, 1e-4), np.maximum(time, 1e-9)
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
