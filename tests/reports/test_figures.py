from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from abcfit.fitting.report.posterior import Span

from ..support.fits import example_fit


@pytest.fixture
def lopsided():
    """The first half of the draws holds 90% of the weight. Unweighted, r would be 0."""
    fit = example_fit(n_draws=400)
    rising = np.tile(np.linspace(0, 1, 200), 2)
    first = np.arange(400) < 200
    draws = fit.draws.assign(
        weight=np.where(first, 0.9, 0.1) / 200,
        threshold=np.where(first, 2, 7),
        rate=10 * 10**rising,
        nondecision=np.where(first, rising, 1 - rising),
    )
    return replace(fit, draws=draws)


def test_posteriors_are_weighted_densities(lopsided):
    rate, threshold, _ = (axes.patches[0].get_data() for axes in lopsided.plot_posterior())
    assert threshold.values == pytest.approx([0, 0.9, 0, 0, 0, 0, 0.1, 0])
    assert threshold.edges == pytest.approx(np.arange(0.5, 9))
    assert rate.values @ np.diff(rate.edges) == pytest.approx(1)


def test_flat_priors_are_flat_on_their_own_scales(lopsided):
    priors = [axes.patches[1].get_data().values for axes in lopsided.plot_posterior()]
    assert priors[0] == pytest.approx(1 / np.log10(50))
    assert priors[1] == pytest.approx(1 / 8, abs=1 / 199)
    assert priors[2] == pytest.approx(1)


def test_pairs_are_weighted_and_the_right_way_up(lopsided):
    axes = lopsided.plot_pairs()
    assert {text.get_position(): text.get_text() for text in axes.texts}[2.5, 0.5] == "0.80"
    image = axes.images[0].get_array()
    tile = image[2 * len(image) // 3 :, : len(image) // 3]
    assert tile[-1, 0] / tile[0, 0] == pytest.approx(9, rel=0.1)


def test_predictions_put_each_statistic_at_its_level():
    axes = example_fit(conditions=["speed", "care"]).plot_predictions()
    assert len(axes) == 6
    accuracy, correct = axes[3:5]
    assert accuracy.get_title() == "care\nAccuracy"
    predicted, observed, flagged = (line.get_xydata() for line in accuracy.lines)
    np.testing.assert_allclose(predicted, [[0, 0.5], [1, 0.7]])
    np.testing.assert_allclose(observed, [[0, 0.51], [1, 0.71]])
    assert len(flagged) == 0
    np.testing.assert_allclose(correct.lines[-1].get_xydata(), [[0, 1.6]])


@pytest.mark.filterwarnings("error")
def test_degenerate_results_still_render():
    fit = example_fit(levels=[1.0])
    fit = replace(
        fit,
        draws=fit.draws.assign(weight=np.eye(200)[0], threshold=4),
        checks=fit.checks.assign(observed=np.nan, predicted=np.nan, lower=np.nan, upper=np.nan),
    )
    assert sum(name.endswith(".svg") for name in fit.render_report()) == 3
    assert "n/a" in [text.get_text() for text in fit.plot_pairs().texts]


@pytest.mark.parametrize(
    ("ids", "shown"),
    [
        (["a", "ab"], ["a", "ab"]),
        (["subject_11_pilot", "subject_12_pilot"], ["…11…", "…12…"]),
        (["aa_first_xxx", "aa_second_xxx", "b"], []),
    ],
)
def test_participants_never_share_a_label(ids, shown):
    axes = example_fit(ids, parameters=["rate"]).plot("estimates")[0]
    assert [text.get_text() for text in axes.get_yticklabels()] == shown


@given(st.sampled_from(["linear", "log", "integer"]), st.integers(1, 500), st.integers(1, 10**6))
def test_bins_cover_a_span_and_ticks_lie_inside_it(scale, low, width):
    span = Span.covering([low, low + width], scale)
    edges, fractions = span.edges(40), span.fraction(span.ticks(5))
    assert edges[0] == span.low and edges[-1] >= span.high and len(edges) <= 41
    assert 1 <= len(fractions) <= 5
    assert np.all(np.abs(fractions - 0.5) < 0.5 + 1e-9)
