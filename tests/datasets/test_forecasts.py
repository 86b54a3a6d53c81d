import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats

from abcfit.datasets import DataError, code_forecasts, read, ring_design
from abcfit.datasets.checks.evidence import estimates_track

# Blocks of 20 trials at a probability of 0.8, then 0.2, which the estimates match.
OUTCOMES = np.tile([1, 1, 0, 1, 1] * 4 + [0, 0, 1, 0, 0] * 4, 5)
ESTIMATES = np.tile([0.8] * 20 + [0.2] * 20, 5)
SECOND = np.arange(200) >= 100
PEOPLE = np.where(SECOND, "b", "a")


def spell(zero, one):
    return [one if outcome else zero for outcome in OUTCOMES]


def at_row_3(values, value):
    return [*values[:3], value, *values[4:]]


def code(labels=None, unit=None, **columns):
    frame = pd.DataFrame({"outcome": OUTCOMES, "estimate": ESTIMATES} | columns)
    return code_forecasts(read(frame, labels=labels, estimate_unit=unit))


@pytest.mark.parametrize("pair", [(0, 1), (False, True), ("FALSE", "TRUE"), (-1, 1), ("0,0", "+1")])
def test_usual_codes_need_no_label(pair):
    coding = code(outcome=spell(*pair))
    assert (coding.notes, coding.problems) == ((), {})
    assert list(coding.frame.dtypes) == [float, float]
    assert list(coding.frame["outcome"]) == list(OUTCOMES)


@pytest.mark.parametrize(("zero", "one"), [(1, 2), (2, 1), ("red", "green"), ("green", "red")])
def test_other_pairs_are_inferred_or_labelled(zero, one):
    outcome = spell(zero, one)
    inferred = code(outcome=outcome)
    assert f"probability of outcome '{one}'" in inferred.notes[0]
    assert list(inferred.frame["outcome"]) == list(OUTCOMES)
    for labels in ({one: 1}, {zero: 0}, {zero: 0, one: 1}):
        assert list(code(labels, outcome=outcome).frame["outcome"]) == list(OUTCOMES)


def test_unrelated_drifts_seldom_pass_as_tracking():
    rng = np.random.default_rng(0)
    pairs = [[ring_design(999, 1, 0.005, rng) for _ in range(2)] for _ in range(200)]
    assert sum(estimates_track(a["probability"], a["outcome"]) for a, _ in pairs) > 150
    assert sum(estimates_track(a["probability"], b["outcome"]) for a, b in pairs) < 20


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"outcome": at_row_3(OUTCOMES, 2)}, "index 3.*'2' is a third outcome"),
        ({"outcome": at_row_3(OUTCOMES, -1)}, "index 3.*third outcome"),
        ({"outcome": at_row_3(OUTCOMES, None)}, "index 3.*no outcome. Fill it in"),
        ({"outcome": None}, "is empty"),
        ({"outcome": spell("red", "green"), "estimate": 0.6}, 'labels={"red": 1}'),
        ({"outcome": spell("red", "green"), "labels": {"blue": 1}}, "Name one of the outcomes"),
        ({"outcome": at_row_3(spell("r", "g"), "b"), "labels": {"g": 1}}, "index 3.*third"),
        ({"labels": {"1": "upper"}}, "no known meaning"),
        ({"labels": {"0": 1, "1": 1}}, "all mean the same"),
        ({"session": at_row_3([1] * 200, None)}, "index 3.*no session"),
        ({"estimate": at_row_3(ESTIMATES, 1.2)}, "index 3.*outside 0 to 1\\."),
        ({"estimate": at_row_3(ESTIMATES, -1)}, "index 3.*outside 0 to 1\\."),
        ({"estimate": at_row_3(ESTIMATES, "80%")}, "index 3.*one unit"),
        ({"estimate": at_row_3(100 * ESTIMATES, 101), "unit": "percent"}, "outside 0 to 100"),
        ({"estimate": 100 * ESTIMATES}, "index 0.*Use .*estimate_unit=.percent"),
        (
            {"estimate": ESTIMATES * np.where(SECOND, 100, 1), "participant": PEOPLE},
            "index 100.*participant 'b'.*estimate_unit=.percent",
        ),
        ({"unit": "percent"}, "look like probabilities"),
        (
            {
                "estimate": ESTIMATES * np.where(SECOND, 1, 100),
                "session": PEOPLE,
                "unit": "percent",
            },
            "index 100.*look like probabilities",
        ),
        ({"unit": "%"}, "no unit of estimates"),
    ],
)
def test_bad_input_gets_its_place_and_remedy(arguments, message):
    with pytest.raises(DataError, match=message):
        code(**arguments)


@settings(max_examples=15)
@given(st.lists(st.integers(0, 100), min_size=1, max_size=30))
def test_every_spelling_of_percent_gives_the_probability(percent):
    expected = [value / 100 for value in percent]
    for unit, cells in [("percent", percent), (None, [f"{value} %" for value in percent])]:
        table = read(pd.DataFrame({"outcome": 1, "estimate": cells}), estimate_unit=unit)
        assert list(code_forecasts(table).frame["estimate"]) == expected


def test_reading_leaves_magnitudes_alone():
    assert list(read(pd.DataFrame({"estimate": [250, -3]})).frame["estimate"]) == [250, -3]


def test_missed_trials_stay_and_other_rows_go():
    coding = code(outcome=[None, 1, 0, 1], estimate=[None, 0.5, None, 0.5], screen="x")
    assert list(coding.frame.index) == [1, 2, 3]
    assert list(coding.frame["estimate"].isna()) == [False, True, False]
    assert [note.split()[0] for note in coding.notes] == ["Dropped", "Missed,", "The"]


@pytest.mark.parametrize(
    ("estimates", "problem"), [(np.nan, "no answered trials"), (1 - ESTIMATES, "counts as 0")]
)
def test_one_participants_fault_is_a_problem_of_theirs(estimates, problem):
    problems = code(participant=PEOPLE, estimate=np.where(SECOND, estimates, ESTIMATES)).problems
    assert list(problems) == ["b"]
    assert problem in problems["b"]


def test_a_design_needs_no_estimates():
    design = ring_design(5, 2, 0.1, np.random.default_rng(0))
    coding = code_forecasts(read(design), need_responses=False)
    assert coding.frame.to_dict("list") == {"outcome": list(design["outcome"])}


def test_rings_follow_their_generating_process():
    design = ring_design(1000, 100, 0.05, np.random.default_rng(1))
    probability = design["probability"]
    changes = probability.groupby(design["session"]).diff().dropna() != 0
    assert stats.binomtest(changes.sum(), len(changes), 0.05).pvalue > 0.001
    assert stats.kstest(probability.unique(), "uniform").pvalue > 0.001
    scores = (design["outcome"] - probability) * (probability - 0.5)
    assert abs(scores.mean()) < 4 * scores.sem()


@pytest.mark.parametrize(("hazard", "distinct"), [(0, 3), (1, 30)])
def test_each_session_starts_afresh(hazard, distinct):
    design = ring_design(10, 3, hazard, np.random.default_rng(0))
    assert design["probability"].nunique() == distinct


@pytest.mark.parametrize("arguments", [(0, 1, 0.1), (1, 0, 0.1), (1, 1, 2), (1, 1, np.nan)])
def test_impossible_designs_are_refused(arguments):
    with pytest.raises(DataError):
        ring_design(*arguments, np.random.default_rng(0))


@pytest.mark.parametrize("slip", ["1.0", "1.", "１"])
def test_a_respelled_id_does_not_split_a_session(slip):
    with pytest.raises(DataError, match=r"index 3.*differs from an earlier id"):
        code(session=at_row_3(["1"] * 200, slip))
