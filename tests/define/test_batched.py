"""A simulator that makes many data sets in one call."""

import numba
import numpy as np
import pytest

import abcfit
from abcfit import UsageError

from .test_definition import numbers, problem_of, simulated
from .test_verbs import DATA, QUICK, QUIET, Y, density, gaussian


def noisy(mean, n_simulations, n_trials, rng):
    return mean + rng.standard_normal((n_simulations, n_trials))


def test_a_fit_finds_the_exact_posterior():
    draws = abcfit.fit(DATA, gaussian(noisy, batched=True), QUICK, **QUIET).draws
    mean, sd, weights = np.nansum(Y) / 13, 13**-0.5, draws["weight"]
    error = np.sqrt(np.sum(weights**2))
    assert np.average(draws["mean"], weights=weights) == pytest.approx(mean, abs=4 * sd * error)
    spread = np.cov(draws["mean"], aweights=weights) ** 0.5
    assert spread == pytest.approx(sd, rel=4 * error / 2**0.5)


def test_its_likelihood_is_batched_too():
    model = gaussian(noisy, batched=True, log_likelihood=lambda y, mean: density(y, mean[:, :1]))
    fit = abcfit.fit(DATA, model, abcfit.MLE(bootstrap=0), **QUIET)
    assert fit.estimates["estimate"].item() == pytest.approx(np.nanmean(Y), abs=1e-2)


@pytest.mark.parametrize("prepare", [lambda function: function, numba.njit], ids=["plain", "numba"])
def test_each_row_gets_its_own_values_and_each_session_restarts(prepare):
    def counting(mean, n_trials):
        return mean + np.arange(n_trials)

    model = numbers(prepare(counting), batched=True)
    problem = problem_of(model, {"session": list("aaabb"), "y": [0, None, 1, 2, 3]})
    found = problem.simulate(np.array([[10.0], [20.0]]), np.random.default_rng(0))["y"]
    np.testing.assert_array_equal(found, [[10, np.nan, 12, 10, 11], [20, np.nan, 22, 20, 21]])


def test_a_parameter_varies_within_a_session_only_if_that_is_declared():
    frame = {"block": list("abab"), "y": [0, 1, 2, 3]}
    declared = numbers(lambda mean: mean, batched=True, per_trial="mean").vary(mean="block")
    assert simulated(problem_of(declared, frame), 1, 2)["y"].tolist() == [[1, 2, 1, 2]]
    first = numbers(lambda mean, n_trials: mean[:, :1] + np.zeros(n_trials), batched=True)
    with pytest.raises(UsageError, match=r"per_trial=\['mean'\]"):
        simulated(problem_of(first.vary(mean="block"), frame), 1, 2)


def partly_shared(mean, n_simulations, n_trials, rng):
    return noisy(mean, n_simulations, n_trials, rng) + rng.normal(0, 0.6, n_trials)


@pytest.mark.parametrize(
    ("simulate", "message"),
    [
        (lambda mean, n_trials, rng: mean + rng.standard_normal(n_trials), "share noise"),
        (partly_shared, "share noise"),
        (lambda mean, n_trials, rng: rng.standard_normal(n_trials), r"shape \(2, 13\)"),
    ],
)
def test_what_is_no_batch_of_separate_simulations_is_refused(simulate, message):
    with pytest.raises(UsageError, match=message):
        abcfit.fit(DATA, gaussian(simulate, batched=True), QUICK, **QUIET)


@pytest.mark.parametrize(
    "noise",
    [
        lambda rng, size: rng.standard_cauchy(size),
        lambda rng, size: rng.random(size) < 0.002,
        lambda rng, size: rng.standard_normal((size[0], 1)) + np.zeros(size),
    ],
    ids=["heavy tails", "rare events", "one draw for a whole data set"],
)
def test_separate_noise_of_any_shape_passes(noise):
    def simulate(mean, n_simulations, n_trials, rng):
        return mean + noise(rng, (n_simulations, n_trials))

    assert len(abcfit.simulate(gaussian(simulate, batched=True), trials=13, rng=1)) == 13
