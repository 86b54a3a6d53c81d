from dataclasses import replace

import pytest

import abcfit

from ..results.test_saved_examples import SAVED


@pytest.fixture(scope="module")
def good():
    result = abcfit.load(SAVED / "recovery")
    scores = result.recovery.assign(verdict="recovered", datasets=100, ranks_uneven=False)
    return replace(result, recovery=scores)


def test_uneven_calibration_ranks_are_not_called_good(good):
    uneven = replace(good, recovery=good.recovery.assign(ranks_uneven=True))
    assert (good.outline().tone, uneven.outline().tone) == ("good", "caution")


def test_the_terminal_says_when_errors_are_on_the_log_scale(good):
    result = replace(good, recovery=good.recovery.assign(scale=["log", "linear"]))
    first, second = result.recovery["parameter"]
    assert f"{first} (log)" in repr(result) and f"{second} (log)" not in repr(result)
