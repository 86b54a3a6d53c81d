"""Q-Q lines, the resolution of confidence and meta-d', each on a known answer."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats

import abcfit
from abcfit.summaries.choices import qq_line
from abcfit.summaries.metacognition import confidence_resolution, d_prime, meta_d_ratio
from abcfit.tasks.study import Study

EVEN = (np.arange(20_000) + 0.5) / 20_000


def test_qq_line_of_a_stretched_distribution_and_of_another_shape():
    reference = stats.gamma.ppf(EVEN, 3)
    few = np.where(np.arange(len(EVEN)) < 19, reference, np.nan)
    rows = np.stack([0.2 + 1.7 * reference[::-1], EVEN, few])
    slope, r_squared = qq_line(rows, np.tile(reference, (3, 1)))
    probabilities = [0.1, 0.3, 0.5, 0.7, 0.9]
    line = stats.linregress(stats.gamma.ppf(probabilities, 3), probabilities)
    np.testing.assert_allclose(slope, [1.7, line.slope, np.nan], rtol=1e-3)
    np.testing.assert_allclose(r_squared, [1, line.rvalue**2, np.nan], rtol=1e-3)


@settings(max_examples=30)
@given(*[st.lists(st.integers(1, 6), min_size=5, max_size=40)] * 2)
def test_resolution_is_the_type_2_area_less_a_half(correct, errors):
    response = np.array([[1] * len(correct) + [-1] * len(errors) + [np.nan, 1]])
    confidence = np.array([[*correct, *errors, 3, np.nan]])
    area = stats.mannwhitneyu(correct, errors).statistic / len(correct) / len(errors)
    for ratings in (confidence, np.exp(confidence)):
        assert confidence_resolution(1, response, ratings) == pytest.approx([area - 0.5])


def test_an_ideal_observer_is_efficient_at_every_criterion_despite_a_bias():
    side = np.repeat([-1, 1], len(EVEN))
    evidence = (0.75 * side + np.tile(stats.norm.ppf(EVEN), 2) - 0.4)[None]
    assert d_prime(side, np.sign(evidence)) == pytest.approx([1.5], abs=1e-3)
    ratio = meta_d_ratio(side, np.sign(evidence), np.abs(evidence), [0, 0.5, 1, 1.5, 9])
    np.testing.assert_allclose(ratio, [[1, 1, 1, 1, np.nan]], atol=5e-3)


def test_binomial_counts_look_inefficient_as_in_appendix_d():
    side, n, p = np.repeat([-1, 1], len(EVEN)), 7, 0.7
    votes = stats.binom.ppf(EVEN, n, p)
    upper = np.concatenate([n - votes, votes])[None]
    criteria = np.array([3, 4, 5])
    ratio = meta_d_ratio(side, np.sign(upper - n / 2), np.maximum(upper, n - upper), criteria)
    hit, false_alarm = stats.norm.ppf([stats.binom.sf(criteria, n, q) for q in (p, 1 - p)])
    np.testing.assert_allclose(ratio[0], (hit - false_alarm) / (hit - false_alarm)[0], atol=2e-3)
    assert ratio[0, 0] == 1 > ratio[0, 1] > ratio[0, 2]


def test_a_guessing_observer_has_no_ratio():
    rng = np.random.default_rng(1)
    side, evidence = rng.choice([-1, 1], 500), rng.standard_normal((20, 500))
    assert np.isnan(meta_d_ratio(side, np.sign(evidence), np.abs(evidence), [0.5])).all()


def described(table):
    model = abcfit.model("abs-choice").set(deadline="none")
    study = Study.of(table, model)
    trials = study.problem(table.participants[0]).trials
    summary = model.task.descriptives(trials)
    values = summary({role: v[None].astype(np.float32) for role, v in trials.responses.items()})
    return pd.Series(values[0], [statistic.name for statistic in summary.statistics])


@pytest.fixture
def observer():
    """Simulated: d' is the strength, and RTs are twice as spread out at the weaker one."""
    rng, size = np.random.default_rng(1), 1600
    stimulus = rng.choice([-2.0, -1, 1, 2], size)
    evidence = stimulus / 2 + rng.standard_normal(size)
    rt = 1.5 + rng.gamma(4, 0.1, size) / np.abs(stimulus) / (1 + np.abs(evidence) / 2)
    columns = {"stimulus": stimulus, "response": np.sign(evidence), "rt": rt}
    return pd.DataFrame(columns | {"confidence": np.digitize(np.abs(evidence), [0.4, 0.8]) + 1})


def test_descriptives_are_by_difficulty_and_need_only_the_order_of_ratings(observer):
    found = described(abcfit.read(observer))
    hard, easy = (observer[observer["stimulus"].abs() == strength] for strength in (1, 2))
    slope = np.polyfit(*(t["rt"].quantile([0.1, 0.3, 0.5, 0.7, 0.9]) for t in (easy, hard)), 1)[0]
    assert found.filter(like="Q-Q slope").to_dict() == pytest.approx(
        {"Q-Q slope of RT against the easiest level [strength 1]": slope}, rel=1e-4
    )
    arrays = (
        np.sign(hard["stimulus"]).to_numpy(),
        *hard[["response", "confidence"]].T.values[:, None],
    )
    assert found["confidence resolution [strength 1]"] == confidence_resolution(*arrays)[0]
    assert found["meta-d'/d' above rating 2 [strength 1]"] == meta_d_ratio(*arrays, [2])[0, 0]
    squared = described(abcfit.read(observer.assign(confidence=observer["confidence"] ** 2)))
    np.testing.assert_array_equal(squared, found)
    assert described(abcfit.read(observer, confidence="")).filter(like="d'").empty
    fine = described(abcfit.read(observer.assign(confidence=-observer["rt"])))
    assert len(fine.filter(like="meta-d'/d' above confidence q")) == 2 * 3


def test_a_20_ms_and_a_165_s_rt_hardly_move_the_statistics(observer):
    """No statistic moves by half of its own sampling error, as the bootstrap measures that."""
    spoiled = observer.copy()
    spoiled.loc[[400, 900], "rt"] = 0.02, 165
    clean, moved = (described(abcfit.read(table)) for table in (observer, spoiled))
    resamples = (observer.sample(frac=1, replace=True, random_state=seed) for seed in range(30))
    error = pd.DataFrame([described(abcfit.read(r.reset_index())) for r in resamples]).std()
    change = (moved - clean).abs() / error
    assert moved.notna().all()
    assert change.max() < 0.5, change.nlargest(3)
