from dataclasses import replace

import numpy as np
import pytest
from scipy import stats

from abcfit.core.errors import FitError, UsageError
from abcfit.inference import weighted
from abcfit.inference.abc.posterior import assess
from abcfit.inference.abc.smc import generations, schedule
from abcfit.inference.abc.smc.method import ABC
from abcfit.inference.diagnostics.estimates import posterior_caveats
from abcfit.parameters import PROBABILITY, Parameter

from ...support.toys import (
    MEAN,
    OBSERVED,
    context_of,
    found,
    gaussian,
    noisy_mean,
    posterior_of,
    problem_of,
)

QUICK = {"max_simulations": 40_000, "particles": 500}


def mean_and_sd(posterior):
    mean, covariance = weighted.moments(posterior.latent, posterior.weights)
    return mean[0], np.sqrt(covariance[0, 0])


def assessed(problem, **options):
    posterior, simulations = posterior_of(problem, **QUICK | options)
    fitted = assess(posterior, simulations)
    return posterior, fitted.estimates, fitted.checks, fitted.record


def assert_matches_five_observations(posterior):
    mean, sd = mean_and_sd(posterior)
    error = sd / np.sqrt(weighted.effective_sample_size(posterior.weights))
    assert mean == pytest.approx(sum(OBSERVED[:5]) / 6, abs=4 * error + 0.1 * sd)


def test_a_statistic_that_the_model_cannot_produce_is_flagged_and_does_not_steer():
    problem = problem_of(noisy_mean, [*OBSERVED[:5], -9.0], MEAN)
    posterior, _, checks, verdict = assessed(problem)
    assert_matches_five_observations(posterior)
    assert posterior.rejected.tolist() == [5]
    assert checks["flagged"].tolist() == [False] * 5 + [True]
    assert verdict["trust"] == "caution"


def test_misfit_spread_over_many_statistics_widens_the_posterior():
    def simulate(values, rng):
        return values["mean"] + rng.standard_normal((len(values["mean"]), 40))

    overdispersed = 3 * np.random.default_rng(1).standard_normal(40)
    posterior, _ = posterior_of(problem_of(simulate, overdispersed, MEAN), **QUICK)
    assert posterior.discrepancy > 0
    assert mean_and_sd(posterior)[1] > 2 * 41**-0.5


def fitted(problem, seed=0, **options):
    [one] = ABC(**QUICK | {"max_simulations": 100_000} | options).fit(
        [problem], context_of(seed, True)
    )
    return one.estimates.iloc[0], one.record


def test_only_data_that_the_model_misses_get_a_second_run_and_only_within_the_budget():
    misses = problem_of(noisy_mean, [*OBSERVED[:5], -9.0], MEAN)
    assert fitted(gaussian()[0])[1]["runs"] == 1
    estimate, record = fitted(misses)
    assert record["runs"] == 2 and "runs_agree" in found(record)
    error = 1.25 * 6**-0.5 / np.sqrt(record["effective_sample_size"])
    assert estimate["estimate"] == pytest.approx(sum(OBSERVED[:5]) / 6, abs=4 * error + 0.04)
    _, record = fitted(misses, max_simulations=16_000)
    assert record["runs"] == 1 and record["n_simulations"] <= 16_000
    assert "one_run" in found(record)


@pytest.mark.parametrize(("gap", "trust"), [(2, "caution"), (6, "poor")])
def test_runs_that_disagree_are_spanned_and_named(gap, trust):
    first, simulations = posterior_of(problem_of(noisy_mean, [*OBSERVED[:5], -9.0], MEAN), **QUICK)
    mean, sd = mean_and_sd(first)
    both = first.pooled_with(replace(first, latent=first.latent - gap * sd))
    assert both.sd_ratios == pytest.approx([np.hypot(1, gap / 2)])
    result = assess(both, simulations)
    assert result.estimates["lower"][0] < mean - gap * sd < mean < result.estimates["upper"][0]
    assert result.record["trust"] == trust
    assert found(result.record)["runs_disagree"] == "mean"


def test_an_independent_run_shares_no_simulation():
    one = context_of(0).simulations(gaussian()[0])
    other, values = one.independent(), np.zeros((10, 1))
    assert not np.isin(one(values), other(values)).any()


def test_an_undefined_statistic_is_left_out_and_named():
    posterior, _, _, verdict = assessed(problem_of(noisy_mean, [*OBSERVED[:5], np.nan], MEAN))
    assert_matches_five_observations(posterior)
    assert verdict["trust"] == "good"
    assert found(verdict)["undefined"] == "“y5”"


def test_failed_simulations_are_rejected_and_counted():
    def simulate(values, rng):
        return np.where(values["mean"] < 0, np.nan, noisy_mean(values, rng))

    posterior, _ = posterior_of(problem_of(simulate, OBSERVED, MEAN), **QUICK)
    assert posterior.failed_simulations > 1500  # half of those from the prior
    assert mean_and_sd(posterior)[0] == pytest.approx(gaussian()[1][0], abs=0.1)


def test_a_simulator_that_always_fails_is_reported_at_once():
    problem = problem_of(lambda values, rng: np.nan * noisy_mean(values, rng), OBSERVED, MEAN)
    with pytest.raises(FitError, match="512 of 512 simulations"):
        posterior_of(problem)


def test_a_simulators_own_error_reaches_the_user():
    with pytest.raises(KeyError, match="typo"):
        posterior_of(problem_of(lambda values, rng: values["typo"], OBSERVED, MEAN))


def test_an_unreachable_epsilon_ends_with_the_last_whole_generation(monkeypatch):
    choose, sizes = schedule.Schedule.epsilon, []

    def epsilon(self):
        return 1e-9 if len(self._run.finished) == 2 else choose(self)

    def remember(self, *rows, remember=generations.Generations._remember):
        sizes.append(len(self.recent))
        return remember(self, *rows)

    monkeypatch.setattr(schedule.Schedule, "epsilon", epsilon)
    monkeypatch.setattr(generations.Generations, "_remember", remember)
    posterior, simulations = posterior_of(gaussian()[0])
    assert (posterior.generations, len(posterior.weights)) == (2, ABC.particles // 2)
    assert posterior.stop_reason == "too few simulations came close to the data"
    assert simulations.count > 4 * max(sizes)


def test_the_simulation_budget_holds():
    posterior, simulations = posterior_of(gaussian()[0], max_simulations=6000)
    assess(posterior, simulations)
    assert simulations.count <= 6000
    assert not posterior.converged


def test_a_fit_that_time_cuts_short_is_not_to_be_trusted():
    posterior, _, _, verdict = assessed(gaussian()[0], max_seconds=1e-6)
    assert posterior.stop_reason == "the time budget ran out"
    assert verdict["trust"] == "poor"
    assert posterior.discrepancy == 0  # no misfit was measured


def test_edges_and_uninformed_parameters_are_said_beside_the_estimate():
    narrow = Parameter("mean", "", 0, "uniform(-20, 0.5)")
    idle = Parameter("idle", "", 0, "uniform(0, 1)")
    _, estimates, _, verdict = assessed(problem_of(noisy_mean, OBSERVED, narrow, idle))
    assert "prior's upper edge" in estimates["note"][0]
    assert (found(verdict)["prior_edge"], found(verdict)["uninformed"]) == ("mean", "idle")
    assert verdict["trust"] == "caution"


def test_a_conflict_with_an_unbounded_prior_is_said_too():
    _, estimates, _, verdict = assessed(problem_of(noisy_mean, np.add(OBSERVED, 1.3), MEAN))
    assert "prior's upper edge" in estimates["note"][0]
    assert verdict["trust"] == "caution"


@pytest.mark.parametrize(
    ("prior", "words"), [("beta(5, 5)", "prior's upper edge"), ("uniform(0, 1)", "is possible")]
)
def test_a_priors_tail_is_not_taken_for_the_limit_of_what_is_possible(prior, words):
    free = problem_of(noisy_mean, OBSERVED, Parameter("mean", "", 0, prior, PROBABILITY)).free
    latent = np.array([[2.2], [2.8]])
    assert words in posterior_caveats(free, latent, np.full(2, 0.5))[0].note


def test_one_heavy_draw_decides_the_estimate_and_the_verdict():
    posterior, simulations = posterior_of(gaussian()[0], **QUICK)
    posterior.weights[:] = 0.1 / (len(posterior.weights) - 1)
    posterior.weights[7] = 0.9
    fitted = assess(posterior, simulations)
    assert fitted.estimates["estimate"][0] == pytest.approx(posterior.latent[7, 0])
    assert fitted.record["trust"] == "poor"


@pytest.mark.parametrize(
    "options", [{"distance": "l2"}, {"particles": 5}, {"max_simulations": 99}, {"max_seconds": -1}]
)
def test_impossible_options_are_named(options):
    with pytest.raises(UsageError, match=next(iter(options))):
        ABC(**options)


def assert_sds(problem, exact):
    posterior, _ = posterior_of(problem)
    sds = np.sqrt(weighted.variances(problem.from_latent(posterior.latent), posterior.weights))
    error = (2 * weighted.effective_sample_size(posterior.weights)) ** -0.5
    assert sds == pytest.approx(exact, rel=4 * error + 0.05)


@pytest.mark.parametrize("copies", [1, 5])
def test_parameters_that_outnumber_the_statistics_stay_uncertain(copies):
    def total(values, rng):
        noise = 0.5 * rng.standard_normal(values["a"].shape)
        return np.tile(values["a"] + values["b"] + noise, copies)

    problem = problem_of(total, [1.0] * copies, *(replace(MEAN, name=name) for name in "abc"))
    assert_sds(problem, np.sqrt([1 - 1 / 2.25, 1 - 1 / 2.25, 1]))


@pytest.mark.parametrize("coins", [1, 2])
def test_simulations_that_tie_with_the_data_keep_their_spread(coins):
    def toss(values, rng):
        return rng.binomial(1, np.tile(values["p"], coins)).astype(float)

    problem = problem_of(toss, [1.0] * coins, Parameter("p", "", 0.5, "uniform(0, 1)", PROBABILITY))
    assert_sds(problem, [stats.beta(coins + 1, 1).std()])


@pytest.mark.parametrize(
    ("budget", "finished", "trust"), [(8524, 2, "poor"), (13_000, 3, "caution")]
)
def test_a_fit_that_stops_while_it_still_searches_is_poor(budget, finished, trust):
    posterior, _, _, verdict = assessed(gaussian()[0], particles=2000, max_simulations=budget)
    assert (posterior.generations, verdict["trust"]) == (finished, trust)
