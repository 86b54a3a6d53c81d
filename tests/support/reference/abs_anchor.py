"""A decision against an anchor and then an estimate, one sample at a time, in the stimulus's units.

This is the specification of `abs.anchor`, apart from rounding and what `responding` adds.
"""

import numpy as np

from . import kernel
from .mc3 import next_sample


@kernel
def simulate_participant(
    rng: np.random.Generator,
    magnitude: np.ndarray,
    boundary: np.ndarray,
    head_start: np.ndarray,
    target_sd: float,
    bias: float,
    gain: float,
    sd_growth: float,
    response_sd: float,
    outliers: float,
    proposal_sd: float,
    threshold: float,
    n_samples: float,
    n_chains: int,
    direct: bool,
    use_mean: bool,
) -> np.ndarray:
    """Rows of response, estimate and samples. One of the two stopping rules is infinite."""
    result = np.zeros((3, len(magnitude)))
    chains, order = np.zeros(n_chains), np.arange(n_chains)
    centre = magnitude.mean()
    low, high = min(magnitude.min(), boundary.min()), max(magnitude.max(), boundary.max())

    for t in range(len(magnitude)):
        sd = target_sd * (magnitude[t] / centre) ** sd_growth
        mean = (centre + bias + gain * (magnitude[t] - centre)) / sd
        anchor = boundary[t] / sd
        chains[:] = anchor

        lead, samples, total, sample = head_start[t], 0, 0.0, anchor
        while abs(lead) < threshold and samples < n_samples:
            if direct:
                sample = mean + rng.standard_normal()
            else:
                sample = next_sample(chains, order, mean, proposal_sd, rng)
            samples += 1
            total += sample
            lead += np.sign(sample - anchor)

        estimate = sd * (total / samples if use_mean else sample)
        estimate += response_sd * rng.standard_normal()
        result[0, t] = np.sign(lead if lead else rng.random() - 0.5)
        result[1, t] = low + (high - low) * rng.random() if rng.random() < outliers else estimate
        result[2, t] = samples
    return result
