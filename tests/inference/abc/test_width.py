import numpy as np
import pytest
from scipy import stats

import abcfit
from abcfit.inference.abc.smc import schedule
from abcfit.inference.abc.width import excess_width
from abcfit.inference.diagnostics.estimates import posterior_caveats
from abcfit.parameters import Parameter, Range

from ...support.toys import OBSERVED, context_of, found, noisy_mean, problem_of

NOISE = len(OBSERVED) ** -0.5
VAST = Parameter("mean", "", 0, "uniform(-1000000, 1000000)")


def fitted(problem, method, seed=0):
    [one] = method.fit([problem], context_of(seed, check=True))
    return one.estimates.iloc[0], one.record


@pytest.mark.parametrize("times", [0.5, 1, 3, 30])
def test_the_excess_is_the_posteriors_sd_over_the_sampling_error(times):
    rng = np.random.default_rng(0)
    values = times * rng.standard_normal((4000, 1))
    statistics = np.exp(np.hstack([values, 0 * values]) + rng.standard_normal((4000, 2)))
    # Its standard error is under 4% here, and normal scores add a little noise at 30.
    assert excess_width(values, statistics) == pytest.approx([times], rel=0.15)


def test_a_prior_a_million_times_too_wide_gives_the_exact_posterior():
    estimate, record = fitted(problem_of(noisy_mean, OBSERVED, VAST), abcfit.ABC(particles=500))
    exact = stats.norm(np.mean(OBSERVED), NOISE).ppf([0.025, 0.975])
    error = 2.7 * NOISE / record["effective_sample_size"] ** 0.5  # of a 2.5% quantile
    assert [estimate["lower"], estimate["upper"]] == pytest.approx(exact, abs=4 * error)
    assert record["trust"] == "good"


def test_statistics_that_span_many_magnitudes_give_the_exact_posterior():
    def counts(values, rng):
        return rng.poisson(np.exp(values["log_rate"]), (len(values["log_rate"]), 4)) * 1.0

    observed, parameter = [31, 25, 36, 28], Parameter("log_rate", "", 0, "uniform(-2, 20)")
    estimate, record = fitted(problem_of(counts, observed, parameter), abcfit.ABC(particles=500))
    exact = np.log(stats.gamma(sum(observed), scale=1 / 4).ppf([0.025, 0.975]))
    error = 2.7 * (sum(observed) * record["effective_sample_size"]) ** -0.5
    assert [estimate["lower"], estimate["upper"]] == pytest.approx(exact, abs=4 * error)


def test_generations_that_learn_nothing_have_not_converged(monkeypatch):
    rng = np.random.default_rng(0)

    class Blind:
        def __init__(self, features, inputs, latent, own):
            self.features, self.own = features, self.deviations(inputs[:own], rng)

        def deviations(self, simulated, rng):
            return rng.standard_normal((len(simulated), 1))

        def norm(self, deviations):
            return np.abs(deviations[:, 0])

    monkeypatch.setitem(abcfit.inference.abc.smc.method.DISTANCES, "learned", Blind)
    problem = problem_of(noisy_mean, OBSERVED, Parameter("mean", "", 0, "normal(0, 10)"))
    _, record = fitted(problem, abcfit.ABC(particles=200))
    assert (record["converged"], record["generations"]) == (False, schedule.MOST_GENERATIONS)
    assert (record["trust"], found(record)["too_wide"]) == ("poor", "mean")


@pytest.mark.parametrize(
    ("prior", "values", "piled"),
    [
        ("integers(0, 1000)", [2, 2], False),
        ("integers(0, 1000)", [0, 1], True),
        ("uniform(0, 1000)", [1.9, 2.3], False),
        ("uniform(0, 1000)", [0.01, 2.3], True),
    ],
)
def test_a_posterior_piles_up_only_if_it_reaches_the_edge(prior, values, piled):
    parameter = Parameter("mean", "", 0, prior, Range(integer=prior.startswith("integers")))
    free = problem_of(noisy_mean, OBSERVED, parameter).free
    latent = stats.norm.ppf(free[0].prior.rank(np.array(values)))[:, None]
    [caveat] = posterior_caveats(free, latent, np.full(2, 0.5))
    assert [finding.code for finding in caveat.findings] == (["prior_edge"] if piled else [])


@pytest.mark.parametrize(("share", "piled"), [(0.25, False), (0.36, True)])
def test_an_integer_piles_up_at_about_the_same_share_as_other_parameters(share, piled):
    parameter = Parameter("mean", "", 0, "logintegers(2, 20)", Range(integer=True))
    free = problem_of(noisy_mean, OBSERVED, parameter).free
    latent = stats.norm.ppf(free[0].prior.rank(np.array([15, 20])))[:, None]
    [caveat] = posterior_caveats(free, latent, np.array([1 - share, share]))
    assert [finding.code for finding in caveat.findings] == (["prior_edge"] if piled else [])
