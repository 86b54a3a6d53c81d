"""Bayes factors without likelihoods, on one set of statistics that all the models share.

Under `ABC`, SMC first takes each model to its own posterior, so that none dies early by bad luck.
A last generation is joint: every model simulates from a proposal q around its posterior, and one
classifier decides which simulations survive. That measures the density of the data under q. The
evidence is that density over the posterior mean of q / prior, which is Occam's factor.

Under `Amortized` the proposal is the prior, and one classifier serves a whole design.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from scipy import special

from abcfit.core.errors import FitError
from abcfit.core.problem import Problem
from abcfit.inference.diagnostics.estimates import posterior_caveats
from abcfit.inference.method import Context, Fitted
from abcfit.inference.simulations import Simulations

from .amortized.extrapolation import nearest_latent
from .amortized.method import Amortized, OutOfRangeError, usable_prior_rows
from .classifier import Classifier, Survival
from .information import information_gain
from .latent import LatentSpace
from .posterior import Posterior, assess
from .scaling import Scaling, failed, typical
from .smc.held_out import Population, held_out_scores, with_folds
from .smc.method import ABC
from .smc.proposal import Proposal

# More simulations lower the error of the evidence; averaging two trainings hardly does.
_JOINT_PER_PARTICLE = 24
_FOR_CONFUSION = 8192


@dataclass(frozen=True)
class Choice:
    """One participant's evidence. Each entry is a model's."""

    log_bayes_factor: np.ndarray
    """Against the best model that has more than a `bound`."""
    bound: np.ndarray
    error: np.ndarray
    fits: Sequence[Fitted | None]
    """None where the data lie outside what the model simulated."""
    n_simulations: int
    discrepancy: float = 0.0
    confusion: np.ndarray | None = None
    held_out: np.ndarray | None = None
    """As (models, statistics of both folds)."""
    information: np.ndarray | None = None
    """KL(posterior || prior): what the evidence pays for the priors' widths."""
    piled: Sequence[set[str]] = ()
    """The parameters that pile up at an edge of their priors."""


def choose(problems: Sequence[Problem], method: ABC | Amortized, context: Context) -> Choice:
    """Without the context's `check`, only the evidence is computed."""
    simulators = [context.simulations(problem) for problem in problems]
    if isinstance(method, Amortized):
        return _amortized(simulators, method, context)
    return _sequential(simulators, method, context)


def _amortized(simulators: list[Simulations], method: Amortized, context: Context) -> Choice:
    fits: list[Fitted | None] = []
    for simulations in simulators:
        try:
            fits.append(method.fit_one(simulations, context.check))
        except OutOfRangeError:
            fits.append(None)
    if not any(fits):
        raise OutOfRangeError
    scaling, classifier = _for_the_design(simulators, method.simulations)
    survival = classifier.survival(scaling(simulators[0].problem.observed[None])[0])
    choice = _choice(survival, np.zeros(len(fits)), fits, sum(one.count for one in simulators))
    if context.check or all(fits):
        roles = [
            _priors_role(fit) if fit else _priors_role_beyond(simulations, method)
            for fit, simulations in zip(fits, simulators, strict=True)
        ]
        choice = _with_priors(choice, roles)
    return replace(choice, confusion=classifier.confusion())


def _sequential(simulators: list[Simulations], method: ABC, context: Context) -> Choice:
    # These posteriors only aim the joint generation, so half the particles will do.
    aiming = replace(method, particles=max(method.particles // 2, 100))
    posteriors = [aiming.posterior(simulations) for simulations in simulators]
    fits = [assess(*pair, context.check) for pair in zip(posteriors, simulators, strict=True)]
    # A network misreads data that no model can produce, so all are judged on the statistics and
    # with the discrepancy that make the data ordinary for the closest model.
    closest = min(posteriors, key=lambda one: (not one.converged, one.discrepancy, -len(one.used)))
    assert closest.features is not None

    problems = [simulations.problem for simulations in simulators]
    joint = [
        context.simulations(with_folds(problem) if context.check else problem, "joint")
        for problem in problems
    ]
    proposals = [
        Proposal.around(LatentSpace.of(problem), posterior.latent, posterior.weights)
        for problem, posterior in zip(problems, posteriors, strict=True)
    ]
    size, rng = _JOINT_PER_PARTICLE * method.particles, joint[0].streams.generator("choice")
    batches = [_batch(*one, size) for one in zip(problems, joint, proposals, strict=True)]
    whole = slice(len(problems[0].observed))
    classifier = Classifier(
        [closest.features(batch.statistics[:, whole], rng) for batch in batches],
        [batch.latent for batch in batches],
        rng,
    )
    survival = classifier.survival(closest.features.observed)
    occam = np.array([_log_occam(*pair) for pair in zip(posteriors, proposals, strict=True)])
    confusion = held_out = None
    if context.check:
        held_out = held_out_scores(problems, joint, batches)
        from_priors = [context.simulations(problem) for problem in problems]
        confusion = _for_the_design(from_priors, _FOR_CONFUSION)[1].confusion()
    choice = _choice(survival, occam, fits, sum(one.count for one in simulators + joint))
    choice = _with_priors(choice, list(map(_priors_role, fits)))
    return replace(choice, discrepancy=closest.discrepancy, confusion=confusion, held_out=held_out)


def _batch(problem: Problem, joint: Simulations, proposal: Proposal, size: int) -> Population:
    latent = proposal.sample(size, joint.streams.generator("proposals"))
    statistics, observed = joint(problem.from_latent(latent)), problem.observed
    good = ~failed(statistics[:, : len(observed)], observed, problem.summary.statistics)
    if good.mean() < 0.1:
        raise FitError(f"Nearly all of {problem.model.name}'s simulations near its fit failed.")
    return Population(proposal, latent[good], statistics[good])


def _log_occam(posterior: Posterior, proposal: Proposal) -> float:
    prior = Proposal.prior(proposal.space).log_density(posterior.latent)
    return -special.logsumexp(proposal.log_density(posterior.latent) - prior, b=posterior.weights)


def _for_the_design(simulators: list[Simulations], size: int) -> tuple[Scaling, Classifier]:
    """A classifier of simulations from the priors, which knows nothing of the data."""

    def make() -> tuple[Scaling, Classifier]:
        latent, simulated = zip(*(usable_prior_rows(s, size) for s in simulators), strict=True)
        pooled = np.vstack([rows[:_FOR_CONFUSION] for rows in simulated])
        scaling = Scaling(pooled, typical(pooled), first.problem.summary.statistics)
        rng = first.design_streams.generator("classifier")
        return scaling, Classifier(list(map(scaling, simulated)), latent, rng)

    first, *others = simulators
    return first.once_for_design((size, *(other.design for other in others)), make)


def _choice(
    survival: Survival, occam: np.ndarray, fits: Sequence[Fitted | None], n_simulations: int
) -> Choice:
    evidence = survival.log_share + occam
    best = np.where(survival.bound, -np.inf, evidence).argmax()
    error = np.hypot(survival.error, survival.error[best])
    error[best] = 0
    return Choice(evidence - evidence[best], survival.bound, error, fits, n_simulations)


def _with_priors(choice: Choice, parts: list[tuple[float, set[str]]]) -> Choice:
    information, piled = zip(*parts, strict=True)
    return replace(choice, information=np.array(information), piled=piled)


def _priors_role(fit: Fitted) -> tuple[float, set[str]]:
    """The information gained, and the parameters that pile up."""
    return _against_priors(fit.problem, fit.draws, fit.weights, fit.record["findings"])


def _priors_role_beyond(simulations: Simulations, method: Amortized) -> tuple[float, set[str]]:
    """The same, for a model whose table does not reach the data."""
    problem, latent = simulations.problem, nearest_latent(simulations, method)
    weights = np.full(len(latent), 1 / len(latent))
    caveats = posterior_caveats(problem.free, latent, weights)
    findings = [finding.plain() for caveat in caveats for finding in caveat.findings]
    return _against_priors(problem, problem.from_latent(latent), weights, findings)


def _against_priors(
    problem: Problem, draws: np.ndarray, weights: np.ndarray, findings: list[dict[str, Any]]
) -> tuple[float, set[str]]:
    piled = {finding["subject"] for finding in findings if finding["code"] == "prior_edge"}
    return information_gain([free.prior for free in problem.free], draws, weights), piled
