import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import special, stats

from abcfit.inference.mcmc.angles import Angles
from abcfit.inference.mcmc.chains import Chains

FIRST = Angles(np.array([True, False]))


@given(st.floats(-7, 7), st.floats(-30, 30))
def test_the_change_of_scale_is_undone_and_has_its_jacobian(one, other):
    latent, step = np.array([[one, other]]), np.array([1e-4, 0])
    back, inside = FIRST.to_latent(FIRST.from_latent(latent))
    assert inside.all()
    np.testing.assert_allclose(back, latent, atol=1e-6)
    slope = (FIRST.from_latent(latent + step) - FIRST.from_latent(latent - step))[0, 0] / 2e-4
    assert np.exp(FIRST.log_jacobian(latent)[0]) == pytest.approx(slope, rel=1e-4)


def test_only_an_angle_has_edges():
    latent, inside = FIRST.to_latent(np.array([[1.6, 0], [-1.6, 0], [1.5, 9]]))
    assert inside.tolist() == [False, False, True]
    assert np.isfinite(latent).all()


def test_a_pile_at_an_edge_and_a_peak_far_in_the_priors_tail_match_their_closed_forms():
    def target(latent):
        return -50 * special.ndtr(latent[:, 0]) + stats.norm.logpdf(latent[:, 1], 12, 0.2)

    chains, size = Chains(target, 2, 4, np.random.default_rng(1)), 2000
    draws, state = chains.run(size, 100 * size)
    assert state.is_reached(size)
    share, peak = special.ndtr(draws[..., 0].ravel()), draws[..., 1].ravel()
    laws = stats.expon(scale=1 / 50), stats.norm(12 / 1.04, 0.2 / 1.04**0.5)
    for values, law in zip((share, peak), laws, strict=True):
        assert stats.kstest(values, law.cdf).statistic < 2 / np.sqrt(size)
    found, error = chains.log_evidence()
    exact = np.log(1 / 50) + stats.norm.logpdf(12, 0, 1.04**0.5)
    assert found == pytest.approx(exact, abs=4 * error)
