"""Allowing for sessions that disagree more than a posterior does, by the infinitesimal jackknife.

A parameter's posterior covariance with a session's log-likelihood is that session's pull on its
mean. The squared pulls add up to the variance that a bootstrap of sessions would find.
"""

import numpy as np
from scipy import stats

from abcfit.core.findings import CAUTION, Finding
from abcfit.core.problem import Problem
from abcfit.inference.resampling import Clusters
from abcfit.messages import listed

_DRAWS, _FALSE_ALARM, _NOTABLE = 400, 0.01, 1.3


def allow_for_sessions(problem: Problem, draws: np.ndarray) -> tuple[np.ndarray, list[Finding]]:
    """If they clearly do, the latent `draws` are spread about their mean to that variance."""
    clusters = Clusters.of(problem.trials, "sessions")
    if not problem.likelihood.scale.checks_sessions or len(clusters) < 2:
        return draws, []
    latent = draws[:: max(1, len(draws) // _DRAWS)]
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
        return draws, []
    # The variance is itself an estimate, from few sessions.
    factors = np.fmax(ratios * stats.t.isf(0.025, degrees) / stats.norm.isf(0.025), 1)
    centre = draws.mean(axis=0)
    template = (
        f"The {clusters.kind} disagree on {{subject}} up to {{ratio:.1f}} times as much as the "
        "model allows. The posterior was spread to cover that, so it describes an average session."
    )
    numbers = {"ratio": float(max(narrow.values()))}
    finding = Finding("sessions_differ", CAUTION, template, listed(list(narrow)), numbers)
    return centre + factors * (draws - centre), [finding]
