"""Pooling two independent runs, for data that the model cannot wholly produce.

Such data can lie about equally near to several regions of the parameters, and which statistics are
left out can be a close call. One run settles on one answer, and its intervals know of no other.
"""

from dataclasses import replace

import numpy as np

from abcfit.inference import weighted
from abcfit.inference.abc.posterior import Posterior


def pooled(first: Posterior, second: Posterior) -> Posterior:
    """Each run gets half the weight. The one that found more misfit describes the screening."""
    runs = first, second
    latent = np.vstack([run.latent for run in runs])
    weights = np.concatenate([run.weights for run in runs]) / 2
    within = np.mean([weighted.variances(run.latent, run.weights) for run in runs], axis=0)
    return replace(
        max(runs, key=lambda run: (run.discrepancy, len(run.rejected))),
        latent=latent,
        weights=weights,
        failed_simulations=first.failed_simulations + second.failed_simulations,
        stop_reason=second.stop_reason,
        converged=second.converged,
        generations=first.generations + second.generations,
        sd_ratios=np.sqrt(weighted.variances(latent, weights) / within),
    )
