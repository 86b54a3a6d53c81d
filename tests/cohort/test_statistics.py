"""The tests of individual differences, on plain tables whose truth is known."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from abcfit.cohort import association, stability
from abcfit.cohort.stability import intraclass, size_of
from abcfit.core.trials import Trials
from abcfit.tasks.forecast.design import adjustment_lags


def cohort(rng, people=12, sessions=6, spread=1.0):
    """The true ratio of variances is 1 / (1 + spread²)."""
    values = spread * rng.normal(size=(people, 1)) + rng.normal(size=(people, sessions))
    index = pd.Index(map(str, range(people)), name="participant")
    return pd.DataFrame(values, index, pd.Index(range(1, sessions + 1), name="position"))


def at_most(rate, runs):
    return rate + 3 * np.sqrt(rate * (1 - rate) / runs)


def icc_of(grid):
    return intraclass(stability.one_way_anova(grid.T)["F"], grid.count(axis=1).to_numpy())


def test_the_icc_is_that_of_shrout_and_fleiss():
    """Their (1979) six targets and four judges, with ICC(1,1) = .17."""
    ratings = [[9, 2, 5, 8], [6, 1, 3, 2], [8, 4, 6, 8], [7, 1, 2, 6], [10, 5, 6, 9], [6, 2, 4, 7]]
    assert icc_of(pd.DataFrame(ratings)) == pytest.approx([0.17, -0.13, 0.72], abs=0.005)


@pytest.mark.parametrize("spread", [0, 0.5, 2])
@pytest.mark.parametrize("missing", [0, 0.5])
def test_the_iccs_interval_covers_the_truth(spread, missing):
    rng, runs, truth = np.random.default_rng(1), 1000, spread**2 / (1 + spread**2)
    counts = 2 + rng.binomial(6, 1 - missing, 10)
    people = [spread * rng.normal(size=runs) + rng.normal(size=(n, runs)) for n in counts]
    _, lower, upper = np.transpose([intraclass(f, counts) for f in stats.f_oneway(*people)[0]])
    error = 3 * np.sqrt(0.05 * 0.95 / runs)
    assert np.mean((lower <= truth) & (truth <= upper)) == pytest.approx(0.95, abs=error)


@pytest.mark.parametrize(
    ("people", "sessions", "p", "size"),
    [
        (100, 10, 0.047, "small"),
        (8, 2, 0.047, "uncertain"),
        (8, 2, 0.5, "uncertain"),
        (40, 6, 1e-12, "notable"),
        (12, 6, 1e-15, "large"),
    ],
)
def test_the_verdict_goes_by_size_and_not_by_p(people, sessions, p, size):
    f = stats.f.isf(p, people - 1, people * (sessions - 1))
    assert size_of(*intraclass(f, np.full(people, sessions))[1:], p) == size


def test_variance_components_match_their_definitions():
    grid = cohort(np.random.default_rng(0))
    values, found = grid.to_numpy(), stability.variance_components(grid)
    within, between = values.var(axis=1, ddof=1), values.var(axis=0, ddof=1)
    assert found["ratio"] == pytest.approx(within.mean() / between.mean())
    assert found["t"] == pytest.approx(stats.ttest_ind(within, between).statistic)
    assert found["F"] == pytest.approx(6 * values.mean(axis=1).var(ddof=1) / within.mean())
    assert (found["t_df"], found["df1"], found["df2"]) == (16, 11, 60)


def test_the_bootstrap_equals_a_plain_one_when_sessions_are_missing(monkeypatch):
    monkeypatch.setattr(stability, "RESAMPLES", 20)
    grid = cohort(np.random.default_rng(1))
    grid.iloc[:9, -1] = grid.iloc[0, 0] = np.nan
    copies = np.random.default_rng(2).multinomial(12, np.full(12, 1 / 12), 20)
    drawn = [grid.iloc[np.repeat(np.arange(12), counts)] for counts in copies]
    plain = [one.var(axis=1).mean() / one.var().mean() * 11 / 12 for one in drawn]
    assert stability.bootstrap_ratios(grid, np.random.default_rng(2)) == pytest.approx(plain)


@pytest.mark.parametrize("spread", [0, 1])
def test_the_ratios_interval_covers_the_truth_in_a_large_cohort(spread, monkeypatch):
    monkeypatch.setattr(stability, "RESAMPLES", 500)
    rng, runs, misses = np.random.default_rng(3), 200, 0
    for _ in range(runs):
        ratios = stability.bootstrap_ratios(cohort(rng, 40, spread=spread), rng)
        lower, upper = np.quantile(ratios, [0.025, 0.975])
        misses += not lower <= 1 / (1 + spread**2) <= upper
    assert misses / runs <= at_most(0.05, runs)


def test_a_correlation_over_sessions_keeps_its_false_alarm_rate():
    rng, runs = np.random.default_rng(4), 200
    pairs = [(cohort(rng, spread=2).stack(), cohort(rng, spread=2).stack()) for _ in range(runs)]
    ours = np.mean([association.session_correlation(*pair)["p"] < 0.05 for pair in pairs])
    naive = np.mean([association.correlation(*pair)["p"] < 0.05 for pair in pairs])
    assert ours <= at_most(0.05, runs) < naive


def test_a_resample_of_one_persons_copies_has_an_infinite_ratio():
    rng = np.random.default_rng(5)
    ratios = stability.bootstrap_ratios(cohort(rng, 3, 2), rng)
    assert np.isinf(ratios).mean() == pytest.approx(1 / 9, abs=0.01)


def test_signed_ranks_match_the_exact_distribution():
    found = association.signed_rank(pd.Series([1.1, 1.2, 1.3, 1.4, 1.5, 1.6]), 1)
    assert (found["W"], found["p"]) == (21, pytest.approx(2 / 2**6))
    assert np.isnan(association.signed_rank(pd.Series([1.0, 1.0, 1.0]), 1)["p"])


def test_halves_follow_each_persons_own_sessions():
    grid = pd.DataFrame(
        [[1, 3, 5, 7], [1, 3, np.nan, np.nan], [1, 3, 5, np.nan]], columns=[1, 2, 3, 4]
    )
    assert stability.halves(grid).to_numpy().tolist() == [[2, 6], [1, 3], [1, 4]]


def test_a_constant_has_no_correlation():
    assert np.isnan(association.correlation(pd.Series([1, 1, 1]), pd.Series([1, 2, 3]))["r"])


def test_lags_restart_with_each_session():
    estimate = np.array([0.5, 0.5, 0.6, 0.7, 0.7, 0.5, np.nan, 0.5, 0.4])
    start, zeros = np.isin(np.arange(9), [0, 5]), np.zeros(9, int)
    trials = Trials("a", {}, {"estimate": estimate}, start, zeros == 0, zeros, zeros)
    lags = pd.Series(adjustment_lags(trials)).dropna()
    assert lags.to_dict() == {2: 2, 3: 1, 8: 3}


@given(st.integers(0, 1000), st.floats(0.01, 100), st.floats(-100, 100))
def test_a_parameters_unit_does_not_matter(seed, scale, shift):
    grid = cohort(np.random.default_rng(seed), 4, 3)
    before, after = map(stability.variance_components, [grid, scale * grid + shift])
    for name in ("ratio", "t", "F"):
        assert after[name] == pytest.approx(before[name], rel=1e-6, abs=1e-6)
