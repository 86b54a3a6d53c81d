import numpy as np
import pandas as pd
import pytest

import abcfit
from abcfit.core.errors import FitError
from abcfit.datasets import DataError
from abcfit.reports.predictions import MEASURES
from abcfit.tasks.study import Study

MODEL = abcfit.model("abs-choice:multi")
KEYS = {1: "z", 2: "b", 3: "m"}


@pytest.fixture(scope="module")
def table():
    return abcfit.simulate(MODEL.set(discriminability=1.5, lapse=0.1), trials=400, rng=1)


def problem_of(table, model=MODEL, **options):
    return Study.of(abcfit.read(table, **options), model).problem("1")


def test_statistics_are_what_their_names_say(table):
    table = table.assign(response=table["response"].where(table.index % 10 > 0))
    problem = problem_of(table)
    found = dict(zip((s.name for s in problem.summary.statistics), problem.observed, strict=True))
    table["right"] = (table["stimulus"] + 1) / 2
    table["correct"] = table["response"] == table["right"]
    table["after"] = table["correct"].shift(fill_value=False) & (table["right"].diff() != 0)
    table = table.dropna(subset="response")
    errors, middle = table[~table["correct"]], table[table["right"] == 2]
    expected = {
        "accuracy": table["correct"].mean(),
        "error RT q50": errors["rt"].median(),
        "accuracy [alternative 2]": middle["correct"].mean(),
        "median RT [alternative 2]": middle["rt"].median(),
        "share of responses [alternative 3]": (table["response"] == 3).mean(),
        "share of errors on a neighbour": (
            (errors["response"] - errors["right"]).abs() == 1
        ).mean(),
        "accuracy, other side after a correct response": table["correct"][table["after"]].mean(),
    }
    assert {name: found[name] for name in expected} == pytest.approx(expected, rel=1e-5)


def test_no_measure_switches_the_figure_to_that_of_two_alternatives(table):
    assert not {statistic.measure for statistic in problem_of(table).summary.statistics} & {
        *MEASURES
    }


def test_every_way_to_give_alternatives_reads_alike(table):
    bare, keyed = (
        table.drop(columns="boundaries"),
        table.assign(response=table["response"].map(KEYS)),
    )
    for problem in (
        problem_of(bare),
        problem_of(bare, MODEL.set(boundaries="2, 4")),
        problem_of(bare, MODEL.set(boundaries=[2, 4])),
        problem_of(keyed),
        problem_of(keyed, labels={key: number for number, key in KEYS.items()}),
        problem_of(bare.assign(response=2 * bare["response"] - 1)),
        problem_of(bare.assign(feedback=(bare["stimulus"] + 1) / 2)),
    ):
        np.testing.assert_array_equal(problem.observed, problem_of(table).observed)
        np.testing.assert_array_equal(
            problem.trials.design["feedback"], (table["stimulus"] + 1) / 2
        )


@pytest.mark.parametrize(
    ("change", "remedy"),
    [
        (lambda t: t.assign(response=4 - t["response"]), "RESPONSE.*NUMBER"),
        (lambda t: t.assign(response=1 * (2 * t["response"] - 1 == t["stimulus"])), "labels="),
        (lambda t: t.assign(stimulus=t["stimulus"] + 100), "boundaries="),
        (lambda t: t.drop(columns="boundaries").assign(stimulus=t.index), "boundaries="),
        (lambda t: t.assign(stimulus=t["response"].map(KEYS)), "must be a number"),
        (lambda t: t.assign(feedback=1 * (t["rt"] > 0.5)), "feedback="),
    ],
)
def test_unclear_tables_are_refused(table, change, remedy):
    with pytest.raises(DataError, match=remedy):
        problem_of(change(table))


@pytest.mark.parametrize("boundaries", ["4,2", "2,2", "a", "", "1,inf"])
def test_boundaries_must_ascend(boundaries):
    with pytest.raises(DataError, match="ascending"):
        MODEL.set(boundaries=boundaries)


def test_reversed_keys_fail_only_their_participant(table):
    reversed_keys = table[:100].assign(participant="2", response=4 - table["response"])
    study = Study.of(abcfit.read(pd.concat([table, reversed_keys], ignore_index=True)), MODEL)
    assert study.problem("1").free
    with pytest.raises(FitError, match="another order"):
        study.problem("2")


STOPPING = {"multi": {"threshold": 5}, "optimal": {"sample_cost": 0.001}}
TRUTH = {"discriminability": 1.2, "rate": 25, "nondecision": 0.3}


def recovered(name, **known):
    """The model that made the data, the data, and the estimates if `known` values are given."""
    model = abcfit.model(f"abs-choice:{name}").set(proposal_sd=1)
    person = model.set(**TRUTH, **STOPPING[name], lapse=0.02, pace_sd=0.1)
    data = abcfit.read(abcfit.simulate(person, trials=800, rng=2), confidence="")
    fit = abcfit.fit(data, model.set(**known), rng=3, workers=1, progress=False)
    return person, data, fit.estimates.set_index("parameter")


@pytest.mark.slow
@pytest.mark.parametrize("name", STOPPING)
def test_a_fit_covers_simulated_parameters(name):
    truth = pd.Series(TRUTH | STOPPING[name])
    found = recovered(name)[2].loc[truth.index]
    assert ((found["lower"] <= truth) & (truth <= found["upper"])).sum() >= len(truth) - 1
    if name == "multi":  # a higher sample_cost with more discriminability gives much the same data
        assert found["upper"]["discriminability"] < 2 * found["lower"]["discriminability"]


@pytest.mark.slow
def test_at_a_known_cost_a_fit_knows_discriminability_as_well_as_accuracy_does():
    person, data, found = recovered("optimal", **STOPPING["optimal"], lapse=0.02)
    problem = Study.of(data, person.prior(discriminability="uniform(0, 5)")).problem("1")
    values = np.zeros((3000, len(problem.free)))
    values[:, 0] = discriminability = np.linspace(1.1, 1.3, len(values))
    responses = problem.simulate(values, np.random.default_rng(4))["response"]
    accuracy = np.mean(responses == np.sign(problem.trials.design["stimulus"]), axis=1)
    slope, intercept = np.polyfit(discriminability, accuracy, 1)
    error = np.std(accuracy - slope * discriminability - intercept) / slope

    lower, estimate, upper = found.loc["discriminability", ["lower", "estimate", "upper"]]
    assert abs(estimate - TRUTH["discriminability"]) < 4 * error
    # From 200 effective draws or more, a 95% interval's width is good to 7%.
    assert upper - lower < 2 * 1.96 * error * (1 + 4 * 0.07)
