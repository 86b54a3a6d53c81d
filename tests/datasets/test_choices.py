import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from abcfit.datasets import DataError, choice_design, code_choices, read

# The upper side comes first, and every fifth answer is wrong.
SIDES = np.tile([1, -1], 30)
CORRECT = np.arange(60) % 5 != 4
CHOICES = np.where(CORRECT, SIDES, -SIDES)


def spell(signs, lower, upper):
    return [lower if sign < 0 else upper for sign in signs]


def changed(items, changes):
    return [changes.get(position, item) for position, item in enumerate(items)]


WORDS = spell(SIDES, "left", "right")
ANSWERS = spell(CHOICES, "left", "right")
KEYS = spell(CHOICES, "f", "j")


def code(boundary=None, labels=None, **columns):
    frame = pd.DataFrame({"stimulus": WORDS, "response": ANSWERS} | columns)
    if "rt" not in frame:
        frame["rt"] = np.resize([0.5, 0.7, 0.4, 0.6], len(frame))
    return code_choices(read(frame, labels=labels, order="as-is"), boundary=boundary)


@settings(max_examples=40)
@given(
    stimuli=st.sampled_from([("left", "Right"), (0, 1), (1, 2), (2, 10), (0, 90), (-1, 1)]),
    responses=st.sampled_from([(0, 1), (1, 2), (-1, 1), ("z", "."), ("LEFT", "right"), ("-", "+")]),
    order=st.permutations(range(60)),
)
def test_every_coding_and_order_gives_the_same_numbers(stimuli, responses, order):
    sides, choices = SIDES[order], CHOICES[order]
    coding = code(stimulus=spell(sides, *stimuli), response=spell(choices, *responses))
    assert list(coding.frame["stimulus"]) == list(coding.frame["feedback"]) == list(sides)
    assert list(coding.frame["response"]) == list(choices)
    assert not coding.problems


@settings(max_examples=20)
@given(seed=st.integers(0, 1000), bias=st.sampled_from([0, 0.5, 0.9, 1]))
def test_signed_responses_are_taken_as_they_are(seed, bias):
    rng = np.random.default_rng(seed)
    responses = np.where(rng.random(60) < bias, 1, -1)
    coding = code(stimulus=choice_design(60, rng)["stimulus"], response=responses)
    assert list(coding.frame["response"]) == list(responses)
    assert coding.labels is None


def test_an_inferred_mapping_is_reported():
    coding = code(response=KEYS)
    assert coding.labels == ("left", "right")
    assert "'f' to mean left and 'j' to mean right" in coding.notes[-1]
    assert code(stimulus=SIDES, response=KEYS).labels == ("f", "j")


@pytest.mark.parametrize(
    "labels", [{"F": "Right", "j": "left"}, {"f": "upper"}, {"f": 1, "j": -1}, {"f": "+1"}]
)
def test_labels_overrule_the_data(labels):
    coding = code(response=KEYS, labels=labels)
    assert list(coding.frame["response"]) == list(-CHOICES)
    assert "20%" in coding.problems["1"]


def test_strengths_are_measured_from_the_boundary():
    strengths = SIDES * np.tile([1, 2, 3], 20)
    assert list(code(16, stimulus=strengths + 16).frame["stimulus"]) == list(strengths)
    assert list(code(intensity=abs(strengths)).frame["stimulus"]) == list(strengths)
    boundaries = np.repeat([25, 75], 30)
    frame = pd.DataFrame({"stimulus": strengths + boundaries, "boundary": boundaries})
    design = code_choices(read(frame), boundary=None, need_responses=False).frame
    assert design.to_dict("list") == {"stimulus": list(strengths), "feedback": list(SIDES)}
    with pytest.raises(DataError, match="given twice"):
        code_choices(read(frame), boundary=16, need_responses=False)


def test_missed_trials_stay_and_other_rows_go():
    frame = code(
        stimulus=changed(WORDS, {9: None}),
        response=changed(ANSWERS, {1: "None", 4: "timeout", 9: None}),
        rt=changed([0.5] * 60, {2: None, 3: -1}),
        confidence=3,
        labels={"timeout": "missed"},
    ).frame
    assert list(frame.index) == [row for row in range(60) if row != 9]
    for measure in ("response", "rt", "confidence"):
        assert list(frame.index[frame[measure].isna()]) == [1, 2, 3, 4]


@pytest.mark.parametrize(
    ("stimulus", "names", "none"),
    [(WORDS, ("left", "right"), None), (SIDES, (-1, 1), 0), (SIDES, (0, 1), None)],
)
def test_feedback_can_differ_from_the_stimulus(stimulus, names, none):
    shown = np.where(np.arange(60) % 7 == 6, -SIDES, SIDES)
    coding = code(stimulus=stimulus, feedback=changed(spell(shown, *names), {0: none}))
    assert list(coding.frame["feedback"]) == [0, *shown[1:]]


def test_problems_concern_one_participant_each():
    coding = code(
        participant=np.repeat(["fine", "reversed", "absent", "biased"], 60),
        stimulus=[*SIDES, *SIDES, *SIDES, *[-1] * 50, *[1] * 10],
        response=[*CHOICES, *-CHOICES, *[None] * 60, -1, *[1] * 59],
    )
    assert set(coding.problems) == {"reversed", "absent"}


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"response": CORRECT}, "looks like accuracy"),
        ({"response": CORRECT * 1}, "looks like accuracy"),
        ({"response": CORRECT * 1, "stimulus": spell(SIDES, 0, 1)}, "looks like accuracy"),
        ({"response": 1, "stimulus": spell(SIDES, 0, 1)}, "looks like accuracy"),
        ({"response": np.where(CORRECT, "correct", "error")}, "gives the accuracy"),
        ({"response": ["f", "f", "j", "j"] * 15}, "do not show.*labels="),
        ({"response": changed(ANSWERS, {7: "lfet"})}, "index 7.*'lfet' is a third"),
        ({"response": changed(CHOICES, {7: 0}), "stimulus": SIDES}, "index 7.*'0' is a third"),
        ({"response": KEYS, "labels": {"f": "up"}}, "no known meaning"),
        ({"response": KEYS, "labels": {"x": "left"}}, "not among the labels"),
        ({"response": KEYS, "labels": {"f": "left", "j": "left"}}, "all mean the same"),
        ({"labels": {"none": "left"}}, "always counts as missed"),
        ({"stimulus": changed(WORDS, {7: "up"})}, "index 7.*'up' is a third"),
        ({"stimulus": changed(WORDS, {7: None})}, "index 7.*no stimulus"),
        ({"stimulus": changed(np.arange(60) - 30, {7: "x"})}, "index 7.*not a plain number"),
        ({"stimulus": np.arange(60)}, "set.boundary=.*intensity"),
        ({"stimulus": spell(SIDES, 1, 2), "boundary": 0}, "one side"),
        ({"stimulus": "left"}, "needs two labels"),
        ({"boundary": 16}, "cannot divide"),
        ({"intensity": SIDES}, "index 1.*no sign"),
        ({"intensity": 2, "stimulus": np.arange(60) - 30}, "strength already"),
        ({"condition": changed(["a"] * 60, {7: "NA"})}, "index 7.*no condition"),
        ({"feedback": np.where(CORRECT, "good", "bad")}, "looks like accuracy"),
        ({"feedback": CORRECT * 1, "stimulus": spell(SIDES, 0, 1)}, "looks like accuracy"),
        (
            {"feedback": SIDES * np.repeat([1, -1], 30), "stimulus": SIDES}
            | {"response": np.repeat([1, -1], 30)},
            "whether the response was right",
        ),
    ],
)
def test_doubtful_codings_are_refused(arguments, message):
    with pytest.raises(DataError, match=message):
        code(**arguments)


def test_a_column_named_for_accuracy_is_no_response():
    frame = pd.DataFrame({"stimulus": WORDS, "key.corr": spell(CHOICES, 0, 1), "rt": 0.5})
    with pytest.raises(DataError, match="By its name"):
        code_choices(read(frame, response="key.corr"), boundary=None)


@pytest.mark.parametrize("trials", [1, 200])
def test_a_generated_design_is_coded_as_drawn(trials):
    design = choice_design(trials, np.random.default_rng(1))
    coding = code_choices(read(design), boundary=None, need_responses=False)
    assert list(coding.frame["stimulus"]) == list(design["stimulus"])
    assert list(design["stimulus"].abs()) == [1] * trials
