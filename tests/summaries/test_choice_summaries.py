"""Each batch statistic against the same thing computed plainly, with pandas."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from abcfit.summaries.choice.cells import MOST_LEVELS, ChoiceLayout, difficulty_bins
from abcfit.summaries.choice.confidence import confidence_ranks
from abcfit.summaries.choice.mean_times import mean_times
from abcfit.summaries.choice.sequential import sequential_effects
from abcfit.summaries.choices import accuracy_and_rt, bias_and_tails
from abcfit.summaries.quantiles import row_quantiles


@pytest.fixture
def trials():
    rng, size = np.random.default_rng(1), 1500
    frame = pd.DataFrame({"stimulus": rng.choice([-2.0, -1, 0, 1, 2], size)})
    frame["response"] = np.sign(frame["stimulus"] + rng.normal(0, 1.5, size))
    frame["rt"] = rng.lognormal(-0.5, 0.4, size)
    frame["confidence"] = rng.integers(1, 6, size).astype(float)
    frame.loc[rng.random(size) < 0.1, ["response", "rt", "confidence"]] = np.nan
    frame["condition"] = rng.choice(["a", "b"], size)
    frame["scored"] = rng.random(size) > 0.1
    frame["session_start"] = frame.index % 100 == 0
    frame["correct"] = frame["response"] == np.sign(frame["stimulus"])
    return frame


def layout_of(frame):
    columns = ["stimulus", "session_start", "scored", "condition"]
    return ChoiceLayout(*(frame[column].to_numpy() for column in columns))


def computed(summary, frame):
    responses = {r: frame[r].to_numpy(np.float32)[None] for r in ("response", "rt", "confidence")}
    return pd.Series(summary(responses)[0], [statistic.name for statistic in summary.statistics])


def test_accuracy_and_quantiles(trials):
    found = computed(accuracy_and_rt(layout_of(trials)), trials)
    answered = trials[trials["scored"]].dropna()
    for (condition, strength), cell in answered.groupby(["condition", answered["stimulus"].abs()]):
        if strength == 0:
            share = found[f"share of upper responses [{condition}, neutral]"]
            assert share == pytest.approx((cell["response"] > 0).mean())
            continue
        label = f"[{condition}, strength {strength:g}]"
        assert found[f"accuracy {label}"] == pytest.approx(cell["correct"].mean())
        for kind, rt in [("correct", cell.rt[cell.correct]), ("error", cell.rt[~cell.correct])]:
            for q in (10, 30, 50, 70, 90):
                assert found[f"{kind} RT q{q} {label}"] == pytest.approx(rt.quantile(q / 100), 1e-5)


def test_a_cell_with_no_errors_has_an_accuracy_but_no_error_rt(trials):
    trials["response"] = np.where(trials["stimulus"] < 0, -1, 1)
    found = computed(accuracy_and_rt(layout_of(trials)), trials)
    assert (found.filter(like="accuracy") == 1).all()
    assert found.filter(like="error RT").isna().all()
    assert found.filter(like="correct RT").notna().all()


def test_bias_tails_and_timeouts(trials):
    found = computed(bias_and_tails(layout_of(trials), with_timeouts=True), trials)
    cell = trials[trials["scored"] & (trials["condition"] == "b")]
    upper = (cell["response"].dropna() > 0).mean()
    expected = [upper, *cell["rt"].quantile([0.01, 0.03, 0.97, 0.99]), cell["rt"].isna().mean()]
    np.testing.assert_allclose(found.filter(like="[b]"), expected, rtol=1e-5)


def test_mean_times(trials):
    found = computed(mean_times(layout_of(trials)), trials)
    rows = trials[trials["scored"] & (trials["condition"] == "b")].dropna()
    rt = rows["rt"].clip(*rows["rt"].quantile([0.03, 0.97]))
    upper, strength = rows["response"] > 0, rows["stimulus"].abs()
    means = {"mean": np.mean, "geometric mean": stats.gmean, "harmonic mean": stats.hmean}
    expected = {"harmonic mean RT [b]": stats.hmean(rt)}
    for kind, mean in means.items():
        expected[f"{kind} RT, upper over lower responses [b]"] = mean(rt[upper]) / mean(rt[~upper])
    for kind in ("mean", "geometric mean"):
        for name, chosen in {
            "correct [b, strength 2]": rows["correct"] & (strength == 2),
            "error [b, strength 1]": ~rows["correct"] & (strength == 1),
            "lower [b, neutral]": ~upper & (strength == 0),
        }.items():
            expected[f"{kind} RT, {name}"] = means[kind](rt[chosen])
    assert found[list(expected)].to_dict() == pytest.approx(expected, rel=1e-4)


def test_an_answer_that_is_hardly_given_has_no_mean_time(trials):
    trials["response"] = (trials["response"].abs()).where(trials.index > 5, -1)
    found = computed(mean_times(layout_of(trials)), trials.assign(rt=trials["rt"].fillna(1)))
    assert found.filter(like="upper over lower").isna().all()
    assert found.filter(like="RT, correct").notna().all()


def test_sequential_effects(trials):
    found = computed(sequential_effects(layout_of(trials)), trials)
    before = trials.shift()
    inside = trials["scored"] & (trials["condition"] == "a")
    rt = trials["rt"].where(inside)
    log_rt = np.log(rt.clip(*rt.quantile([0.02, 0.98])))
    log_rt -= log_rt.mean()
    paired = log_rt.notna() & before["scored"] & before["rt"].notna() & ~trials["session_start"]
    change = np.sign(trials["stimulus"] * before["stimulus"])
    for side, sign in [("same", 1), ("other", -1)]:
        for last, was_correct in [("a correct response", True), ("an error", False)]:
            rows = paired & (change == sign) & (before["correct"] == was_correct)
            expected = trials["correct"][rows].mean(), log_rt[rows].mean(), log_rt[rows].std(ddof=0)
            ours = found.filter(like=f"{side} side after {last} [a]")
            np.testing.assert_allclose(ours, expected, atol=1e-5)
    repeats = (trials["response"] == before["response"])[paired & (change != 0)].mean()
    assert found["share of repeated responses [a]"] == pytest.approx(repeats)
    speed = np.exp(-log_rt[inside].fillna(0))
    runs = speed.groupby(np.arange(len(speed)) // 8).mean()[: len(speed) // 8]
    between = found["SD of relative speed between runs of 8 trials [a]"]
    assert between == pytest.approx(runs.std(ddof=0), rel=1e-4)


def test_lag_1_correlation_of_a_known_process():
    size, rng = 20_000, np.random.default_rng(2)
    noise = rng.standard_normal(size + 1)
    frame = pd.DataFrame({"rt": np.exp(0.2 * (noise[1:] + noise[:-1]))})  # MA(1): 0.5
    frame = frame.assign(stimulus=1.0, response=1, confidence=1, condition="", scored=True)
    found = computed(sequential_effects(layout_of(frame.assign(session_start=False))), frame)
    assert found["lag-1 correlation of log RT"] == pytest.approx(0.5, abs=4 / np.sqrt(size))


def test_confidence_counts_only_through_its_order(trials):
    summary = confidence_ranks(layout_of(trials), dict(trials.items()))
    found = computed(summary, trials)
    rated = trials[trials["scored"]].dropna()
    rank = (rated["confidence"].rank() - 0.5) / len(rated)
    errors = (rated["condition"] == "a") & (rated["stimulus"].abs() == 1) & ~rated["correct"]
    assert found["mean confidence rank, error [a, strength 1]"] == pytest.approx(
        rank[errors].mean()
    )
    rt = rated["rt"][rated["condition"] == "b"]
    expected = rank.corr(np.log(rt.clip(*rt.quantile([0.02, 0.98]))))
    assert found["correlation of confidence and log RT [b]"] == pytest.approx(expected, abs=1e-5)
    rescaled = trials.assign(confidence=1 - np.exp(-trials["confidence"]))
    pd.testing.assert_series_equal(computed(summary, rescaled), found)


@given(st.lists(st.floats(0.01, 100), min_size=1, max_size=60), st.integers(1, 30))
def test_bins_are_few_ordered_and_never_split_a_level(levels, repeats):
    strength = np.sort(np.repeat(levels, repeats))
    bins = difficulty_bins(strength)
    assert set(np.diff(bins)) <= {0, 1}
    assert bins[0] == 0
    assert bins[-1] < MOST_LEVELS
    assert not np.diff(bins)[np.diff(strength) == 0].any()


@given(st.lists(st.floats(-9, 9) | st.just(np.nan), max_size=30), st.floats(0, 1))
def test_row_quantiles_are_numpys(values, probability):
    row = np.array([[*values, 1.0]])
    expected = np.nanquantile(row, probability)
    assert row_quantiles(row, [probability])[0, 0] == pytest.approx(expected, abs=1e-9)
