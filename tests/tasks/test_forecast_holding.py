"""Adjusting once the forecast has moved away: the simulator, the likelihood and the methods."""

import numpy as np
import pytest
from scipy import special, stats

import abcfit
from abcfit.tasks.study import Study

from ..support.forecasters import DELTA, LOG_ODDS

QUIET = {"rng": 1, "workers": 1, "progress": False}
TRUTH = {"learning_rate": 0.1, "sigma": 0.4, "hold": 0.9, "persistence": 0.5, "responsiveness": 2}
NOTHING = np.empty((1, 0))


def problem_of(table, model):
    return Study.of(data := abcfit.read(table), model).problem(data.participants[0])


def chances_of_holding(table):
    """Plainly, with whether each estimate was held."""
    rows = []
    for _, session in table.groupby("session"):
        forecast, standing = 0.5, np.nan
        for outcome, estimate in zip(session["outcome"], session["estimate"], strict=True):
            if not np.isnan(estimate + standing):
                gap = abs(np.clip(forecast, 0.01, 0.99) - standing)
                rows.append((0.9 * np.exp(-2 * gap), estimate == standing))
            standing = standing if np.isnan(estimate) else estimate
            forecast += 0.1 * (outcome - forecast)
    chance, held = np.transpose(rows)
    return chance, held.astype(bool)


@pytest.fixture(scope="module")
def table():
    return abcfit.simulate(DELTA.set(**TRUTH, sessions=6, true_hazard=0.02), trials=500, rng=1)


def test_simulations_hold_as_the_equation_says(table):
    chance, held = chances_of_holding(table)
    for part in np.array_split(np.argsort(chance), 3):
        error = np.sqrt(np.sum(chance[part] * (1 - chance[part])))
        assert held[part].sum() == pytest.approx(chance[part].sum(), abs=4 * error)


def test_the_likelihood_adds_the_timing_against_holding_at_random_in_each_session(table):
    table = table.assign(estimate=table["estimate"].mask(table.index % 13 > 10))
    on, off = (problem_of(table, DELTA.set(**TRUTH | {"responsiveness": k})) for k in (2, 0))
    added = (on.log_likelihood(NOTHING) - off.log_likelihood(NOTHING))[0]
    rate = chances_of_holding(table)[1].mean()
    for session, rows in table.groupby("session"):
        chance, held = chances_of_holding(rows)
        expected = stats.bernoulli.logpmf(held, chance) - stats.bernoulli.logpmf(held, rate)
        own = table["session"].to_numpy()[on.trials.scored] == session
        assert added[own].sum() == pytest.approx(expected.sum(), abs=1e-4)


def test_without_it_the_likelihood_is_the_papers(table):
    model = DELTA.set(**TRUTH | {"responsiveness": 0, "persistence": 0}, clipping="face-value")
    problem = problem_of(table, model)
    forecast = problem.likelihood.predictor(problem.trials, problem.arguments(NOTHING))
    reported = special.logit(table["estimate"].clip(0.01, 0.99).to_numpy(float))
    expected = stats.norm.logpdf(reported[problem.trials.scored], forecast, 0.4)
    np.testing.assert_allclose(problem.log_likelihood(NOTHING), expected, atol=1e-5)


@pytest.mark.parametrize(
    ("model", "method", "fitted"),
    [
        (LOG_ODDS, abcfit.MCMC(), {"hold", "responsiveness"}),
        (LOG_ODDS.set(responsiveness=0), abcfit.MCMC(), set()),
        (LOG_ODDS, abcfit.MLE(), set()),
        (LOG_ODDS.prior(responsiveness="uniform(0, 1)"), abcfit.MLE(), {"hold", "responsiveness"}),
    ],
)
def test_hold_enters_a_likelihood_only_with_it(table, model, method, fitted):
    free = {free.name for free in method.prepare(problem_of(table, model)).free}
    assert free & {"hold", "responsiveness"} == fitted


def test_a_maximums_check_simulates_the_dependence_that_its_bootstrap_allows_for(table):
    method, data = abcfit.MLE(bootstrap=100), abcfit.read(table)
    models = DELTA, DELTA.set(persistence=0, responsiveness=0)
    whole, plain = (abcfit.fit(data, model, method, **QUIET) for model in models)
    assert whole.estimates["estimate"].equals(plain.estimates["estimate"])
    assert not whole.checks["flagged"].any()
    missed = " ".join(plain.checks["statistic"][plain.checks["flagged"]])
    assert "lag-1" in missed and "excess gap" in missed
