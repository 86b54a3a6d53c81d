"""Choices, response times and confidence from the Autocorrelated Bayesian Sampler.

Among M alternatives, which are the regions between M - 1 boundaries, sampling stops when the one
with most counts leads the next by a threshold: Zhu et al.'s max-minus-next rule.
The tests' `reference.abs_choice` and `reference.abs_alternatives` specify them.
"""

from typing import Any

import numpy as np

from abcfit.simulators.choice.responding import respond
from abcfit.simulators.design import ChoiceDesign

from .decisions import decide, sampling_options, sides, with_samples

CARRY_OVER = ("offset", "position", "none")


def simulate_choices(
    design: ChoiceDesign,
    rng: np.random.Generator,
    *,
    discriminability: np.ndarray,
    rate: np.ndarray,
    adaptive_prior: bool,
    prior_count: float,
    had_feedback: np.ndarray | float = 1.0,
    repetition: np.ndarray | float = 0.0,
    with_confidence: bool = True,
    **options: Any,
) -> dict[str, np.ndarray]:
    """Simulate one participant for each row of the parameters.

    The `options` go to `decide` and to `respond`, whose result gains `samples`.
    """
    sampling = sampling_options(options)
    head_start = (design.previous_feedback * adaptive_prior).astype(np.float32)
    leads, samples, waits, _ = decide(
        design,
        rng,
        design.stimulus,
        head_start,
        scale=discriminability / 2,
        had_feedback=had_feedback,
        repetition=repetition,
        prior_count=prior_count,
        **sampling,
    )
    confidence = None
    if with_confidence:  # Zhu et al., Eq. 8: the chosen answer's share of all counts
        counts = samples + np.abs(head_start) * design.per_trial(np.atleast_2d(had_feedback))
        confidence = 0.5 + np.abs(leads) / (2 * (counts + 2 * prior_count))
    choice = sides(leads, rng, sampling)
    waits /= design.per_trial(rate)
    return with_samples(respond(design, rng, choice, waits, confidence, **options), samples)


def simulate_alternatives(
    design: ChoiceDesign,
    rng: np.random.Generator,
    *,
    boundaries: np.ndarray,
    discriminability: np.ndarray,
    rate: np.ndarray,
    adaptive_prior: bool,
    prior_count: float,
    had_feedback: np.ndarray | float = 1.0,
    with_confidence: bool = True,
    **options: Any,
) -> dict[str, np.ndarray]:
    """Response, RT, confidence and samples of one participant for each row of the parameters.

    The design's `stimulus` is on the scale of the ascending `boundaries`. Its `feedback`, like
    the response, numbers the regions from 1. The `options` go to `decide` and `respond`.
    """
    n_regions, centre = len(boundaries) + 1, np.mean(boundaries)
    favoured = design.previous_feedback * adaptive_prior
    counts, samples, waits, winner = decide(
        design,
        rng,
        design.stimulus - centre,
        favoured,
        scale=discriminability / 2,
        had_feedback=had_feedback,
        boundaries=np.asarray(boundaries) - centre,
        **sampling_options(options),
    )
    confidence = None
    if with_confidence:  # the mean of the Dirichlet posterior
        total = samples + (favoured > 0) * design.per_trial(np.atleast_2d(had_feedback))
        confidence = (counts + prior_count) / (total + n_regions * prior_count)
    waits /= design.per_trial(rate)
    # `respond` makes a lapse -1 or +1, so regions pass through it numbered from 2.
    winner += 2
    responses = respond(design, rng, winner, waits, confidence, **options)
    responses["response"] -= 1
    lapsed = np.flatnonzero(responses["response"] < 1)
    responses["response"].put(lapsed, rng.integers(1, n_regions + 1, len(lapsed)))
    if with_confidence:  # a guess has odds of 1 to M - 1, not 1 to 1
        even = responses["confidence"].take(lapsed)
        responses["confidence"].put(lapsed, even / (even + (1 - even) * (n_regions - 1)))
    return with_samples(responses, samples)
