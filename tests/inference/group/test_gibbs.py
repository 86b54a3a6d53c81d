"""The population's samplers, of sites and of true likelihoods, against grids and their prior."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import special, stats

from abcfit.inference.diagnostics.convergence import Convergence
from abcfit.inference.group.gibbs import DEGREES, SD_SCALE
from abcfit.inference.group.hierarchy import Hierarchy
from abcfit.inference.group.population import GroupDraws, settled
from abcfit.inference.group.sites import Sites
from abcfit.inference.group.state import State
from abcfit.inference.mcmc.group.cubic import Cubic
from abcfit.inference.mcmc.group.sampler import Sampler, Tuning
from abcfit.inference.mcmc.group.surrogate import Surrogate

SD_PRIOR = stats.t(DEGREES, scale=SD_SCALE)


def sample(loadings, sites, exact=None, personal=None, pools=True):
    personal = np.ones(loadings.shape[1], bool) if personal is None else np.array(personal)
    hierarchy = Hierarchy([None] * len(loadings), loadings, personal, [None] if pools else [])
    rng = np.random.default_rng(1)
    gibbs = settled(hierarchy, sites, 32, rng)
    if exact:
        gibbs = sampler(hierarchy, sites, exact, gibbs.state, rng)
        for _ in range(100):
            gibbs.sweep()
            gibbs.adapt()
    return GroupDraws.from_sweeps(gibbs, 250 if exact else 400)


def sampler(hierarchy, sites, exact, state, rng):
    """Its surrogate is the sites, but bent."""
    people, size = sites.shift.shape
    surrogate = Surrogate.from_sites(sites, np.zeros((people, size)))
    surrogate = replace(surrogate, powers=np.linspace(0.5, 0, size))
    tuning = Tuning(surrogate, state.covariance.mean(axis=0), np.ones(people + 1))
    return Sampler(hierarchy, exact or surrogate, tuning, state, rng)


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


@pytest.mark.parametrize("sites_are", ["true", "wrong"])
def test_a_shared_coefficient_has_its_closed_form(sites_are):
    ridge, seen = 9 * np.array([[1, 0.8], [0.8, 1]]), np.random.default_rng(1).normal(0, 1, (5, 2))
    sites, loadings = Sites(np.tile(ridge, (5, 1, 1)), seen @ ridge), np.tile([[1], [0]], (5, 1, 1))
    wrong = Sites(0.8 * sites.precision, 0.7 * sites.shift), sites
    draws = sample(
        loadings, *(wrong if sites_are == "wrong" else (sites, None)), [False, True], False
    )
    np.testing.assert_allclose(draws.people[..., 0], draws.effects.repeat(5, axis=2))
    inverse = np.linalg.inv(np.linalg.inv(ridge) + np.diag([0, 1]))
    precision = 1 + 5 * inverse[0, 0]
    exact = stats.norm(np.sum(seen @ inverse[0]) / precision, precision**-0.5)
    assert_shares(draws.effects[..., 0], exact.ppf([0.05, 0.5, 0.95]), [0.05, 0.5, 0.95])


def from_the_prior(loadings, count, rng):
    people, size, effects = loadings.shape
    scales = np.abs(rng.normal(0, SD_SCALE / np.sqrt(2), (count, size, 1)))
    covariance = stats.invwishart(DEGREES + size - 1, 2 * DEGREES * np.eye(size)).rvs(count, rng)
    covariance *= scales * scales.mT
    means = rng.standard_normal((count, effects))
    deviations = rng.standard_normal((count, people, size)) @ np.linalg.cholesky(covariance).mT
    return State(means, covariance, np.einsum("ijk,nk->nij", loadings, means) + deviations)


def test_slides_along_curved_ridges_leave_the_prior_as_it_is():
    """They run alone, since the other moves would hide a wrong Jacobian."""
    rng, ridge = np.random.default_rng(3), 2 * np.array([[1, 0.9], [0.9, 1]])
    loadings = np.array([[[1, x, 0], [0, 0, 1]] for x in (-1, 0.2, 0.8)])
    hierarchy = Hierarchy([None] * 3, loadings, np.ones(2, bool), [None])
    sites = Sites(ridge * np.array([1, 2, 4])[:, None, None], np.zeros((3, 2)))
    start = from_the_prior(loadings, 4000, rng)
    chains = sampler(hierarchy, sites, None, start, rng)
    chains._surrogate = lambda people: 0 * people[..., 0]  # the slides keep their bent one
    for _ in range(16):
        chains._slide(np.ones(4000))
    state = chains.state
    sds = np.sqrt(np.linalg.diagonal(state.covariance))
    assert np.corrcoef(start.effects[:, 0], state.effects[:, 0])[0, 1] < 0.5
    shares = [
        stats.norm.cdf(state.effects),
        2 * SD_PRIOR.cdf(sds) - 1,
        stats.beta.cdf((1 + state.covariance[:, 0, [1]] / sds.prod(1, keepdims=True)) / 2, 2, 2),
        stats.norm.cdf(state.deviations(loadings)[:, 0] / sds),
    ]
    assert stats.kstest(np.hstack(shares), "uniform").pvalue.min() > 1e-3


def test_a_flat_tail_on_a_curved_ridge_with_steps_matches_importance_sampling():
    seen, loadings = np.array([0.2, 0.9, -0.3, 0.5]), np.tile(np.eye(2), (4, 1, 1))

    def exact(people):
        small, whole = np.exp(people[..., 0]), np.round(3 * people[..., 1]) / 3
        heights = -((whole + small / 2 - seen) ** 2) - small**2 / 8
        return np.where(people[..., 1] < 1.5, heights, -np.inf)

    ridge = np.array([[0.6, 1], [1, 2]])
    draws = sample(loadings, Sites(np.tile(ridge, (4, 1, 1)), np.zeros((4, 2))), exact)
    prior = from_the_prior(loadings, 100_000, np.random.default_rng(4))
    weights, limits = special.softmax(exact(prior.people).sum(axis=1)), np.linspace(-2, 1.5, 15)
    for pick in (
        lambda one: one.effects[..., 0],
        lambda one: one.people[..., 1, 1],
        lambda one: np.sqrt(one.covariance[..., 0, 0]),
    ):
        assert_shares(pick(draws), limits, weights @ (pick(prior)[:, None] < limits))


@given(st.integers(1, 4), st.integers(0, 1000))
def test_a_cubic_is_recovered_with_its_gradient(size, seed):
    rng = np.random.default_rng(seed)
    mixing, skew = np.eye(size) + rng.uniform(0, 0.2, (size, size)), rng.uniform(-0.3, 0.3, size)

    def truth(points):
        return 7 + points[:, 0] - np.sum((points @ mixing) ** 2, axis=1) + (points @ skew) ** 3

    points, new = rng.uniform(-1, 1, (2000, size)), rng.uniform(-0.5, 0.5, (5, size))
    cubic = Cubic.fitted(points, truth(points))
    np.testing.assert_allclose(cubic(new.T), truth(new), atol=0.01)
    slopes = [(truth(new + step) - truth(new - step)) / 2e-5 for step in 1e-5 * np.eye(size)]
    np.testing.assert_allclose(cubic.gradient(new.T), slopes, atol=0.01)
