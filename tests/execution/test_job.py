import numpy as np
import pandas as pd
from hypothesis import given
from hypothesis import strategies as st
from threadpoolctl import threadpool_info, threadpool_limits

from abcfit.execution import Part
from abcfit.execution.job import decode, encode
from abcfit.execution.threads import NUMERICAL_SETTINGS

ROWS = st.tuples(st.floats(), st.floats(width=32), st.integers(-(2**63), 2**63 - 1), st.text())
TYPES = {"double": float, "single": np.float32, "whole": np.int64, "text": str}


@given(st.lists(ROWS, max_size=4), st.floats())
def test_a_part_reads_back_exactly(rows, number):
    table = pd.DataFrame(rows, columns=list(TYPES)).astype(TYPES).eval("flag = whole > 0")
    part = decode(encode(Part({"number": np.float64(number), "n": np.int32(3)}, {"t": table})))
    assert repr(part.record) == repr({"number": number, "n": 3})
    pd.testing.assert_frame_equal(
        part.tables["t"], table.astype({"single": float}), check_exact=True
    )


def test_blas_stays_limited_until_the_last_of_overlapping_runs_ends():
    def threads():
        return {one["num_threads"] for one in threadpool_info() if one["user_api"] == "blas"}

    with threadpool_limits(2):
        with NUMERICAL_SETTINGS:
            with NUMERICAL_SETTINGS:
                pass
            assert threads() == {1}
        assert threads() == {2}
