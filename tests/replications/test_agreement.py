import pytest

import abcfit
from abcfit.replications.agreement import Value, agreement_table, tally, value_table


def value(row, ours, *candidates):
    return Value("table", row, "x", ours, 1.0, 0.1, dict(candidates), evidence="Known.", decimals=1)


VALUES = value_table(
    [
        value("near", 1.05, ("Needless.", 1.0)),
        value("explained", 2.0, ("Wrong.", 1.5), ("Right.", 1.02)),
        value("far", 2.0, ("Wrong.", 1.5)),
        value("undefined", float("nan")),
        Value("table", "extra", "x", 3.0),
    ]
)


def test_an_explanation_counts_only_if_it_gives_the_published_value():
    assert VALUES[["status", "note"]].to_numpy().tolist() == [
        ["agrees", ""],
        ["explained", "Right."],
        ["unexplained", "Known."],
        ["unexplained", "Known."],
        ["not published", ""],
    ]


def test_the_page_shows_each_difference_with_its_note():
    table = agreement_table(VALUES, "row")
    cell = table.rows[1][1]
    assert (cell.text, cell.aside, cell.mark) == ("2.0 → 1.0", "1.0", "a")
    assert table.notes == ["a. Explained. Right.", "b. Unexplained. Known."]
    assert (
        tally(VALUES) == "1 of 4 published values agree; differences: 1 explained, 2 unexplained."
    )


def test_an_unknown_paper_is_refused():
    with pytest.raises(abcfit.UsageError, match="Name khaw2021"):
        abcfit.replicate("khaw")
