"""Default priors that hold an estimate back are widened, within bounds, and it is said."""

from dataclasses import dataclass, replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import special, stats

import abcfit
from abcfit.core.errors import FitError
from abcfit.core.links import Link
from abcfit.core.priors import as_prior
from abcfit.inference.diagnostics.assessment import assess_posterior
from abcfit.inference.widening import MOST_REFITS, fit_widening, widened
from abcfit.parameters import POSITIVE, Parameter, Range
from tests.support.forecasters import DELTA, LOG_ODDS, cohort
from tests.support.toys import context_of, found, noisy_mean, problem_of

SD = 0.1
MEAN = Parameter("mean", "", 0, "uniform(0, 1)")
QUIET = {"rng": 1, "workers": 1, "progress": False}


@dataclass(frozen=True)
class Exact(abcfit.Method):
    """For one normal observation of the first parameter. It logs the priors that it is given."""

    name = title = "exact"
    tried: list
    fails_after: int = 99

    def fit(self, problems, context):
        [problem] = problems
        self.tried.append((prior := problem.free[0].prior).text)
        if len(self.tried) == self.fails_after + 1:
            raise FitError("No.")
        latent = special.ndtri((np.arange(4000) + 0.5) / 4000)
        weights = special.softmax(
            -0.5 * ((prior.from_latent(latent) - problem.observed[0]) / SD) ** 2
        )
        simulations = context.simulations(problem)
        simulations.count = 10
        return [assess_posterior(simulations, latent[:, None], weights, False)]


def fitted(observed, parameter=MEAN, chosen=False, **options):
    problem, method = problem_of(noisy_mean, [observed], parameter), Exact([], **options)
    problem = problem.with_free([replace(problem.free[0], chosen=chosen)])
    return fit_widening(method, [problem], context_of(0))[0], method.tried


def test_a_widened_fit_is_the_posterior_that_no_limit_cuts():
    fit, tried = fitted(1.3)
    assert tried == ["uniform(0, 1)", "uniform(0, 2)"]
    limits = fit.estimates.loc[0, ["lower", "upper"]].to_numpy(float)
    assert limits == pytest.approx(stats.norm(1.3, SD).interval(0.95), abs=0.002)
    assert fit.record["widened"] == {"mean": "uniform(0, 2)"} and fit.record["n_simulations"] == 20
    assert found(fit.record)["widened"] == "mean" and "prior_edge" not in found(fit.record)
    assert len(fit.record["reasons"]) == len(fit.record["findings"])


@pytest.mark.parametrize(
    ("parameter", "options", "fits", "last"),
    [
        (MEAN, {}, 1 + MOST_REFITS, "uniform(0, 4)"),
        (MEAN, {"chosen": True}, 1, "uniform(0, 1)"),
        (MEAN, {"fails_after": 1}, 3, "uniform(0, 1)"),
        (replace(MEAN, widest=Range(0, 1.5)), {}, 2, "uniform(0, 1.5)"),
        (replace(MEAN, nuisance=True), {}, 1, "uniform(0, 1)"),
        (replace(MEAN, nuisance=True, widest=Range(0, 2)), {}, 2, "uniform(0, 2)"),
    ],
)
def test_the_cost_is_bounded_and_a_pile_that_remains_is_reported(parameter, options, fits, last):
    fit, tried = fitted(9.0, parameter, **options)
    assert (len(tried), tried[-1], fit.estimates["prior"][0]) == (fits, last, last)
    assert "prior_edge" in found(fit.record)
    assert ("widened" in found(fit.record)) == (last != MEAN.prior)


def test_a_natural_limit_stays():
    fit, tried = fitted(-0.3, replace(MEAN, range=Range(0)))
    assert len(tried) == 1 and "prior_edge" not in found(fit.record)


def test_intervals_cover_truths_inside_the_prior_and_beyond_it():
    rng, size = np.random.default_rng(0), 150
    for truths in rng.uniform(0, 1, size), rng.uniform(1.1, 1.6, size):
        limits = [fitted(one)[0].interval(0.9)[:, 0] for one in rng.normal(truths, SD)]
        covered = [low <= truth <= high for truth, (low, high) in zip(truths, limits, strict=True)]
        assert np.mean(covered) == pytest.approx(0.9, abs=3 * np.sqrt(0.09 / size))


@given(
    st.sampled_from(["uniform", "loguniform", "integers", "logintegers"]),
    st.lists(st.integers(1, 5000), min_size=4, max_size=4, unique=True).map(sorted),
    st.sampled_from([-1, 1]),
)
def test_one_limit_moves_out_and_no_further_than_allowed(family, limits, side):
    least, low, high, most = limits
    lower, higher = as_prior(f"{family}({low}, {high})").widened(side, least, most).support
    if side > 0:
        assert lower == low and high < higher <= most
    else:
        assert least <= lower < low and higher == high


def test_a_spread_doubles_and_a_users_own_model_keeps_its_priors():
    assert as_prior("normal(1, 0.5)").widened(1, -np.inf, np.inf).text == "normal(1, 1)"

    def simulate(rate, stimulus, rng):
        return {"estimate": stimulus + rng.normal(0, rate, len(stimulus))}

    rate = Parameter("rate", "", 1.0, "uniform(0.5, 2)", POSITIVE)
    for one, high in (rate, 2), (replace(rate, widest=Range(0, 3)), 3):
        define = abcfit.define_model(task="estimate", parameters=[one], returns=["estimate"])
        [own] = define(simulate).parameters
        prior = as_prior(own.prior)
        assert prior.widened(1, *own.room).support[1] == Link.of(own, [prior], False).high == high


def test_a_group_may_pass_a_default_limit_on_any_link():
    link = Link.of(replace(MEAN, prior="uniform(-2, 2)"), [as_prior("uniform(-2, 2)")], False)
    assert (link.low, link.high) == (-6, 6)


def test_levels_move_together_unless_the_user_gave_one_a_prior():
    problem = problem_of(noisy_mean, [0.0], MEAN)
    names = {"mean[a]": False, "mean[b]": False, "mean[c]": True}
    levels = [replace(problem.free[0], name=name, chosen=own) for name, own in names.items()]
    [wider] = widened([problem.with_free(levels)], [("mean[a]", -1)])
    assert [free.prior.support for free in wider.free] == [(-1, 1), (-1, 1), (0, 1)]


@pytest.fixture(scope="module")
def biased():
    return cohort(LOG_ODDS, [{"alpha": 2.4, "beta": 0.3, "sigma": 0.4}], sessions=3, trials=80)


def test_a_result_says_what_was_widened_and_equals_a_fit_with_that_prior(biased, tmp_path):
    model = LOG_ODDS.set(persistence=0)
    abcfit.fit(biased, model, "mcmc", out=tmp_path / "fit", **QUIET)
    result = abcfit.load(tmp_path / "fit")
    stated = abcfit.fit(biased, model.prior(alpha="uniform(-2, 6)"), "mcmc", **QUIET)
    assert result.estimates["estimate"].tolist() == pytest.approx(stated.estimates["estimate"])
    assert result.priors["value"].tolist() == pytest.approx(stated.priors["value"])
    assert result.estimates["estimate"][0] == pytest.approx(2.4, abs=0.15)
    assert "alpha to uniform(-2, 6) in 1 fit" in " ".join(result.methods())


def test_a_search_is_widened_alike_in_a_fit_and_in_a_comparison():
    data = cohort(DELTA, [{"learning_rate": 0.0004, "sigma": 0.002}], sessions=5, trials=150)
    method = abcfit.MLE(bootstrap=0, check=False)
    fit = abcfit.fit(data, DELTA, method, **QUIET)
    assert fit.estimates["estimate"][0] == pytest.approx(0.0004, rel=0.1)
    comparison = abcfit.compare(data, [DELTA, LOG_ODDS], method, **QUIET)
    assert comparison.run["verdicts"][0]["widened"]["delta-rule"] == fit.run["fits"][0]["widened"]
    assert "of delta-rule lay at a limit" in " ".join(comparison.methods())


@pytest.mark.parametrize(("budget", "is_widened"), [(10_000, False), (60_000, True)])
def test_refits_share_the_budget(budget, is_widened):
    problem = problem_of(lambda values, rng: rng.normal(values["mean"], SD), [1.3], MEAN)
    problem = problem.with_free([replace(problem.free[0], chosen=False)])
    [fit] = fit_widening(abcfit.ABC(max_simulations=budget), [problem], context_of(0, check=True))
    assert fit.record["n_simulations"] <= budget
    assert ("widened" in found(fit.record)) == is_widened
    assert (fit.estimates["estimate"][0] == pytest.approx(1.3, abs=0.02)) == is_widened
