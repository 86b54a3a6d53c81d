import numpy as np
import pytest
from scipy import special, stats

from abcfit.core.priors import as_prior
from abcfit.inference import weighted
from abcfit.inference.abc.adjustment import adjust
from abcfit.inference.abc.latent import LatentSpace
from abcfit.inference.abc.ridge import RidgeRegression


def curved(size, idle, rng):
    """The second parameter shows only beside the square of the first."""
    latent = rng.standard_normal((size, 2))
    telling = latent + latent[:, [0]] ** 2 * [0, 0.5] + 0.1 * rng.standard_normal((size, 2))
    return np.hstack([telling, rng.standard_normal((size, idle))]), latent


@pytest.mark.parametrize("seed", range(3))
def test_left_out_errors_are_those_of_new_simulations(seed):
    # With a statistic for every four simulations, fitted errors would be a quarter smaller.
    rng, size = np.random.default_rng(seed), 1000
    statistics, latent = curved(size, 250, rng)
    regression = RidgeRegression(statistics, latent, rng.uniform(0.5, 1, size), size)
    new, truth = curved(20 * size, 250, rng)
    left_out, fresh = (regression.left_out - latent) ** 2, (regression(new) - truth) ** 2
    assert np.all(np.abs(left_out.mean(0) - fresh.mean(0)) < 4 * stats.sem(left_out))


def test_products_learn_what_a_line_cannot():
    rng = np.random.default_rng(0)
    regression = RidgeRegression(*curved(2000, 5, rng), np.ones(2000), 1)
    new, truth = curved(2000, 5, rng)
    # A line leaves an SD of 0.58, and the exact inverse 0.14.
    assert np.std(regression(new)[:, 1] - truth[:, 1]) < 0.25


@pytest.mark.parametrize("slope", [0, 0.3, -0.5])
def test_adjusted_draws_have_the_spread_of_an_exact_match(slope):
    rng, size = np.random.default_rng(0), 4000
    deviations = rng.standard_normal((size, 1)) + 1
    latent = deviations + np.exp(slope * deviations) * rng.standard_normal((size, 1))
    adjusted = adjust(latent, deviations, LatentSpace([as_prior("normal(0, 1)")]))
    # Unscaled, the SD would be 1.48 and 0.78 at these slopes. Its standard error is 0.02.
    assert adjusted.std() == pytest.approx(1, abs=0.08)


@pytest.mark.parametrize("spread", [0.1, 2, 30])
def test_truncation_lowers_only_the_weights_that_are_too_large(spread):
    weights = special.softmax(spread * np.random.default_rng(0).standard_normal(400))
    kept = weighted.truncated(weights)
    assert kept.sum() == pytest.approx(1) and kept.max() <= 1.000001 / 20
    ratios = (kept / weights)[kept < kept.max()]
    assert ratios == pytest.approx(ratios[0])
    assert (kept == pytest.approx(weights)) == (weights.max() <= 1 / 20)
