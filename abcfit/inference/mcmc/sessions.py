"""Whether sessions disagree more than a posterior allows, by the infinitesimal jackknife.

A parameter's posterior covariance with a session's log-likelihood is that session's pull on its
mean. The squared pulls add up to the variance that a bootstrap of sessions would find.
"""

import numpy as np
from scipy import stats

from abcfit.core.findings import CAUTION, Finding
from abcfit.core.problem import Problem
from abcfit.inference.resampling import Clusters
from abcfit.messages import listed, option

_DRAWS, _FALSE_ALARM, _NOTABLE = 400, 0.01, 1.3


def about_sessions(problem: Problem, latent: np.ndarray) -> list[Finding]:
    clusters = Clusters.of(problem.trials, "sessions")
    if not problem.likelihood.scale.checks_sessions or len(clusters) < 2:
        return []
    latent = latent[:: max(1, len(latent) // _DRAWS)]
    chunks = np.array_split(problem.from_latent(latent), 20)
    heights = np.vstack([clusters.sums(problem.log_likelihood(chunk)) for chunk in chunks])
    pulls = stats.zscore(latent).T @ (heights - heights.mean(axis=0)) / len(latent)
    ratios, degrees = np.sqrt(len(clusters) * pulls.var(axis=1, ddof=1)), len(clusters) - 1
    limit = max(np.sqrt(stats.chi2.isf(_FALSE_ALARM / len(ratios), degrees) / degrees), _NOTABLE)
    narrow = {
        free.name: ratio
        for free, ratio in zip(problem.free, ratios, strict=True)
        if ratio > limit and not free.parameter.nuisance
    }
    if not narrow:
        return []
    template = (
        f"The {clusters.kind} disagree on {{subject}} more than the model allows, so intervals "
        f"should be up to {{ratio:.1f}} times as wide. {option('method', 'mle')} resamples them, "
        "which allows for that."
    )
    numbers = {"ratio": float(max(narrow.values()))}
    return [Finding("sessions_differ", CAUTION, template, listed(list(narrow)), numbers)]
