"""A decision against an anchor, then an estimate from the same samples (Zhu et al., Figure 11).

Chains that start at the anchor give anchoring, and optional stopping gives repulsion.
`reference.abs_anchor` is the readable specification.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy import float32

from abcfit.simulators.choice.responding import respond
from abcfit.simulators.design import ChoiceDesign
from abcfit.simulators.lanes import normals, uniforms

from .decisions import decide, sides, with_samples
from .magnitudes import rounded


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
    rate: np.ndarray,
    adaptive_prior: bool,
    had_feedback: np.ndarray | float = 1.0,
    readout: str = "last",
    threshold: np.ndarray | None = None,
    n_samples: np.ndarray | None = None,
    proposal_sd: np.ndarray | None = None,
    n_chains: int = 1,
    resolution: float = 0.0,
    **responding: Any,
) -> dict[str, np.ndarray]:
    """Response, RT, estimate and samples of one participant for each row of the parameters.

    Sampling stops at a lead of `threshold`, or after `n_samples`. With no `proposal_sd` the
    samples are independent. `readout` is "last" or "mean". `responding` goes to `respond`.
    """
    offset, sd = _target(design, target_sd, bias, gain, sd_growth)
    leads, samples, waits, estimate = decide(
        design,
        rng,
        offset / sd,
        design.previous_feedback * adaptive_prior,
        scale=np.ones((len(target_sd), 1)),
        had_feedback=had_feedback,
        threshold=threshold,
        n_samples=n_samples,
        proposal_sd=proposal_sd,
        n_chains=n_chains,
        anchored_readout=readout,
    )
    choice = sides(leads, rng, may_tie=n_samples is not None)
    waits /= design.per_trial(rate)
    responses = respond(design, rng, choice, waits, None, confidence_noise=0 * rate, **responding)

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


def _target(
    design: AnchorDesign,
    target_sd: np.ndarray,
    bias: np.ndarray,
    gain: np.ndarray,
    sd_growth: np.ndarray,
) -> tuple[np.ndarray, np.ndarray]:
    """The target's mean, measured from the boundary, and its SD."""
    magnitude, centre = design.magnitude, design.magnitude.mean()
    offset = (design.per_trial(gain) - 1) * (magnitude - centre).astype(float32)
    offset += design.stimulus.astype(float32)
    offset += design.per_trial(bias)
    sd = design.per_trial(target_sd)
    if sd_growth.any():
        sd = sd * np.exp(design.per_trial(sd_growth) * np.log(magnitude / centre).astype(float32))
    return offset, sd
