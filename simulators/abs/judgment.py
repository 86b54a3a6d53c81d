"""Probability judgments from the Autocorrelated Bayesian Sampler, and from the Bayesian Sampler.

An event of probability p is the part of a standard normal target below its p quantile. Successive
queries are about different hypotheses, so each finds the chains in equilibrium, independently of
the last. The tests' `reference.abs_judgment` is the specification.
"""

import numpy as np
from numpy import float32
from scipy.special import ndtri

from abcfit.simulators.design import JudgmentDesign
from abcfit.simulators.jit import helper, kernel
from abcfit.simulators.judgment.beliefs import Beliefs
from abcfit.simulators.lanes import LANES, normal_pair, seed_lanes, use_widest_vectors, whole_groups

from . import mc3

# Keeps the start finite when an event is impossible or certain.
EDGE = 1e-6


@helper
def _start_in_equilibrium(chains: np.ndarray, state: np.ndarray, lanes: int) -> None:
    use_widest_vectors()
    for first in range(0, len(chains), 2):
        one, other = chains[first], chains[first + 1]
        sd_one, sd_other = np.sqrt(float32(1 + 4 * first)), np.sqrt(float32(5 + 4 * first))
        for lane in range(lanes):
            a, b = normal_pair(state, lane)
            one[lane], other[lane] = sd_one * a, sd_other * b


@kernel
def _count(
    cuts: np.ndarray,
    starts: np.ndarray,
    n_samples: np.ndarray,
    proposal_sd: np.ndarray,
    n_chains: int,
    state: np.ndarray,
) -> np.ndarray:
    """Samples below `cuts`, as (trials, lanes). `starts` is empty if the queries are packed.

    Lanes come in falling order of `n_samples`, so that those still sampling are the first ones.
    """
    use_widest_vectors()
    n_trials, n_lanes = cuts.shape
    chains, order = mc3.new_chains(n_chains), np.arange(n_chains)
    counts = np.zeros((n_trials, n_lanes), float32)
    for t in range(n_trials):
        if len(starts):
            for lane in range(n_lanes):
                mc3.restart(chains, lane, starts[t, lane])
        else:
            _start_in_equilibrium(chains, state, whole_groups(n_lanes))
        active, cold, cut, count = n_lanes, chains[0], cuts[t], counts[t]
        for drawn in range(n_samples[0]):
            while n_samples[active - 1] <= drawn:
                active -= 1
            mc3.step(chains, order, proposal_sd, state, whole_groups(active))
            for lane in range(active):
                count[lane] += float32(cold[lane] < cut[lane])
    return counts


def _correlated_counts(
    design: JudgmentDesign,
    rng: np.random.Generator,
    probability: np.ndarray,
    samples: np.ndarray,
    proposal_sd: np.ndarray,
    n_chains: int,
) -> np.ndarray:
    counts = np.empty(samples.shape, float32)
    kind = design.condition * 6 + design.compound * 3 + design.unpacking + 1
    for trials in (np.flatnonzero(kind == one) for one in np.unique(kind)):
        like = trials[0]
        falling = np.argsort(-samples[:, like], kind="stable")
        for rows in np.split(falling, range(LANES, len(falling), LANES)):
            p = np.ascontiguousarray(probability[rows][:, trials].T, float32)
            starts = p[:0]
            if design.unpacking[like]:  # the median of the event, or of what lies outside it
                starts = ndtri(np.clip((p + (design.unpacking[like] < 0)) / 2, EDGE, 1 - EDGE))
            counts[np.ix_(rows, trials)] = _count(
                ndtri(p),
                starts.astype(float32),
                samples[rows, like].astype(np.int64),
                np.resize(proposal_sd[rows, like], LANES),
                n_chains,
                seed_lanes(rng),
            ).T
    return counts


def sample_judgments(
    design: JudgmentDesign,
    rng: np.random.Generator,
    beliefs: Beliefs,
    *,
    n_samples: np.ndarray,
    prior_count: np.ndarray,
    conjunction_share: np.ndarray,
    proposal_sd: np.ndarray | None = None,
    n_chains: int = 6,
) -> dict[str, np.ndarray]:
    """Each trial's `estimate` (Zhu et al., Eq. 6) and `samples`, for each row of the parameters.

    With no `proposal_sd` the samples are independent, which is the Bayesian Sampler.
    """
    fewer = np.maximum(np.floor(n_samples * conjunction_share + 0.5), 1)
    samples = np.where(design.compound, design.per_trial(fewer), design.per_trial(n_samples))
    probability = np.broadcast_to(beliefs.probability, samples.shape)
    if proposal_sd is None:
        counts = rng.binomial(samples.astype(int), probability).astype(float32)
    else:
        steps = np.broadcast_to(design.per_trial(proposal_sd), samples.shape)
        counts = _correlated_counts(design, rng, probability, samples, steps, n_chains)
    prior = design.per_trial(prior_count)
    estimate = (counts + prior) / (samples + design.alternatives.astype(float32) * prior)
    return {"estimate": estimate, "samples": samples}
