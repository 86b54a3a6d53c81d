"""Khaw, Stevens & Woodford (2021), on their data."""

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner

import abcfit
from abcfit.cli import main
from abcfit.cohort.sessions import behaviour_table
from abcfit.cohort.tables import cohort_tables
from abcfit.core.rng import Streams
from abcfit.execution import Execution
from abcfit.replications.agreement import value_table
from abcfit.replications.khaw2021 import published, stability, subjects
from abcfit.replications.khaw2021.setting import Fitter, paper_model
from abcfit.tasks.study import Study

TABLE_3 = pd.Series({key: row[0] for key, row in published.TABLE_3.items()})
DENSE = {
    "quasi-bayes": {"q": np.geomspace(0.005, 10, 500)},
    "delta-rule": {"learning_rate": np.geomspace(0.001, 1, 1000)},
    "ptn": {"window": np.arange(1, 201), "flip": np.linspace(0, 0.5, 101)},
}


@pytest.fixture(scope="module")
def fitter(shared_data):
    return Fitter(abcfit.read("khaw2017"), 1, Execution(workers=1, progress=False))


@pytest.fixture(scope="module")
def fit(fitter):
    return fitter.fit(paper_model("log-odds"))


@pytest.fixture(scope="module")
def folder(shared_data, tmp_path_factory):
    folder = tmp_path_factory.mktemp("khaw2021")
    command = ["replicate", "khaw2021", "--out", str(folder), "--seed", "1", "--workers", "1"]
    assert CliRunner().invoke(main, command, catch_exceptions=False).exit_code == 0
    return folder


@pytest.fixture(scope="module")
def result(folder):
    return abcfit.load(folder)


@pytest.mark.slow
def test_format_1_lacked_only_the_icc(result):
    tables = {name: getattr(result, name) for name in result.table_names()}
    tables["variance"] = result.variance.filter(regex="^(?!icc)")
    assert type(result).from_format_1(result.run, tables) == result


def gap_to_table_3(fit):
    ours = fit.estimates.set_index(["participant", "parameter"])["estimate"]
    return np.abs(ours[TABLE_3.index].to_numpy() - TABLE_3.to_numpy()).max()


def test_table_3_on_the_papers_grid(fit):
    assert gap_to_table_3(fit) <= 0.002
    assert fit.run["pooled"]["n_scored"] == 9673
    assert -fit.run["pooled"]["log_likelihood"] == pytest.approx(11707, rel=2e-4)


def test_table_3_on_the_default_grid(fitter):
    assert gap_to_table_3(fitter.fit(paper_model("log-odds").set(grid="auto"))) <= 0.012


def test_table_4_and_the_correlations_agree_or_are_explained(fitter, fit):
    trials = subjects.trial_table(fitter.data)
    sessions = subjects.session_estimates(trials)
    measures = trials[["participant", "position", "rt", "adjustment_rt", "adjustment_lag"]]
    tables = cohort_tables(fit.estimates, sessions, behaviour_table(measures), {}, Streams(1))
    values = value_table(
        [*stability.table_4(tables, fit.estimates, sessions), *stability.correlations(tables)]
    )
    assert len(sessions) == 330
    assert "unexplained" not in set(values["status"])


@pytest.mark.slow
def test_table_1(result):
    rows = result.values[result.values["section"].str.startswith("table 1")]
    gap = (rows["ours"] - rows["published"]).abs()
    assert rows["quantity"].eq("-LL").sum() == 22
    assert gap[rows["quantity"].isin(published.PARAMETERS)].max() <= 0.005
    assert (gap / rows["published"])[rows["quantity"] == "-LL"].max() <= 2e-4
    assert gap[rows["quantity"].isin(["N", "k"])].max() == 0


@pytest.mark.slow
def test_cross_validation_gives_the_figures_of_an_independent_computation(result):
    rows = result.values[result.values["section"] == "table 2"].set_index(["quantity", "row"])
    rivals = list(published.TABLE_2)[1:]
    random, whole = (rows.loc[name].loc[rivals] for name in ("log K", "log K, whole sessions"))
    # The tolerance is the SD of the folds; the reference is rounded.
    assert (abs(random["ours"] - [20, 78, 1017]) <= random["tolerance"] + 0.5).all()
    assert whole["ours"].tolist() == pytest.approx([-32, 21, 957], abs=1)


@pytest.mark.slow
def test_our_optima_are_at_least_as_likely_as_table_5(result):
    gains = result.values.loc[result.values["section"] == "table 5, gains", "ours"]
    assert len(gains) == 33
    assert gains.min() >= 0


@pytest.mark.slow
@pytest.mark.parametrize("name", DENSE)
def test_a_dense_grid_finds_nothing_better(name, fitter, result):
    model = paper_model(name)
    study, likelihood = Study.of(fitter.data, model), model.log_likelihood
    points = pd.MultiIndex.from_product(DENSE[name].values(), names=DENSE[name]).to_frame()
    for row in result.alternatives.query("source == 'ours' and model == @name").itertuples():
        problem = study.problem(row.participant).for_likelihood()
        values = points.assign(sigma=1.0)[[free.name for free in problem.free]].to_numpy(float)
        target, smallest = likelihood.target(problem.trials), np.inf
        for chunk in np.array_split(values, 20):
            forecasts = likelihood.predictor(problem.trials, problem.arguments(chunk))
            smallest = min(smallest, ((target - forecasts) ** 2).mean(axis=1).min())
        best = -len(target) / 2 * (np.log(2 * np.pi * smallest) + 1)
        assert row.log_likelihood >= best - 1e-3, row.participant


@pytest.mark.slow
def test_the_log_odds_optimum_is_the_least_squares_line(fitter, result):
    trials = subjects.trial_table(fitter.data).assign(position=1)
    lines = subjects.session_estimates(trials).merge(
        result.estimates, on=["participant", "parameter"]
    )
    assert lines["estimate_x"].tolist() == pytest.approx(lines["estimate_y"].tolist(), abs=1e-6)


@pytest.mark.slow
def test_the_report_has_every_figure_and_can_be_rendered_again(folder):
    page = (folder / "report.html").read_bytes()
    assert {path.stem for path in folder.glob("figures/*")} == {f"figure-{n}" for n in range(1, 10)}
    assert abcfit.report(folder).read_bytes() == page
