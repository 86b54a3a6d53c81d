"""Functions that run without an error, and would give a wrong fit."""

import numpy as np
import pytest
from scipy import stats

import abcfit
from abcfit import UsageError
from abcfit.execution import runs
from abcfit.tasks.study import Study

from .test_verbs import DATA, density, gaussian, noisy


def bound(model):
    return runs.bind(Study.of(DATA, model))


def reseeded(mean, n_trials):
    np.random.seed(42)  # noqa: NPY002
    return stats.norm.rvs(mean, size=n_trials)


def with_a_default_seed(mean, n_trials, seed=0):
    return noisy(mean, n_trials, np.random.default_rng(seed))


def noiseless(mean, n_trials):
    return np.full(n_trials, mean)


@pytest.mark.parametrize("simulate", [reseeded, with_a_default_seed, noiseless])
def test_a_simulator_that_ignores_the_seed_is_refused(simulate):
    with pytest.raises(UsageError, match="the same result from every seed"):
        abcfit.fit(DATA, gaussian(simulate))


def unseeded_when_high(mean, n_trials, rng):
    return noisy(mean, n_trials, np.random.default_rng() if mean > 0.5 else rng)


@pytest.mark.parametrize(
    ("job", "options"),
    [
        ("simulator", {"simulate": unseeded_when_high}),
        ("likelihood", {"log_likelihood": lambda y, mean: density(y, stats.norm.rvs(mean))}),
        ("summaries", {"summaries": lambda y: {"jittered": stats.norm.rvs(y.mean())}}),
    ],
)
def test_randomness_that_escapes_the_seed_is_refused(job, options):
    with pytest.raises(UsageError, match=f"The {job} of .* two different results"):
        bound(gaussian(**options))


@pytest.mark.parametrize(
    ("likelihood", "message"),
    [
        (lambda y, mean: -density(y, mean), "not its negative"),
        (lambda y, mean: np.exp(density(y, mean)), "returns probabilities"),
    ],
)
def test_what_is_no_log_likelihood_is_refused(likelihood, message):
    with pytest.raises(UsageError, match=message):
        bound(gaussian(log_likelihood=likelihood))


@pytest.mark.parametrize("prior_sd", [1e-3, 0.1, 1, 100])
@pytest.mark.parametrize("sd", [0.01, 0.3, 1])
def test_a_right_likelihood_passes_however_little_the_data_say(sd, prior_sd):
    model = gaussian(
        lambda mean, n_trials, rng: rng.normal(mean, sd, n_trials),
        f"normal(0, {prior_sd})",
        log_likelihood=lambda y, mean: stats.norm.logpdf(y, mean, sd),
    )
    problems, failures = bound(model)
    assert problems and not failures
