import re

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

import abcfit
from abcfit.core.priors import as_prior

MODEL = abcfit.model("abs-choice")


def test_changing_a_model_leaves_the_original():
    changed = MODEL.set(rate="30", carry_over="Position").prior(threshold="uniform(2, 8)")
    assert repr(changed.vary(threshold="cue")) == (
        "<Model abs-choice; rate = 30.0; carry_over = position; threshold ~ integers(2, 8); "
        "threshold by cue>"
    )
    assert repr(MODEL) == "<Model abs-choice>"


@pytest.mark.parametrize(
    ("method", "name", "value", "message"),
    [
        ("set", "threshold", 1, "whole number of at least 2"),
        ("set", "threshold", 2.5, "whole number"),
        ("set", "rate", 0, "above 0"),
        ("set", "rate", "nan", "above 0"),
        ("set", "lapse", 2, "at most 1"),
        ("set", "treshold", 3, "Did you mean threshold?"),
        ("set", "carry_over", "yes", "offset, position, none"),
        ("set", "n_chains[a]", 2, "is a setting"),
        ("prior", "n_chains", "integers(1, 4)", "cannot be fitted"),
        ("prior", "rate", "normal(20, 5)", "impossible values"),
        ("prior", "rate", "uniform(9, 3)", "impossible"),
        ("prior", "rate", "loguniform(0, 3)", "impossible"),
        ("prior", "rate", "__import__('os').getcwd()", "Cannot read"),
        ("prior", "threshold", "uniform(2.5, 4)", "must be whole"),
        ("prior", "threshold", stats.uniform(2, 4), "such as integers(2, 8)"),
    ],
)
def test_impossible_requests_are_explained(method, name, value, message):
    with pytest.raises(abcfit.UsageError, match=re.escape(message)):
        getattr(MODEL, method)(**{name: value})


@pytest.mark.parametrize(
    ("text", "mean"),
    [
        ("uniform(1, 4)", 2.5),
        ("LogUniform(1, 100)", 99 / np.log(100)),
        ("integers(2, 8)", 5),
        ("logintegers(1, 3)", 3 / (1 + 1 / 2 + 1 / 3)),
        ("normal(-1, 2)", -1),
        ("lognormal(2, 0.5)", 2 * np.exp(0.125)),
        ("beta(2, 6)", 0.25),
    ],
)
def test_standard_normal_latents_give_the_prior(text, mean):
    latent = stats.norm.ppf((np.arange(100_000) + 0.5) / 100_000)
    assert as_prior(text).from_latent(latent).mean() == pytest.approx(mean, rel=1e-3)


@given(st.integers(1, 20), st.integers(1, 20), st.floats(-50, 50))
def test_any_latent_gives_a_possible_integer_as_does_its_centre(low, span, latent):
    prior = as_prior(f"loguniform({low}, {low + span})", integer=True)
    value = prior.from_latent(np.array([latent]))
    assert value[0] in range(low, low + span + 1)
    assert prior.from_latent(prior.latent_centre(np.array([latent]))) == value


@pytest.mark.parametrize("model", abcfit.models(), ids=lambda model: model.name)
def test_every_model_describes_and_simulates_itself(model):
    assert all(parameter.name in model.describe() for parameter in model.parameters)
    table = abcfit.simulate(model, trials=60, rng=1)
    assert len(table) == 60
    assert table.equals(abcfit.simulate(model, trials=60, rng=1))
    assert not table.equals(abcfit.simulate(model, trials=60, rng=2))
