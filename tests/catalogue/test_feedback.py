"""Where the data do not say whether people had feedback, a fit infers it."""

import numpy as np
import pandas as pd
import pytest

import abcfit
from abcfit.comparison.candidates import bind_all, labelled
from abcfit.recovery.truths import People
from abcfit.reports.methods import methods_paragraph
from abcfit.tasks.study import Study

MODEL = abcfit.model("abs-choice")
ADAPTIVE = [model for model in abcfit.models() if model.settings.get("adaptive_prior")]


def simulated(model=MODEL, trials=200):
    return abcfit.simulate(model, trials=trials, rng=1).drop(columns="confidence", errors="ignore")


def problem_of(table, model=MODEL):
    return Study.of(abcfit.read(table), model).problem("1")


def is_inferred(problem):
    return "had_feedback" in [free.name for free in problem.free]


@pytest.mark.parametrize("model", ADAPTIVE, ids=lambda model: model.name)
def test_no_feedback_is_the_model_without_its_adaptive_prior(model):
    table = simulated(model)
    assert "feedback" not in table
    problem = Study.of(abcfit.read(table), model, with_responses=False).problem("1")
    defaults = np.tile(
        [free.parameter.default_value(problem.trials) for free in problem.free], (3, 1)
    )

    def responses(**changes):
        arguments = problem.arguments(defaults) | changes
        return model.simulator(problem.trials, arguments, np.random.default_rng(1))

    without, off = responses(had_feedback=np.zeros((3, 1))), responses(adaptive_prior=False)
    for role in off:
        np.testing.assert_array_equal(without[role], off[role])
    assert not np.array_equal(responses()["response"], off["response"])
    assert is_inferred(problem_of(table, model))


@pytest.mark.parametrize("name", ["abs-choice", "abs-choice:multi"])
def test_each_simulation_has_its_own_head_start_in_samples_and_confidence(name):
    model = abcfit.model(name).set(discriminability=200, threshold=3, criterion=0, lapse=0)
    design = simulated(model).assign(stimulus=lambda table: table["stimulus"].max())
    model = model.prior(had_feedback="integers(0, 1)").set(carry_over="none", confidence_noise=0)
    design.loc[199, "stimulus"] = simulated(abcfit.model(name))["stimulus"].min()
    problem = Study.of(abcfit.read(design), model, with_responses=False).problem("1")
    had = np.random.default_rng(1).integers(2, size=150)
    values = np.tile([free.parameter.default for free in problem.free], (150, 1)).astype(float)
    values[:, [free.name for free in problem.free].index("had_feedback")] = had
    responses = problem.simulate(values, np.random.default_rng(1))
    # Every sample is right, and so is the last trial's answer: 3 counts in all, whoever gave them.
    np.testing.assert_array_equal(responses["samples"][:, 1:199].T, np.tile(3 - had, (198, 1)))
    alternatives = 3 if name.endswith("multi") else 2
    np.testing.assert_allclose(responses["confidence"][:, 1:199], 4 / (3 + alternatives), rtol=1e-5)


def test_it_is_not_inferred_where_it_is_known_or_makes_no_difference():
    table = simulated()
    assert not is_inferred(problem_of(table.assign(feedback=table["stimulus"])))
    for model in (
        MODEL.set(had_feedback=1),
        MODEL.set(adaptive_prior="off"),
        abcfit.model("abs-choice:no-prior"),
    ):
        assert not is_inferred(problem_of(table, model))


@pytest.mark.parametrize("had_feedback", [0, 1])
def test_a_fit_tells_whether_there_was_feedback(had_feedback):
    truth = MODEL.set(threshold=3, proposal_sd=3, criterion=0, lapse=0, pace_sd=0, nondecision=0.3)
    data = abcfit.read(simulated(truth.set(had_feedback=had_feedback), 600))
    method = abcfit.ABC(particles=200, max_simulations=12_000)
    draws = abcfit.fit(data, truth, method, rng=1, workers=1, progress=False).draws
    assert draws["weight"][draws["had_feedback"] == had_feedback].sum() > 0.95


def test_the_methods_paragraph_claims_feedback_only_if_the_user_did():
    data, method = abcfit.read(simulated()), abcfit.ABC(particles=100, max_simulations=5200)
    for model, is_claimed in (
        (MODEL.set(had_feedback=1), True),
        (MODEL.set(adaptive_prior=0), False),
    ):
        result = abcfit.fit(data, model, method, rng=1, workers=1, progress=False)
        assert ("had_feedback" in methods_paragraph(result)) == is_claimed


@pytest.mark.parametrize(
    ("rival", "inferred"),
    [
        (abcfit.model("abs-choice:no-prior"), [False, False]),
        (MODEL.set(adaptive_prior=False), [False, False]),
        (MODEL.set(had_feedback=0), [False, False]),
        (abcfit.model("abs-choice:direct"), [True, True]),
        (abcfit.model("ddm"), [True, False]),
    ],
)
def test_a_model_cannot_turn_into_its_rival(rival, inferred):
    _, problems, _ = bind_all(abcfit.read(simulated()), labelled([MODEL, rival]), abcfit.ABC())
    full, other = (own["1"] for own in problems.values())
    assert [is_inferred(full), is_inferred(other)] == inferred
    assert inferred[0] or full.fixed["had_feedback"] == 1


def test_truths_from_a_fit_that_did_not_infer_it_have_feedback():
    template = problem_of(simulated())
    known = {free.name: free.parameter.default for free in template.free[:-1]}
    estimates = pd.DataFrame({"parameter": list(known), "estimate": list(known.values())})
    people = People(estimates.assign(model="abs-choice", participant="a"), [None])
    assert people.values(template, "abs-choice").tolist() == [[*known.values(), 1]]
    [note] = people.notes({"abs-choice": template})
    assert "had_feedback = 1" in note
