"""The samples behind estimates and intervals, one participant and one sample at a time.

This is the specification of `fixed_samples`. An estimate is a row's last value or its mean; a
produced interval is two of its quantiles; an evaluation is the share of it between two bounds.
"""

import numpy as np

from . import kernel
from .mc3 import next_sample


@kernel
def sample_trials(
    rng: np.random.Generator,
    centre: np.ndarray,
    session_start: np.ndarray,
    target_sd: float,
    proposal_sd: float,
    n_samples: int,
    n_chains: int,
    carry_over: str,
    direct: bool,
) -> np.ndarray:
    """Samples from N(centre, target_sd), as (trials, samples)."""
    samples = np.empty((len(centre), n_samples))
    chains, order = np.zeros(n_chains), np.arange(n_chains)
    always_restart, keep_offset = carry_over == "none", carry_over == "offset"
    mean = 0.0

    for t in range(len(centre)):
        previous_mean, mean = mean, centre[t] / target_sd
        if session_start[t] or always_restart:
            chains[:] = mean + rng.standard_normal()
        elif keep_offset:
            chains += mean - previous_mean
        for k in range(n_samples):
            if direct:
                samples[t, k] = mean + rng.standard_normal()
            else:
                samples[t, k] = next_sample(chains, order, mean, proposal_sd, rng)
    return samples * target_sd
