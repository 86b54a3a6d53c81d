from functools import partial

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import abcfit
from abcfit import DataError, UsageError
from abcfit.core.model import as_table
from abcfit.inference import held_out
from abcfit.inference.diagnostics.checks import predictive_check
from abcfit.reports.canvas import draw_svg
from abcfit.reports.predictions import plot_predictions
from abcfit.tasks.study import Study

from ...support.harness import RUNNING
from ...support.two_tasks import far, frames, near, tables

CHOICE, DDM, ESTIMATE = map(abcfit.model, ["abs-choice", "ddm", "abs-estimate"])
TOYS = {"near": near, "far": far}
MODEL = abcfit.joint(TOYS, common="mean")


def problem_of(data, model):
    table = as_table(data)
    return Study.of(table, model).problem(table.participants[0])


@pytest.mark.parametrize(
    ("models", "common", "message"),
    [
        ({"a": CHOICE, "b": DDM}, "threshold", "its units differ: it is in samples for a and"),
        ({"a": CHOICE, "b": DDM}, "proposal_sd", "ddm, for the task b, has no such parameter"),
        ({"a": CHOICE, "b": CHOICE}, "carry_over", "has it as a setting"),
        ({"a": CHOICE, "b": CHOICE, "c": DDM}, "rate", r'common={"rate": \["a", "b"\]}'),
        ({"a": CHOICE, "b": CHOICE}, {"rate": ["a", "c"]}, "two or more of a and b"),
        ({"a": DDM.set(start=0.4), "b": DDM.set(start=0.5)}, "start", "0.4 for a and 0.5 for b"),
        ({"a": DDM}, (), "two or more tasks"),
        ({"a b": DDM, "c": DDM}, (), "one word"),
        ({"a": MODEL, "b": DDM}, (), "cannot be part of another"),
    ],
)
def test_models_that_cannot_be_joined_are_refused(models, common, message):
    with pytest.raises(UsageError, match=message):
        abcfit.joint(models, common)


def test_default_priors_that_differ_are_refused_until_one_is_given():
    @abcfit.define_model(returns="y", parameters={"mean": "uniform(0, 1)"})
    def other(n_trials, mean, rng):
        return rng.normal(mean, 1, n_trials)

    data, model = tables(frames([0.5])), abcfit.joint({"near": other, "far": far}, "mean")
    with pytest.raises(UsageError, match=r"uniform\(0, 1\) for near and normal\(0, 1\) for far"):
        abcfit.fit(data, model, **RUNNING)
    apart = problem_of(data, model.prior(mean="uniform(-2, 2)").separate("mean"))
    priors = {free.name: free.prior.text for free in apart.free}
    assert priors["near.mean"] == priors["far.mean"] == "uniform(-2, 2)"


def test_a_plain_name_reaches_every_task_and_a_qualified_one_its_own():
    model = abcfit.joint(
        {"a": CHOICE.prior(rate="uniform(5, 50)"), "b": CHOICE, "c": DDM}, {"rate": ["a", "b"]}
    )
    model = model.set(lapse=0, **{"b.threshold": 3})
    assert set(model.overrides) == {"rate", "a.lapse", "b.lapse", "c.lapse", "b.threshold"}
    assert model.parts["b"].overrides["rate"].text == "uniform(5, 50)"
    with pytest.raises(UsageError, match="rate is common"):
        model.set(**{"a.rate": 10})
    with pytest.raises(UsageError, match=r"has no parameter 'rte'\. Did you mean rate"):
        model.set(rte=10)
    with pytest.raises(UsageError, match="Name any of rate"):
        model.separate("lapse")


@pytest.mark.parametrize(
    ("ids", "message"),
    [
        ({"p1": "a", "p2": "b"}, "Nobody in the task near did another task"),
        ({"p1": "p1", "p2": "P02"}, "has the participant 'p2', and far has 'P02'"),
        ({"p1": "p1", "p2": "sub-2"}, "has the participant 'p2', and far has 'sub-2'"),
    ],
)
def test_mismatched_ids_are_refused(ids, message):
    data = frames([0, 0])
    data["far"]["participant"] = data["far"]["participant"].map(ids)
    with pytest.raises(DataError, match=message):
        abcfit.fit(tables(data), MODEL, **RUNNING)


def test_data_and_models_must_have_the_same_tasks():
    data = tables(frames([0]))
    for given_data, model, message in [
        (data["near"], MODEL, "a table for each of near and far, and was given one table"),
        ({"near": data["near"], "other": data["far"]}, MODEL, "was given near and other"),
        (data, near, "near is the model of one task"),
    ]:
        with pytest.raises(UsageError, match=message):
            abcfit.fit(given_data, model, **RUNNING)
    with pytest.raises(DataError, match="In the task near: The model needs a column 'y'"):
        abcfit.fit({"near": data["far"], "far": data["near"]}, MODEL, **RUNNING)
    with pytest.raises(UsageError, match="cannot simulate one table"):
        abcfit.simulate(MODEL, trials=10)


def test_the_identity_of_the_data_includes_who_is_joined_with_whom():
    data = frames([0, 1])
    swapped = data | {"far": data["far"].replace({"participant": {"p1": "p2", "p2": "p1"}})}
    assert as_table(tables(data)).digest != as_table(tables(swapped)).digest


@settings(max_examples=15, deadline=None, derandomize=True)
@given(st.integers(10, 40), st.integers(10, 30), st.integers(0, 5), st.floats(-2, 2))
def test_statistics_and_likelihood_are_those_of_the_parts(first, pairs, masked, mean):
    data = frames([0.3], trials=(first, 2 * pairs), seed=first)
    data["far"]["bad"] = 1 * (np.arange(2 * pairs) < masked)
    data = {
        "near": abcfit.read(data["near"]),
        "far": abcfit.read(data["far"], mask="bad=1" if masked else ()),
    }
    whole = problem_of(data, MODEL)
    one, other = (problem_of(data[task], model) for task, model in TOYS.items())
    np.testing.assert_array_equal(whole.observed, np.append(one.observed, other.observed))
    values = np.array([[mean, 0.4]])
    expected = np.hstack([one.log_likelihood(values[:, :1]), other.log_likelihood(values)])
    np.testing.assert_array_equal(whole.log_likelihood(values), expected)
    rng = np.random.default_rng(0)
    expected = np.hstack([one.statistics(values[:, :1], rng), other.statistics(values, rng)])
    np.testing.assert_array_equal(whole.statistics(values, np.random.default_rng(0)), expected)


@pytest.fixture(scope="module")
def dots():
    made = {"choices": (DDM, 200), "taps": (ESTIMATE, 100)}
    return {
        task: abcfit.simulate(model, trials=count, rng=1).filter(regex="^(?!confidence)")
        for task, (model, count) in made.items()
    }


def test_a_task_that_cannot_be_used_is_left_out_with_a_caution(dots):
    model, short = abcfit.joint({"choices": DDM, "taps": ESTIMATE}), dots["taps"][:20]
    with pytest.raises(DataError, match="In the task taps: Nobody's trials can be fitted"):
        problem_of(tables(dots | {"taps": short}), model)
    taps = pd.concat([short, dots["taps"].assign(participant="other")])
    problem = problem_of(tables(dots | {"taps": taps}), model)
    assert all(free.name.startswith("choices.") for free in problem.free)
    assert problem.trials.cautions[0].startswith("The task taps is left out.")


def test_the_held_out_score_decides_unless_rivals_differ_in_what_is_common(dots):
    model = abcfit.joint({"choices": DDM, "taps": ESTIMATE}, "lapse")
    for rival, predicts in (model.set(start=0.5), True), (model.separate("lapse"), False):
        problem = problem_of(tables(dots), model.among([model, rival]))
        assert held_out.is_available(problem) == predicts


def test_a_fit_judges_and_draws_each_task_in_its_own_terms(dots):
    slow = dots["choices"].assign(rt=dots["choices"]["rt"] + 0.5)
    data = tables(dots | {"choices": slow})
    problem = problem_of(data, abcfit.joint({"choices": DDM, "taps": ESTIMATE}))
    defaults = [free.parameter.default_value(problem.trials) for free in problem.free]
    simulated = problem.statistics(np.tile(defaults, (256, 1)), np.random.default_rng(0))
    checks = predictive_check(problem, simulated)
    missed = [gap for gap in problem.model.task.gaps(checks) if gap.flagged_size > gap.limit]
    assert [(gap.task, gap.measure) for gap in missed] == [("choices", "the average RT quantile")]

    svg = draw_svg(partial(plot_predictions, checks, "")).decode()
    for title in "choices", "Correct RT", "taps", "autocorrelation":
        assert title in svg
