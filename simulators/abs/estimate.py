"""Estimates and their response times from the Autocorrelated Bayesian Sampler.

The tests' `reference.abs_estimate` is the specification.
"""

from typing import Any

import numpy as np

from abcfit.simulators.choice.responding import respond
from abcfit.simulators.lanes import normals

from .fixed_samples import LAST, MEAN, draw_samples
from .magnitudes import MagnitudeDesign

READOUTS = {"last": LAST, "mean": MEAN}


def simulate_estimates(
    design: MagnitudeDesign,
    rng: np.random.Generator,
    *,
    target_sd: np.ndarray,
    bias: np.ndarray,
    gain: np.ndarray,
    trend: np.ndarray,
    response_noise: np.ndarray,
    motor_noise: np.ndarray,
    lapse: np.ndarray,
    lapse_sd: np.ndarray,
    rate: np.ndarray,
    readout: str = "last",
    with_rt: bool = True,
    **options: Any,
) -> dict[str, np.ndarray]:
    """`estimate`, `rt` and `samples` for each row of the parameters (Zhu et al., Appendix E).

    `respond` gets the terms of timing, and `draw_samples` the other `options`.
    """
    timing = {name: options.pop(name) for name in ("nondecision", "nondecision_range", "pace_sd")}
    centre, sd = design.belief(bias, gain, target_sd)
    if trend.any():
        centre = centre + design.per_trial(trend * sd / target_sd) * design.progress
    waits, distance = draw_samples(design, rng, centre, sd, READOUTS[readout], **options)
    responses = {"samples": np.broadcast_to(design.per_trial(options["n_samples"]), centre.shape)}
    if with_rt:
        waits /= design.per_trial(rate)
        timing |= {"lapse": lapse, "confidence_noise": np.zeros_like(lapse), "deadline": np.inf}
        timed = respond(design, rng, np.zeros_like(waits), waits, None, **timing)
        # There is no choice to make, so the only ones are the guesses of lapses.
        responses["rt"], lapsed = timed["rt"], np.flatnonzero(timed["response"] != 0)
    else:
        lapsed = design.lapses(rng, lapse)
    distance += normals(rng, centre.shape) * design.per_trial(response_noise)
    if motor_noise.any():
        # A tap's delay lengthens one interval and shortens the next (Wing & Kristofferson, 1973).
        delays = normals(rng, (len(centre), len(design) + 1))
        distance += np.diff(delays) * design.per_trial(motor_noise)
    distance.reshape(-1)[lapsed] += design.slips(rng, lapsed, lapse_sd)
    return responses | {"estimate": design.report(distance, centre, sd)}
