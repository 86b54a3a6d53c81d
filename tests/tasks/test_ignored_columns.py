"""A column that has a role, but that the model ignores, is named."""

import numpy as np
import pytest

import abcfit
from abcfit.comparison.candidates import bind_all, labelled
from abcfit.execution import runs
from abcfit.tasks.study import Study

ABS, DDM = abcfit.model("abs-choice"), abcfit.model("ddm")


def choices():
    table = abcfit.simulate(ABS, trials=200, rng=1)
    return abcfit.read(table.assign(shown=table["stimulus"]), feedback="shown")


@pytest.mark.parametrize("model", abcfit.models(), ids=lambda model: model.name)
def test_a_model_ignores_nothing_that_it_simulates(model):
    assert not Study.of(abcfit.read(abcfit.simulate(model, trials=200, rng=1)), model).ignored


@pytest.mark.parametrize(
    ("name", "role"),
    [("abs-anchor", "confidence"), ("delta-rule", "rt"), ("bayesian-sampler", "confidence")],
)
def test_an_ignored_column_is_recorded_and_noted(name, role):
    model = abcfit.model(name)
    table = abcfit.simulate(model, trials=400, rng=1)
    data = abcfit.read(
        table.assign(extra=np.random.default_rng(1).uniform(0.4, 0.9, len(table))),
        **{role: "extra"},
    )
    study = Study.of(data, model)
    assert runs.run_record(data, study, 1, {})["data"]["ignored"] == {role: "extra"}
    assert sum("'extra'" in note for note in study.problem("1").trials.notes) == 1
    assert sum("'extra'" in note for note in abcfit.summarise(data, model).attrs["notes"]) == 1


@pytest.mark.parametrize(
    ("model", "ignores"),
    [
        (ABS, False),
        (ABS.set(adaptive_prior=False), True),
        (DDM, True),
        (DDM.vary(start="shown"), False),
    ],
)
def test_feedback_serves_only_an_adaptive_prior_or_conditions(model, ignores):
    assert Study.of(choices(), model).ignored == ({"feedback": "shown"} if ignores else {})


def test_an_intensity_is_used_through_the_stimulus():
    table = abcfit.simulate(DDM, trials=200, rng=1).assign(intensity=[1, 2] * 100)
    table["stimulus"] = np.where(table["stimulus"] > 0, "right", "left")
    assert not Study.of(abcfit.read(table), DDM).ignored


def test_a_comparison_ignores_what_all_its_models_do():
    for rival, ignored in [(ABS, {}), (abcfit.model("sprt"), {"feedback": "shown"})]:
        assert bind_all(choices(), labelled([DDM, rival]), abcfit.ABC())[0].ignored == ignored


def test_a_users_model_ignores_feedback_unless_it_takes_it():
    def blind(stimulus, speed, rng):
        return {"response": np.sign(stimulus), "rt": rng.exponential(speed, len(stimulus))}

    def told(stimulus, feedback, speed, rng):
        return {"response": np.sign(feedback), "rt": rng.exponential(speed, len(stimulus))}

    define = abcfit.define_model(
        returns=["response", "rt"], parameters={"speed": "uniform(0.1, 1)"}
    )
    assert set(Study.of(choices(), define(blind)).ignored) == {"feedback", "confidence"}
    assert set(Study.of(choices(), define(told)).ignored) == {"confidence"}
