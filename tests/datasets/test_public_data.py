import re

import numpy as np
import pandas as pd
import pytest

from abcfit.datasets import DataError, code_choices, read


def test_brightness_judgments(shared_data):
    path = shared_data / "rr98.csv.gz"
    table = read(path, participant="id", stimulus="strength", feedback="source")
    coding = code_choices(table, boundary=16)
    frame, published = coding.frame, pd.read_csv(path)
    assert table.participants == ("jf", "kr", "nh")
    assert (coding.labels, coding.problems) == (("dark", "light"), {})
    assert list(frame["stimulus"]) == list(published["strength"] - 16)
    assert list(frame["response"]) == list(2 * published["response_num"] - 3)
    assert list(frame["response"] == frame["feedback"]) == list(published["correct"])
    assert list(table.levels("instruction")) == list(published["instruction"])


def test_masked_orientations_with_confidence(shared_data):
    path = shared_data / "hellmann2023.csv.gz"
    coding = code_choices(read(path, intensity="SOA", confidence="disc_rating"), boundary=None)
    frame, published = coding.frame, pd.read_csv(path)
    assert (coding.labels, coding.problems) == (("senkrecht", "waagrecht"), {})
    assert list(frame["stimulus"].abs()) == list(published["SOA"])
    assert list(frame["response"] == frame["feedback"]) == list(published["correct"] == 1)
    assert list(frame["confidence"]) == list(published["disc_rating"])
    np.testing.assert_allclose(frame["rt"], published["rt"])


def test_psychopy_exports(shared_data):
    keys, times = "dots_keyboard_response.keys", "dots_keyboard_response.rt"
    roles = {"stimulus": "direction", "response": keys, "rt": times}
    with pytest.raises(DataError, match=r"P01.*row 2.*practice, on 18 trials") as refusal:
        read(shared_data / "psychopy", **roles)
    suggested = re.search(r'where="(.*)"', str(refusal.value))[1]
    table = read(shared_data / "psychopy", where="main_blocks_loop.thisN>=0", **roles)
    as_suggested = read(shared_data / "psychopy", where=suggested, **roles)
    assert code_choices(as_suggested, boundary=None).frame.equals(
        code_choices(table, boundary=None).frame
    )
    assert not table.notes
    coding = code_choices(table, boundary=None)
    responses = coding.frame["response"]
    assert len(table.participants) == 3
    assert (len(responses), responses.isna().sum(), coding.problems) == (480, 6, {})
    assert set(table.original[keys][responses.index[responses == 1]]) == {"j"}
    assert set(table.levels("cue").dropna()) == {"left", "right", "none"}


def test_a_boundary_column_and_pauses_of_many_minutes(shared_data):
    path = shared_data / "spicer2022_e1.csv.gz"
    table = read(path, participant="Pt", stimulus="DotCount", response="Decision", rt="Dec_RT")
    coding = code_choices(table, boundary=None)
    frame, published = coding.frame, pd.read_csv(path)
    assert coding.labels == ("lower", "higher")
    assert list(frame["stimulus"]) == list(published["DotCount"] - published["Boundary"])
    assert list(frame["response"] == frame["feedback"]) == list(published["Accuracy"])
