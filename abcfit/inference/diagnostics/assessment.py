"""From any method's posterior draws to estimates, a predictive check and a verdict."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np

from abcfit.core.findings import Finding
from abcfit.inference import weighted
from abcfit.inference.method import Fitted
from abcfit.inference.simulations import Simulations

from . import verdict
from .checks import Predictions, no_checks, predictions, predictive_check
from .estimates import Caveat, estimate_table, posterior_caveats

OwnChecks = Callable[[np.ndarray, np.ndarray], list[Finding]]
"""Takes parameter values from the posterior, and the statistics that were simulated from them."""


def interim_caveats(
    simulations: Simulations, latent: np.ndarray, weights: np.ndarray
) -> list[Caveat]:
    """The caveats of these draws. It ends the fit at once if they call for a wider prior."""
    caveats = posterior_caveats(simulations.problem.free, latent, weights)
    simulations.on_interim((one for own in caveats for one in own.findings), simulations.count)
    return caveats


def assess_posterior(
    simulations: Simulations,
    latent: np.ndarray,
    weights: np.ndarray,
    check: bool,
    *,
    findings: Sequence[Finding] = (),
    own_checks: OwnChecks = lambda values, statistics: [],
    used: Sequence[int] | np.ndarray = (),
    record: Mapping[str, Any] | None = None,
    predicted: Predictions | None = None,
) -> Fitted:
    """What `Method.fit` returns, given draws from a posterior.

    Parameters
    ----------
    simulations : Simulations
        From `context.simulations(problem)`.
    latent, weights : numpy.ndarray
        The draws, as (draws, parameters), on the scale where each prior is a standard normal, and
        their weights, which sum to 1.
    check : bool
        The context's `check`.
    findings, own_checks, record : optional
        The method's own findings, its tests of the predictions, and what run.json keeps of it.
    used : sequence of int, optional
        Which statistics steered the fit.
    predicted : Predictions, optional
        Simulations from this posterior, if the method has made them already.
    """
    problem, checks, found = simulations.problem, no_checks(), list(findings)
    values = problem.from_latent(latent)
    caveats = interim_caveats(simulations, latent, weights)
    median, lower, upper = weighted.quantiles(values, weights, [0.5, 0.025, 0.975])
    if check:
        drawn, simulated = predicted or predictions(simulations, values, weights)
        checks = predictive_check(problem, simulated)
        found += own_checks(drawn, simulated)
    checks["used"] = checks.index.isin(used)
    found = [*verdict.about_checks(problem, checks), *found]
    found += problem.model.task.about_dependence(checks)
    found += [finding for caveat in caveats for finding in caveat.findings]
    whole = {
        "n_simulations": simulations.count,
        "effective_sample_size": weighted.effective_sample_size(weights),
        **(record or {}),
        **verdict.judge(found + verdict.about_data(problem)),
    }
    estimates = estimate_table(problem.free, median, lower, upper, caveats)
    return Fitted(problem, estimates, checks, values, weights, whole)
