import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

import abcfit
from abcfit.core.findings import Finding, Severity
from abcfit.fitting.cohort_verdict import shared_misses
from abcfit.inference.diagnostics import verdict
from abcfit.inference.diagnostics.checks import predictive_check
from abcfit.reports.methods import methods_paragraph
from abcfit.tasks.study import Study

from ..support.toys import MEAN, found, noisy_mean, problem_of

RUNNING = {"rng": 1, "workers": 1, "progress": False}
DDM = abcfit.model("ddm").set(lapse=0, pace_sd=0, drift_sd=0, start=0.5)
DDM = DDM.set(start_range=0.2, nondecision_range=0.1, repetition=0)
TRUTH = {"drift": 1.5, "threshold": 1.4, "nondecision": 0.3}


def trials_of(count, seed=0, **changes):
    table = abcfit.simulate(DDM.set(**TRUTH | changes), trials=count, rng=seed)
    return table.drop(columns="confidence")


def verdict_at(table, **changes):
    """Of predictions from known values, so that no fit is needed."""
    data = abcfit.read(table)
    problem = Study.of(data, DDM.set(**TRUTH | changes)).problem(data.participants[0])
    checks = predictive_check(
        problem, problem.statistics(np.empty((500, 0)), np.random.default_rng(1))
    )
    return verdict.judge(verdict.about_checks(problem, checks) + verdict.about_data(problem))


@given(st.lists(st.sampled_from(Severity), min_size=1), st.text())
def test_the_worst_finding_sets_the_trust_and_users_text_stays_text(severities, subject):
    record = verdict.judge(Finding("x", one, "About {subject}.", subject) for one in severities)
    assert record["trust"] == record["findings"][0]["severity"] == str(max(severities))
    assert set(record["reasons"]) == {f"About {subject}."}


def test_a_close_fit_is_told_from_too_few_trials_and_from_a_miss():
    close, few = verdict_at(trials_of(2000)), verdict_at(trials_of(36))
    assert "close_fit" in found(close) and "reproduces" in close["verdict"]
    assert "too_few_trials" in found(few) and "reproduces" not in few["verdict"]
    missed = verdict_at(trials_of(2000), threshold=1.8)
    assert "large_misfit" in found(missed) and missed["trust"] == "poor"


def test_a_guesser_is_not_called_a_good_fit():
    table = trials_of(400, drift=0)
    # Each stimulus gets both answers equally often, so that no luck can pass for skill.
    table["response"] = 2 * (table.groupby("stimulus").cumcount() % 2) - 1
    record = verdict_at(table, drift=0)
    assert "at_chance" in found(record) and record["trust"] != "good"


def test_a_residual_is_the_normal_score_of_the_observed_rank():
    problem = problem_of(noisy_mean, [-1.0, 0.0, 2.0, np.nan], MEAN)
    grid = stats.norm.ppf((np.arange(4000) + 0.5) / 4000)
    checks = predictive_check(problem, np.column_stack([grid, 0 * grid, grid, grid]))
    assert checks["residual"].tolist() == pytest.approx([-1, 0, 2, np.nan], abs=0.01, nan_ok=True)


def residuals(values):
    return pd.DataFrame(values).melt(var_name="statistic", value_name="residual")


@pytest.mark.parametrize("people", [3, 10, 200])
def test_the_cohort_check_keeps_its_false_alarms_and_finds_a_shared_miss(people):
    rng = np.random.default_rng(0)
    cohorts = rng.standard_normal((100, people, 50))
    alarms = sum(len(shared_misses(residuals(one))) > 0 for one in cohorts)
    assert alarms <= stats.binom.ppf(0.999, 100, 0.02)
    shifted = cohorts[0].copy()
    shifted[:, 7] = 0.5 * shifted[:, 7] - 0.3 - 6 / people**0.5
    assert shared_misses(residuals(shifted))["statistic"].tolist() == [7]


def test_a_cohorts_verdict_leads_with_the_miss_that_no_one_shows_alone():
    @abcfit.define_model(returns=["y"], parameters={"mu": "uniform(-3, 3)"})
    def unit_noise(n_trials, mu, rng):
        return rng.normal(mu, 1, n_trials)

    y = np.random.default_rng(0).normal(0, 1.15, (16, 40))
    table = pd.DataFrame({"participant": np.repeat(np.arange(16), 40), "y": y.ravel()})
    result = abcfit.fit(abcfit.read(table), unit_noise, abcfit.Amortized(8192), **RUNNING)
    cohort = result.run["cohort"]
    assert result.checks.groupby("participant")["flagged"].any().mean() <= 0.25
    assert cohort["findings"][0]["code"] == "shared_miss"
    assert cohort["shared_misses"][0]["z"] > 0
    assert "SD of y" in [miss["statistic"] for miss in cohort["shared_misses"]]
    assert (result.outline().lead, result.outline().tone) == (cohort["reasons"][0], "caution")
    trust = {fit["participant"]: fit["trust"] for fit in result.run["fits"]}
    assert dict(result.estimates[["participant", "trust"]].to_numpy()) == trust


def test_a_family_that_is_left_out_is_named_in_the_verdict_and_the_methods():
    table = trials_of(400)
    table["confidence"] = table["rt"].rank()  # the slower the surer, which no diffusion gives
    method = abcfit.ABC(particles=100, max_simulations=9000)
    result = abcfit.fit(abcfit.read(table), DDM.set(nondecision=0.3), method, **RUNNING)
    assert "statistics of confidence" in found(result.run["fits"][0])["left_out"]
    assert "left out statistics of confidence" in methods_paragraph(result)
