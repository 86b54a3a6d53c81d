"""Errors that persist: the filter, its simulator, and which methods fit them."""

from dataclasses import replace

import numpy as np
import pytest
from scipy import special, stats

import abcfit
from abcfit.simulators.forecast.persistence import persistent_log_density
from abcfit.tasks.study import Study

from ..define.test_comparable import COPY
from ..support.forecasters import DELTA, cohort

QUIET = {"rng": 1, "workers": 1, "progress": False}


def on_a_fine_grid(noise, side, kept):
    """The plain forward filter, by Simpson's rule."""
    values, weights, result = np.zeros(1), np.ones(1), []
    for limit, sign, correlation in zip(noise, side, kept, strict=True):
        points = limit + sign * np.linspace(0, 12, 601) if sign else np.array([limit])
        widths = np.r_[1, np.tile([4, 2], 300)[:-1], 1] * 0.02 / 3 if sign else 1
        step = stats.norm(correlation * values, np.sqrt(1 - correlation**2))
        masses = step.pdf(points[:, None]) @ weights * widths
        result.append(np.log(masses.sum()))
        values, weights = points, masses / masses.sum()
    return result


@pytest.mark.parametrize("correlation", [0, 0.5, 0.9, 0.98])
def test_the_filter_matches_a_plain_one_through_runs_of_censored_trials(correlation):
    rng = np.random.default_rng(1)
    kept = np.where(np.arange(90) % 30, correlation, 0.0)
    noise = np.zeros(90)
    for trial, share in enumerate(kept):
        noise[trial] = share * noise[trial - 1] + np.sqrt(1 - share**2) * rng.normal()
    centre = 1.5 * np.sin(np.arange(90) / 7)
    side = np.sign(noise - centre) * (np.abs(noise - centre) > 0.7)
    noise = np.clip(noise, centre - 0.7, centre + 0.7)
    assert min(np.sum(side == value) for value in (-1, 0, 1)) > 8
    found = persistent_log_density(noise[None], side, kept[None])[0]
    np.testing.assert_allclose(found, on_a_fine_grid(noise, side, kept), atol=2e-3)


def test_two_censored_trials_have_their_orthants_probability():
    found = persistent_log_density(np.zeros((1, 2)), np.array([1.0, -1]), np.array([[0, 0.6]]))
    assert np.exp(found.sum()) == pytest.approx(0.25 - np.arcsin(0.6) / (2 * np.pi))


def test_the_likelihood_is_multivariate_normal_across_sessions_holds_and_gaps():
    table = abcfit.simulate(DELTA.set(sessions=3, hold=0.4, sigma=0.3), trials=40, rng=1)
    table["estimate"] = table["estimate"].mask(table.index % 13 > 10)
    model = DELTA.set(learning_rate=0.1, sigma=0.4, hold=0, responsiveness=0)
    problem = Study.of(data := abcfit.read(table), model).problem(data.participants[0])
    scored, arguments = problem.trials.scored, problem.arguments(np.array([[0.7]]))
    clock = np.cumsum(scored | table["estimate"].isna().to_numpy())[scored]
    session = table["session"].to_numpy()[scored]
    covariance = 0.16 * 0.7 ** np.abs(clock - clock[:, None]) * (session == session[:, None])
    mean = problem.likelihood.predictor(problem.trials, arguments)[0]
    target = special.logit(problem.trials.responses["estimate"][scored].astype(float))
    expected = stats.multivariate_normal(mean, covariance).logpdf(target)
    assert problem.log_likelihood(np.array([[0.7]])).sum() == pytest.approx(expected)


@pytest.mark.parametrize("hold", [0, 0.6])
def test_simulations_have_the_likelihoods_innovations(hold):
    """With gaps, short sessions and varying parameters."""
    model = DELTA.vary(persistence="block", sigma="block").set(
        learning_rate=0.05,
        hold=hold,
        responsiveness=0,
        **{"persistence[a]": 0.9, "persistence[b]": 0.4, "sigma[a]": 0.2, "sigma[b]": 0.5},
    )
    table = abcfit.simulate(DELTA.set(sessions=200), trials=50, rng=1)
    table["block"] = np.where(table.index // 7 % 2, "a", "b")
    table["estimate"] = table["estimate"].mask(table.index % 11 > 8)
    template = Study.of(data := abcfit.read(table), model).problem(data.participants[0])
    simulated = template.simulate(nothing := np.empty((1, 0)), np.random.default_rng(2))
    problem = template.with_responses("new", {"estimate": simulated["estimate"][0]})
    trials, arguments = problem.trials, problem.arguments(nothing)
    # Each density's peak is its value where the noise is 0 throughout.
    exact = trials.responses["estimate"].astype(float)
    exact[trials.scored] = special.expit(problem.likelihood.predictor(trials, arguments)[0])
    noiseless = replace(trials, responses={"estimate": exact})
    squared = 2 * (problem.likelihood(noiseless, arguments) - problem.log_likelihood(nothing))
    assert stats.kstest(squared[0], stats.chi2(1).cdf).pvalue > 1e-3


def test_a_trace_of_persistence_is_nearly_none():
    table = abcfit.simulate(DELTA.set(hold=0.3, sigma=3), trials=200, rng=1)
    problem = Study.of(data := abcfit.read(table), DELTA).problem(data.participants[0])
    rows = [np.array([[0.1, 2, 0.3, persistence, 0]]) for persistence in (0, 1e-9)]
    assert problem.censored.sum() > 10
    np.testing.assert_allclose(*map(problem.log_likelihood, rows), atol=1e-6)
    simulated = [problem.simulate(row, np.random.default_rng(1))["estimate"] for row in rows]
    np.testing.assert_allclose(*simulated, rtol=1e-5)


def test_a_seed_gives_the_same_person_with_and_without_the_parameter_set():
    models = DELTA, DELTA.set(persistence=0)
    assert abcfit.simulate(models[0], trials=50, rng=1).equals(
        abcfit.simulate(models[1], trials=50, rng=1)
    )


@pytest.fixture(scope="module")
def data():
    return cohort(DELTA, [{"persistence": 0.7}], sessions=4, trials=100)


def codes(result):
    return [finding["code"] for finding in result.run["fits"][0]["findings"]]


@pytest.mark.parametrize(
    ("model", "method", "is_fitted"),
    [
        (DELTA, abcfit.MCMC(), True),
        (DELTA, abcfit.MLE(bootstrap=100, resample="trials"), True),
        (DELTA, abcfit.MLE(bootstrap=100), False),
        (DELTA.prior(persistence="uniform(0, 0.9)"), abcfit.MLE(bootstrap=100), True),
    ],
)
def test_it_is_fitted_wherever_sessions_are_not_resampled(data, model, method, is_fitted):
    result = abcfit.fit(data, model, method, **QUIET)
    estimates = result.estimates.set_index("parameter")["estimate"]
    assert ("persistence" in estimates) == is_fitted
    assert not {"persistent_errors", "sessions_differ"} & set(codes(result))
    if is_fitted:
        assert estimates["persistence"] == pytest.approx(0.7, abs=4 * np.sqrt(0.51 / 400))


def test_a_fixed_persistence_enters_the_maximum(data):
    model, method = DELTA.set(persistence=0.3), abcfit.MLE(bootstrap=0, check=False)
    best = abcfit.fit(data, model, method, **QUIET).estimates["estimate"].to_numpy()
    problem = Study.of(data, model).problem("p0")
    nearby = best * (1 + 0.02 * np.array([[0, 0], [0, 1], [0, -1], [1, 0], [-1, 0]]))
    assert problem.log_likelihood(nearby).sum(axis=1).argmax() == 0


@pytest.mark.parametrize("model", [DELTA.set(persistence=0), COPY], ids=["fixed", "a user's"])
def test_a_posterior_that_overlooks_it_is_cautioned(data, model):
    result = abcfit.fit(data, model, abcfit.MCMC(effective_draws=100), **QUIET)
    assert "persistent_errors" in codes(result)


@pytest.mark.parametrize("method", [abcfit.MCMC(), abcfit.MLE(resample="trials")])
def test_held_estimates_are_not_taken_for_new_ones(method):
    data = abcfit.read(abcfit.simulate(DELTA.set(hold=0.8), trials=300, rng=1))
    with pytest.raises(abcfit.FitError, match="only repeat the one before"):
        abcfit.fit(data, DELTA.set(trials="all"), method, **QUIET)


def test_a_posterior_is_spread_by_as_much_as_its_sessions_disagree():
    table = cohort(DELTA, [{"sigma": 0.3}], sessions=10, trials=100).original
    loud = cohort(DELTA, [{"sigma": 0.6}], sessions=10, trials=100).original
    data = abcfit.read(table.where(table["session"].astype(int) % 2 == 0, loud))
    result = abcfit.fit(data, DELTA, "mcmc", **QUIET)
    [found] = (one for one in result.run["fits"][0]["findings"] if one["code"] == "sessions_differ")
    resampled = abcfit.fit(data, DELTA, abcfit.MLE(check=False), **QUIET).draws["sigma"].std()
    expected = resampled * np.sqrt(10 / 9) * stats.t.isf(0.025, 9) / 1.96
    assert "sigma" in found["subject"] and found["numbers"]["ratio"] > 2
    assert result.draws["sigma"].std() == pytest.approx(expected, rel=0.2)
