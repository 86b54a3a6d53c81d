"""Maximum likelihood against statsmodels, scipy and dense grids."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from scipy import optimize, stats

import abcfit
from abcfit.inference.mle.group import Group
from abcfit.inference.resampling import Clusters, tail_probability
from abcfit.tasks.study import Study

from ...support import forecasters
from ...support.forecasters import cohort, scored_by

# Least squares is the oracle here. test_censoring.py has the rest.
LOG_ODDS, DELTA, PTN = (
    model.set(clipping="face-value")
    for model in (forecasters.LOG_ODDS, forecasters.DELTA, forecasters.PTN)
)
POINT = abcfit.MLE(bootstrap=0, check=False)


def fitted(data, model, method=POINT, **options):
    return abcfit.fit(data, model, method, rng=1, progress=False, **options)


def by_name(result, column="estimate"):
    return result.estimates.set_index(["participant", "parameter"])[column]


def regression_data(data):
    parts = []
    for participant in data.participants:
        problem = Study.of(data, LOG_ODDS).problem(participant)
        arguments = problem.arguments(np.ones((1, len(problem.free))))
        form, trials = LOG_ODDS.log_likelihood, problem.trials
        part = {"x": form.predictor(trials, arguments)[0], "y": form.target(trials)}
        part["session"] = np.cumsum(trials.session_start)[trials.scored]
        parts.append(pd.DataFrame(part).assign(participant=participant))
    return pd.concat(parts, ignore_index=True)


@pytest.fixture(scope="module")
def data():
    people = [{"alpha": 0.3, "beta": 0.6, "sigma": 0.4}, {"beta": 1.4, "sigma": 0.9}]
    return cohort(LOG_ODDS, people)


def test_the_closed_form_is_ordinary_least_squares(data):
    result = fitted(data, LOG_ODDS)
    for record, (name, rows) in zip(
        result.run["fits"], regression_data(data).groupby("participant"), strict=True
    ):
        ols = sm.OLS(rows["y"], sm.add_constant(rows["x"])).fit()
        expected = [*ols.params, np.sqrt(ols.ssr / ols.nobs)]
        np.testing.assert_allclose(by_name(result)[name][["alpha", "beta", "sigma"]], expected)
        assert record["log_likelihood"] == pytest.approx(ols.llf)
        assert record["bic"] == pytest.approx(ols.bic + np.log(ols.nobs))  # it does not count sigma


def test_shared_and_individual_parameters_maximise_the_joint_likelihood(data):
    result, rows = fitted(data, LOG_ODDS.set(alpha=0.1).share("beta")), regression_data(data)
    second = (rows["participant"] == "p1").to_numpy()

    def depth(values):
        sd = np.exp(np.where(second, values[2], values[1]))
        return -stats.norm.logpdf(rows["y"], 0.1 + values[0] * rows["x"], sd).sum()

    best = optimize.minimize(depth, [1, 0, 0])
    found = by_name(result)
    ours = [found["p0", "beta"], *np.log(found[:, "sigma"])]
    np.testing.assert_allclose(ours, best.x, atol=1e-5)
    assert found["p0", "beta"] == found["p1", "beta"]
    assert result.run["pooled"]["bic"] == pytest.approx(2 * best.fun + 3 * np.log(len(rows)))


def test_a_varied_parameter_is_a_regression_with_an_interaction(data):
    late = data.frame["session"].astype(int) > 4
    varied = abcfit.read(data.original.assign(half=np.where(late, "late", "early"))).select("p0")
    rows = regression_data(varied).eval("late = session > 4")
    design = np.column_stack([rows.x**0, rows.x * ~rows.late, rows.x * rows.late])
    found = by_name(fitted(varied, LOG_ODDS.vary(beta="half")))["p0"]
    expected = sm.OLS(rows["y"], design).fit().params
    np.testing.assert_allclose(found[["alpha", "beta[early]", "beta[late]"]], expected)


def test_a_likelihood_with_no_known_form_gives_the_same_optimum(data):
    opaque = scored_by(LOG_ODDS.log_likelihood, LOG_ODDS)
    one = data.select("p1")
    np.testing.assert_allclose(
        by_name(fitted(one, opaque)), by_name(fitted(one, LOG_ODDS)), atol=2e-3
    )


def test_a_prior_bounds_the_search_but_does_not_enter_the_likelihood(data):
    one = data.select("p1")
    free, leaning = (fitted(one, m) for m in (LOG_ODDS, LOG_ODDS.prior(beta="normal(1, 0.2)")))
    assert leaning.run["pooled"]["bic"] == pytest.approx(free.run["pooled"]["bic"], abs=1e-2)
    bounded = fitted(one, LOG_ODDS.prior(beta="uniform(0, 1)"))
    assert by_name(bounded)["p1", "beta"] == pytest.approx(1, abs=1e-3)
    assert "upper edge" in by_name(bounded, "note")["p1", "beta"]


def profile(problem, points):
    """The log-likelihood with sigma at its best, for rows of the other parameters."""
    form = problem.model.log_likelihood
    arguments = problem.arguments(np.column_stack([points, np.ones(len(points))]))
    errors = form.target(problem.trials) - form.predictor(problem.trials, arguments)
    return stats.norm.logpdf(errors, scale=np.sqrt(np.mean(errors**2, 1, keepdims=True))).sum(1)


def test_no_point_of_a_dense_grid_beats_the_search_over_an_integer():
    data = cohort(DELTA, [{"learning_rate": 0.06, "sigma": 0.8}])
    problem = abcfit.MLE().prepare(Study.of(data, PTN).problem("p0"))
    grid = np.stack(np.meshgrid(np.arange(1, 81), np.linspace(0, 0.3, 61)), axis=-1).reshape(-1, 2)
    heights, result = profile(problem, grid), fitted(data, PTN)
    assert result.run["pooled"]["log_likelihood"] >= heights.max() - 1e-6
    assert by_name(result)["p0", "window"] == grid[heights.argmax(), 0]


def test_resamples_of_a_smooth_group_reach_the_maximum_that_scipy_finds():
    people = [{"alpha": 0.3, "persistence": 0.6}, {"sigma": 0.3, "persistence": 0.3}]
    study = Study.of(cohort(LOG_ODDS, people, 2, 100), LOG_ODDS.set(hazard=0.02).share("beta"))
    problems = [study.problem(who).for_likelihood() for who in ("p0", "p1")]
    group = Group(problems, [Clusters.of(one.trials, "trials") for one in problems])
    rng, start = np.random.default_rng(1), group.maximise()[0]
    weights = [member.clusters.bootstrap(60, {}, rng) for member in group.members]

    def depth(values, resample):
        return -sum(
            member.problem.log_likelihood(values[None, member.quantities])[0] @ own[resample]
            for member, own in zip(group.members, weights, strict=True)
        )

    for resample, ours in enumerate(group.maximise(weights, start)[:3]):
        best = optimize.minimize(depth, ours, (resample,), "Nelder-Mead").fun
        assert depth(ours, resample) < best + 0.02 < depth(start, resample)


def test_individual_searches_alternate_with_a_shared_value():
    data = cohort(DELTA, [{"learning_rate": 0.05, "sigma": 0.3}, {"learning_rate": 0.2}])
    apart, together = fitted(data, DELTA), fitted(data, DELTA.share("sigma"))
    # Least squares does not depend on sigma, so the rates stay, and the variances are pooled.
    rates = [by_name(result)[:, "learning_rate"] for result in (apart, together)]
    np.testing.assert_allclose(*rates, rtol=2e-3)
    counts = [record["n_scored"] for record in apart.run["fits"]]
    variance = np.average(by_name(apart)[:, "sigma"] ** 2, weights=counts)
    np.testing.assert_allclose(by_name(together)[:, "sigma"] ** 2, variance, rtol=1e-4)


@pytest.mark.parametrize("resample", ["sessions", "trials"])
def test_the_bootstrap_agrees_with_robust_standard_errors(data, resample):
    one = data.select("p0")
    draws = fitted(one, LOG_ODDS.set(persistence=0), abcfit.MLE(4000, resample, check=False)).draws
    rows = regression_data(one)
    groups = rows["session"] if resample == "sessions" else rows.index
    robust = sm.OLS(rows["y"], sm.add_constant(rows["x"])).fit(
        cov_type="cluster", cov_kwds={"groups": groups, "use_correction": False}
    )
    # With 8 clusters the two agree only to first order.
    tolerance = 0.25 if resample == "sessions" else 4 / np.sqrt(2 * 4000)
    np.testing.assert_allclose(draws[["alpha", "beta"]].std(), robust.bse, rtol=tolerance)


def test_shared_candidates_place_each_replicate_at_its_own_optimum():
    data = cohort(DELTA, [{"learning_rate": 0.1, "sigma": 0.6}])
    problem = abcfit.MLE().prepare(Study.of(data, DELTA).problem("p0"))
    group = Group([problem], [Clusters.of(problem.trials, "sessions")])
    clusters = group.members[0].clusters
    weights = clusters.bootstrap(300, {}, np.random.default_rng(1))
    found = group.maximise([weights])[:, 0]
    grid, form = np.linspace(0.08, 0.12, 2001), DELTA.log_likelihood
    predicted = form.predictor(problem.trials, problem.arguments(np.column_stack([grid, grid])))
    exact = grid[
        (clusters.sums((form.target(problem.trials) - predicted) ** 2) @ weights.T).argmin(0)
    ]
    assert np.abs(found - exact).max() < 0.1 * exact.std()


def test_replicates_stay_apart_under_a_sharp_likelihood():
    model = abcfit.model("quasi-bayes").set(timing="before", clipping="face-value")
    data = cohort(model, [{"q": 0.7, "hazard": 0.02, "sigma": 0.02}])
    problem = abcfit.MLE().prepare(Study.of(data, model).problem("p0"))
    clusters = Clusters.of(problem.trials, "sessions")
    group, weights = (
        Group([problem], [clusters]),
        clusters.bootstrap(200, {}, np.random.default_rng(1)),
    )
    found = group.maximise([weights], group.maximise()[0])
    polished = group.maximise([weights[:4]])  # few resamples each get their own Nelder-Mead
    assert (np.abs(found[:4] - polished) < 0.2 * found.std(axis=0)).all()


@pytest.mark.parametrize("people", [60, pytest.param(600, marks=pytest.mark.slow)])
def test_intervals_cover_the_truth_although_sessions_differ(people):
    data = cohort(LOG_ODDS, [{"alpha": 0, "beta": 1, "sigma": 0.5}] * people, trials=40)
    table = data.original.copy()
    mood = table.groupby(["participant", "session"]).ngroup()
    shift = np.random.default_rng(2).normal(0, 0.2, mood.max() + 1)[mood]
    table["estimate"] = stats.logistic.cdf(stats.logistic.ppf(table["estimate"]) + shift)

    def coverage(resample):
        method = abcfit.MLE(400, resample, check=False)
        result = fitted(abcfit.read(table), LOG_ODDS.set(persistence=0), method)
        return result.estimates.query("parameter == 'alpha'").eval("lower < 0 < upper").mean()

    lowest = 0.95 - 3 * np.sqrt(0.95 * 0.05 / people)
    assert coverage("trials") < lowest < coverage("sessions")


def test_a_single_session_falls_back_to_blocks_and_is_reported(tmp_path):
    data = cohort(DELTA, [{}], sessions=1, trials=600)
    result = fitted(data, DELTA, None)
    assert result.run["settings"]["method"]["name"] == "mle"
    assert result.run["fits"][0]["resampled"] == "12 contiguous blocks"
    assert abcfit.load(result.save(tmp_path / "fit")) == result
    assert "contiguous blocks" in (tmp_path / "fit" / "report.html").read_text()
    trials = Study.of(data, DELTA).problem("p0").trials
    assert np.ptp(Clusters.of(trials, "sessions").sums(np.ones(trials.scored.sum()))) <= 1


def by_session(levels, **options):
    table = cohort(LOG_ODDS, [{"sigma": 0.3}], sessions=len(levels), **options).original
    return abcfit.read(table.assign(block=[levels[int(s) - 1] for s in table["session"]]))


@pytest.mark.parametrize("levels", ["aaaaaab", "aaabbb", "aaaaabbbbb"])
def test_a_level_that_few_sessions_have_gets_a_true_interval(levels):
    result = fitted(by_session(levels), LOG_ODDS.vary(beta="block"), abcfit.MLE(4000, check=False))
    rows = regression_data(by_session(levels)).query(f"session > {levels.count('a')}")
    error = sm.OLS(rows["y"], sm.add_constant(rows["x"])).fit().bse["x"]
    draws = result.draws["beta[b]"]
    # Neither copies of one session, which never differ, nor resamples without the level.
    assert error / 3 < draws.std()
    assert draws.min() > 0.5
    assert result.run["fits"][0]["resampled"].endswith("sessions") == (levels.count("b") >= 5)


def test_a_level_with_next_to_no_trials_is_refused():
    table = by_session("aa").original
    table.loc[table.index[-2:], "block"] = "b"
    with pytest.raises(abcfit.FitError, match=r"beta\[b\] has 2 scored trials"):
        fitted(abcfit.read(table), LOG_ODDS.vary(beta="block"))


def test_a_prior_that_only_approaches_zero_does_not_put_an_estimate_there():
    model = abcfit.model("quasi-bayes").set(hazard=0.02, timing="before")
    data = cohort(model, [{"q": 0.3}], sessions=2)
    found = by_name(fitted(data, model.prior(q=stats.beta(30, 30, scale=4))), "note")
    assert "prior's lower edge" in found["p0", "q"]


def test_intervals_widen_only_for_few_clusters():
    assert tail_probability(10**6) == pytest.approx(0.025, rel=1e-4)
    assert stats.norm.isf(tail_probability(10)) == pytest.approx(2.262 * np.sqrt(10 / 9), abs=1e-3)


@pytest.mark.parametrize(
    ("model", "method", "message"),
    [
        (abcfit.model("ptn:process"), POINT, "has no likelihood"),
        (DELTA.set(learning_rate=0.1, sigma=1), POINT, "nothing to fit"),
    ],
)
def test_impossible_fits_are_explained(data, model, method, message):
    with pytest.raises(abcfit.UsageError, match=message):
        fitted(data, model, method)
