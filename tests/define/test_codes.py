"""Data whose codes are not the model's."""

import numpy as np
import pandas as pd
import pytest
from scipy import special

import abcfit
from abcfit import UsageError, define_model
from abcfit.execution import runs
from abcfit.tasks.study import Study

from .test_verbs import QUIET


def returning(draw, prior="uniform(0, 1)"):
    def simulate(p, n_trials, rng):
        return draw(rng, p, n_trials)

    return define_model(returns="y", parameters={"p": prior})(simulate)


def bound(model, *people):
    tables = [pd.DataFrame({"participant": f"p{n}", "y": y}) for n, y in enumerate(people)]
    return runs.bind(Study.of(abcfit.read(pd.concat(tables)), model))[0]


def log_chance(choice, gain, slope):
    return special.log_expit(np.where(choice == 1, 1, -1) * slope * gain)


@define_model(returns="choice", parameters={"slope": "uniform(-5, 5)"}, log_likelihood=log_chance)
def logistic(gain, slope, rng):
    return rng.random(len(gain)) < special.expit(slope * gain)


def gambles(codes):
    rng = np.random.default_rng(1)
    gain = rng.normal(size=200)
    taken = rng.random(200) < special.expit(2 * gain)
    return pd.DataFrame({"gain": gain, "choice": np.take(codes, taken.astype(int))})


@pytest.mark.parametrize("method", [abcfit.MLE(), abcfit.ABC()], ids=["mle", "abc"])
@pytest.mark.parametrize("codes", [(1, 2), (-1, 1), (37, 39)])
def test_other_codes_are_refused_by_every_method(method, codes):
    with pytest.raises(UsageError, match=f"holds {codes[0]}.*{codes[1]}.*returns only 0.*1"):
        abcfit.fit(abcfit.read(gambles(codes)), logistic, method, **QUIET)


def test_a_comparison_refuses_them_too():
    models = {"free": logistic, "rising": logistic.prior(slope="uniform(0, 5)")}
    with pytest.raises(UsageError, match="never 2"):
        abcfit.compare(abcfit.read(gambles((1, 2))), models, **QUIET)


def test_a_likelihood_that_trips_over_a_code_shows_both_sets():
    def indexed(choice, gain, slope):
        return special.log_expit(np.array([-1, 1])[choice.astype(int)] * slope * gain)

    model = define_model(returns="choice", parameters={"slope": 1}, log_likelihood=indexed)(
        lambda gain, slope, rng: rng.random(len(gain)) < special.expit(slope * gain)
    )
    with pytest.raises(IndexError, match=r"choice holds 1.*2.*returned 0.*1"):
        abcfit.fit(abcfit.read(gambles((1, 2))), model, **QUIET)


def test_a_shifted_scale_is_refused():
    model = returning(lambda rng, p, n: rng.binomial(6, p, n))
    with pytest.raises(UsageError, match="never 7"):
        bound(model, 1 + np.random.default_rng(1).binomial(6, 0.6, 100))


def test_a_rare_code_of_the_models_hides_nothing():
    model = returning(lambda rng, p, n: np.where(rng.random(n) < 0.001, -1, rng.random(n) < p))
    with pytest.raises(UsageError, match="never 2"):
        bound(model, [1, 2, 2] * 10)


def test_one_persons_code_for_no_response_is_refused_until_it_is_emptied():
    model, clean = returning(lambda rng, p, n: rng.random(n) < p), [0, 1, 1] * 10
    with pytest.raises(UsageError, match=r"Participant p1.*never 9"):
        bound(model, clean, [*clean, 9])
    assert len(bound(model, clean, [*clean, np.nan])) == 2


@pytest.mark.parametrize(
    ("draw", "prior", "rounded"),
    [
        (lambda rng, p, n: rng.poisson(p, n), "uniform(0, 3)", 0),
        (lambda rng, p, n: rng.poisson(np.exp(p), n), "uniform(-2, 20)", 0),
        (lambda rng, p, n: rng.geometric(p, n), "uniform(0.05, 1)", 0),
        (lambda rng, p, n: p + (rng.random(n) < 0.5), "integers(1, 1000)", 0),
        (lambda rng, p, n: rng.binomial(3, p, n) / 3, "uniform(0, 1)", 2),
        (lambda rng, p, n: rng.normal(p, 1, n), "uniform(0, 1)", 0),
        (lambda rng, p, n: np.clip(rng.normal(p, 9, n), 0, 1), "uniform(0, 1)", 3),
    ],
    ids=["counts", "wide counts", "waits", "offsets", "thirds", "rounded", "piled at the ends"],
)
@pytest.mark.parametrize("trials", [8, 200])
def test_a_models_own_data_pass(draw, prior, rounded, trials):
    model, rng = returning(draw, prior), np.random.default_rng(1)
    truths = abcfit.core.priors.as_prior(prior).quantile(np.linspace(0.001, 0.999, 8))
    people = [np.round(draw(rng, p, trials), rounded) for p in truths]
    assert len(bound(model, *people)) == len(people)


def test_an_outlying_count_and_a_finer_scale_are_misfit_and_not_codes():
    rng = np.random.default_rng(1)
    counts = returning(lambda rng, p, n: rng.poisson(p, n), "uniform(0, 3)")
    assert bound(counts, [*rng.poisson(2, 100), 40])
    assert bound(returning(lambda rng, p, n: rng.binomial(4, p, n) / 4), rng.random(100))
