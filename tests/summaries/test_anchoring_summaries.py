import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from abcfit.summaries.anchoring import anchoring_index, pull, trough
from abcfit.summaries.choice.anchor_cells import binned, estimates_after_decisions

STIMULUS = np.tile(np.r_[21:31, 71:81], 2).astype(float)
BOUNDARY = np.repeat([25.5, 75.5], 20)
TOWARD = np.sign(BOUNDARY - STIMULUS)


@given(moved=st.floats(-9, 9), bias=st.floats(-9, 9))
def test_pull_is_the_move_toward_the_boundary_whatever_the_bias(moved, bias):
    estimate = STIMULUS + moved * TOWARD + bias
    estimate[[0, 7]] = 1e6, np.nan
    kept = slice(0, 30)  # more boundaries lie on one side than on the other
    assert pull(estimate[None, kept], STIMULUS[kept], BOUNDARY[kept]) == pytest.approx(
        moved, abs=1e-9
    )


def test_a_compressed_scale_looks_like_a_pull_but_has_no_anchoring_index():
    compressed = 10 + 0.8 * STIMULUS
    estimates = np.array([compressed, compressed + 0.3 * (BOUNDARY - compressed)])
    assert pull(estimates, STIMULUS, BOUNDARY)[0] > 1
    assert anchoring_index(estimates, STIMULUS, BOUNDARY) == pytest.approx([0, 0.3])
    assert np.isnan(anchoring_index(estimates, STIMULUS, STIMULUS + 5)).all()


def test_a_trough_needs_more_than_noise_bias_or_distant_stimuli():
    ranks = (np.arange(20_000) + 0.5) / 20_000
    normal, zero = stats.norm.ppf(ranks), 0 * ranks
    window = np.diff(stats.norm.cdf(np.array([-1, 1, 3]) * stats.norm.ppf(0.75) / 4))
    found = trough(
        np.array([normal, normal + 1, ranks - 0.5, normal + np.sign(normal)]), zero, zero
    )
    assert found[0] == pytest.approx((window[1] - window[0]) / window.sum(), abs=1e-3)
    assert found[1] < 0
    assert found[2:] == pytest.approx([0, 1], abs=1e-3)
    apart = np.tile([-2.0, 2.0], 10_000)
    assert np.isnan(trough((apart + normal)[None], apart, zero))


@pytest.mark.parametrize("step", [1, 0.1, 5])
@pytest.mark.parametrize("boundary", [25, 25.5])
def test_rounding_neither_makes_a_trough_nor_hides_one(step, boundary):
    normal = stats.norm.ppf((np.arange(2000) + 0.5) / 2000)
    place = np.full(len(normal), boundary * step)

    def rounded_trough(gaps):
        return trough((np.rint(boundary + gaps) * step).astype(np.float32), place, place)

    assert (rounded_trough(np.outer([1, 1.5, 2, 3, 4, 6, 8], normal)) < 0).all()
    assert rounded_trough(3 * (normal + np.sign(normal))[None]) == pytest.approx(1)


def test_near_repulsion_and_far_anchoring_are_told_apart():
    near = np.abs(STIMULUS - BOUNDARY) < 10
    estimate = STIMULUS + np.where(near, -2, 6) * TOWARD
    summary = estimates_after_decisions(STIMULUS, BOUNDARY, np.arange(40), "")
    values = summary({"estimate": estimate[None], "response": -TOWARD[None]})[0]
    found = dict(zip((statistic.name for statistic in summary.statistics), values, strict=True))
    assert found["pull toward the boundary [distance 2.5]"] == -2
    assert found["pull toward the boundary [distance 50]"] == 6
    assert found["IQR of errors [distance 50]"] == 12
    assert found["estimate's distance from the boundary [distance 2.5]"] == 4.5
    assert found["share of estimates on the chosen side [distance 50]"] == 1


@given(near=st.lists(st.floats(0, 5), min_size=1), far=st.lists(st.floats(45, 55), min_size=1))
def test_no_bin_holds_both_near_and_far_values(near, far):
    means = binned(np.array(near + far), fewest=2)
    assert len(set(means)) <= 5
    assert means[: len(near)].max() < 5.01
    assert means[len(near) :].min() > 44.99
