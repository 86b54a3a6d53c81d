"""A user's likelihood beside a built-in one."""

import numpy as np
import pytest
from scipy import signal, special, stats

import abcfit
from abcfit import UsageError
from abcfit.comparison.candidates import labelled, method_for
from abcfit.tasks.study import Study

from ..support.forecasters import DELTA, cohort
from .test_verbs import QUIET


def believed(outcome, timing, learning_rate, sigma):
    after = 0.5 + signal.lfilter([learning_rate], [1, learning_rate - 1], outcome - 0.5)
    forecasts = after if timing == "after" else np.append(0.5, after[:-1])
    return stats.norm(special.logit(np.clip(forecasts, 0.01, 0.99)), sigma)


def learner(outcome, timing, learning_rate, sigma, rng):
    return special.expit(believed(outcome, timing, learning_rate, sigma).rvs(random_state=rng))


def copy(**options):
    priors = {"learning_rate": "loguniform(0.001, 1)", "sigma": "loguniform(0.02, 5)"}
    define = abcfit.define_model(returns="estimate", parameters=priors, **options)
    return define(learner).set(timing="before")


COPY = copy(distribution=believed, scale="log-odds")


@pytest.fixture(scope="module")
def data():
    table = cohort(DELTA, [{"learning_rate": 0.3, "sigma": 1.5}], sessions=4, trials=60).original
    estimate = table["estimate"].astype(float)
    assert (estimate > 0.99).any() and (estimate < 0.01).any()
    return abcfit.read(table.assign(estimate=estimate.mask(table.index % 50 == 7)))


@pytest.mark.parametrize("clipping", ["censored", "face-value"])
def test_a_copy_of_the_delta_rule_gives_every_trial_the_same_density(data, clipping):
    values = np.array([[0.3, 1.5], [0.05, 0.4]])
    ours, theirs = (
        abcfit.MLE().prepare(Study.of(data, model.set(clipping=clipping)).problem("p0"))
        for model in (DELTA, COPY)
    )
    np.testing.assert_allclose(theirs.log_likelihood(values), ours.log_likelihood(values))


def test_it_is_compared_by_likelihood_and_ties(data):
    result = abcfit.compare(data, [DELTA, COPY], **QUIET)
    assert result.run["settings"]["method"]["name"] == "mle"
    scores = result.comparison.pivot(index="criterion", columns="model", values="value")
    # The search ends within 1e-4 of the top, which moves a held-out fold's score by about 1e-2.
    np.testing.assert_allclose(scores["learner"], scores["delta-rule"], atol=0.02)
    assert "small_lead" in [finding["code"] for finding in result.run["verdicts"][0]["findings"]]


def test_its_fit_at_face_value_is_judged_as_the_built_in_ones_is(data):
    def codes(model):
        method = abcfit.MLE(bootstrap=100, check=False)
        [fit] = abcfit.fit(data, model.set(clipping="face-value"), method, **QUIET).run["fits"]
        return [(finding["code"], finding["subject"]) for finding in fit["findings"]]

    assert ("face_value", "sigma") in codes(COPY) and codes(COPY) == codes(DELTA)


def test_another_clipping_is_refused(data):
    with pytest.raises(UsageError, match="the same clipping"):
        abcfit.compare(data, [DELTA, COPY.set(clipping="face-value")], **QUIET)


def test_a_density_that_does_not_declare_the_scale_is_never_set_against_it(data):
    def by_hand(estimate, outcome, timing, learning_rate, sigma):
        return believed(outcome, timing, learning_rate, sigma).logpdf(special.logit(estimate))

    models = [DELTA, copy(log_likelihood=by_hand)]
    assert isinstance(method_for(labelled(models), None, ()), abcfit.ABC)
    with pytest.raises(UsageError, match="on the same scale"):
        abcfit.compare(data, models, abcfit.MLE(), **QUIET)


@pytest.mark.parametrize(
    ("distribution", "message"),
    [
        (lambda estimate, timing, sigma: stats.norm(estimate, sigma), "cannot take estimate"),
        (lambda outcome, timing, sigma: -outcome * sigma, "frozen continuous"),
        (lambda outcome, timing, sigma: stats.poisson(outcome + sigma), "frozen continuous"),
    ],
)
def test_what_is_no_distribution_of_a_new_response_is_refused(data, distribution, message):
    with pytest.raises(UsageError, match=message):
        abcfit.fit(data, copy(distribution=distribution, scale="log-odds"), **QUIET)
