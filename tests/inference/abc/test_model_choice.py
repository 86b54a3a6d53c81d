"""Linear Gaussian models, whose evidence is a normal density."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import special, stats

from abcfit.comparison.group import random_effects
from abcfit.comparison.simulated_evidence import priors_role
from abcfit.core.errors import FitError
from abcfit.core.priors import as_prior
from abcfit.inference.abc.amortized.method import Amortized
from abcfit.inference.abc.prior_predictive import FOR_CONFUSION, prior_classifier
from abcfit.inference.abc.smc.method import ABC
from abcfit.inference.information import information_gain
from abcfit.parameters import Parameter

from ...support.toys import context_of, problem_of

TIME = np.linspace(-1, 1, 12)
BASES = {
    "level": [np.ones(12)],
    "twin": [np.ones(12)],
    "vague level": [4 * np.ones(12)],
    "trend": [np.ones(12), TIME],
    "curve": [np.ones(12), TIME, TIME**2, TIME**3],
    "zigzag": [np.ones(12), 3 * (-1) ** np.arange(12)],
}
METHODS = pytest.mark.parametrize("method", [ABC(), Amortized(32_768)], ids=["abc", "amortized"])


def problems(names, observed):
    def linear(name):
        parameters = [Parameter(f"b{i}", "", 0, "normal(0, 1)") for i in range(len(BASES[name]))]

        def simulate(values, rng):
            mean = np.hstack([values[p.name] for p in parameters]) @ BASES[name]
            return mean + rng.standard_normal(mean.shape)

        return problem_of(simulate, observed, *parameters, name=name)

    return list(map(linear, names))


def exact_log_evidence(names, observed):
    bases = (np.array(BASES[name]) for name in names)
    return [stats.multivariate_normal(cov=b.T @ b + np.eye(12)).logpdf(observed) for b in bases]


def exact_mean_log_likelihood(name, observed):
    bases = np.array(BASES[name])
    covariance = np.linalg.inv(bases @ bases.T + np.eye(len(bases)))
    fitted = covariance @ bases @ observed @ bases
    return stats.norm.logpdf(observed - fitted).sum() - np.trace(bases.T @ covariance @ bases) / 2


def data(seed):
    return 0.8 + 0.6 * TIME + np.random.default_rng(seed).standard_normal(12)


@METHODS
@pytest.mark.parametrize(
    "seed", [0, *(pytest.param(n, marks=pytest.mark.slow) for n in range(1, 6))]
)
@pytest.mark.parametrize(
    "names", [("level", "twin"), ("level", "vague level", "trend", "curve")], ids=len
)
def test_probabilities_are_those_of_the_exact_evidence(names, seed, method):
    choice = method.evidence(problems(names, data(seed)), context_of(seed))
    evidence = np.array(exact_log_evidence(names, data(seed)))
    exact = special.softmax(evidence)
    print("largest error", np.abs(special.softmax(choice.log_bayes_factor) - exact).max())
    assert special.softmax(choice.log_bayes_factor) == pytest.approx(exact, abs=0.05)
    errors = choice.log_bayes_factor - (evidence - evidence[choice.error == 0])
    assert np.all((np.abs(errors) <= 4 * choice.error) | choice.bound)
    fit = np.array([exact_mean_log_likelihood(name, data(seed)) for name in names])
    # From 300 effective draws, KL has an SD near 0.04 for each of up to 4 parameters.
    information, _ = priors_role([one.problem for one in choice.fits], choice)
    assert information == pytest.approx(fit - evidence, abs=0.4)


@settings(max_examples=10)
@given(st.integers(0, 1000), st.floats(4, 1000))
def test_a_wider_prior_adds_the_log_of_its_width_to_the_information(seed, width):
    rng, size = np.random.default_rng(seed), 4000
    count = rng.integers(3, 7, size)
    draws = np.column_stack([count, rng.normal(2 + 0.02 * count, 0.05)])
    priors = [as_prior("integers(1, 12)"), as_prior(f"uniform(0, {width})")]
    exact = np.log(12 / 4) + np.log(width) - stats.norm(scale=0.05).entropy()
    found = information_gain(priors, draws, np.full(size, 1 / size))
    assert found == pytest.approx(exact, abs=5 * (2 * size) ** -0.5)


@METHODS
def test_a_hopeless_model_gets_a_bound_that_holds(method):
    names, observed = ("zigzag", "level"), data(1) + 2.5 * (-1) ** np.arange(12)
    choice = method.evidence(problems(names, observed), context_of(1))
    assert choice.bound.tolist() == [False, True]
    assert np.diff(exact_log_evidence(names, observed))[0] < choice.log_bayes_factor[1] < -3


def test_a_model_that_its_prior_holds_back_is_told_from_one_that_misses():
    def model(name, prior, basis):
        def simulate(values, rng):
            mean = values["b"] * basis
            return mean + rng.standard_normal(mean.shape)

        return problem_of(simulate, observed, Parameter("b", "", 0, prior), name=name)

    observed = 4 + np.random.default_rng(0).standard_normal(12)
    rivals = [
        model("right", "uniform(-8, 8)", np.ones(12)),
        model("held back", "uniform(-1, 1)", np.ones(12)),
        model("wrong", "uniform(-8, 8)", TIME),
    ]
    choice = Amortized(8192).evidence(rivals, context_of(0, check=True))
    assert [isinstance(fit, FitError) for fit in choice.fits] == [False, True, True]
    assert priors_role(rivals, choice)[1] == [{}, {"b": True}, {}]


def test_the_confusion_is_that_of_the_exact_models():
    names, rng = ("level", "trend"), np.random.default_rng(2)
    simulators = list(map(context_of(2).simulations, problems(names, data(2))))
    confusion = prior_classifier(simulators, FOR_CONFUSION)[1].confusion()
    for row, name in enumerate(names):
        sets = rng.standard_normal((20_000, len(BASES[name]))) @ BASES[name]
        chosen = np.argmax(exact_log_evidence(names, sets + rng.standard_normal(sets.shape)), 0)
        assert confusion[row, 1] == pytest.approx(chosen.mean(), abs=0.03)


def test_decisive_evidence_gives_the_beta_posterior_of_the_counts():
    found = random_effects(np.array([[0, -np.inf]] * 9 + [[-500, 0]] * 3))
    risk = 0.5**12 / (0.5**12 + special.beta(10, 4))
    assert found.frequency == pytest.approx([10 / 14, 4 / 14])
    assert found.omnibus_risk == pytest.approx(risk)
    exceedance = stats.beta(10, 4).sf(0.5)
    assert found.protected_exceedance[0] == pytest.approx(
        (1 - risk) * exceedance + risk / 2, abs=1e-3
    )


@pytest.mark.parametrize("impossible", [-np.inf, np.nan])
def test_someone_whom_no_model_can_explain_favours_none(impossible):
    found, level = (random_effects(np.array([[0, -9]] * 5 + [[x, x]])) for x in (impossible, 0))
    assert found.protected_exceedance == pytest.approx(level.protected_exceedance)


@settings(max_examples=10)
@given(st.integers(0, 1000), st.integers(2, 5))
def test_random_effects_ignore_each_persons_offset_and_the_models_order(seed, models):
    rng = np.random.default_rng(seed)
    evidence = 3 * rng.standard_normal((6, models))
    one, other = random_effects(evidence), random_effects(evidence[:, ::-1] + rng.random((6, 1)))
    assert one.frequency == pytest.approx(other.frequency[::-1])
    assert one.protected_exceedance == pytest.approx(other.protected_exceedance[::-1])
