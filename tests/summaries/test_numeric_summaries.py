import numpy as np
import pytest

from abcfit.summaries.numeric import numeric_summary


def test_statistics_match_plain_ones_within_sessions_conditions_and_masks():
    rng = np.random.default_rng(0)
    x, y, z = np.tile([1.0, 2.0, 2.0], 40), rng.normal(size=120), rng.integers(3, size=120) * 1.0
    y[[5, 50]] = np.nan
    start, condition = np.arange(120) % 30 == 0, np.repeat(["a", "b"], 60)
    summary = numeric_summary({"y": y, "z": z}, {"x": x}, start, condition)
    names = [statistic.name for statistic in summary.statistics]
    found = dict(zip(names, summary({"y": y[None], "z": z[None]})[0], strict=True))

    a = (condition == "a") & ~np.isnan(y)
    later = [t for t in np.flatnonzero(a) if not start[t] and a[t - 1]]
    last = y[np.subtract(later, 1)]
    expected = {
        "mean y [a]": y[a].mean(),
        "SD of y at x 2 [a]": y[a & (x == 2)].std(),
        "90% quantile of y [a]": np.quantile(y[a], 0.9),
        "share of z = 2 [b]": np.mean(z[60:] == 2),
        "y on z [a]": np.polyfit(z[a], y[a], 1)[0] * z[a].std(),
        "y on last y [a]": np.polyfit(last, y[later], 1)[0] * last.std(),
    }
    assert {name: found[name] for name in expected} == pytest.approx(expected)
    assert len(found) == len(names) and np.isfinite(list(found.values())).all()


def test_a_column_that_is_constant_in_a_condition_has_no_slope_there():
    y, condition = np.random.default_rng(0).normal(size=60), np.repeat(["a", "b"], 30)
    x = np.append(np.full(30, 0.1), np.tile([0.2, 0.3], 15))
    summary = numeric_summary({"y": y}, {"x": x}, np.arange(60) == 0, condition)
    names = {statistic.name for statistic in summary.statistics}
    assert names & {"y on x [a]", "y on x [b]"} == {"y on x [b]"}
