"""How much of each model's evidence its priors decide."""

from collections.abc import Sequence

import numpy as np

from abcfit.core.problem import Problem
from abcfit.inference.diagnostics.estimates import posterior_caveats
from abcfit.inference.information import information_gain
from abcfit.inference.method import Evidence, Fitted


def priors_role(
    problems: Sequence[Problem], evidence: Evidence
) -> tuple[np.ndarray, list[dict[str, bool]]]:
    """Each model's KL(posterior || prior), and whether each parameter that piles up is main."""
    information, edges, nearest = [], [], iter(evidence.nearest)
    for problem, fit in zip(problems, evidence.fits, strict=True):
        if isinstance(fit, Fitted):
            free, draws, weights = fit.problem.free, fit.draws, fit.weights
            findings = fit.record["findings"]
        else:
            free, latent = problem.free, next(nearest)
            draws, weights = problem.from_latent(latent), np.full(len(latent), 1 / len(latent))
            caveats = posterior_caveats(free, latent, weights)
            findings = [finding.plain() for caveat in caveats for finding in caveat.findings]
        piled = {finding["subject"] for finding in findings if finding["code"] == "prior_edge"}
        information.append(information_gain([one.prior for one in free], draws, weights))
        edges.append({one.name: not one.parameter.nuisance for one in free if one.name in piled})
    return np.array(information), edges
