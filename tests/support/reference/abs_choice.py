"""The Autocorrelated Bayesian Sampler's choices, one participant and one sample at a time.

This is the specification: `abs.choice` must produce the same distribution, only faster.
"""

import numpy as np

from abcfit.simulators.choice.responding import LAPSE_RT, PACE_PERSISTENCE

from . import kernel
from .mc3 import next_sample


@kernel
def simulate_participant(
    rng: np.random.Generator,
    stimulus: np.ndarray,
    feedback: np.ndarray,
    session_start: np.ndarray,
    discriminability: float,
    criterion: float,
    proposal_sd: float,
    threshold: float,
    n_samples: float,
    rate: float,
    nondecision: float,
    nondecision_range: float,
    lapse: float,
    pace_sd: float,
    confidence_noise: float,
    deadline: float,
    n_chains: int,
    carry_over: str,
    adaptive_prior: bool,
    prior_count: float,
    direct: bool,
) -> np.ndarray:
    """Rows of response, RT, confidence and samples. One of the two stopping rules is infinite."""
    result = np.full((4, len(stimulus)), np.nan)
    chains, order = np.zeros(n_chains), np.arange(n_chains)
    always_restart, keep_offset = carry_over == "none", carry_over == "offset"
    mean = pace = 0.0

    for t in range(len(stimulus)):
        previous_mean, mean = mean, discriminability * stimulus[t] / 2
        if session_start[t] or always_restart:
            chains[:] = mean + rng.standard_normal()
        elif keep_offset:
            chains += mean - previous_mean

        upper = lower = 0
        if adaptive_prior and not session_start[t]:
            upper += feedback[t - 1] > 0
            lower += feedback[t - 1] < 0

        samples = 0
        while abs(upper - lower) < threshold and samples < n_samples:
            if direct:
                sample = mean + rng.standard_normal()
            else:
                sample = next_sample(chains, order, mean, proposal_sd, rng)
            samples += 1
            if sample > criterion:
                upper += 1
            else:
                lower += 1

        chose_upper = upper > lower if upper != lower else rng.random() < 0.5
        confidence = (max(upper, lower) + prior_count) / (upper + lower + 2 * prior_count)

        persistence = 0.0 if session_start[t] else PACE_PERSISTENCE
        pace = persistence * pace + np.sqrt(1 - persistence**2) * rng.standard_normal()
        rt = rng.gamma(samples, 1 / rate) + nondecision + nondecision_range * rng.random()
        rt *= np.exp(pace_sd * pace)

        if rng.random() < lapse:
            chose_upper, confidence = rng.random() < 0.5, 0.5
            rt = rng.uniform(LAPSE_RT[0], LAPSE_RT[1])
        log_odds = np.log(confidence / (1 - confidence)) + confidence_noise * rng.standard_normal()

        result[3, t] = samples
        if rt <= deadline:
            result[0, t] = 1 if chose_upper else -1
            result[1, t] = rt
            result[2, t] = 1 / (1 + np.exp(-log_odds))
    return result
