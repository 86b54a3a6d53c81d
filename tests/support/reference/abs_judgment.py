"""One probability judgment of the Autocorrelated Bayesian Sampler, a sample at a time.

This is the specification: `abs.judgment` must produce the same distribution, only faster.
"""

import numpy as np
from scipy.special import ndtri

from .mc3 import next_sample


def judge(
    rng: np.random.Generator,
    probability: float,
    n_samples: int,
    prior_count: float,
    proposal_sd: float,
    n_chains: int,
    alternatives: int = 2,
    unpacking: str = "none",
) -> float:
    if unpacking == "typical":
        chains = np.full(n_chains, ndtri(probability / 2))
    elif unpacking == "atypical":
        chains = np.full(n_chains, ndtri((1 + probability) / 2))
    else:
        chains = rng.normal(0, np.sqrt(1 + 4 * np.arange(n_chains)))

    order, cut, count = np.arange(n_chains), ndtri(probability), 0
    for _ in range(n_samples):
        count += next_sample(chains, order, 0.0, proposal_sd, rng) < cut
    return (count + prior_count) / (n_samples + alternatives * prior_count)
