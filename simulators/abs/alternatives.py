"""Choices among M alternatives, which are the regions between M - 1 boundaries.

Sampling stops when the region with most counts leads the next by a threshold: Zhu et al.'s
max-minus-next rule. `reference.abs_alternatives` is the readable specification.
"""

from typing import Any

import numpy as np

from abcfit.simulators.choice.responding import respond
from abcfit.simulators.design import ChoiceDesign

from .decisions import decide, with_samples


def simulate_alternatives(
    design: ChoiceDesign,
    rng: np.random.Generator,
    *,
    boundaries: np.ndarray,
    discriminability: np.ndarray,
    criterion: np.ndarray,
    threshold: np.ndarray,
    rate: np.ndarray,
    adaptive_prior: bool,
    prior_count: float,
    had_feedback: np.ndarray | float = 1.0,
    proposal_sd: np.ndarray | None = None,
    n_chains: int = 1,
    carry_over: str = "offset",
    with_confidence: bool = True,
    **responding: Any,
) -> dict[str, np.ndarray]:
    """Response, RT, confidence and samples of one participant for each row of the parameters.

    The design's `stimulus` is on the scale of the ascending `boundaries`. Its `feedback`, like
    the response, numbers the regions from 1. `responding` goes to `respond`.
    """
    n_regions, centre = len(boundaries) + 1, np.mean(boundaries)
    favoured = design.previous_feedback * adaptive_prior
    counts, samples, waits, winner = decide(
        design,
        rng,
        design.stimulus - centre,
        favoured,
        scale=discriminability / 2,
        criterion=criterion,
        had_feedback=had_feedback,
        threshold=threshold,
        proposal_sd=proposal_sd,
        n_chains=n_chains,
        carry_over=carry_over,
        boundaries=np.asarray(boundaries) - centre,
    )
    confidence = None
    if with_confidence:  # the mean of the Dirichlet posterior
        total = samples + (favoured > 0) * design.per_trial(np.atleast_2d(had_feedback))
        confidence = (counts + prior_count) / (total + n_regions * prior_count)
    waits /= design.per_trial(rate)
    # `respond` makes a lapse -1 or +1, so regions pass through it numbered from 2.
    winner += 2
    responses = respond(design, rng, winner, waits, confidence, **responding)
    responses["response"] -= 1
    lapsed = np.flatnonzero(responses["response"] < 1)
    responses["response"].put(lapsed, rng.integers(1, n_regions + 1, len(lapsed)))
    if with_confidence:  # a guess has odds of 1 to M - 1, not 1 to 1
        even = responses["confidence"].take(lapsed)
        responses["confidence"].put(lapsed, even / (even + (1 - even) * (n_regions - 1)))
    return with_samples(responses, samples)
