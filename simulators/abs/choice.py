"""Choices, response times and confidence from the Autocorrelated Bayesian Sampler.

`reference.abs_choice` is the readable specification.
"""

from typing import Any

import numpy as np

from abcfit.simulators.choice.responding import respond
from abcfit.simulators.design import ChoiceDesign

from .decisions import decide, sides, with_samples

CARRY_OVER = ("offset", "position", "none")


def simulate_choices(
    design: ChoiceDesign,
    rng: np.random.Generator,
    *,
    discriminability: np.ndarray,
    criterion: np.ndarray,
    rate: np.ndarray,
    adaptive_prior: bool,
    prior_count: float,
    had_feedback: np.ndarray | float = 1.0,
    threshold: np.ndarray | None = None,
    n_samples: np.ndarray | None = None,
    sample_cost: np.ndarray | None = None,
    proposal_sd: np.ndarray | None = None,
    n_chains: int = 1,
    carry_over: str = "offset",
    with_confidence: bool = True,
    **responding: Any,
) -> dict[str, np.ndarray]:
    """Simulate one participant for each row of the parameters.

    Sampling stops at a lead of `threshold`, after `n_samples`, or where that is optimal at a
    `sample_cost`. With no `proposal_sd` the samples are independent. `responding` goes to
    `respond`, whose result gains `samples`.
    """
    head_start = (design.previous_feedback * adaptive_prior).astype(np.float32)
    leads, samples, waits, _ = decide(
        design,
        rng,
        design.stimulus,
        head_start,
        scale=discriminability / 2,
        criterion=criterion,
        had_feedback=had_feedback,
        threshold=threshold,
        n_samples=n_samples,
        sample_cost=sample_cost,
        prior_count=prior_count,
        proposal_sd=proposal_sd,
        n_chains=n_chains,
        carry_over=carry_over,
    )
    confidence = None
    if with_confidence:  # Zhu et al., Eq. 8: the chosen answer's share of all counts
        counts = samples + np.abs(head_start) * design.per_trial(np.atleast_2d(had_feedback))
        confidence = 0.5 + np.abs(leads) / (2 * (counts + 2 * prior_count))
    choice = sides(leads, rng, may_tie=threshold is None or n_samples is not None)
    waits /= design.per_trial(rate)
    return with_samples(respond(design, rng, choice, waits, confidence, **responding), samples)
