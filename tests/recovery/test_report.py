from dataclasses import replace

import pytest

import abcfit

from ..results.test_saved_examples import CURRENT


@pytest.fixture(scope="module")
def good():
    result = abcfit.load(CURRENT / "recovery")
    scores = result.recovery.assign(verdict="recovered", datasets=100, ranks_uneven=False)
    return replace(result, recovery=scores)


def test_uneven_calibration_ranks_are_not_called_good(good):
    uneven = replace(good, recovery=good.recovery.assign(ranks_uneven=True))
    assert (good.outline().tone, uneven.outline().tone) == ("good", "caution")


def test_the_terminal_says_when_errors_are_on_the_log_scale(good):
    result = replace(good, recovery=good.recovery.assign(scale=["log", "linear"]))
    first, second = result.recovery["parameter"]
    assert f"{first} (log)" in repr(result) and f"{second} (log)" not in repr(result)


def test_nuisance_parameters_are_listed_apart_from_those_that_are_counted(good):
    outline = replace(good, recovery=good.recovery.assign(nuisance=[False, True])).outline()
    main, nuisance = good.recovery["parameter"]
    counted, others = outline.points[0].split("; among nuisance parameters, ")
    assert "1 of 1 main parameter" in outline.lead
    assert counted.startswith(f"Recovered: {main}") and others.startswith(nuisance)


@pytest.mark.parametrize(("failed", "remedy"), [(1, False), (20, True)])
def test_a_remedy_is_urged_only_if_many_data_sets_fail(good, failed, remedy):
    reasons = ["Out of range. Use --method abc."] * failed + [""] * (100 - failed)
    text = repr(replace(good, datasets=good.datasets.iloc[[0] * 100].assign(failure=reasons)))
    assert "Out of range." in text and ("Use --method abc." in text) == remedy


def test_recovery_from_the_priors_points_to_the_harder_test(good):
    assert "truths=" in good.outline().points[-1]
