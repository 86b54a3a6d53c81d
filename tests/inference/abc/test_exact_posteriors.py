import functools

import numpy as np
import pyabc
import pytest
from scipy import stats

from abcfit.core.rng import Streams
from abcfit.inference import weighted
from abcfit.inference.abc.smc.generations import Budget, Generations, Measured
from abcfit.inference.abc.smc.loop import run_smc
from abcfit.inference.simulations import Simulations

from ...support.toys import MEAN, SERIAL, gaussian, posterior_of, problem_of, with_integer

# What a finite epsilon may add, as a share of the exact SD, once adjustment has done its work.
ALLOWANCE = 0.03
SIZES = pytest.mark.parametrize("seeds", [8, pytest.param(40, marks=pytest.mark.slow)])


@functools.cache
def fits(toy, seeds, distance):
    options = {"max_simulations": 30_000, "particles": 500} if seeds < 10 else {}
    return [posterior_of(toy()[0], seed, distance=distance, **options)[0] for seed in range(seeds)]


def excess_error(toy, posteriors, weighted_draws=True):
    """The largest error of a mean or an SD, over what Monte Carlo error and epsilon allow."""
    problem, means, sds = toy()
    errors = []
    for posterior in posteriors:
        weights = posterior.weights ** int(weighted_draws)
        values = problem.from_latent(posterior.latent)
        mean, covariance = weighted.moments(values, weights / weights.sum())
        errors.append([*((mean - means) / sds), *(np.sqrt(np.diag(covariance)) / sds - 1)])
    margin = stats.t.isf(0.001, len(errors) - 1) * stats.sem(errors) + ALLOWANCE
    print("error", np.mean(errors, axis=0), "standard error", stats.sem(errors))
    return np.max(np.abs(np.mean(errors, axis=0)) / margin)


@SIZES
@pytest.mark.parametrize("distance", ["learned", "adaptive"])
@pytest.mark.parametrize("toy", [gaussian, with_integer])
def test_mean_and_sd_are_exact(toy, distance, seeds):
    assert excess_error(toy, fits(toy, seeds, distance)) < 1


@SIZES
def test_the_same_check_fails_without_importance_weights(seeds):
    assert excess_error(gaussian, fits(gaussian, seeds, "learned"), weighted_draws=False) > 1


class FixedSchedule:
    """A list of epsilons, and the absolute difference as the distance."""

    most_proposals, particles = 10**6, [5000] * 4

    def __init__(self, generations, epsilons):
        self.generations, self.epsilons = generations, epsilons

    def distance(self, proposal):
        run = self.generations
        run.opening = Measured.of(run.open(proposal, 1000), self, run.rng)
        return self

    def deviations(self, simulated, rng):
        return simulated - self.generations.problem.observed

    def norm(self, deviations):
        return np.abs(deviations[:, 0])

    def epsilon(self):
        return self.epsilons[len(self.generations.finished)]

    def stop_reason(self):
        return "done" if len(self.generations.finished) == len(self.epsilons) else None


def test_batch_sampler_agrees_with_pyabcs_own():
    epsilons, observed, noise = [2.0, 1.2, 0.8], 1.5, 0.5
    problem = problem_of(lambda v, rng: rng.normal(v["mean"], noise), [observed], MEAN)
    run = Generations(Simulations(problem, Streams(1), SERIAL), Budget(10**6, np.inf))
    assert run_smc(run, FixedSchedule(run, epsilons)) == "done"
    ours = run.finished[-1].accepted.latent[:, 0], run.finished[-1].accepted_weights

    np.random.seed(1)  # noqa: NPY002 (pyabc draws from the global generator)
    rng = np.random.default_rng(1)
    stock = pyabc.ABCSMC(
        lambda p: {"y": rng.normal(p["mean"], noise)},
        pyabc.Distribution(mean=pyabc.RV("norm")),
        lambda x, y: abs(x["y"] - y["y"]),
        600,
        eps=pyabc.ListEpsilon([*epsilons, 0]),
        sampler=pyabc.sampler.SingleCoreSampler(),
    )
    stock.new("sqlite://", {"y": observed})
    draws, weights = stock.run(max_nr_populations=3).get_distribution()
    theirs = draws["mean"].to_numpy(), weights

    def mean_and_error(values, weights):
        mean = weights @ values
        return mean, np.linalg.norm(weights * (values - mean))

    grid = np.linspace(-5, 5, 2001)
    window = stats.norm(grid, noise).cdf
    density = stats.norm.pdf(grid) * (window(observed + 0.8) - window(observed - 0.8))
    for power in (1, 2):
        (a, error_a), (b, error_b) = (mean_and_error(x**power, w) for x, w in (ours, theirs))
        assert abs(a - b) < 4 * np.hypot(error_a, error_b)
        assert abs(a - np.average(grid**power, weights=density)) < 4 * error_a
