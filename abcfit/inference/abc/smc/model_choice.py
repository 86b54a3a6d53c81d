"""Bayes factors without likelihoods, on one set of statistics that all the models share.

SMC first takes each model to its own posterior, so that none dies early by bad luck. A last
generation is joint: every model simulates from a proposal q around its posterior, and one
classifier decides which simulations survive. That measures the density of the data under q. The
evidence is that density over the posterior mean of q / prior, which is Occam's factor.
"""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from scipy import special

from abcfit.core.errors import FitError
from abcfit.core.problem import Problem
from abcfit.inference.abc.classifier import Classifier
from abcfit.inference.abc.latent import LatentSpace
from abcfit.inference.abc.posterior import Posterior, assess
from abcfit.inference.abc.scaling import failed
from abcfit.inference.method import Context, Evidence
from abcfit.inference.simulations import Simulations

from .generations import Batch
from .proposal import Proposal


def joint_generation(
    simulators: Sequence[Simulations], posteriors: Sequence[Posterior], size: int, context: Context
) -> Evidence:
    fits = [assess(*pair, context.check) for pair in zip(posteriors, simulators, strict=True)]
    # A network misreads data that no model can produce, so all are judged on the statistics and
    # with the discrepancy that make the data ordinary for the closest model.
    closest = min(posteriors, key=lambda one: (not one.converged, one.discrepancy, -len(one.used)))
    assert closest.features is not None

    problems = [simulations.problem for simulations in simulators]
    joint = [context.simulations(problem, "joint") for problem in problems]
    proposals = [
        Proposal.around(LatentSpace.of(problem), posterior.latent, posterior.weights)
        for problem, posterior in zip(problems, posteriors, strict=True)
    ]
    rng = joint[0].streams.generator("choice")
    batches = [_batch(*one, size) for one in zip(problems, joint, proposals, strict=True)]
    classifier = Classifier(
        [closest.features(batch.statistics, rng) for batch in batches],
        [batch.latent for batch in batches],
        rng,
    )
    survival = classifier.survival(closest.features.observed)
    occam = np.array([_log_occam(*pair) for pair in zip(posteriors, proposals, strict=True)])
    count = sum(one.count for one in [*simulators, *joint])
    evidence = Evidence.of(survival.log_share + occam, survival.error, fits, count, survival.bound)
    return replace(evidence, discrepancy=closest.discrepancy)


def _batch(problem: Problem, joint: Simulations, proposal: Proposal, size: int) -> Batch:
    latent = proposal.sample(size, joint.streams.generator("proposals"))
    statistics, observed = joint(problem.from_latent(latent)), problem.observed
    good = ~failed(statistics, observed, problem.summary.statistics)
    if good.mean() < 0.1:
        raise FitError(f"Nearly all of {problem.model.name}'s simulations near its fit failed.")
    return Batch(latent, statistics)[good]


def _log_occam(posterior: Posterior, proposal: Proposal) -> float:
    return -special.logsumexp(-proposal.log_weights(posterior.latent), b=posterior.weights)
