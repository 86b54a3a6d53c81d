import pickle

import pandas as pd
import pytest

from abcfit.datasets import DataError, read

TRIALS = pd.DataFrame({"subj": "a", "phase": ["intro", "main", "main"], "rt": [510, 620, 480]})


def test_a_remedy_is_also_spelled_for_python():
    with pytest.raises(DataError, match="--rt-unit ms") as raised:
        read(TRIALS)
    notes = ['In Python, --rt-unit UNIT is read(..., rt_unit="UNIT").']
    assert raised.value.__notes__ == pickle.loads(pickle.dumps(raised.value)).__notes__ == notes
    assert not hasattr(DataError("No option is named."), "__notes__")


def test_a_column_before_its_role_is_turned_round():
    with pytest.raises(DataError, match="role comes first: give --column participant=subj"):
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
    assert "Left out 1 row, keeping those that meet --where 'phase=main'." in table.information
