"""Choices among M alternatives, one sample at a time.

This is the specification of `simulate_alternatives`, apart from the terms that `responding` adds.
"""

import numpy as np

from . import kernel
from .mc3 import next_sample


@kernel
def simulate_participant(
    rng: np.random.Generator,
    means: np.ndarray,
    cuts: np.ndarray,
    favoured: np.ndarray,
    proposal_sd: float,
    threshold: float,
    n_chains: int,
    prior_count: float,
) -> np.ndarray:
    """Rows of response, confidence and samples, for one session whose chains keep their offset.

    `means` and `cuts` are in SDs of the target. `favoured` numbers the region that starts with an
    extra count from 1, and is 0 for none.
    """
    result = np.zeros((3, len(means)))
    chains, order = np.full(n_chains, rng.standard_normal()), np.arange(n_chains)
    for t, mean in enumerate(means):
        counts = np.full(len(cuts) + 1, prior_count)
        if favoured[t]:
            counts[favoured[t] - 1] += 1

        samples, lead = 0, 0.0
        while lead < threshold:
            sample = mean + next_sample(chains, order, 0.0, proposal_sd, rng)
            counts[np.sum(cuts < sample)] += 1
            samples += 1
            best, lead = counts.argmax(), np.inf
            for other in range(len(counts)):
                if other != best:
                    lead = min(lead, round(counts[best] - counts[other]))

        result[0, t] = counts.argmax() + 1
        result[1, t] = counts.max() / counts.sum()
        result[2, t] = samples
    return result
