"""The censored likelihood and bounds from priors, against a plain Tobit model and scipy."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import optimize, special, stats

import abcfit
from abcfit.inference.diagnostics.verdict import about_data
from abcfit.inference.mle.group import Group
from abcfit.inference.resampling import Clusters
from abcfit.tasks.study import Study

from ...support.forecasters import DELTA, LOG_ODDS, cohort
from .test_mle import by_name, fitted, regression_data

LIMIT = special.logit(0.99)
CENSORED, FACE_VALUE = (LOG_ODDS.set(clipping=word) for word in ("censored", "face-value"))
INTERVALS = abcfit.MLE(200, check=False)
NAMES = ["alpha", "beta", "sigma"]


def tobit(y, mean, sd):
    return np.select(
        [y > LIMIT - 1e-9, y < 1e-9 - LIMIT],
        [stats.norm.logsf(LIMIT, mean, sd), stats.norm.logcdf(-LIMIT, mean, sd)],
        stats.norm.logpdf(y, mean, sd),
    )


def climbed(height, start, bounds=None):
    options = {"ftol": 1e-14, "gtol": 1e-9}
    found = optimize.minimize(
        lambda v: -height(v), start, method="L-BFGS-B", bounds=bounds, options=options
    )
    return found.x, -found.fun


def plain_fit(rows, start, weights=1, bounds=(None, None)):
    x, y = rows["x"].to_numpy(), rows["y"].to_numpy()
    limits = [(None, None), bounds, (1e-3, None)]
    return climbed(lambda v: np.sum(weights * tobit(y, v[0] + v[1] * x, v[2])), start, limits)


@pytest.fixture(scope="module")
def data():
    """13% of the first participant's estimates are clipped, and none of the second's."""
    people = [{"alpha": 0.3, "beta": 3.5, "sigma": 0.8}, {"beta": 0.6, "sigma": 0.3}]
    return cohort(LOG_ODDS, people, trials=60)


@settings(max_examples=12)
@given(st.floats(-2, 2), st.floats(2, 8), st.floats(np.log(0.02), np.log(5)), st.booleans())
def test_the_optimum_is_that_of_a_plain_tobit_model(alpha, beta, log_sigma, bounded):
    truth = [alpha, beta, np.exp(log_sigma)]
    data = cohort(LOG_ODDS, [dict(zip(NAMES, truth, strict=True))], sessions=2)
    model = CENSORED.prior(beta="uniform(0, 3)") if bounded else CENSORED
    result, rows = fitted(data, model), regression_data(data)
    ours = by_name(result)["p0"][NAMES].to_numpy()
    best, height = plain_fit(rows, truth, bounds=(0, 3) if bounded else (None, None))
    assert result.run["pooled"]["log_likelihood"] == pytest.approx(height, abs=1e-4)
    np.testing.assert_allclose(ours, best, atol=5e-3 * best[2])


@pytest.mark.parametrize("shared", ["beta", "sigma"])
def test_a_group_that_shares_a_value_maximises_the_joint_likelihood(data, shared):
    rows, result = regression_data(data), fitted(data, CENSORED.set(alpha=0.1).share(shared))
    x, y, second = rows["x"].to_numpy(), rows["y"].to_numpy(), rows["participant"] == "p1"

    def height(values):
        own = np.where(second, values[2], values[1])
        beta, sigma = (values[0], own) if shared == "beta" else (own, values[0])
        return tobit(y, 0.1 + beta * x, sigma).sum()

    found, own = by_name(result), "sigma" if shared == "beta" else "beta"
    best, top = climbed(height, [1, 1, 1], [(0.01, None)] * 3)
    np.testing.assert_allclose([found["p0", shared], *found[:, own]], best, rtol=1e-4)
    assert result.run["pooled"]["log_likelihood"] == pytest.approx(top)


@pytest.mark.parametrize("model", [CENSORED, FACE_VALUE], ids=["censored", "face-value"])
def test_bounds_on_every_parameter_give_the_best_point_inside_them(data, model):
    one, box = data.select("p0"), [(0.5, 2), (0, 6), (0.1, 0.5)]
    priors = {name: f"uniform{limits}" for name, limits in zip(NAMES, box, strict=True)}
    problem = abcfit.MLE().prepare(Study.of(one, model).problem("p0"))
    best, _ = climbed(lambda v: problem.log_likelihood(v[None]).sum(), [1, 1, 0.3], box)
    result = fitted(one, model.prior(**priors))
    np.testing.assert_allclose(by_name(result)["p0"][NAMES], best, rtol=1e-5)
    edges = [note.split(" edge")[0][-5:] for note in by_name(result, "note")["p0"][NAMES]]
    assert edges == ["lower", "", "upper"]


def test_a_prior_that_does_not_bind_changes_nothing(data):
    wide = LOG_ODDS.prior(alpha="normal(5, 0.1)", beta="uniform(0, 9)", sigma="lognormal(3, 0.1)")
    free, bounded = (fitted(data, model, INTERVALS) for model in (LOG_ODDS, wide))
    pd.testing.assert_frame_equal(free.draws, bounded.draws)
    assert set(by_name(bounded, "note")) == {""}


def resampled(data, model, size):
    problem = abcfit.MLE().prepare(Study.of(data, model).problem("p0"))
    clusters = Clusters.of(problem.trials, "sessions")
    weights = clusters.bootstrap(size, {}, np.random.default_rng(1))
    by_trial = weights[:, clusters.containing(np.arange(problem.trials.scored.sum()))]
    return problem, by_trial, Group([problem], [clusters]).maximise([weights])


def test_each_replicate_is_the_tobit_fit_of_its_resample(data):
    _, weights, found = resampled(data, CENSORED, 4)
    rows = regression_data(data.select("p0"))
    expected = [plain_fit(rows, [0, 3, 1], own)[0] for own in weights]
    np.testing.assert_allclose(found, expected, atol=1e-4)


def test_one_newton_step_places_each_replicate_of_a_search_at_its_optimum():
    data = cohort(DELTA, [{"learning_rate": 0.3, "sigma": 3}], trials=60)
    problem, weights, found = resampled(data, DELTA.set(clipping="censored"), 60)
    grid = np.stack(np.meshgrid(np.linspace(0.001, 0.6, 150), np.linspace(2.4, 3.8, 41)), -1)
    tops = (problem.log_likelihood(grid.reshape(-1, 2)) @ weights.T).max(axis=0)
    # A tenth of a standard error from the top, a log-likelihood is lower by 0.005.
    assert np.min((problem.log_likelihood(found) * weights).sum(axis=1) - tops) > -0.005


@pytest.mark.parametrize("datasets", [40, pytest.param(400, marks=pytest.mark.slow)])
def test_default_intervals_cover_the_truth_where_face_value_does_not(datasets):
    def coverage(model):
        model = model.prior(beta="uniform(2, 6)", sigma="loguniform(0.3, 2)").set(sessions=10)
        options = {"datasets": datasets, "method": INTERVALS, "workers": 1, "progress": False}
        found = abcfit.recover(model, trials=60, rng=1, **options).recovery
        return found.set_index("parameter").loc[["beta", "sigma"], "coverage_90"]

    lowest = 0.9 - 3 * np.sqrt(0.9 * 0.1 / datasets)
    assert coverage(FACE_VALUE).max() < lowest < coverage(LOG_ODDS).min()


@pytest.mark.parametrize("model", [LOG_ODDS, DELTA])
def test_an_estimate_does_not_depend_on_who_else_is_in_the_table(model):
    everyone = cohort(LOG_ODDS, [{"beta": 1.3, "sigma": 0.7}, {"beta": 5}], trials=100)
    alone = everyone.select("p0")
    default = by_name(fitted(alone, model))["p0"]
    assert default.equals(by_name(fitted(everyone, model))["p0"])
    assert default.equals(by_name(fitted(alone, model.set(clipping="censored")))["p0"])
    assert not default.equals(by_name(fitted(alone, model.set(clipping="face-value")))["p0"])


def test_any_other_clipping_is_refused_with_the_two_that_exist():
    with pytest.raises(abcfit.UsageError, match=r"censored.*face-value"):
        LOG_ODDS.set(clipping="auto")


@pytest.mark.parametrize("clipping", ["censored", "face-value"])
def test_only_the_likelihood_speaks_of_clipping(data, clipping):
    model = LOG_ODDS.set(clipping=clipping)
    clipped, unclipped = (Study.of(data, model).problem(one) for one in data.participants)
    (finding,) = model.log_likelihood.scale.findings(clipped.trials)
    share = (regression_data(data.select("p0"))["y"].abs() > LIMIT - 1e-9).mean()
    assert (finding.code, finding.subject) == ("clipped", clipping)
    assert finding.numbers["share"] == pytest.approx(share)
    assert not model.log_likelihood.scale.findings(unclipped.trials)
    # All that an ABC fit says of the data.
    assert about_data(clipped) == about_data(unclipped)


@pytest.mark.parametrize(("model", "trust"), [(LOG_ODDS, "caution"), (FACE_VALUE, "poor")])
def test_a_fit_is_poor_if_the_censored_estimate_is_outside_its_interval(model, trust):
    (fit,) = fitted(cohort(LOG_ODDS, [{"beta": 5}]), model, INTERVALS).run["fits"]
    assert fit["trust"] == trust  # a fit that was not checked is never good
    assert ("face_value" in [one["code"] for one in fit["findings"]]) == (trust == "poor")


def test_choices_in_place_of_probabilities_are_refused(data):
    table = data.original.assign(estimate=data.original["estimate"].astype(float).round())
    with pytest.raises(abcfit.FitError, match="at the ends of the scale"):
        fitted(abcfit.read(table), LOG_ODDS.set(trials="all"))


def test_likelihoods_that_treat_clipping_differently_are_not_compared(data):
    with pytest.raises(abcfit.UsageError, match="the same clipping"):
        abcfit.compare(data, {"a": LOG_ODDS, "b": FACE_VALUE}, rng=1, progress=False)
