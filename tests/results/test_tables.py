import io

import numpy as np
import pandas as pd
import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from abcfit.results.tables import digest_of, from_csv, normalised, schema_of, to_csv

TEXT = st.text("'=+-@\t\r\n\",1. é") | st.text() | st.sampled_from(["007", "NA", "nan", "True"])


@given(TEXT, st.lists(st.tuples(TEXT, st.floats(), st.integers(-(2**62), 2**62), st.booleans())))
@example("=x", [("'-1", 0.1 + 0.2, 0, True), ("-1", 5e-324, 1, False), ("'=1", np.inf, 1, True)])
def test_any_table_reads_back_exactly(name, rows):
    table = normalised(pd.DataFrame(rows, columns=[f"{name}!", "number", "integer", "boolean"]))
    loaded = from_csv(to_csv(table), schema_of(table))
    pd.testing.assert_frame_equal(loaded, table, check_exact=True)
    assert digest_of(loaded) == digest_of(table)


def test_pandas_reads_the_same_table_however_long_it_is():
    rng, count = np.random.default_rng(1), 70_000
    numbers = rng.normal(size=count) * 10.0 ** rng.integers(-30, 30, count)
    texts = rng.choice(["a,b", 'say "x"', "two\nlines", "é"], count)
    table = pd.DataFrame({"text": texts, "x": numbers, "whole": rng.normal(size=count).round()})
    table.loc[::7, "x"] = np.nan
    theirs = pd.read_csv(io.BytesIO(to_csv(table)))
    pd.testing.assert_frame_equal(theirs, table, rtol=1e-12, atol=0)
    assert from_csv(to_csv(table), schema_of(table)).equals(table)


@pytest.mark.parametrize(
    ("text", "cell"),
    [
        ("=1+1", "'=1+1"),
        ("@SUM(A1)", "'@SUM(A1)"),
        ("-1+2", "'-1+2"),
        ("-0.5", "-0.5"),
        ("'quoted'", "'quoted'"),
    ],
)
def test_only_formulas_are_escaped_in_cells_and_headers(text, cell):
    assert to_csv(pd.DataFrame({text: [text]})).decode().split() == [cell, cell]


def test_missing_text_is_empty_and_numbers_held_as_objects_are_numbers():
    table = normalised(pd.DataFrame({"note": ["a", None], "x": [1.5, np.nan]}, dtype=object))
    assert list(table["note"]) == ["a", ""]
    assert table["x"].dtype == float
