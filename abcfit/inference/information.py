"""How far a posterior has moved from its prior, which is what Occam's factor charges for.

Log evidence = the posterior mean of the log-likelihood - KL(posterior || prior). Widening a prior
that already covers the posterior changes only the second term.
"""

from collections.abc import Sequence

import numpy as np
from scipy import special

from abcfit.core.priors import Prior
from abcfit.inference import weighted

_TINY = 1e-12


def information_gain(priors: Sequence[Prior], draws: np.ndarray, weights: np.ndarray) -> float:
    """KL(posterior || prior), in nats.

    Integers count one by one. Given them, the rest are taken to be normal in latent space, where
    the prior is a standard normal.
    """
    draws, weights = draws[weights > 0], weights[weights > 0]
    integer = np.array([prior.scale == "integer" for prior in priors])
    gain = sum(
        _of_an_integer(prior, own, weights)
        for prior, own in zip(priors, draws.T, strict=True)
        if prior.scale == "integer"
    )
    if integer.all():
        return float(gain)
    ranks = np.column_stack([prior.rank(own) for prior, own in zip(priors, draws.T, strict=True)])
    mean, covariance = weighted.moments(special.ndtri(ranks.clip(_TINY, 1 - _TINY)), weights)
    own, across = covariance[~integer][:, ~integer], covariance[~integer][:, integer]
    explained = across @ np.linalg.pinv(covariance[integer][:, integer] + _TINY) @ across.T
    left = np.linalg.eigvalsh(own - explained).clip(_TINY)
    squares = np.trace(own) + np.sum(mean[~integer] ** 2)
    return float(gain + (squares - len(left) - np.log(left).sum()) / 2)


def _of_an_integer(prior: Prior, draws: np.ndarray, weights: np.ndarray) -> float:
    values, index = np.unique(draws, return_inverse=True)
    shares = np.bincount(index, weights)
    # Counted shares are more uneven than true ones (the Miller-Madow correction).
    bias = (len(values) - 1) / (2 * weighted.effective_sample_size(weights))
    return float(special.rel_entr(shares, prior.distribution.pmf(values)).sum() - bias)
