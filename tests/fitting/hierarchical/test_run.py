"""Hierarchical fits of a normal model, for which plain statistics give the answers."""

from functools import cache

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import abcfit
from abcfit.tasks.study import Study

RUNNING = {"rng": 1, "workers": 1, "progress": False}
METHODS = {"mcmc": abcfit.MCMC(100), "abc": abcfit.ABC()}
PEOPLE = 16


def density(y, mean, sd):
    return -0.5 * ((y - mean) / sd) ** 2 - np.log(sd)


@abcfit.define_model(
    returns="y",
    parameters={"mean": "normal(0, 3)", "sd": "lognormal(1, 0.5)"},
    log_likelihood=density,
    per_trial="mean",
    batched=True,
)
def normal(mean, sd, n_simulations, n_trials, rng):
    return rng.normal(mean, sd, (n_simulations, n_trials))


def study(trials=60, seed=1):
    rng, people = np.random.default_rng(seed), []
    for person, count in enumerate(np.resize(trials, PEOPLE)):
        load, x, age = np.resize([1, -1], count), rng.standard_normal(count), rng.normal(40, 10)
        mean = rng.normal(1 + (age - 40) / 20, 0.5) + load * rng.normal(0.6, 0.5) / 2
        y = rng.normal(mean + x * rng.normal(0.3, 0.2), 1)
        columns = {"load": np.where(load > 0, "high", "low"), "x": x, "age": age, "y": y}
        people.append(pd.DataFrame(columns).assign(participant=f"p{person:02}"))
    return pd.concat(people, ignore_index=True)


def fitted(table, model, method, **options):
    return abcfit.fit(abcfit.read(table), model, METHODS[method], **RUNNING | options)


@cache
def full(method):
    return fitted(study(), normal.regress(mean="load + x + age"), method, hierarchical=True)


def assert_like(draws, estimate, error):
    """A posterior SD is a little over a standard error, since the SDs are not known."""
    assert draws.median() == pytest.approx(estimate, abs=0.5 * error)
    assert 0.8 < draws.std() / error < 1.4


@pytest.mark.parametrize("method", METHODS)
def test_effects_match_tests_of_each_persons_own_regression(method):
    rows = []
    for _, own in study().groupby("participant"):
        design = np.column_stack([np.ones(len(own)), (own["load"] == "high") - 0.5, own["x"]])
        rows.append([own["age"].iloc[0], *np.linalg.lstsq(design, own["y"])[0]])
    age, mean, contrast, slope = np.transpose(rows)
    draws = full(method).group_draws
    assert_like(draws["contrast mean: high - low"], contrast.mean(), stats.sem(contrast))
    assert_like(draws["slope mean: x"], slope.mean(), stats.sem(slope))
    line = stats.linregress(age, mean)
    assert_like(draws["slope mean: age"], line.slope, line.stderr)
    # Sampling error, of variance 4 / 60, is no difference between people.
    between = np.sqrt(contrast.var(ddof=1) - 4 / 60)
    assert draws["sd mean: high - low"].median() == pytest.approx(between, rel=0.2)
    assert not full(method).run["failures"]


def test_the_exported_log_likelihood_is_that_of_the_exported_draws():
    table = study()
    exported = fitted(table, normal.vary(mean="load"), "mcmc", hierarchical=True).to_arviz(40)
    own = exported.posterior.sel(participant=table["participant"].to_numpy())
    mean = np.where(table["load"] == "high", own["mean[high]"], own["mean[low]"])
    found = exported.log_likelihood["responses"]
    expected = density(table["y"].to_numpy(), mean, own["sd"].to_numpy())
    np.testing.assert_allclose(found, expected, atol=1e-3)  # draws are kept to five digits
    assert list(found["participant"]) == list(table["participant"])
    assert not hasattr(full("abc").to_arviz(), "log_likelihood")


def test_a_models_own_statistics_are_joined_by_some_that_respond_to_each_term():
    own = abcfit.define_model(
        returns="y",
        parameters={"mean": "normal(0, 3)", "sd": 1.0},
        summaries=lambda y: {"average": y.mean()},
        per_trial="mean",
    )(lambda mean, sd, rng: rng.normal(mean, sd))
    found = Study.of(abcfit.read(study()), own.regress(mean="x")).problem("p00").summary
    assert {"average", "mean y [x low]", "mean y [x high]"} <= {s.name for s in found.statistics}


@pytest.mark.parametrize("method", METHODS)
def test_the_result_is_the_same_for_any_workers(method):
    model = normal.regress(mean="load + x + age")
    assert fitted(study(), model, method, hierarchical=True, workers=2) == full(method)


@pytest.mark.parametrize("method", METHODS)
def test_people_with_few_trials_borrow_from_the_rest(method):
    table = study([5, 60, 60, 200])
    result = fitted(table, normal, method, hierarchical=True)
    rows = result.estimates.query("parameter == 'mean'").set_index("participant")
    own = table.groupby("participant")["y"].agg(["mean", "size"])
    pull = (own["mean"] - rows["estimate"]) / (own["mean"] - own["mean"].mean())
    widths = (rows["upper"] - rows["lower"]).groupby(own["size"]).median()
    assert len(rows) == PEOPLE
    assert pull[own["size"] == 5].median() > 0.1 > pull[own["size"] == 200].median()
    assert widths.is_monotonic_decreasing


@pytest.mark.parametrize("method", METHODS)
def test_someone_unlike_the_rest_is_named_and_drags_nothing(method):
    table = study()
    table.loc[table["participant"] == "p07", "y"] += 9
    result = fitted(table, normal, method, hierarchical=True)
    assert list(result.run["failures"]) == result.run["group"]["set_aside"] == ["p07"]
    others = table.query("participant != 'p07'").groupby("participant")["y"].mean()
    assert_like(result.group_draws["typical mean"], others.mean(), others.sem())


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("hierarchical", [False, True])
def test_a_shared_sd_is_the_pooled_one(method, hierarchical):
    table = study()
    result = fitted(table, normal.share("sd"), method, hierarchical=hierarchical)
    draws = result.draws.pivot_table(
        "sd", result.draws.groupby("participant").cumcount(), "participant"
    )
    assert (draws.nunique(axis=1) == 1).all()
    pooled = np.sqrt(table.groupby("participant")["y"].var().mean())
    error = pooled / np.sqrt(2 * 59 * PEOPLE)
    assert draws["p00"].median() == pytest.approx(pooled, abs=2 * error)
    assert 0.8 < draws["p00"].std() / error < 1.6


def test_someone_whose_chains_are_stuck_is_named(monkeypatch):
    from abcfit.inference.mcmc.group import run as group

    def stuck(*arguments):
        found = segment(*arguments)
        found["draws"]["people"][:8, :, 3, 0] += 0.2
        return found

    segment = group._segment
    monkeypatch.setattr(group, "_segment", stuck)
    findings = fitted(study(), normal, "mcmc", hierarchical=True).run["group"]["findings"]
    assert [one["subject"] for one in findings if one["code"] == "people_not_converged"] == ["p03"]


def test_a_stopped_run_goes_on_to_the_same_result(tmp_path, monkeypatch):
    from abcfit.inference.mcmc.group import run as group

    def stop(*arguments):
        raise KeyboardInterrupt

    model = normal.regress(mean="load + x + age")
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(group, "_segment", stop)
        fitted(study(), model, "mcmc", hierarchical=True, out=tmp_path)
    with monkeypatch.context() as patch:
        patch.setattr(group, "_warm_up", stop)
        resumed = fitted(study(), model, "mcmc", hierarchical=True, out=tmp_path)
    assert resumed == full("mcmc") == abcfit.load(tmp_path)
