from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy import special

import abcfit
from abcfit.tasks.study import Study


def bound(name, trials=1500, **values):
    """A problem for simulated data, and the data."""
    model = abcfit.model(name).set(sessions=2, **values)
    table = abcfit.simulate(model, trials=trials, rng=1)
    return problem_of(table, abcfit.model(name)), table


def problem_of(table, model):
    data = abcfit.read(table)
    return Study.of(data, model).problem(data.participants[0])


def observed(problem):
    return pd.Series(problem.observed, [s.name for s in problem.summary.statistics])


@pytest.mark.parametrize("timing", ["before", "after"])
def test_statistics_match_plain_versions(timing):
    problem, table = bound("delta-rule", hold=0.6, timing=timing)
    found, sessions = observed(problem), table.groupby("session")
    change = sessions["estimate"].diff()
    adjusted = change.abs() > 0
    assert found["share of estimates adjusted"] == pytest.approx(adjusted.sum() / change.count())
    assert found["mean size of adjustments"] == pytest.approx(change[adjusted].abs().mean(), 1e-4)

    shift = timing == "after"
    lags = np.column_stack([sessions["outcome"].shift(k - shift) for k in range(1, 129)])
    lags = np.nan_to_num(lags - 0.5)[adjusted]
    sums = np.add.reduceat(lags, [0, 1, 2, 4, 8, 16, 32, 64], axis=1)
    estimate = table["estimate"][adjusted].astype(float)
    target = special.logit(estimate.clip(0.01, 0.99))
    weights = np.linalg.lstsq(np.column_stack([sums, np.ones(len(sums))]), target)[0]
    np.testing.assert_allclose(found.filter(like="weight at lag"), weights[:-1], atol=1e-3)
    middle = estimate[np.isin(lags[:, :20].sum(axis=1) + 10, np.arange(8, 12, 0.5))].mean()
    assert found["mean estimate at a recent share near 0.5"] == pytest.approx(middle, 1e-4)


@pytest.mark.parametrize(
    ("name", "values", "statistic"),
    [
        ("delta-rule", {"learning_rate": 0.07}, "closest learning rate"),
        ("ptn", {"window": 16}, "closest window"),
        ("log-odds", {"hazard": 0.03}, "closest hazard"),
    ],
)
def test_the_closest_rule_is_the_true_one(name, values, statistic):
    found = observed(bound(name, sigma=0.1, **values)[0])
    assert found[statistic] == pytest.approx(*values.values(), rel=0.1)


def test_the_observer_regression_recovers_its_line():
    problem, _ = bound("log-odds", 5000, alpha=0.3, beta=0.7, sigma=0.5, hazard=0.02, hold=0.5)
    found = observed(problem).to_numpy()[:4]
    np.testing.assert_allclose(found, [0.3, 0.7, 0.5, 0], atol=4 / 5000**0.5)


def test_each_data_set_is_summarised_on_its_own_adjustments():
    problem, _ = bound("delta-rule", hold=0.8)
    values = np.array([[0.1, 0.5, 0.0, 0, 0], [0.2, 0.3, 0.9, 0.5, 0], [0.1, 0.5, 1.0, 0, 0]])
    batch = problem.simulate(values, np.random.default_rng(2))["estimate"]
    together = problem.summary({"estimate": batch})
    unmasked = replace(problem.trials, scored=np.ones(len(problem.trials), bool))
    summary = problem.model.task.summary(unmasked)
    alone = np.vstack([summary({"estimate": row[None]}) for row in batch])
    np.testing.assert_allclose(together, alone, rtol=2e-3, atol=1e-3)
    assert np.isfinite(together[:2, :10]).all()
    assert np.isnan(together[2, :18]).all()


def test_persistent_errors_are_measured():
    _, table = bound("log-odds", sigma=0.001, hazard=0.02)
    noise = np.random.default_rng(3).normal(0, 0.4, len(table) + 1)
    table["estimate"] = special.expit(special.logit(table["estimate"]) + noise[1:] + noise[:-1])
    found = observed(problem_of(table, abcfit.model("log-odds")))
    assert found["lag-1 correlation of residuals"] == pytest.approx(0.5, abs=4 / 3000**0.5)


def test_the_lag_1_correlation_is_the_persistence():
    problem, _ = bound("log-odds", 5000, beta=0.7, hazard=0.02, hold=0.5, persistence=0.6)
    assert abs(observed(problem)["lag-1 correlation of residuals"] - 0.6) < 4 / 2500**0.5
