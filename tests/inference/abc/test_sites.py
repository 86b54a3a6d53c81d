import numpy as np
import pytest

from abcfit.inference.abc.group.calibration import calibrated

SIZE = 4000


def sites(latent, summaries, observed, cohort=None):
    cohort = np.atleast_2d(np.cov(latent.T) if cohort is None else cohort)
    return calibrated(latent, summaries, np.arange(len(latent)) % len(observed), observed, cohort)


def test_a_linear_normal_likelihood_is_recovered_whatever_the_proposal():
    rng, noise = np.random.default_rng(0), np.array([0.2, 0.5, 2.0])
    latent = rng.multivariate_normal([1, -1, 0], np.eye(3) + 0.3, SIZE)
    observed = rng.normal([1, -1, 0], 1, (200, 3))
    found = sites(latent, latent + noise * rng.standard_normal(latent.shape), observed)
    # The least known of them rests on an R² near 0.25, whose standard error is 6% of it.
    assert np.diag(found.precision.mean(axis=0)) == pytest.approx(noise**-2, rel=0.25)
    errors = np.linalg.solve(found.precision, found.shift[..., None])[..., 0] - observed
    assert np.all(np.abs(errors.mean(axis=0)) < 5 * noise / np.sqrt(SIZE))


def test_each_person_has_the_precision_that_holds_where_they_are():
    """The noise is least in the middle, which no trend in its log could follow."""
    rng = np.random.default_rng(0)
    latent, places = rng.standard_normal((SIZE, 1)), np.array([[-1.5], [0], [1.5]])

    def noise(at):
        return 0.03 + 0.05 * at**2

    found = sites(latent, latent + noise(latent) * rng.standard_normal(latent.shape), places)
    # An SD from 160 neighbours has a standard error of 6%.
    assert found.precision.ravel() ** -0.5 == pytest.approx(noise(places).ravel(), rel=0.24)


def test_a_curved_summary_does_not_bias_a_cohort_that_is_narrower_than_the_simulations():
    rng, size = np.random.default_rng(0), 40_000

    def summary(latent):
        return latent + latent**2 / 4 + 2 * rng.standard_normal(latent.shape)

    latent, people = rng.standard_normal((size, 1)), rng.normal(0, 0.3, (size // 4, 1))
    found = sites(latent, summary(latent), summary(people), 0.09)
    # A plain line gives -0.23. The standard error is 0.025, and a second-order term leaves 0.05.
    assert abs(found.shift.sum() / found.precision.sum()) < 0.125


@pytest.mark.parametrize("seed", range(3))
def test_a_summary_that_ties_and_misses_a_parameter_says_nothing_of_it(seed):
    rng = np.random.default_rng(seed)
    latent = rng.standard_normal((SIZE, 2))
    rounded = np.round(latent[:, [0]] + 0.3 * rng.standard_normal((SIZE, 1))) * [1, 0]
    found = sites(latent, rounded, np.array([[0.0, 0], [1, 0]]))
    # Rounding adds a variance of 1/12.
    assert found.precision[:, 0, 0] == pytest.approx(1 / (0.09 + 1 / 12), rel=0.45)
    assert np.all(np.abs(found.precision[:, 1, 1]) < 0.05)
