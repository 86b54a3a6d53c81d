"""A decision against an anchor, then an estimate from the same samples (Zhu et al., Figure 11).

Chains that start at the anchor give anchoring, and optional stopping gives repulsion.
The tests' `reference.abs_anchor` is the specification.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy import float32

from abcfit.simulators.choice.responding import respond
from abcfit.simulators.design import ChoiceDesign
from abcfit.simulators.lanes import normals, uniforms

from .decisions import decide, sampling_options, sides, with_samples
from .magnitudes import rounded

# The length of a pause is lognormal: its median in seconds, and the SD of its log.
PAUSE_MEDIAN, PAUSE_LOG_SD = 5.0, 1.5


@dataclass(frozen=True)
class AnchorDesign(ChoiceDesign):
    """As in any choice, `stimulus` is measured from the boundary."""

    boundary: np.ndarray
    asked: np.ndarray
    """True where an estimate follows the decision."""

    @property
    def magnitude(self) -> np.ndarray:
        return self.stimulus + self.boundary

    @property
    def limits(self) -> tuple[float, float]:
        """The least and the greatest of all stimuli and boundaries."""
        values = np.append(self.magnitude, self.boundary)
        return float(values.min()), float(values.max())


def simulate_anchoring(
    design: AnchorDesign,
    rng: np.random.Generator,
    *,
    target_sd: np.ndarray,
    bias: np.ndarray,
    gain: np.ndarray,
    sd_growth: np.ndarray,
    response_sd: np.ndarray,
    outliers: np.ndarray,
    pauses: np.ndarray,
    rate: np.ndarray,
    adaptive_prior: bool,
    had_feedback: np.ndarray | float = 1.0,
    readout: str = "last",
    resolution: float = 0.0,
    **options: Any,
) -> dict[str, np.ndarray]:
    """Response, RT, estimate and samples of one participant for each row of the parameters.

    `readout` is "last" or "mean". The `options` go to `decide` and `respond`.
    """
    sampling = sampling_options(options)
    # The target's mean, measured from the boundary, and its SD.
    magnitude, centre = design.magnitude, design.magnitude.mean()
    offset = (design.per_trial(gain) - 1) * (magnitude - centre).astype(float32)
    offset += design.stimulus.astype(float32)
    offset += design.per_trial(bias)
    sd = design.per_trial(target_sd)
    if sd_growth.any():
        sd = sd * np.exp(design.per_trial(sd_growth) * np.log(magnitude / centre).astype(float32))
    leads, samples, waits, estimate = decide(
        design,
        rng,
        offset / sd,
        design.previous_feedback * adaptive_prior,
        scale=np.ones((len(target_sd), 1)),
        had_feedback=had_feedback,
        anchored_readout=readout,
        **sampling,
    )
    choice = sides(leads, rng, sampling)
    waits /= design.per_trial(rate)
    if pauses.any():
        paused = uniforms(rng, waits.shape) <= design.per_trial(pauses)
        waits[paused] += PAUSE_MEDIAN * rng.lognormal(0, PAUSE_LOG_SD, paused.sum())
    responses = respond(design, rng, choice, waits, None, confidence_noise=0 * rate, **options)

    estimate *= sd
    estimate += offset
    estimate += np.where(design.asked, design.boundary, np.nan).astype(float32)
    estimate += normals(rng, estimate.shape) * design.per_trial(response_sd)
    wild = np.flatnonzero(
        (uniforms(rng, estimate.shape) <= design.per_trial(outliers)) & design.asked
    )
    estimate.put(wild, rng.uniform(*design.limits, len(wild)))
    estimate[np.isnan(responses["rt"])] = np.nan
    return with_samples(responses | {"estimate": rounded(estimate, resolution)}, samples)
