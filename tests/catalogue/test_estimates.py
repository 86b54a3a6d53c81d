"""Estimates and intervals, from a table to a fit. All data but the tapping series are simulated."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import abcfit
from abcfit.catalogue.estimates import MODELS, with_target
from abcfit.datasets.coding.magnitudes import resolution_of
from abcfit.simulators.targets import Target, mixture
from abcfit.tasks.study import Study

ESTIMATE, PRODUCTION = abcfit.model("abs-estimate"), abcfit.model("abs-interval")
EVALUATION = abcfit.model("abs-interval:evaluation")


def problem_of(frame, model=ESTIMATE, **options):
    data = abcfit.read(frame, **options)
    return Study.of(data, model).problem(data.participants[0])


def observed(problem):
    return pd.Series(problem.observed, [s.name for s in problem.summary.statistics])


def free(problem):
    return {one.name: one.prior for one in problem.free}


def varied_estimates(model=ESTIMATE, trials=400):
    stimulus = np.random.default_rng(0).integers(10, 200, trials)
    return abcfit.simulate(model, design=abcfit.read(pd.DataFrame({"stimulus": stimulus})), rng=1)


def test_the_median_slope_of_tapping_is_about_minus_point_nine(shared_data):
    data = abcfit.read("zhu2022_time")
    study, slopes = Study.of(data, ESTIMATE), []
    for participant in data.participants:
        if len(study.rows(participant)) > 400:
            trials = study.problem(participant).trials
            assert trials.settings["scale"] == "log"
            assert not trials.scored[0]
            measures = ESTIMATE.task.descriptives(trials)
            assert measures.statistics[0].name == "spectral slope"
            slopes.append(measures({"estimate": trials.responses["estimate"][None]})[0, 0])
    assert len(slopes) == 31
    assert np.median(slopes) == pytest.approx(-0.9, abs=0.1)


@pytest.mark.parametrize("model", MODELS, ids=lambda model: model.name)
def test_simulated_tables_read_back_and_the_whole_prior_can_be_summarised(model):
    problem = problem_of(abcfit.simulate(model, trials=240, rng=1), model)
    rng = np.random.default_rng(1)
    values = problem.from_latent(rng.standard_normal((64, len(problem.free))))
    required = [not statistic.may_be_empty for statistic in problem.summary.statistics]
    simulated = problem.statistics(values, rng)
    assert np.isfinite(simulated[:, required]).all()
    assert np.isfinite(simulated).mean() > 0.9
    assert observed(problem).index.is_unique
    assert problem.simulate(values, rng)["samples"].shape == (64, 240)


def test_what_the_data_cannot_identify_is_fixed():
    constant = abcfit.simulate(ESTIMATE, trials=100, rng=1)
    always = {"target_sd", "bias", "lapse"}
    serial = always | {"proposal_sd", "n_chains", "response_noise"}
    assert set(free(problem_of(constant, rt=""))) == serial | {"motor_noise", "trend"}
    restarting = ESTIMATE.set(carry_over="none")
    assert set(free(problem_of(constant, restarting, rt=""))) == always | {"motor_noise", "trend"}
    assert set(free(problem_of(varied_estimates(), rt=""))) == serial | {"gain"}
    timing = {"n_samples", "rate", "nondecision", "pace_sd"}
    assert set(free(problem_of(varied_estimates()))) == serial | timing | {"gain"}


@pytest.mark.parametrize("model", [ESTIMATE, PRODUCTION, EVALUATION], ids=lambda model: model.name)
def test_the_number_of_chains_can_be_fitted_but_cannot_vary(model):
    table = abcfit.simulate(model, trials=200, rng=1).assign(hand=np.repeat(["a", "b"], 100))
    model = model.prior(n_chains="integers(1, 3)")
    assert free(problem_of(table, model))["n_chains"].support == (1, 3)
    with pytest.raises(abcfit.UsageError, match="n_chains cannot vary"):
        abcfit.fit(abcfit.read(table), model.vary(n_chains="hand"), workers=1, progress=False)


@settings(max_examples=5)
@given(st.floats(1e-3, 1e4))
def test_priors_follow_the_unit(factor):
    table = varied_estimates()[["stimulus", "estimate"]].astype(float)
    before, after = free(problem_of(table)), free(problem_of(table * factor))
    for name in ("target_sd", "bias"):
        assert after[name].support == pytest.approx(np.multiply(before[name].support, factor), 0.01)


@pytest.mark.parametrize("scale", ["linear", "log"])
def test_the_scale_is_found(scale):
    table = varied_estimates(ESTIMATE.set(scale=scale, target_sd=3))
    assert problem_of(table).trials.settings["scale"] == scale


def test_a_first_zero_is_masked_and_a_pause_hardly_counts():
    table = abcfit.simulate(ESTIMATE.set(proposal_sd=0.1), trials=1000, rng=2)
    model = ESTIMATE.set(scale="linear")
    clean = observed(problem_of(table, model, rt=""))
    table.loc[[0, 500], "estimate"] = [0, 6000]
    problem = problem_of(table, model, rt="")
    assert np.flatnonzero(~problem.trials.scored).tolist() == [0]
    central = clean.index[clean.index.str.contains("median|spread|autocorrelation")]
    assert observed(problem)[central].to_numpy() == pytest.approx(clean[central], abs=0.03)


@pytest.mark.parametrize("step", [0.01, 0.25, 1, 5, 100])
def test_simulations_are_rounded_as_the_data_were(step):
    assert resolution_of(np.array([3, 4, 7, 12]) * step) == pytest.approx(step)
    table = abcfit.simulate(ESTIMATE.set(resolution=step, target_sd=5 * step), trials=99, rng=1)
    assert problem_of(table, ESTIMATE.set(scale="linear")).trials.settings["resolution"] == step


def test_conditions_in_blocks_have_a_series_each_and_interleaved_ones_share_one():
    table = abcfit.simulate(ESTIMATE, trials=200, rng=1)
    blocked = observed(problem_of(table.assign(condition=np.repeat(["a", "b"], 100))))
    mixed = observed(problem_of(table.assign(condition=np.tile(["a", "b"], 100))))
    assert blocked.notna().all()
    assert mixed.notna().all()
    assert "lag-1 autocorrelation [b]" in blocked
    assert "lag-1 autocorrelation" in mixed


def test_levels_may_be_proportions_or_percent():
    table = abcfit.simulate(PRODUCTION, trials=60, rng=1)
    spellings = np.resize(["0.9", "90", "90%", "90 %", "0,9", "1", "100"], 60)
    levels = problem_of(table.assign(level=spellings), PRODUCTION).trials.design["level"]
    assert levels[:7].tolist() == [0.9] * 5 + [1, 1]
    for wrong in ("high", "2", "150", ""):
        with pytest.raises(abcfit.DataError, match="is not a level"):
            problem_of(table.assign(level=[wrong, *spellings[1:]]), PRODUCTION)


@pytest.mark.parametrize("model", [PRODUCTION, EVALUATION], ids=["produced", "given"])
def test_reversed_bounds_stop_only_their_participant(model, tmp_path):
    table = abcfit.simulate(model, trials=80, rng=1).assign(participant=np.repeat(["a", "b"], 40))
    table.loc[42, ["lower", "upper"]] = [9, 3]
    table.to_csv(tmp_path / "intervals.csv", index=False)
    study = Study.of(abcfit.read(tmp_path / "intervals.csv"), model)
    assert study.problem("a").trials.scored.all()
    with pytest.raises(abcfit.FitError, match=r"44: the bounds are reversed, with lower 9 above"):
        study.problem("b")


def test_a_short_series_is_named_and_the_other_is_fitted():
    truth = {"target_sd": 3, "bias": -2}
    table = abcfit.simulate(abcfit.model("abs-estimate:direct").set(**truth), trials=230, rng=1)
    data = abcfit.read(table.assign(participant=["long"] * 200 + ["short"] * 30), rt="")
    fit = abcfit.fit(data, abcfit.model("abs-estimate:direct"), rng=1, workers=1, progress=False)
    assert "too short for a power spectrum: it has 30" in str(fit.run["failures"])
    assert "short" in str(fit.run["failures"]).replace("too short", "")
    found = fit.estimates.set_index("parameter")["estimate"]
    assert found["bias"] == pytest.approx(-2, abs=4 * 3 / 200**0.5)
    assert found["target_sd"] == pytest.approx(3, abs=4 * 3 / 400**0.5)


def test_production_is_overconfident_and_evaluation_is_not():
    produced = observed(problem_of(abcfit.simulate(PRODUCTION, trials=3000, rng=1), PRODUCTION))
    judged = observed(problem_of(abcfit.simulate(EVALUATION, trials=3000, rng=1), EVALUATION))
    assert produced["overconfidence"] > 0.25
    assert abs(judged["overconfidence"]) < 4 * np.sqrt(judged["Brier score"] / 3000)


def test_only_these_models_take_a_target():
    with pytest.raises(abcfit.UsageError, match="cannot take a target"):
        with_target(abcfit.model("abs-choice"), None)


def test_another_target_is_on_the_linear_scale_unless_one_is_set():
    target = mixture([-2, 2], [0.5, 0.5])
    assert with_target(ESTIMATE, target).overrides["scale"] == "linear"
    assert with_target(ESTIMATE.set(scale="log"), target).overrides["scale"] == "log"


def test_a_run_cannot_resume_with_another_target_of_the_same_name():
    models = [with_target(ESTIMATE, Target("mine", None, np.array([-x, x]))) for x in (1.0, 2.0)]
    assert models[0].source_digest != models[1].source_digest


@pytest.mark.slow
@pytest.mark.parametrize(
    ("model", "truth"),
    [
        (ESTIMATE, {"target_sd": 3, "proposal_sd": 0.15, "bias": 2, "n_samples": 4, "rate": 10}),
        (PRODUCTION, {"target_sd": 3, "n_samples": 8, "error_ratio": 1.5, "gain": 0.8}),
        (EVALUATION, {"target_sd": 3, "n_samples": 4, "error_ratio": 0.7, "bias": 1}),
        (with_target(ESTIMATE, mixture([-2, 2], [0.5, 0.5])), {"target_sd": 2, "bias": 1}),
    ],
    ids=["estimate", "production", "evaluation", "mixture"],
)
def test_parameters_are_recovered(model, truth):
    data = abcfit.read(abcfit.simulate(model.set(**truth), trials=600, rng=1))
    estimates = abcfit.fit(data, model, rng=1, workers=1, progress=False).estimates
    for row in estimates[estimates["parameter"].isin(truth)].itertuples():
        # Twice the 95% interval's half-width is about 4 posterior SDs.
        assert abs(row.estimate - truth[row.parameter]) <= row.upper - row.lower, row
