import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from abcfit.datasets import ring_design
from abcfit.simulators.design import ForecastDesign
from abcfit.simulators.forecast.learners import delta_forecasts, ptn_forecasts, ptn_recalled
from abcfit.simulators.forecast.observer import observer_forecasts
from abcfit.simulators.forecast.reporting import report_estimates

from ..support.reference import forecasts as plain


def design_of(outcome, starts=(0,), after=True, wanted=None, condition=None):
    trials = np.arange(len(outcome))
    return ForecastDesign(
        np.isin(trials, starts),
        0 * trials if condition is None else condition,
        np.asarray(outcome, bool),
        after,
        trials if wanted is None else wanted,
    )


def rings(trials, hazard):
    return ring_design(trials, 1, hazard, np.random.default_rng(1))["outcome"].to_numpy()


def one(value):
    return np.full((1, 1), float(value))


def by_session(design, rule):
    sessions = np.split(np.arange(len(design)), np.flatnonzero(design.session_start)[1:])
    kept = slice(1, None) if design.after else slice(-1)
    return np.concatenate([rule(rows)[kept] for rows in sessions])[design.wanted]


@pytest.mark.parametrize("after", [False, True])
def test_kernels_match_the_plain_rules(after):
    rng = np.random.default_rng(2)
    wanted, condition = np.flatnonzero(rng.random(300) < 0.7), rng.integers(2, size=300)
    design = design_of(rings(300, 0.02), (0, 1, 120), after, wanted, condition)
    seen, grid = design.outcome, np.linspace(0, 1, 101)
    q, rate = np.array([[1, 1], [0.04, 3]]), np.array([[0.005, 0.2], [0.9, 0.01]])
    window, flip = np.array([[1], [150]]), np.array([[0.0], [0.2]])

    observer, delta = observer_forecasts(design, q, rate, 101), delta_forecasts(design, rate)
    ptn = ptn_forecasts(design, window, flip)
    for i in range(2):
        powers, rates = q[i, condition], rate[i, condition]
        rules = [
            lambda t, q=powers, h=rates: plain.observer(seen[t], q[t], h[t], grid),
            lambda t, rate=rates: plain.delta_rule(seen[t], rate[t]),
            lambda t, i=i: plain.ptn(seen[t], window[i, 0], flip[i, 0]),
        ]
        for forecasts, rule in zip([observer, delta, ptn], rules, strict=True):
            np.testing.assert_allclose(forecasts[i], by_session(design, rule), atol=1e-12)


def test_a_window_can_vary_by_condition():
    design = design_of([1, 1, 0, 0], condition=np.array([0, 1, 0, 1]))
    assert ptn_forecasts(design, np.array([[1, 4]]), one(0)).tolist() == [[1, 1, 0, 0.5]]


@pytest.mark.parametrize("q", [0.3, 1])
def test_without_changes_the_observer_follows_the_rule_of_succession(q):
    outcome = rings(1000, 0)
    exact = (q * outcome.cumsum() + 1) / (q * np.arange(1, 1001) + 2)
    forecasts = observer_forecasts(design_of(outcome), one(q), one(0))[0]
    np.testing.assert_allclose(forecasts, exact, atol=1e-4)


@pytest.mark.parametrize(("q", "hazard"), [(1, 0.005), (0.04, 0.005), (3, 1e-4), (10, 0.1)])
def test_the_default_grid_is_accurate(q, hazard):
    outcome, midpoints = rings(1000, 0.005), (np.arange(4000) + 0.5) / 4000
    fine = plain.observer(outcome, np.full(1000, q), np.full(1000, hazard), midpoints)[1:]
    forecasts = observer_forecasts(design_of(outcome), one(q), one(hazard))[0]
    np.testing.assert_allclose(forecasts, fine, atol=5e-4)


@given(st.lists(st.booleans(), min_size=1, max_size=60), st.floats(0, 50), st.floats(0, 1))
def test_the_observer_treats_both_outcomes_alike(outcome, q, hazard):
    events, others = (
        observer_forecasts(design_of(seen), one(q), one(hazard))
        for seen in (outcome, np.logical_not(outcome))
    )
    assert np.all((events >= 0) & (events <= 1))
    np.testing.assert_allclose(events + others, 1, atol=1e-9)


def test_recall_is_a_sum_of_two_binomials():
    design, n = design_of([0, 1, 1, 0, 1, 1, 0, 0], after=False), 20_000
    window, flip = np.full((n, 1), 5), np.full((n, 1), 0.2)
    shares = ptn_recalled(design, window, flip, np.random.default_rng(3))
    exact = np.convolve(stats.binom(3, 0.8).pmf(range(4)), stats.binom(2, 0.2).pmf(range(3)))
    counts = np.bincount(np.rint(shares[:, -1] * 5).astype(int))
    assert stats.chisquare(counts, exact * n).pvalue > 1e-3
    expected = ptn_forecasts(design, window[:1], flip[:1])[0]
    np.testing.assert_allclose(shares.mean(axis=0, dtype=float), expected, atol=4 * 0.4 / n**0.5)
    assert abs(np.corrcoef(shares[:, -1], shares[:, -2])[0, 1]) < 4 / n**0.5


def test_estimates_are_held_within_sessions_and_across_missed_trials():
    design, n = design_of(np.zeros(6), (0, 3), wanted=np.array([0, 2, 4, 5])), 10_000
    sigma, hold = np.ones((n, 1)), np.full((n, 1), 0.7)
    habits = {"sigma": sigma, "hold": hold, "responsiveness": 0 * hold, "persistence": 0 * hold}
    estimates = report_estimates(design, np.zeros((n, 4)), np.random.default_rng(4), **habits)
    assert np.isnan(estimates[:, [1, 3]]).all()
    repeats = (np.diff(estimates[:, design.wanted]) == 0).mean(axis=0)
    np.testing.assert_allclose(repeats, [0.7, 0, 0.7], atol=4 * (0.21 / n) ** 0.5)
