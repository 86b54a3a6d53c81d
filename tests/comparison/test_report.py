import math

import pytest
from hypothesis import given
from hypothesis import strategies as st

import abcfit
from abcfit.comparison.report.tables import log_factor

from ..reports.test_pages import visible_text
from ..support.comparisons import example_comparison


def cells(table):
    return {row[0].text: [str(cell) for cell in row[1:]] for row in table.rows}


def everyone_misses(*people):
    return [(person, model) for person in people for model in range(2)]


def test_a_bayes_factor_comes_with_absolute_fit_and_confusion(tmp_path):
    result = example_comparison([[-2, 0]], missing=[(0, 0)], right=0.7)
    evidence, confusion = result.outline().summary
    assert cells(evidence) == {
        "abs-choice": ["0", f"{1 / (1 + math.exp(-2)):.3f}", "no clear miss", "0.0"],
        "ddm": ["-2.0 (SE 0.2)", "0.119", "misses 1 of the statistics", "-2.0"],
    }
    assert cells(confusion) == {"abs-choice": ["70%", "30%"], "ddm": ["30%", "70%"]}
    assert abcfit.load(result.save(tmp_path)) == result
    page = (tmp_path / "report.html").read_text()
    for text in (repr(result), visible_text(result._repr_html_()), visible_text(page)):
        assert "often confuses" in text
        assert "BIC" not in text and "log-likelihood" not in text


def test_the_held_out_score_comes_first_with_the_bayes_factor_beside_it():
    result = example_comparison([[-2, 0, "-5"]], held_out=[[[0, 0], [-9, -7], [-20, -30]]])
    rows = cells(result.outline().summary[0])
    assert {model: row[:2] for model, row in rows.items()} == {
        "ddm": ["0", "-2.0 (SE 0.2)"],
        "abs-choice": ["-16.0 (SE 2.0)", "0"],
        "sprt": ["-50.0 (SE 10.0)", "≤ -5.0"],
    }
    assert list(rows) == ["ddm", "abs-choice", "sprt"]


@pytest.mark.parametrize(
    ("people", "missed", "first", "sentence"),
    [
        (1, [0], True, "Every model misses the data."),
        (3, [0, 2], True, "Every model misses the data of 2 of the 3 participants."),
        (3, [1], False, "Every model misses the data of 1 of the 3 participants."),
    ],
)
def test_a_miss_by_every_model_comes_first_if_it_holds_for_most(people, missed, first, sentence):
    outline = example_comparison([[0, -9]] * people, missing=everyone_misses(*missed)).outline()
    assert (outline.lead if first else outline.points[0]).startswith(sentence)
    assert outline.tone == ("poor" if first else "caution")


def test_an_unfinished_fit_is_named_in_the_verdict():
    result = example_comparison([[0, -9]], converged=False)
    assert "a poor or unfinished fit of ddm and abs-choice" in repr(result)
    assert example_comparison([[0, -9]]).outline().tone == ""


def test_limits_are_shown_as_limits():
    evidence, _ = example_comparison([[0, "-3.26", "-0.5"]]).outline().summary
    rows = cells(evidence)
    assert rows["abs-choice"][:2] == ["≤ -3.2", "≤ 0.037"], "1 / (1 + e^3.26), were sprt hopeless"
    assert rows["ddm"][:2] == ["0", "≥ 0.607"]


def probabilities(evidence):
    table = example_comparison(evidence).outline().summary[-2]
    return {model: row[1] for model, row in cells(table).items()}


def test_a_limit_above_the_best_model_is_not_taken_for_a_tie():
    # e^2 / (1 + e^2) is 0.8808.
    assert probabilities([[0, "2"]]) == {"ddm": "≥ 0.119", "abs-choice": "≤ 0.881"}
    assert set(probabilities([[0, "9"]]).values()) == {"not known"}
    evidence, _ = example_comparison([[0, "0"]]).outline().summary
    assert cells(evidence)["abs-choice"][:2] == ["not known", "≤ 0.500"]


def test_a_measured_models_probability_has_the_limits_that_follow():
    assert probabilities([[0, -10, "-2"]] * 2)["abs-choice"] == "≤ 0.001"
    # Its share is 1 / (e + 1 + 1) if sprt is at its limit, and 1 / (e + 1) if sprt is hopeless.
    assert probabilities([[0, -1, "-1"]]) == {
        "ddm": "0.576 to 0.732",
        "abs-choice": "0.211 to 0.269",
        "sprt": "≤ 0.212",
    }


def test_a_pooled_winner_with_only_a_limit_turns_the_others_into_lower_limits():
    summed = example_comparison([[0, -20.04, "-30"], ["-4", 0, -1]]).outline().summary[1]
    assert [row[0] for row in cells(summed).values()] == ["0", "≥ -16.1", "not known"]
    summed = example_comparison([[0, -20.04], ["3", 0]]).outline().summary[1]
    assert cells(summed)["abs-choice"][0] == "≥ -23.1"


@pytest.fixture(scope="module")
def bounded():
    return example_comparison([[0, "-1"]]).rankings()[0]


@given(value=st.floats(-1e4, -1e-3))
def test_a_rounded_limit_stays_true(bounded, value):
    bounded.evidence["abs-choice"] = bounded.evidence["abs-choice"]._replace(value=value)
    shown = float(log_factor(bounded, "abs-choice").text.removeprefix("≤"))
    assert value - 1e-9 <= shown <= value + 0.1 + 1e-9


def test_one_outlier_cannot_pass_for_the_groups_verdict():
    result = example_comparison([[-8, 0]] * 9 + [[0, -200]])
    outline = result.outline()
    verdict = result.run["verdicts"][0]
    assert (verdict["best"], verdict["summed_best"]) == ("abs-choice", "ddm")
    assert outline.lead == verdict["verdict"]
    rows, summed = map(cells, outline.summary[:2])
    # Sure assignments leave a Dirichlet(2, 10), whose SD is 0.10.
    assert rows["ddm"][::3] == ["0.17 (SD 0.10)", "1"]
    assert rows["abs-choice"][::3] == ["0.83 (SD 0.10)", "9"]
    assert float(rows["abs-choice"][1]) > 0.9
    assert [summed[model][0] for model in ("ddm", "abs-choice")] == ["0", "-128.0 (SE 0.6)"]
    points = [line.get_xdata() for line in result.plot()[0].lines if len(line.get_xdata())]
    assert [list(x) for x in points] == [[0] * 9 + [200], [8] * 9 + [0]]


def test_a_limit_above_the_best_model_enters_the_pooled_limit_whole():
    rows = example_comparison([[0, "4"], [0, "-6"]]).comparison.set_index("criterion")
    evidence = rows.loc["abc_log_bayes_factor"].query("model == 'abs-choice'")
    assert evidence["value"].tolist() == [-2, 0, -6]
    assert evidence["rank"].tolist() == [2, 2, 2]


def test_no_lead_is_clear_among_models_that_all_miss():
    fitting, missing = (example_comparison([[0, -9]], missing=m) for m in ([], [(0, 0), (0, 1)]))
    assert [one.run["verdicts"][0]["clear"] for one in (fitting, missing)] == [True, False]
