"""One MC³ sample, written plainly: the specification that `mc3` is tested against."""

import numpy as np

from . import kernel


@kernel
def next_sample(
    chains: np.ndarray, order: np.ndarray, mean: float, proposal_sd: float, rng: np.random.Generator
) -> float:
    """Advance the chains on N(mean, 1), and return the cold chain's position."""
    for c in range(len(chains)):
        proposal = chains[c] + proposal_sd * rng.standard_normal()
        log_ratio = ((chains[c] - mean) ** 2 - (proposal - mean) ** 2) / 2
        if rng.random() < np.exp(log_ratio / (1 + 4 * c)):
            chains[c] = proposal

    for last in range(len(order) - 1, 0, -1):  # `rng.shuffle` is many times slower under numba
        pick = int(rng.random() * (last + 1))
        order[last], order[pick] = order[pick], order[last]
    for pair in range(len(chains) // 2):
        i, j = order[2 * pair], order[2 * pair + 1]
        log_ratio = ((chains[i] - mean) ** 2 - (chains[j] - mean) ** 2) / 2
        if rng.random() < np.exp(log_ratio * (1 / (1 + 4 * i) - 1 / (1 + 4 * j))):
            chains[i], chains[j] = chains[j], chains[i]
    return chains[0]
