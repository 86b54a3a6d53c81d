"""Selecting rows, masking trials, and rows that are no trials of the experiment."""

import operator
import re

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from abcfit.datasets import DataError, code_choices, read

TABLE = pd.DataFrame(
    {
        "participant": ["007", "007", "007", "7", "7", "7"],
        "Block": ["Intro", "main", "late", "intro ", "main", None],
        "trial": ["-", 1, 2, "-", 1.0, 10],
        "stimulus": ["left", "right", "left", "right", "left", "right"],
        "response": ["left", "right", "left", "right", "left", "right"],
        "RT": [0.5, 0.1, 0.7, 0.6, 4.0, 0.8],
    }
)


@pytest.mark.parametrize(
    ("where", "rows"),
    [
        ("block!=intro", [1, 2, 4, 5]),
        (" Block == 'MAIN' ", [1, 4]),
        ("block=main|late", [1, 2, 4]),
        ("block=", [5]),
        ("block!=intro|", [1, 2, 4]),
        ("trial>=2", [2, 5]),
        ("trial=1", [1, 4]),
        ("participant=7", [3, 4, 5]),
        ("participant=007 & trial<1,5", [1]),
        (["block!=intro", "trial<10"], [1, 2, 4]),
    ],
)
def test_rules_select_rows(where, rows):
    assert list(read(TABLE, where=where).frame.index) == rows


@settings(max_examples=15)
@given(
    values=st.lists(st.integers(-3, 3), min_size=1, max_size=8),
    sign=st.sampled_from(["<", "<=", ">", ">=", "=", "!="]),
)
def test_a_mask_agrees_with_python(values, sign):
    compare = {"<": "lt", "<=": "le", ">": "gt", ">=": "ge", "=": "eq", "!=": "ne"}[sign]
    values = [*values, -1, 0, 1]
    table = read(pd.DataFrame({"x": values, "rt": 0.5}), mask=f"x{sign}0")
    assert list(table.masked) == [getattr(operator, compare)(value, 0) for value in values]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"where": "block!=intor"}, "No cell of column 'Block' is 'intor'.*'Intro', 'main'"),
        ({"mask": "block=intor"}, "No cell of column 'Block'"),
        ({"where": "phase=1"}, "no column 'phase'"),
        ({"where": "block>1"}, "holds no numbers"),
        ({"where": "trial>99"}, "No row is left"),
        ({"where": "rt>0.15"}, "with .*mask="),
        ({"mask": "rt<150"}, "masks every trial"),
        ({"mask": "rt<0.15", "rt_unit": "ms"}, "Write 'rt<150'"),
        ({"mask": "rt"}, "Cannot read"),
        ({"mask": "0.1<rt<3"}, "Cannot read"),
        ({"mask": "rt<0.1 or rt>3"}, "Cannot read"),
        ({"mask": "rt<1+1"}, "Cannot read"),
        ({"where": "len('ab')==2"}, "no column"),
    ],
)
def test_a_rule_that_could_mislead_is_refused(options, message):
    with pytest.raises(DataError, match=message):
        read(TABLE, **options)


def test_a_mask_does_not_hide_thousands_separators():
    with pytest.raises(DataError, match="decimals or thousands"):
        read(pd.DataFrame({"rt": ["856", "1,204", "790"]}), rt_unit="ms", mask="rt<150")


def test_junk_does_no_harm_where_it_is_left_out_or_masked():
    junk = TABLE.astype(object)
    junk.loc[[0, 3], ["participant", "stimulus", "RT"]] = [None, "welcome", "long"]
    junk.loc[2, ["response", "RT"]] = ["space", "oops"]
    table = read(junk, where="block!=intro", mask="response=space")
    coding = code_choices(table, boundary=None)
    np.testing.assert_array_equal(coding.frame["rt"], [0.1, np.nan, 4, 0.8])
    assert "Missed" not in " ".join(coding.notes)
    with pytest.raises(DataError, match="index 2, column 'RT': 'oops'"):
        read(junk, where="block!=intro")


def test_masks_change_the_digest_and_outlast_a_choice_of_participants():
    masked = read(TABLE, mask=["rt<0.15", "rt>3", "rt>9"])
    assert masked.digest != read(TABLE).digest
    assert list(masked.select("7").masked) == [False, True, False]
    assert masked.notes == ("No trial meets the mask 'rt>9'.",)


def test_only_a_gap_in_a_sequence_is_warned_of():
    assert not read(TABLE, where="block!=intro").notes
    assert "2 trials in mid-session" in read(TABLE, where="block!=main").notes[0]


@pytest.mark.parametrize(
    "marks",
    [
        {"block": ["Practice", "practice_2"] + ["test"] * 4},
        {"Procedure": ["PracProc"] * 2 + ["TrialProc"] * 4},
        {"practice": ["yes"] * 2 + ["no"] * 4},
        {"is_practice": [1, 1, 0, 0, 0, 0]},
        {"practice loop.thisN": [0, 1] + [None] * 4},
    ],
)
def test_practice_is_refused_with_a_rule_that_leaves_it_out(marks):
    frame = TABLE.assign(**marks)
    with pytest.raises(DataError, match=r"index 0.*practice, on 2 trials") as refusal:
        read(frame)
    rule = re.search(r'where="(.*)"', str(refusal.value))[1]
    assert list(read(frame, where=rule).frame.index) == [2, 3, 4, 5]
    assert len(read(frame, keep_practice=True).frame) == 6
    assert read(frame, mask="participant=007").masked.sum() == 3


def test_what_only_mentions_practice_is_not_taken_for_it():
    frame = TABLE.assign(practice_accuracy=0.9, practice_passed=1, job="practitioner", practice=0)
    assert not read(frame).notes
    assert "as training" in read(TABLE.assign(phase=["training"] * 3 + ["test"] * 3)).notes[0]


def test_a_file_of_practice_in_a_folder_is_refused(tmp_path):
    TABLE[:3].to_csv(tmp_path / "p7_main.csv")
    TABLE[3:].to_csv(tmp_path / "p7_practice.csv")
    with pytest.raises(DataError, match=r"p7_practice\.csv holds practice"):
        read(tmp_path)


def test_a_row_of_totals_is_named_as_such():
    frame = pd.concat([TABLE, pd.DataFrame({"participant": ["Total"], "RT": 670}, [6])])
    with pytest.raises(DataError, match=r"index 6.*row of totals.*participant!=Total"):
        read(frame)
    assert read(frame, where="participant!=Total").participants == ("007", "7")
    assert not read(TABLE.assign(judged=["mean", "sum"] * 3)).notes


@pytest.mark.parametrize(
    ("trials", "rule"),
    [
        ([1, 2, 3, 4, 5, 6, "M", "SD"], "trial!=M|SD"),
        ([1, 2, 3, "Mean", 1, 2, 3, "Mean"], "trial!=Mean"),
    ],
)
def test_summary_rows_do_not_pass_for_estimates(trials, rule):
    frame = pd.DataFrame({"participant": list("aaaabbbb"), "trial": trials, "estimate": 35.2})
    with pytest.raises(DataError, match=re.escape(f'where="{rule}"')):
        read(frame)
    assert len(read(frame, where=rule).frame) == 6


def test_a_word_to_judge_is_no_total():
    words = ["cat", "dog", "sun", "map", "pen", "cup", "hat", "box", "key", "jam", "mean", "sum"]
    assert len(read(pd.DataFrame({"word": words, "rt": 0.5})).frame) == 12


def test_leaving_out_fixation_crosses_leaves_no_gap():
    frame = pd.DataFrame(
        {
            "task": ["fixation", "response"] * 3,
            "stimulus": ["+", "left", "+", "right", "+", "left"],
            "response": ["null", "f", "null", "null", "null", "f"],
            "seen": [1, 1, 1, 0, 1, 1],
        }
    )
    assert not read(frame, where="task=response").notes
    missed = frame.replace({"right": "left"})
    assert "1 trial in mid-session" in read(missed, where=["task=response", "seen=1"]).notes[0]


@pytest.mark.parametrize(
    ("columns", "warning"),
    [
        ({"trial": [1, 2, 3, 1, 2, 3]}, None),
        ({"trial": [3, 4, 1, 2, 3, 4]}, None),
        ({"trial": [3, 1, 2, 1, 3, 2]}, "'trial' steps back at DataFrame, index 1"),
        ({"trial": list("abcdef")}, None),
        ({"trial": [4, 5, 6, 1, 2, 3], "session": list("bbbaaa")}, None),
        ({"trial": [1, 1, 2, 2, 3, 3], "session": 1, "participant": list("ababab")}, None),
        ({"Trial": [1, 4, 5, 2, 3, 6]}, "'Trial' steps back at DataFrame, index 3"),
        ({"session": [1, 2, 1, 2, 1, 2]}, "'1' comes back after another at DataFrame, index 2"),
    ],
)
def test_sorted_rows_are_warned_of(columns, warning):
    notes = read(pd.DataFrame({"rt": 0.5} | columns)).notes
    assert [warning in note for note in notes] == ([True] if warning else [])
