"""The rival choice models as a user meets them."""

from operator import itemgetter
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import abcfit
from abcfit.tasks.study import Study

RIVALS = pytest.mark.parametrize("name", ["ddm", "sprt"])


def problem_of(model, table, **columns):
    return Study.of(abcfit.read(table, **columns), model).problem("1")


@pytest.mark.parametrize("name", ["ddm", "lba", "sprt"])
def test_defaults_and_priors_ignore_the_unit_of_the_stimulus(name):
    model, statistics = abcfit.model(name), []
    for unit in (1, 0.001, 1000):
        design = pd.DataFrame({"stimulus": unit * np.tile([-2, -1, 1, 2, -1, 1], 100)})
        problem = problem_of(model, abcfit.simulate(model, design=abcfit.read(design), rng=1))
        rng = np.random.default_rng(1)
        draws = problem.from_latent(rng.standard_normal((20, len(problem.free))))
        statistics.append(np.vstack([problem.observed, problem.statistics(draws, rng)]))
    for rescaled in statistics[1:]:
        np.testing.assert_allclose(rescaled, statistics[0], atol=1e-3)


@RIVALS
def test_a_higher_threshold_buys_accuracy_and_confidence_with_time(name):
    design = pd.DataFrame(
        {"stimulus": [-1, 1] * 2000, "instruction": ["care"] * 2000 + ["speed"] * 2000}
    )
    model = abcfit.model(name).vary(threshold="instruction")
    model = model.set(**{"threshold[care]": 2.5, "threshold[speed]": 0.7})
    table = abcfit.simulate(model, design=abcfit.read(design), rng=1)
    table["correct"] = table["response"] == table["stimulus"]
    means = table.groupby("instruction")[["correct", "rt", "confidence"]].mean()
    assert (means.loc["care"] > means.loc["speed"] + 0.05).all()


@pytest.mark.parametrize(
    ("name", "parameter"), [("ddm", "postdecision"), ("sprt", "confidence_noise")]
)
def test_confidence_is_fitted_only_where_the_data_have_it(name, parameter):
    model = abcfit.model(name)
    table = abcfit.simulate(model.set(confidence_noise=0.2), trials=100, rng=1)
    rated, unrated = problem_of(model, table), problem_of(model, table, confidence="")
    assert {free.name for free in rated.free} - {free.name for free in unrated.free} == {parameter}


def test_the_direct_variant_is_the_poisson_random_walk():
    """The example in docs/models/choices.md, against the gambler's ruin and its Erlang times."""
    page, example = Path(__file__).parents[2] / "docs/models/choices.md", {}
    exec(page.read_text("utf-8").split("```python")[1].split("```")[0], example)
    rate_a, rate_b, threshold, table = itemgetter("rate_a", "rate_b", "threshold", "table")(example)

    share = rate_a / (rate_a + rate_b)
    accuracy = 1 / (1 + (rate_b / rate_a) ** threshold)
    steps = np.eye(2 * threshold - 1, k=1) * share + np.eye(2 * threshold - 1, k=-1) * (1 - share)
    running = [np.linalg.matrix_power(steps, n)[threshold - 1].sum() for n in range(200)]
    erlang = stats.gamma.cdf(0.3, np.arange(1, 200), scale=1 / (rate_a + rate_b))
    for values, expected in [
        (table["response"] == table["stimulus"], accuracy),
        (table["rt"], threshold * (2 * accuracy - 1) / (rate_a - rate_b)),
        (table["rt"] < 0.3, -np.diff(running) @ erlang),
    ]:
        assert values.mean() == pytest.approx(expected, abs=4 * float(values.sem()))


@pytest.mark.slow
@RIVALS
def test_a_fit_covers_the_parameters_that_made_the_data(name):
    model = abcfit.model(name)
    table = abcfit.simulate(model.set(lapse=0.02, pace_sd=0.1), trials=1000, rng=1)
    fit = abcfit.fit(abcfit.read(table), model, rng=1, progress=False)
    found = fit.estimates.set_index("parameter").drop("confidence_noise", errors="ignore")
    truth = pd.Series(table.attrs["parameters"]["1"])[found.index]
    # A 95% interval is about four standard errors wide.
    assert ((found["estimate"] - truth).abs() < found["upper"] - found["lower"]).all()
