import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from abcfit import DataError, read
from abcfit.core.columns import covariate_column
from abcfit.simulation import is_simulated

IDS = ["007", "7", "anna"]
TRIALS = pd.DataFrame(
    {"subj": np.repeat(IDS, 3), "stimulus": [1, -1, 1] * 3, "rt": np.linspace(0.4, 0.9, 9)}
)
PEOPLE = pd.DataFrame({"subj": IDS, "age": [20.5, 31, 44], "group": ["a", "b", "a"]})


def joined(people, trials=TRIALS, **options):
    return read(trials, participant="subj", covariates=people, **options)


def ages(table):
    return covariate_column(table, "age", (), as_labels=False).tolist()


@settings(max_examples=6)
@given(st.permutations(range(3)))
def test_rows_are_joined_by_id_whatever_their_order(order):
    table = joined(PEOPLE.iloc[order])
    assert ages(table) == [20.5] * 3 + [31] * 3 + [44] * 3
    assert table.select("7").levels("Group").tolist() == ["b"] * 3
    assert table.digest == joined(PEOPLE).digest


@pytest.mark.parametrize(
    ("name", "write"),
    [
        ("people.csv", lambda path: PEOPLE.to_csv(path)),  # with pandas's row numbers
        ("people.csv", lambda path: PEOPLE.to_csv(path, index=False, sep=";", decimal=",")),
        (
            "participants.tsv",
            lambda path: _as("participant_id").to_csv(path, sep="\t", index=False),
        ),
        ("people.xlsx", lambda path: PEOPLE.to_excel(path, index=False)),
        ("people.parquet", lambda path: PEOPLE.set_index("subj").to_parquet(path)),
    ],
)
def test_files_as_people_save_them(name, write, tmp_path):
    write(tmp_path / name)
    table = joined(tmp_path / name)
    assert ages(table) == ages(joined(PEOPLE)) and table.options.covariates == name
    assert list(table.covariates.cells) == ["age", "group"]


def _as(header):
    return PEOPLE.rename(columns={"subj": header})


def test_one_workbook_may_hold_the_trials_and_the_people(tmp_path):
    with pd.ExcelWriter(path := tmp_path / "study.xlsx") as workbook:
        TRIALS.to_excel(workbook, sheet_name="trials", index=False)
        PEOPLE.to_excel(workbook, sheet_name="people", index=False)
    assert ages(joined(path, path)) == ages(joined(PEOPLE))


def test_the_digest_follows_the_covariates_of_those_with_trials():
    digest, other = joined(PEOPLE).digest, pd.DataFrame({"subj": ["x"], "age": 1, "group": "c"})
    assert digest != read(TRIALS, participant="subj").digest
    assert digest != joined(PEOPLE.assign(age=[20.5, 44, 31])).digest
    spare = joined(pd.concat([PEOPLE, other]))
    assert spare.digest == digest and "1 id with no trials" in spare.information[-1]


def test_a_covariate_takes_no_role():
    table = joined(PEOPLE.assign(condition=["x", "y", "x"], confidence=[1, 2, 3], simulated=True))
    assert table.roles == joined(PEOPLE).roles and not is_simulated(table)
    assert "condition" not in table.frame and table.levels("condition").nunique() == 2
    assert covariate_column(table, "confidence", ["confidence"], False).max() == 3


def test_someone_who_is_left_out_needs_no_row():
    assert joined(PEOPLE[:2], where="participant!=anna").participants == ("007", "7")


@pytest.mark.parametrize(
    ("people", "message"),
    [
        (_as("code"), "No one column .* holds the participants' ids. Name that column 'subj'"),
        (_as("id").assign(worker=1), "No one column"),
        (PEOPLE.iloc[[0, 1, 2, 1]], "'7' has an earlier row too"),
        (PEOPLE.assign(subj=["007", None, "anna"]), "an empty cell names no participant"),
        (PEOPLE.assign(subj=["007", "8", "anna"]), "1 participant: '7'. It has '8', which"),
        (PEOPLE.assign(subj=["07", "7", "anna"]), "'07' differs from '007' in leading zeros"),
        (PEOPLE.assign(subj=["007", "7", "Anna"]), "'Anna' differs from 'anna' in letter case"),
        (PEOPLE.assign(RT=1), "already have 'RT'"),
        (PEOPLE.assign(participant=1), "already have 'participant'"),
        (PEOPLE[["subj"]], "no column beside the ids"),
        (["a.csv", "b.csv"], "one file"),
        ("absent.csv", "absent.csv"),
    ],
)
def test_refusals(people, message):
    with pytest.raises(DataError, match=message):
        joined(people)


@pytest.mark.parametrize("code", [999, -99])
def test_a_code_for_a_missing_value_is_refused_where_it_is_used(code, tmp_path):
    PEOPLE.assign(age=[20, code, 70]).to_csv(tmp_path / "people.csv", index=False)
    table = joined(tmp_path / "people.csv")
    with pytest.raises(DataError, match=f"people.csv, row 3, column 'age': '{code}' stands out"):
        ages(table)


@pytest.mark.parametrize("values", [[20, 99, 70], [101, 99, 102]])
def test_a_real_99_is_kept(values):
    assert 99 in ages(joined(PEOPLE.assign(age=values)))
