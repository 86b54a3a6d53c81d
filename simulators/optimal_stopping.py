"""The optimal rule for stopping a binary decision (Zhu et al., Appendix C, Eqs. S4 and S5).

An error costs 1 and a sample `sample_cost`. With i and j counts for the two answers, the chance
that the second is right is p = (j + prior_count) / (i + j + 2 prior_count).

Backward induction needs no arbitrary horizon. A sample moves p by at most 1 / (2 (m + 1)) on
average, where m is that denominator, so sampling never pays once this is below its cost.
"""

import math

import numpy as np

from .jit import kernel


@kernel
def _solve(costs: np.ndarray, prior_count: float, bounds: np.ndarray) -> None:
    # By lead: how much less than stopping the best policy costs. It is 0 from the bound on.
    saving = np.zeros(bounds.shape[1] + 2)
    for row, cost in enumerate(costs):
        saving[:] = 0
        bound = 0
        for total in range(min(int(0.5 / cost), bounds.shape[1] - 1), -1, -1):
            weight = total + 2 * prior_count
            # Further out, both next states stop with the same answer, so a sample buys nothing.
            furthest, bound = min(bound + 1, total), 0
            for lead in range(total % 2, furthest + 1, 2):
                p = 0.5 + lead / (2 * weight) if lead else 0.5
                # Stopping one sample later is more accurate only if that sample breaks a tie.
                gain = 0.0 if lead else 0.5 / (weight + 1)
                gain += p * saving[lead + 1] + (1 - p) * saving[abs(lead - 1)] - cost
                saving[lead] = max(gain, 0.0)
                if gain > 0:
                    bound = lead + 1
            bounds[row, total] = bound


def stopping_leads(sample_cost: np.ndarray, prior_count: float = 1.0) -> np.ndarray:
    """As (costs, i + j): stop once |i - j| is at least this. The last columns are all 0."""
    bounds = np.zeros((len(sample_cost), math.ceil(0.5 / sample_cost.min()) + 3), np.uint8)
    _solve(sample_cost.astype(float), float(prior_count), bounds)
    return bounds


def policy_table(sample_cost: float, size: int, prior_count: float = 1.0) -> np.ndarray:
    """Where it is optimal to stop sampling: the paper's Figure S1.

    Parameters
    ----------
    sample_cost : float
        The cost of a sample, where an error costs 1.
    size : int
        Each answer's count runs from 0 to `size` - 1.
    prior_count : float, default 1
        The count that each answer has before any sample.

    Returns
    -------
    ndarray of bool, (size, size)
        True at [i, j] if stopping with those two counts is optimal.
    """
    leads = stopping_leads(np.array([sample_cost]), prior_count)[0]
    i, j = np.indices((size, size))
    return np.abs(i - j) >= leads.take(i + j, mode="clip")
