import pandas as pd
import pytest

from abcfit.datasets import DataError, read

TRIALS = pd.DataFrame({"subj": "a", "phase": ["intro", "main", "main"], "rt": [510, 620, 480]})


def test_a_column_before_its_role_is_turned_round():
    with pytest.raises(DataError, match=r"role comes first: use .*participant=.subj"):
        read(TRIALS, subj="participant")


def test_a_saved_result_is_not_read_as_trials(tmp_path):
    TRIALS.to_csv(tmp_path / "estimates.csv", index=False)
    (tmp_path / "run.json").touch()
    assert len(read(tmp_path, rt_unit="ms").frame) == 3  # experiment software may write one too
    (tmp_path / "report.html").touch()
    with pytest.raises(DataError, match="holds a saved result"):
        read(tmp_path, rt_unit="ms")


def test_a_where_rule_is_said_to_name_the_rows_that_stay():
    table = read(TRIALS, where="phase=main", rt_unit="ms")
    assert "Left out 1 row, keeping those that meet the rule 'phase=main'." in table.information
