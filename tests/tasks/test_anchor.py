import numpy as np
import pandas as pd
import pytest

import abcfit
from abcfit.core.errors import FitError
from abcfit.datasets import DataError
from abcfit.summaries.anchoring import anchoring_index
from abcfit.tasks.study import Study

MODEL = abcfit.model("abs-anchor")
TRUTH = {"target_sd": 8, "proposal_sd": 2, "threshold": 4, "rate": 15, "bias": -3, "gain": 0.9}
TRUTH |= {"sd_growth": 0.5, "response_sd": 2, "outliers": 0.05, "lapse": 0.02, "pace_sd": 0.1}
MAGNITUDES = ["stimulus", "boundary", "estimate"]


@pytest.fixture(scope="module")
def table():
    simulated = abcfit.simulate(MODEL.set(**TRUTH), trials=400, rng=1)
    return simulated.assign(estimate=simulated["estimate"].where(simulated.index % 2 == 0))


def problem_of(table, model=MODEL):
    return Study.of(abcfit.read(table), model).problem("1")


@pytest.mark.parametrize("variant", ["", ":no-prior", ":direct", ":fixed-n"])
def test_simulations_ask_for_estimates_where_the_design_did(table, variant):
    model = abcfit.model(f"abs-anchor{variant}")
    again = abcfit.simulate(model, design=abcfit.read(table), rng=2)
    assert again["estimate"].isna().equals(table["estimate"].isna())
    assert again[["stimulus", "boundary"]].equals(table[["stimulus", "boundary"]])
    names = [statistic.name for statistic in problem_of(again, model).summary.statistics]
    assert len(set(names)) == len(names)


def test_priors_and_predictions_follow_the_unit(table):
    def predicted(factor):
        problem = problem_of(table.assign(**(table[MAGNITUDES] * factor)))
        values = problem.from_latent(np.full((1, len(problem.free)), 0.3))
        return problem.simulate(values, np.random.default_rng(3))["estimate"] / factor

    np.testing.assert_allclose(predicted(1000), predicted(1), atol=0.01)


def test_priors_cover_errors_that_are_wider_than_the_design():
    truth = {"target_sd": 12, "bias": -8, "response_sd": 4}
    design = pd.DataFrame({"stimulus": np.tile([24.0, 25, 26, 27], 50), "boundary": 25.5})
    narrow = abcfit.simulate(MODEL.set(**truth), design=abcfit.read(design), rng=1)
    priors = {free.name: free.prior for free in problem_of(narrow).free}
    for name, value in truth.items():
        assert 0.025 < priors[name].rank(value) < 0.975


@pytest.mark.parametrize("step", [0.1, 5])
def test_simulated_estimates_are_rounded_as_the_data_were(table, step):
    def simulated(table):
        problem = problem_of(table)
        values = problem.from_latent(np.zeros((1, len(problem.free))))
        return problem.simulate(values, np.random.default_rng(3))["estimate"]

    exact = simulated(table)
    rounded = simulated(
        table.assign(estimate=(table["estimate"].astype(float) / step).round() * step)
    )
    np.testing.assert_allclose(rounded, np.rint(exact / step) * step, atol=1e-4)
    assert not np.allclose(rounded, exact, atol=step / 4, equal_nan=True)


def test_what_a_design_cannot_identify_is_fixed(table):
    assert not {"gain", "sd_growth"} & problem_of(table).fixed.keys()
    assert {"gain", "sd_growth"} <= problem_of(table.query("stimulus < 50")).fixed.keys()
    signed = table.assign(**(table[MAGNITUDES] - 50))
    assert "sd_growth" in problem_of(signed).fixed
    with pytest.raises(FitError, match="stimuli above 0"):
        abcfit.simulate(MODEL.set(sd_growth=1), design=abcfit.read(signed))


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda estimate: estimate / 100, "one unit"),
        (lambda estimate: estimate * 1000, "one unit"),
        (lambda estimate: estimate.iloc[:10], "Only 5 answered trials have an estimate"),
        (lambda estimate: estimate * 0 + 50, "Every estimate is the same"),
    ],
)
def test_unusable_estimates_fail_only_their_participant(table, change, cause):
    other = table.assign(participant="2", estimate=change(table["estimate"]))
    study = Study.of(abcfit.read(pd.concat([table, other], ignore_index=True)), MODEL)
    assert study.problem("1").free
    with pytest.raises(FitError, match=cause):
        study.problem("2")


@pytest.mark.parametrize("role", ["boundary", "estimate"])
def test_a_missing_column_is_named(table, role):
    with pytest.raises(DataError, match=f'{role}="NAME"'):
        problem_of(table.drop(columns=role))


def test_spicers_participants_anchor_as_a_plain_regression_says(shared_data):
    path = shared_data / "spicer2022_e1.csv.gz"
    columns = {"participant": "Pt", "stimulus": "DotCount", "response": "Decision", "rt": "Dec_RT"}
    trials = Study.of(abcfit.read(path, **columns), MODEL).problem("3").trials
    summary = MODEL.task.descriptives(trials)
    reported = summary({role: values[None] for role, values in trials.responses.items()})[0, 0]

    indices = {}
    for person, rows in pd.read_csv(path).dropna(subset="Estimate").groupby("Pt"):
        boundary, dots, estimate = values = rows[["Boundary", "DotCount", "Estimate"]].to_numpy().T
        indices[person], covariance = (
            anchoring_index(estimate[None], dots, boundary)[0],
            np.cov(values),
        )
        plain = np.linalg.solve(covariance[:2, :2], covariance[:2, 2])[0]
        assert indices[person] == pytest.approx(plain)
    assert summary.statistics[0].name == "anchoring index"
    assert reported == pytest.approx(indices[3])
    # Signs, because three people near -1 and +1 make up most of the indices' variance.
    signs = np.sign(list(indices.values()))
    assert signs.sum() > 4 * np.sqrt(len(signs))


@pytest.mark.slow
def test_a_fit_recovers_simulated_parameters(table):
    fit = abcfit.fit(abcfit.read(table), MODEL, rng=4)
    found = fit.estimates.set_index("parameter").loc[list(TRUTH)]
    truth = pd.Series(TRUTH)
    assert ((found["lower"] <= truth) & (truth <= found["upper"])).sum() >= len(TRUTH) - 2
    assert found.loc["target_sd", "upper"] < 2 * found.loc["target_sd", "lower"]
