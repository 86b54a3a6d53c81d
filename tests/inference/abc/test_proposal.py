import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from abcfit.core.priors import as_prior
from abcfit.inference import weighted
from abcfit.inference.abc.latent import LatentSpace
from abcfit.inference.abc.smc.proposal import Proposal


def test_weighted_proposals_give_back_the_prior():
    """That holds only if `sample` and `log_density` describe one distribution."""
    rng = np.random.default_rng(1)
    space = LatentSpace([as_prior("integers(1, 4)"), as_prior("uniform(0, 1)")])
    draws = rng.normal(0.3, 0.6, (1000, 2))
    draws[:, 1] += 0.5 * space.centres(draws)[:, 0]
    proposal = Proposal.around(space, draws, np.full(1000, 1e-3))
    assert proposal.slopes[0, 1] > 0.4
    latent = proposal.sample(200_000, rng)
    weights = np.exp(Proposal.prior(space).log_density(latent) - proposal.log_density(latent))
    for corner in [(0, 0), (-1, 1), (1, -0.5)]:
        inside = weights * (latent < corner).all(axis=1)
        assert abs(inside.mean() - stats.norm.cdf(corner).prod()) < 4 * stats.sem(inside)


@given(st.lists(st.integers(1, 9), min_size=2, max_size=20))
def test_weights_act_as_repeats(counts):
    values = np.random.default_rng(2).normal(size=(len(counts), 1))
    weights, repeated = np.divide(counts, sum(counts)), np.repeat(values, counts)
    mean, covariance = weighted.moments(values, weights)
    np.testing.assert_allclose([mean[0], covariance[0, 0]], [repeated.mean(), repeated.var()])
    expected = np.quantile(repeated, 0.3137, method="inverted_cdf")
    assert weighted.quantiles(values, weights, 0.3137) == expected
    drawn = weighted.resample(weights, sum(counts), np.random.default_rng(3))
    assert np.bincount(drawn).tolist() == counts
