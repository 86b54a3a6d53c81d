"""The judgment simulators against closed forms and the scalar specification."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats

from abcfit.simulators.abs.judgment import sample_judgments
from abcfit.simulators.design import UNPACKING, JudgmentDesign
from abcfit.simulators.judgment.beliefs import Beliefs
from abcfit.simulators.judgment.ptn import ptn_judgments
from abcfit.simulators.judgment.reporting import report_judgments

from ..support.reference.abs_judgment import judge

ROWS = 20
TRIALS = 1000


def design_of(trials, compound=False, alternatives=2, unpacking=0, negations=0):
    features = (np.broadcast_to(x, trials) for x in (compound, alternatives, unpacking, negations))
    return JudgmentDesign(np.arange(trials) == 0, np.zeros(trials, int), *features)


def columns(rows=ROWS, **values):
    return {name: np.full((rows, 1), float(value)) for name, value in values.items()}


def simple(probability):
    """Beliefs about events with no condition."""
    probability = np.array(probability)
    return Beliefs(probability, probability, np.ones_like(probability))


def sampled(probability, design=None, rows=ROWS, **values):
    values = {"n_samples": 5, "prior_count": 1, "conjunction_share": 0.6} | values
    design, rng = design or design_of(TRIALS), np.random.default_rng(1)
    return sample_judgments(design, rng, simple(probability), **columns(rows, **values))


def assert_mean(values, expected):
    # Rows share their chains' pairings, so only trials are independent.
    by_trial = np.mean(values, axis=0, dtype=float)
    assert abs(by_trial.mean() - expected) <= 4 * stats.sem(by_trial)


@pytest.mark.parametrize(("p", "n", "beta"), [(0.1, 5, 1), (0.7, 12, 0.3), (0.4, 1, 2)])
def test_the_bayesian_samplers_mean_and_variance(p, n, beta):
    estimates = sampled(p, n_samples=n, prior_count=beta)["estimate"]
    mean = (n * p + beta) / (n + 2 * beta)
    assert_mean(estimates, mean)
    assert_mean((estimates - mean) ** 2, n * p * (1 - p) / (n + 2 * beta) ** 2)


@pytest.mark.parametrize("alternatives", [2, 7])
@pytest.mark.parametrize("compound", [False, True])
def test_correlated_samples_keep_that_mean(alternatives, compound):
    design = design_of(TRIALS, compound=compound, alternatives=alternatives)
    result, n = sampled(0.1, design, proposal_sd=1), 3 if compound else 5
    assert (result["samples"] == n).all()
    assert_mean(result["estimate"], (0.1 * n + 1) / (n + alternatives))


@pytest.mark.parametrize(
    ("unpacking", "n_chains", "step"),
    [("none", 6, 1.0), ("none", 1, 0.3), ("typical", 6, 1.0), ("atypical", 3, 2.0)],
)
def test_the_lanes_match_the_specification(unpacking, n_chains, step):
    rng = np.random.default_rng(2)
    plain = [judge(rng, 0.3, 6, 0.5, step, n_chains, 3, unpacking) for _ in range(3000)]
    design = design_of(3000, alternatives=3, unpacking=UNPACKING[unpacking])
    # The row under test lies among others with more and fewer samples, and other steps.
    values = columns(3, prior_count=0.5, conjunction_share=1)
    values |= {"n_samples": np.c_[[2, 9, 6]], "proposal_sd": np.c_[[9, 0.01, step]]}
    fast = sample_judgments(
        design, rng, simple(np.c_[[0.9, 0.6, 0.3]]), n_chains=n_chains, **values
    )
    counts = np.rint(np.array([plain, fast["estimate"][2]]) * 7.5 - 0.5).astype(int)
    assert stats.chi2_contingency([np.bincount(row, minlength=7) for row in counts])[1] > 0.001


@pytest.mark.parametrize("p", [0.1, 0.5, 0.9])
@pytest.mark.parametrize("unpacking", [-1, 1])
def test_unpacking_needs_correlated_samples_but_no_prior(p, unpacking):
    design = design_of(TRIALS, unpacking=unpacking)
    local = sampled(p, design, prior_count=0, proposal_sd=1)["estimate"].mean(axis=0)
    assert unpacking * (local.mean() - p) > 4 * stats.sem(local)
    assert_mean(sampled(p, design, prior_count=0)["estimate"], p)


@settings(max_examples=15)
@given(st.integers(1, 300), st.integers(1, 30), st.sampled_from([-1, 0, 1]))
def test_every_sample_supports_a_certain_event_and_none_an_impossible_one(rows, n, unpacking):
    design = design_of(2, unpacking=unpacking)
    estimates = sampled([0.0, 1.0], design, rows, n_samples=n, proposal_sd=1)["estimate"]
    np.testing.assert_allclose(estimates, [[1 / (n + 2), (n + 1) / (n + 2)]] * rows, rtol=1e-6)


def noisy(beliefs, compound=False):
    design, rng = design_of(TRIALS, compound=compound), np.random.default_rng(3)
    values = columns(n_samples=8, flip=0.15, extra_flip=0.1)
    return ptn_judgments(design, rng, beliefs, **values)["estimate"]


@pytest.mark.parametrize(("compound", "d"), [(False, 0.15), (True, 0.25)])
def test_counting_noise_gives_a_binomial_around_the_regressed_probability(compound, d):
    estimates = noisy(simple([[0.2]]), compound)
    mean = (1 - 2 * d) * 0.2 + d
    assert_mean(estimates, mean)
    assert_mean((estimates - mean) ** 2, mean * (1 - mean) / 8)


def test_a_noisy_conditional_matches_misreading_instances_one_by_one():
    cells = {(1, 1): 0.15, (1, 0): 0.1, (0, 1): 0.05, (0, 0): 0.7}
    read = {0: 0.15, 1: 0.85}
    both = sum(p * read[a] * read[b] for (a, b), p in cells.items())
    condition = sum(p * read[b] for (_, b), p in cells.items())
    assert_mean(noisy(Beliefs(*np.array([[[0.75]], [[0.25]], [[0.2]]]))), both / condition)


def reported(negations=1, **habits):
    none = dict.fromkeys(["response_noise", "lapse", "fifty_fifty", "round_to_10", "round_to_5"], 0)
    none |= {"negation_slip": 0, "response_bias": 0}
    judged, design = np.full((300, 100), 0.33, np.float32), design_of(100, negations=negations)
    return report_judgments(
        design, np.random.default_rng(4), judged, **columns(300, **none | habits)
    )


@pytest.mark.parametrize(("negations", "share"), [(0, 0), (1, 0.2), (2, 0.36)])
def test_each_negation_is_a_chance_to_answer_the_wrong_way_round(negations, share):
    estimates = reported(negations, negation_slip=0.2)
    assert np.isclose(np.abs(estimates - 0.5), 0.17).all()
    assert np.mean(estimates > 0.5) == pytest.approx(share, abs=4 * (share / estimates.size) ** 0.5)


def test_each_reporting_habit_has_its_stated_size():
    assert (reported() == np.float32(0.33)).all()
    assert_mean((reported(response_noise=0.05) - 0.33) ** 2, 0.05**2)
    np.testing.assert_allclose(reported(response_bias=-0.1), 0.23, rtol=1e-6)
    assert not reported(response_bias=-0.4).any()
    assert_mean(reported(lapse=0.2), 0.8 * 0.33 + 0.2 * 0.5)
    estimates = reported(fifty_fifty=0.1, round_to_10=0.5, round_to_5=0.4)
    for value, share in {0.5: 0.1, 0.3: 0.45, 0.35: 0.18, 0.33: 0.27}.items():
        assert_mean(estimates == np.float32(value), share)
