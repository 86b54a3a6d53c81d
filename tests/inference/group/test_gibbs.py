"""The population's sampler, against a grid and against its own prior."""

import numpy as np
import pytest
from scipy import special, stats

from abcfit.inference.diagnostics.convergence import Convergence
from abcfit.inference.group.gibbs import DEGREES, SD_SCALE, Gibbs
from abcfit.inference.group.hierarchy import Hierarchy
from abcfit.inference.group.population import GroupDraws, settled
from abcfit.inference.group.sites import Sites

SD_PRIOR = stats.t(DEGREES, scale=SD_SCALE)


def sample(loadings, sites, exact=None, personal=None, pools=True):
    personal = np.ones(loadings.shape[1], bool) if personal is None else np.array(personal)
    hierarchy = Hierarchy([None] * len(loadings), loadings, personal, [None] if pools else [])
    rng = np.random.default_rng(1)
    gibbs = settled(hierarchy, sites, 32, rng)
    if exact:
        gibbs = Gibbs(hierarchy, sites, gibbs.state, rng, exact)
        GroupDraws.from_sweeps(gibbs, 100)
    return GroupDraws.from_sweeps(gibbs, 400)


def assert_shares(draws, limits, shares):
    """The shares of draws below the limits, to within 4 Monte Carlo errors."""
    size = Convergence.of(draws[..., None]).bulk[0]
    assert size > 300
    found = (draws[..., None] < limits).mean(axis=(0, 1))
    np.testing.assert_allclose(found, shares, atol=4 * 0.5 / np.sqrt(size))


@pytest.mark.parametrize("sites_are", ["true", "wrong"])
def test_a_mean_and_an_sd_match_a_grid(sites_are):
    seen, errors = np.array([0.9, 0.1, 0.5, 1.4, 0.3, -0.2]), np.array([0.1, 0.2, 0.3, 0.5, 1, 2])
    sites = Sites(errors[:, None, None] ** -2, (seen / errors**2)[:, None])
    if sites_are == "true":
        draws = sample(np.ones((6, 1, 1)), sites)
    else:
        draws = sample(np.ones((6, 1, 1)), Sites(0.6 * sites.precision, 0.4 * sites.shift), sites)

    means, sds = np.arange(-3, 3, 0.01) + 0.005, np.arange(0, 5, 0.01) + 0.005
    logs = stats.norm.logpdf(seen, means[:, None, None], np.hypot(sds[:, None], errors)).sum(-1)
    mass = special.softmax(logs + stats.norm.logpdf(means)[:, None] + SD_PRIOR.logpdf(sds))
    for found, axis, margin in [
        (draws.effects[..., 0], means, mass.sum(axis=1)),
        (np.sqrt(draws.covariance[..., 0, 0]), sds, mass.sum(axis=0)),
    ]:
        assert_shares(found, axis + 0.005, margin.cumsum())


def test_with_no_data_it_gives_the_prior_whatever_the_sites():
    ridge = np.array([[1, 0.9, 0], [0.9, 1, 0.3], [0, 0.3, 1]]) / 15
    sites = Sites(np.tile(ridge, (3, 1, 1)), np.full((3, 3), 0.05))
    draws = sample(np.tile(np.eye(3), (3, 1, 1)), sites, lambda people: 0 * people[..., 0])
    shares, sds = np.linspace(0.05, 0.95, 10), np.sqrt(np.linalg.diagonal(draws.covariance))
    assert_shares(draws.effects[..., 0], stats.norm.ppf(shares), shares)
    assert_shares(sds[..., 1], SD_PRIOR.ppf((1 + shares) / 2), shares)
    correlations = draws.covariance[..., 0, 1] / sds[..., 0] / sds[..., 1]
    assert_shares(correlations, 2 * stats.beta.ppf(shares, DEGREES / 2, DEGREES / 2) - 1, shares)


def test_sds_on_a_steep_ridge_match_importance_sampling_from_the_prior():
    rng, ridge = np.random.default_rng(2), 12 * np.array([[1, 0.9], [0.9, 1]])
    seen = rng.normal(0, 0.6, (6, 2))
    draws = sample(np.tile(np.eye(2), (6, 1, 1)), Sites(np.tile(ridge, (6, 1, 1)), seen @ ridge))

    scales = np.abs(rng.normal(0, SD_SCALE / np.sqrt(2), (100_000, 2, 1)))
    prior = stats.invwishart(DEGREES + 1, 2 * DEGREES * np.eye(2)).rvs(len(scales), rng)
    prior *= scales * scales.mT
    total, deviations = prior + np.linalg.inv(ridge), seen - seen.mean(axis=0)
    of_mean = total / 6 + np.eye(2)
    logs = -2.5 * np.linalg.slogdet(total)[1] - np.linalg.slogdet(of_mean)[1] / 2
    logs -= np.einsum("ij,njk,ik->n", deviations, np.linalg.inv(total), deviations) / 2
    logs -= seen.mean(axis=0) @ np.linalg.inv(of_mean) @ seen.mean(axis=0) / 2
    limits = np.array([0.01, 0.05, 0.1, 0.2, 0.4, 0.8])
    shares = special.softmax(logs) @ (prior[:, 0, [0]] < limits)
    assert_shares(draws.covariance[..., 0, 0], limits, shares)


def test_a_shared_coefficient_has_its_closed_form():
    ridge, seen = 9 * np.array([[1, 0.8], [0.8, 1]]), np.random.default_rng(1).normal(0, 1, (5, 2))
    sites, loadings = Sites(np.tile(ridge, (5, 1, 1)), seen @ ridge), np.tile([[1], [0]], (5, 1, 1))
    draws = sample(loadings, sites, personal=[False, True], pools=False)
    np.testing.assert_allclose(draws.people[..., 0], draws.effects.repeat(5, axis=2))
    inverse = np.linalg.inv(np.linalg.inv(ridge) + np.diag([0, 1]))
    precision = 1 + 5 * inverse[0, 0]
    exact = stats.norm(np.sum(seen @ inverse[0]) / precision, precision**-0.5)
    assert_shares(draws.effects[..., 0], exact.ppf([0.05, 0.5, 0.95]), [0.05, 0.5, 0.95])
