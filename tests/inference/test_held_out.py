"""The simulated held-out score against exact likelihoods and closed forms."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import special, stats

import abcfit
from abcfit.core.outcomes import Outcome
from abcfit.inference.density import FLOOR, Histogram
from abcfit.inference.held_out import Folds, held_out, is_available, log_densities
from abcfit.parameters import Parameter
from abcfit.tasks.study import Study

from ..support.toys import context_of, problem_of

# In nats a trial.
CLOSE = 0.01


def bound(model, table):
    data = abcfit.read(table)
    return Study.of(data, model).problem(data.participants[0])


def scores(model, table):
    """Of each scored trial, for a model whose parameters are all set, or keep their defaults."""
    problem = bound(model, table)
    values = np.array([[f.parameter.default_value(problem.trials) for f in problem.free]])
    simulations = context_of(1).simulations(problem)
    found = log_densities(simulations, (values, np.ones(1)), problem.trials.scored)
    return found[problem.trials.scored], problem, values


def assert_close(found, exact, limit=CLOSE):
    """The bias is within `limit`, up to three standard errors of the trials' own noise."""
    gaps = found - exact
    print(f"off by {gaps.mean():.4f} nats a trial (SE {stats.sem(gaps):.4f})")
    assert stats.sem(gaps) < limit
    assert abs(gaps.mean()) < limit + 3 * stats.sem(gaps)


@pytest.mark.parametrize("deadline", ["none", 1.0])
def test_the_ddms_score_is_that_of_its_likelihood(deadline):
    model = abcfit.model("ddm").set(pace_sd=0, lapse=0.02, deadline=deadline)
    table = abcfit.simulate(model.set(start=0.56), trials=4000, rng=1).drop(columns="confidence")
    method = abcfit.MCMC(effective_draws=100)
    problem = method.prepare(bound(model, table))
    folds, context, exact = Folds.of(problem.trials), context_of(1), 0.0
    fits, _ = method.fit_halves(folds.halves(problem), None, context)
    for (draws, _), seen in zip(fits, folds.inside, strict=True):
        pointwise = problem.log_likelihood(draws[:: len(draws) // 100])
        exact += special.logsumexp(pointwise, axis=0, b=1 / len(pointwise)) * ~seen
    exact = exact + np.nan_to_num(np.log(problem.trials.responses["rt"]))  # of log RT
    found, _ = held_out(method, problem, None, folds, context)
    print("off by", (found.sum() - exact.sum()) / len(exact))
    assert found.sum() / len(exact) == pytest.approx(exact.mean(), abs=CLOSE)


def test_a_withheld_response_is_scored_as_its_likelihood_does():
    model = abcfit.model("ddm").set(pace_sd=0, lapse=0.02, deadline=1.2, withheld="lower")
    table = abcfit.simulate(model, trials=2000, rng=1).drop(columns="confidence")
    found, problem, values = scores(model, table)
    log_rt = np.nan_to_num(np.log(problem.trials.responses["rt"]))
    assert_close(found, problem.log_likelihood(values)[0] + log_rt)


def test_choices_among_several_are_scored_by_their_regions():
    def sorter(trials, arguments, rng):
        noise = rng.standard_normal((2, len(arguments["rate"]), len(trials)))
        seen = trials.design["position"] + noise[0]
        return {"response": 1.0 + (seen > 2) + (seen > 4), "rt": np.exp(0.3 * noise[1])}

    stimulus, noise = np.resize([1, 3, 5], 3000), np.random.default_rng(1).normal(size=(2, 3000))
    region, limits = np.digitize(stimulus + noise[0], [2, 4]), np.array([-np.inf, 2, 4, np.inf])
    table = pd.DataFrame(
        {"stimulus": stimulus, "response": 1 + region, "rt": np.exp(0.3 * noise[1])}
    )
    chance = stats.norm.cdf(limits[region + 1] - stimulus) - stats.norm.cdf(
        limits[region] - stimulus
    )
    model = abcfit.model("abs-choice:multi").set(boundaries="2,4")
    found, *_ = scores(replace(model, simulator=sorter), table)
    assert_close(found, np.log(chance / 0.3) + stats.norm.logpdf(noise[1]))


def test_a_forecasters_score_is_that_of_its_likelihood():
    model = abcfit.model("delta-rule").set(learning_rate=0.03, sigma=0.5, hold=0.5)
    found, problem, values = scores(model, abcfit.simulate(model, trials=2000, rng=1))
    assert 800 < len(found) < 1200, "held estimates are not scored"
    assert_close(found, problem.log_likelihood(values)[0])


def autoregression(n_simulations, n_trials, persistence, rng):
    errors = rng.standard_normal((n_simulations, n_trials))
    for trial in range(1, n_trials):
        errors[:, trial] += np.ravel(persistence) * errors[:, trial - 1]
    return errors


@pytest.mark.parametrize("persistence", [0.0, 0.4])
def test_estimates_are_scored_given_the_last_error(persistence):
    @abcfit.define_model(
        returns="estimate", task="estimate", parameters={"persistence": 0.0}, batched=True
    )
    def estimator(stimulus, persistence, n_simulations, rng):
        return {
            "estimate": stimulus + autoregression(n_simulations, len(stimulus), persistence, rng)
        }

    rng = np.random.default_rng(1)
    stimulus, [errors] = rng.choice([20.0, 30, 40], 3000), autoregression(1, 3000, persistence, rng)
    table = pd.DataFrame({"stimulus": stimulus, "estimate": stimulus + errors})
    found, *_ = scores(estimator.set(persistence=persistence, scale="linear"), table)
    # Ignoring the history would lose -log(1 - 0.4²) / 2 = 0.087.
    assert_close(found[1:], stats.norm.logpdf(errors[1:] - persistence * errors[:-1]))


def test_an_anchored_estimate_is_scored_given_the_decision():
    @abcfit.define_model(
        returns=["response", "rt", "estimate"], parameters={"push": 2.0}, batched=True
    )
    def anchored(stimulus, boundary, push, n_simulations, rng):
        noise = rng.standard_normal((3, n_simulations, len(stimulus)))
        response = np.sign(stimulus / 4 + noise[0])
        estimate = boundary + stimulus + push * response + noise[1]
        return {"response": response, "rt": np.exp(0.3 * noise[2]), "estimate": estimate}

    rng = np.random.default_rng(1)
    distance, noise = rng.choice([-4.0, -1, 1, 4], 3000), rng.standard_normal((3, 3000))
    side = np.sign(distance / 4 + noise[0])
    table = pd.DataFrame({"stimulus": 25 + distance, "boundary": 25, "response": side})
    table = table.assign(rt=np.exp(0.3 * noise[2]), estimate=25 + distance + 2 * side + noise[1])
    exact = stats.norm.logcdf(side * distance / 4) + stats.norm.logpdf(noise[1:]).sum(axis=0)
    assert_close(scores(anchored, table)[0], exact - np.log(0.3), 2 * CLOSE)


def test_judgments_of_known_probabilities_are_scored_by_their_binomial():
    @abcfit.define_model(
        returns="estimate", task="judgment", parameters={"samples": 10}, batched=True
    )
    def counter(stimulus, samples, n_simulations, rng):
        return {"estimate": rng.binomial(10, stimulus, (n_simulations, len(stimulus))) / samples}

    rng = np.random.default_rng(1)
    table = pd.DataFrame({"query": ["A", "B", "C"] * 300, "stimulus": [0.2, 0.5, 0.9] * 300})
    table["estimate"] = (counts := rng.binomial(10, table["stimulus"])) / 10
    assert_close(scores(counter, table)[0], stats.binom.logpmf(counts, 10, table["stimulus"]))
    unknown = table.drop(columns="stimulus")
    assert not is_available(bound(abcfit.model("bayesian-sampler"), unknown))


def test_any_numbers_are_scored_given_the_design_and_the_last_trials():
    @abcfit.define_model(returns="choice", parameters={"stay": 1.0}, batched=True)
    def sticky(offer, stay, n_simulations, rng):
        choices = np.ones((n_simulations, len(offer)))
        for trial in range(1, len(offer)):
            pull = offer[trial] + offer[trial - 1] + np.ravel(stay) * choices[:, trial - 1]
            choices[:, trial] = np.sign(pull + rng.logistic(size=n_simulations))
        return choices

    rng = np.random.default_rng(1)
    offer = rng.standard_normal(600)
    choice = np.ones(600)
    for trial in range(1, 600):
        choice[trial] = np.sign(
            offer[trial - 1 : trial + 1].sum() + choice[trial - 1] + rng.logistic()
        )
    found, *_ = scores(sticky, pd.DataFrame({"offer": offer, "choice": choice}))
    assert_close(found[1:], special.log_expit(choice[1:] * (offer[1:] + offer[:-1] + choice[:-1])))


def test_confidence_counts_only_by_its_order():
    @abcfit.define_model(
        returns=["response", "rt", "confidence"], parameters={"gain": 1.0}, batched=True
    )
    def rater(stimulus, gain, n_simulations, rng):
        evidence = gain * stimulus + rng.standard_normal((n_simulations, len(stimulus)))
        rt = np.exp(0.3 * rng.standard_normal(evidence.shape))
        return {"response": np.sign(evidence), "rt": rt, "confidence": 7 + np.abs(evidence) ** 3}

    rng = np.random.default_rng(1)
    stimulus = rng.choice([-2, -0.2, 0.2, 2], 2000)
    evidence = stimulus + rng.standard_normal(2000)
    rt, sure = np.exp(0.3 * rng.standard_normal(2000)), np.abs(evidence) > 1.2
    table = pd.DataFrame({"stimulus": stimulus, "response": np.sign(evidence), "rt": rt})
    toward = np.sign(evidence) * stimulus
    chance = stats.norm.sf(1.2 - toward) / stats.norm.cdf(toward)
    model = rater.set(lapse=0, pace_sd=0)
    found = scores(model, table.assign(confidence=1 + sure))[0] - scores(model, table)[0]
    assert_close(found, np.log(np.where(sure, chance, 1 - chance)))


def histogram(observed, simulated):
    found = Histogram(Outcome(observed[None]), np.ones(len(observed), bool))
    found.add(Outcome(simulated))
    return found.log_density()


@settings(max_examples=20)
@given(st.integers(0, 1000), st.integers(1, 9))
def test_a_model_that_never_comes_near_pays_the_floor_and_no_more(seed, values):
    observed = np.random.default_rng(seed).permutation(np.arange(60.0) % values)
    found = histogram(observed, np.full((5000, 60), 50.0))
    assert np.all(np.log(FLOOR / (values + 2)) <= found)
    assert np.all(found < np.log(FLOOR))


def test_a_smooth_model_of_rounded_data_is_scored_as_if_it_rounded():
    rng = np.random.default_rng(1)
    observed, simulated = rng.binomial(4, 0.5, 200) * 1.0, rng.normal(2, 1, (200, 200))
    assert histogram(observed, simulated) == pytest.approx(histogram(observed, simulated.round()))


@settings(max_examples=30)
@given(st.integers(0, 1000), st.integers(1, 12), st.integers(1, 4), st.booleans())
def test_folds_keep_clusters_whole_and_give_each_condition_to_both(seed, sessions, kinds, blocked):
    rng, trials = np.random.default_rng(seed), problem_of(None, np.zeros(240)).trials
    session = np.sort(rng.integers(sessions, size=240))
    label = (session if blocked else rng.integers(9, size=240)) % kinds
    start, scored = np.diff(session, prepend=-1) > 0, rng.random(240) > 0.2
    folds = Folds.of(replace(trials, session_start=start, scored=scored, condition_label=label))
    first, second = folds.inside[:, scored]
    assert np.all(first != second)
    assert set(label[scored][first]) == set(label[scored][second])
    assert not np.any(folds.clusters.sums(1 * first) * folds.clusters.sums(1 * second))


@pytest.mark.parametrize(
    ("name", "trials", "columns"),
    [
        ("abs-estimate", 64, ["stimulus", "estimate", "rt"]),
        ("bayesian-sampler", 24, ["query", "stimulus", "estimate"]),
        ("abs-anchor", 32, ["stimulus", "boundary", "response", "rt", "estimate"]),
        ("ddm", 32, ["stimulus", "boundary", "response", "rt", "confidence"]),
    ],
)
def test_half_of_the_shortest_experiment_has_statistics(name, trials, columns):
    rng, stimulus = np.random.default_rng(1), np.resize([0.2, 0.4, 0.6, 0.8], trials)
    table = pd.DataFrame({"query": np.resize(list("ABCDEFGHIJKL"), trials), "stimulus": stimulus})
    table["estimate"] = stimulus + rng.uniform(-0.15, 0.15, trials)
    table["response"], table["rt"] = np.sign(table["estimate"] - 0.5), rng.lognormal(0, 0.3, trials)
    table = table.assign(boundary=0.5, confidence=rng.integers(1, 5, trials))
    problem = bound(abcfit.model(name), table[columns])
    for half in Folds.of(problem.trials).halves(problem):
        assert len(half.observed) == len(half.summary.statistics)
        assert np.isfinite(half.observed).sum() > len(problem.free)


@pytest.mark.parametrize(
    "method", [abcfit.ABC(particles=400), abcfit.Amortized(16_384)], ids=lambda one: one.name
)
def test_a_fit_of_one_half_knows_nothing_of_the_other(method):
    """The halves disagree about every parameter, so what leaked would show."""

    def simulate(values, rng):
        means = np.repeat(np.hstack(list(values.values())), 4, axis=1)
        return means + rng.standard_normal(means.shape)

    parameters = [Parameter(name, "", 0, "normal(0, 2)") for name in "abc"]
    problem, context = problem_of(simulate, np.tile([1.2, -0.2], 6), *parameters), context_of(1)
    halves = Folds.of(problem.trials).halves(problem)
    fits, _ = method.fit_halves(halves, method.fit([problem], context)[0], context)
    for (draws, weights), value in zip(fits, (1.2, -0.2), strict=True):
        # The whole's mean is 0.47, and 3 means of 100 effective draws have an error of 0.04.
        assert np.mean(weights @ draws) == pytest.approx(2 * value / 2.25, abs=0.15)
        # The exact SD is 2/3. Weighing the draws again narrows it, by √2 at most.
        assert 0.4 < np.sqrt(np.mean(weights @ (draws - weights @ draws) ** 2)) < 0.75
