"""Random-effects model selection: people may differ in which model describes them.

Frequencies follow Stephan et al. (2009), by variational Bayes with a flat Dirichlet prior.
Protected exceedance probabilities follow Rigoux et al. (2014).
"""

from dataclasses import dataclass

import numpy as np
from scipy import special, stats

_MOST_ITERATIONS, _QUADRATURE_POINTS = 10_000, 4000
# Keeps a hopeless model's infinities out of the free energy.
_LOWEST_EVIDENCE = -700.0


@dataclass(frozen=True)
class RandomEffects:
    frequency: np.ndarray
    """The expected share of the population that each model describes."""
    frequency_sd: np.ndarray
    protected_exceedance: np.ndarray
    """The probability that each is the most frequent, allowing that none may be."""
    omnibus_risk: float
    """The probability that all are equally frequent."""


def random_effects(log_evidence: np.ndarray) -> RandomEffects:
    """`log_evidence` is (participants, models); a constant added to a row changes nothing.

    Someone whose data every model finds impossible favours none.
    """
    evidence = np.where(np.isfinite(log_evidence), log_evidence, np.finfo(float).min / 2)
    evidence = (evidence - evidence.max(axis=1, keepdims=True)).clip(_LOWEST_EVIDENCE)
    models = evidence.shape[1]
    counts = np.ones(models)
    for _ in range(_MOST_ITERATIONS):
        assigned = special.softmax(evidence + special.digamma(counts), axis=1)
        counts, before = 1 + assigned.sum(axis=0), counts
        if np.allclose(counts, before, rtol=0, atol=1e-8):
            break
    log_beta = special.gammaln(counts).sum() - special.gammaln(counts.sum())
    free_energy = np.sum(assigned * evidence + special.entr(assigned))
    free_energy += log_beta + special.gammaln(models)
    if_equal = special.logsumexp(evidence, axis=1, b=1 / models).sum()
    risk = float(special.expit(if_equal - free_energy))
    posterior = stats.dirichlet(counts)
    protected = (1 - risk) * _exceedance(counts) + risk / models
    return RandomEffects(posterior.mean(), np.sqrt(posterior.var()), protected, risk)


def _exceedance(counts: np.ndarray) -> np.ndarray:
    """A Dirichlet's largest part is that of the largest of independent gamma variates."""
    quantiles = (np.arange(_QUADRATURE_POINTS) + 0.5) / _QUADRATURE_POINTS
    chances = np.array(
        [
            stats.gamma.cdf(stats.gamma.ppf(quantiles, count)[:, None], np.delete(counts, model))
            .prod(axis=1)
            .mean()
            for model, count in enumerate(counts)
        ]
    )
    return chances / chances.sum()
