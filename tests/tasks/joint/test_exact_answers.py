"""Joint fits of two linear normal models, against the closed forms."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import abcfit

from ...support import two_tasks
from ...support.harness import RUNNING
from ...support.two_tasks import far, frames, near, tables

MODEL = abcfit.joint({"near": near, "far": far}, common="mean")
RIVALS = {"common": MODEL, "separate": MODEL.separate("mean")}


def moments(fit):
    draws, weights = fit.draws[["mean", "far.slope"]].to_numpy(), fit.draws["weight"].to_numpy()
    mean = weights @ draws
    return mean, np.sqrt(weights @ (draws - mean) ** 2)


@pytest.mark.parametrize("method", [abcfit.MCMC(), abcfit.Amortized(8192)], ids=lambda m: m.name)
def test_the_posterior_is_the_exact_one(method):
    data = frames([0.7])
    found, exact = (
        moments(abcfit.fit(tables(data), MODEL, method, **RUNNING)),
        two_tasks.posterior(data),
    )
    # 400 effective draws give errors of 0.05 SDs in a mean, and 3.5% in an SD.
    assert np.all(np.abs(found[0] - exact[0]) < 0.25 * exact[1])
    np.testing.assert_allclose(found[1], exact[1], rtol=0.15)


def test_the_maximum_is_that_of_weighted_least_squares():
    data = frames([0.7])
    fit = abcfit.fit(tables(data), MODEL, abcfit.MLE(bootstrap=100, check=False), **RUNNING)
    design, values = two_tasks.regression(data)
    best = np.linalg.lstsq(design, values)[0]
    np.testing.assert_allclose(fit.estimates["estimate"], best, atol=0.005)
    height = stats.norm.logpdf(values - design @ best).sum() - len(data["far"]) * np.log(2)
    assert fit.run["fits"][0]["log_likelihood"] == pytest.approx(height, abs=0.01)
    assert fit.run["fits"][0]["resampled"] == "24 contiguous blocks"  # 12 of each task


def test_with_nothing_common_the_maximum_is_the_sum_of_the_tasks_own():
    models = {"a": abcfit.model("log-odds"), "b": abcfit.model("delta-rule")}
    data = tables({task: abcfit.simulate(one, trials=300, rng=1) for task, one in models.items()})

    def height(data, model):
        fit = abcfit.fit(data, model, abcfit.MLE(bootstrap=0, check=False), **RUNNING)
        return fit.run["fits"][0]["log_likelihood"]

    apart = sum(height(data[task], model) for task, model in models.items())
    assert height(data, abcfit.joint(models)) == pytest.approx(apart, abs=0.01)


@pytest.mark.parametrize("far_mean", [0.0, 1.5])
def test_the_bayes_factor_of_a_common_value_is_the_exact_one(far_mean):
    data = frames([0.0], [far_mean])
    result = abcfit.compare(tables(data), RIVALS, "mcmc", **RUNNING)
    rows = result.comparison.query("criterion == 'log_bayes_factor'").set_index("model")["value"]
    exact = two_tasks.log_bayes_factor(data)
    assert rows["common"] - rows["separate"] == pytest.approx(exact, abs=0.15)
    assert result.run["verdicts"][0]["best"] == ("separate" if far_mean else "common")


def test_cross_validation_tells_common_from_separate_even_if_one_task_has_the_sessions():
    data = frames([0.0, 0.0], [0.0, 2.0])
    data["far"]["session"] = np.tile(np.arange(120) // 20, 2)
    result = abcfit.compare(tables(data), RIVALS, abcfit.MLE(check=False), **RUNNING)
    best = {one["participant"]: one["best"] for one in result.run["verdicts"]}
    assert (best["p1"], best["p2"]) == ("common", "separate")


def test_a_person_who_lacks_a_task_gets_the_posterior_of_the_other_alone():
    data = frames([0.3, -0.8])
    data["far"] = data["far"].query("participant == 'p1'")
    fit = abcfit.fit(tables(data), MODEL, "mcmc", **RUNNING)
    [row] = fit.estimates.query("participant == 'p2'").itertuples()
    own = data["near"].query("participant == 'p2'")["y"]
    sd = 1 / np.sqrt(1 + len(own))
    assert row.parameter == "mean"
    assert row.estimate == pytest.approx(own.sum() * sd**2, abs=0.25 * sd)
    assert "'p2'" in fit.run["warnings"][-1]
    assert "far.slope" not in fit.run["settings"]["fixed"]


def test_levels_and_slopes_reach_the_trials_that_they_belong_to():
    data = frames([0.0], slopes=0.0, trials=(60, 120))
    data["near"]["load"] = np.tile(["a", "b", "b"], 20)
    data["far"]["load"] = np.repeat(["b", "c"], 60)
    data["far"]["time"] = np.linspace(0, 1, 120)
    model = MODEL.vary(mean="load").regress(slope="time")
    fit = abcfit.fit(tables(data), model, abcfit.MLE(bootstrap=0, check=False), **RUNNING)

    both = pd.concat(data.values()).fillna(0)
    design = pd.get_dummies(both["load"], dtype=float).add_prefix("mean[").add_suffix("]")
    design["far.slope"], design["far.slope:time"] = both["x"], both["x"] * (both["time"] - 0.5)
    sds = np.repeat([1, 2], [60, 120])
    best = np.linalg.lstsq(design.to_numpy() / sds[:, None], (both["y"] + both["z"]) / sds)[0]
    assert list(fit.estimates["parameter"]) == list(design)
    np.testing.assert_allclose(fit.estimates["estimate"], best, atol=0.03)


def test_a_population_is_fitted_with_covariates_though_people_lack_tasks(tmp_path):
    rng, count = np.random.default_rng(3), 12
    people = pd.DataFrame({"participant": [f"p{n + 1}" for n in range(count)]})
    people["age"], people["group"] = np.linspace(-1, 1, count), ["a", "b"] * (count // 2)
    means = 0.6 * people["age"] + rng.normal(0, 0.2, count)
    data = frames(means, slopes=np.tile([-0.5, 1.0], count // 2))
    data["near"] = data["near"].query("participant != 'p2'")
    data["far"] = data["far"].query("participant != 'p1'")
    model = MODEL.regress(mean="age", slope="group")
    method = abcfit.MCMC(effective_draws=100)
    fit = abcfit.fit(tables(data, covariates=people), model, method, hierarchical=True, **RUNNING)

    group = fit.group.set_index(["parameter", "quantity", "term"])
    for key, truth in {
        ("mean", "slope", "age"): 0.6,
        ("far.slope", "contrast", "a - b"): -1.5,
    }.items():
        row = group.loc[key]
        assert abs(row["estimate"] - truth) < row["upper"] - row["lower"] < abs(2 * truth)
    own = fit.estimates.groupby("participant")["parameter"].agg(list)
    assert (own["p1"], own["p2"]) == (["mean"], ["mean", "far.slope"])
    assert abcfit.load(fit.save(tmp_path / "fit")) == fit


@pytest.mark.slow
def test_a_population_by_abc_agrees_with_mcmc_though_a_third_lack_a_task():
    rng = np.random.default_rng(1)
    data = frames(rng.normal(0.5, 0.4, 30), slopes=rng.normal(-1, 0.5, 30))
    data = tables({"near": data["near"][:-80], "far": data["far"][8 * 120 :]})
    exact, found = (
        abcfit.fit(data, MODEL, method, hierarchical=True, **RUNNING).group
        for method in ("mcmc", "abc")
    )
    widths = exact["upper"] - exact["lower"]
    # ABC's statistics lose a little, and an interval is about 4 posterior SDs wide.
    assert np.all(np.abs(found["estimate"] - exact["estimate"]) < widths / 4)
    np.testing.assert_allclose(found["upper"] - found["lower"], widths, rtol=0.3)


def test_recovery_is_calibrated_and_gains_from_the_second_task():
    options = {"trials": 20, "datasets": 200, "method": abcfit.Amortized(8192)} | RUNNING
    design = abcfit.read(frames([0])["far"].drop(columns="z"))
    lone = abcfit.read(pd.DataFrame({"trial": np.arange(40)}))
    result = abcfit.recover(MODEL, design={"near": lone, "far": design}, **options)
    own = result.estimates.query("parameter == 'mean'")
    covered = own["truth"].between(own["lower_90"], own["upper_90"]).mean()
    assert covered == pytest.approx(0.9, abs=3.5 * np.sqrt(0.09 / 200))
    exact = two_tasks.posterior(frames([0], trials=(20, 20)))[1][0]
    assert own["sd"].mean() == pytest.approx(exact, rel=0.05)  # the first task alone gives 6% more
