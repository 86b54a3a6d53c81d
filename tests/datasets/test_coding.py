"""What holds for the coders of all tasks, and the corners of the smaller ones."""

from functools import partial

import numpy as np
import pandas as pd
import pytest

from abcfit.datasets import DataError, code_choices, code_forecasts, read
from abcfit.datasets.coding.alternatives import code_alternatives
from abcfit.datasets.coding.anchors import code_anchors
from abcfit.datasets.coding.intervals import code_evaluation, code_production
from abcfit.datasets.coding.judgments import code_judgments
from abcfit.datasets.coding.magnitudes import code_estimates

CHOICES = {"stimulus": [-1, 1, -1, 1], "response": [-1, 1, -1, 1], "rt": 0.5}
ALTERNATIVES = {"stimulus": [1, 2, 3, 1], "response": [1, 2, 3, 1], "rt": 0.5}
INTERVALS = {"stimulus": [3, 4, 5, 6], "lower": 1, "upper": 9}
alternatives = partial(code_alternatives, boundaries=None)
CODERS = {
    "choices": (partial(code_choices, boundary=None), CHOICES),
    "alternatives": (alternatives, ALTERNATIVES),
    "anchors": (partial(code_anchors, boundary=0), CHOICES | {"estimate": 1}),
    "forecasts": (code_forecasts, {"outcome": [0, 1, 1, 0], "estimate": 0.5}),
    "judgments": (code_judgments, {"query": list("ABAB"), "estimate": 0.5}),
    "estimates": (code_estimates, {"stimulus": [3, 4, 5, 6], "estimate": 4}),
    "production": (code_production, INTERVALS | {"level": "90 %"}),
    "evaluation": (code_evaluation, INTERVALS | {"estimate": 0.5}),
}


@pytest.mark.parametrize("task", CODERS)
def test_rows_that_are_no_trials_or_half_of_one(task):
    code, columns = CODERS[task]
    frame, main = pd.DataFrame(columns).assign(participant="a"), next(iter(columns))
    coded = code(read(pd.concat([frame, pd.DataFrame({"participant": ["b"]})])))
    assert list(coded.frame.index) == [0, 1, 2, 3]
    assert any(note.startswith("Dropped 1 row") for note in coded.notes)
    assert coded.problems == {"b": f"There are no trials: no row has any {main}."}
    with pytest.raises(DataError, match=f"index 2.*leaves this trial with no {main}"):
        code(read(frame.assign(**{main: frame[main].mask(frame.index == 2)})))


def test_an_estimate_on_a_row_of_its_own_is_not_lost():
    frame = pd.concat([pd.DataFrame(CHOICES), pd.DataFrame({"estimate": [2]}, [4])])
    with pytest.raises(DataError, match=r"index 4.*no stimulus"):
        code_anchors(read(frame), boundary=0)


def test_the_space_bar_is_not_taken_for_missed_trials():
    frame = pd.DataFrame({"stimulus": ["left", "right"] * 4, "response": [" ", "j"] * 4})
    with pytest.raises(DataError, match=r"index 0.*space bar"):
        code_choices(read(frame.assign(rt=np.linspace(0.4, 1, 8))), boundary=None)
    timeouts = frame.assign(rt=[2.01, 0.5, 2.02, 0.6, 2.03, 0.7, 2.04, 0.8])
    coded = code_choices(read(timeouts, labels={"j": "right"}), boundary=None)
    assert coded.frame["response"].count() == 4


def test_a_column_of_boundaries_in_any_letter_case():
    frame = pd.DataFrame(ALTERNATIVES | {"Boundaries": "1.2 2.2"})
    assert alternatives(read(frame)).boundaries == (1.2, 2.2)


def test_true_values_in_percent():
    frame = pd.DataFrame({"stimulus": ["0.2%", "0.5%", "1%"], "estimate": ["2%", "4%", "5%"]})
    estimates = code_estimates(read(frame)).frame
    np.testing.assert_allclose(estimates, [[0.2, 2], [0.5, 4], [1, 5]])
    judgments = code_judgments(read(frame.assign(query=list("ABC")))).frame
    np.testing.assert_allclose(judgments[["stimulus", "estimate"]], estimates / 100)
