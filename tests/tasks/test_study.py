"""From a table to one participant's problem."""

import numpy as np
import pandas as pd
import pytest

import abcfit
from abcfit.inference.diagnostics import verdict
from abcfit.messages import option
from abcfit.tasks.study import Study

MODEL = abcfit.model("abs-choice")


def simulated(seed=1, size=1000, **values):
    table = abcfit.simulate(MODEL.set(**values), trials=size, rng=seed)
    return table.drop(columns="confidence")


def problem_of(table, model=MODEL):
    return Study.of(abcfit.read(table), model).problem("1")


def priors_of(problem):
    return {free.name: free.prior.text for free in problem.free}


def test_varied_parameters_reach_their_own_trials():
    cue = np.random.default_rng(1).choice(["speed", "care"], 200)
    side = np.tile(["left", "right"], 100)
    design = abcfit.read(
        pd.DataFrame({"stimulus": side, "cue": cue, "hand": np.repeat([1, 2], 100)})
    )
    model = MODEL.vary(nondecision="cue", rate="hand").set(nondecision_range=0, rate=1e6)
    model = model.set(**{"nondecision[speed]": 0.2, "nondecision[care]": 0.6})
    table = abcfit.simulate(model, design=design, rng=1)
    np.testing.assert_allclose(table["rt"], np.where(cue == "speed", 0.2, 0.6), atol=1e-3)
    assert set(table["response"]) == {"left", "right"}
    assert table["cue"].tolist() == cue.tolist()


@pytest.mark.parametrize(
    ("model", "message"),
    [
        (MODEL.set(**{"threshold[a]": 3}), r"needs model.vary\(threshold="),
        (MODEL.vary(threshold="cue").set(**{"threshold[c]": 3}), "no level 'c'. It has a, b"),
        (MODEL.vary(threshold="trial"), "the limit is 12"),
        (MODEL.vary(threshold="response"), "what the participant did"),
        (MODEL.set(**{"deadline[a]": 3}), r"needs read\(..., condition="),
    ],
)
def test_levels_are_checked(model, message):
    with pytest.raises(abcfit.UsageError, match=message):
        problem_of(simulated().assign(cue=["a", "b"] * 500, trial=range(1000)), model)


def test_more_than_twelve_cells_are_summarised_by_each_factor():
    table = simulated().assign(cue=list("abcd") * 250, load=np.repeat(list("vwxyz"), 200))
    problem = problem_of(table, MODEL.vary(threshold="cue", rate="load"))
    cells = {one.condition for one in problem.summary.statistics} - {""}
    assert cells == {*(f"cue {one}" for one in "abcd"), *(f"load {one}" for one in "vwxyz")}


def test_default_priors_follow_the_experiments_units():
    table = simulated()
    usual = priors_of(problem_of(table))
    scaled = priors_of(problem_of(table.assign(stimulus=50 * table.stimulus, rt=table.rt + 2)))
    assert (usual["discriminability"], usual["nondecision"]) == ("uniform(0, 5)", "uniform(0, 0.8)")
    assert scaled["discriminability"] == "uniform(0, 0.1)"
    assert scaled["nondecision"] == "uniform(0, 3.2)"


def test_confidence_brings_its_noise_parameter():
    table = abcfit.simulate(MODEL, trials=200, rng=1)
    assert "confidence_noise" in priors_of(problem_of(table))
    assert "confidence_noise" not in priors_of(problem_of(table.assign(confidence=3)))


def test_missed_trials_are_stepped_through_but_not_scored():
    table = simulated().assign(session=np.repeat(["a", "b"], 500))
    table.loc[[10, 11, 700], ["response", "rt"]] = np.nan
    trials = problem_of(table).trials
    assert len(trials) == 1000
    assert np.flatnonzero(~trials.scored).tolist() == [10, 11, 700]
    assert np.flatnonzero(trials.session_start).tolist() == [0, 500]


def test_two_wild_response_times_hardly_move_any_statistic():
    table = simulated()
    problem = problem_of(table)
    table.loc[[5, 6], "rt"] = 0.02, 165.0
    truth = np.tile([free.parameter.default for free in problem.free], (200, 1))
    sampling_sd = problem.statistics(truth, np.random.default_rng(1)).std(axis=0)
    moved = np.abs(problem_of(table).observed - problem.observed) / sampling_sd
    # A quantile k ranks from the end moves by one rank: an exponential gap of 1 / sqrt(k) SDs.
    ranks = [1000 * min(s.quantile, 1 - s.quantile) for s in problem.summary.statistics]
    assert (moved < np.fmax(5 / np.sqrt(ranks), 0.5)).all()


def test_conditions_made_from_accuracy_are_refused():
    table = simulated().eval("hit = response == stimulus")
    with pytest.raises(abcfit.FitError, match="seem to come from accuracy"):
        problem_of(table, MODEL.vary(rate="hit"))


def test_a_simulated_design_reads_back_as_it_was_simulated():
    stimulus = np.tile([-0.1, 0.0, 0.2, 0.3], 250) * 100
    design = abcfit.read(pd.DataFrame({"stimulus": stimulus + 0.7}))
    problem = problem_of(abcfit.simulate(MODEL.set(boundary=10.7), design=design, rng=1))
    np.testing.assert_allclose(problem.trials.design["stimulus"], stimulus - 10)
    accuracy = problem.observed[[s.measure == "accuracy" for s in problem.summary.statistics]]
    assert len(accuracy) == 2  # rounding makes no extra levels
    assert 0.6 < accuracy[0] < accuracy[1] < 0.95  # the default suits the stimulus's scale


def test_trials_with_no_rating_are_left_out_of_simulated_ranks_too():
    design = abcfit.read(pd.DataFrame({"stimulus": np.tile([-3, -0.3, 0.3, 3], 250)}))
    model = MODEL.set(discriminability=1, confidence_noise=0.1)
    table = abcfit.simulate(model, design=design, rng=1)
    problem = problem_of(table.assign(confidence=table["confidence"][table["stimulus"].abs() < 1]))
    names = [statistic.name for statistic in problem.summary.statistics]
    column = names.index("mean confidence rank, correct [strength 0.3]")
    truth = [table.attrs["parameters"]["1"][free.name] for free in problem.free]
    ranks = problem.statistics(np.tile(truth, (200, 1)), np.random.default_rng(1))[:, column]
    assert abs(problem.observed[column] - ranks.mean()) < 4 * ranks.std()


@pytest.mark.parametrize(
    "name",
    [
        *("abs-choice", "abs-choice:multi", "abs-anchor", "abs-estimate", "abs-interval"),
        *("abs-interval:evaluation", "bayesian-sampler", "delta-rule"),
    ],
)
def test_a_masked_trial_stays_in_the_sequence_and_counts_for_nothing(name):
    model = abcfit.model(name)
    table = abcfit.simulate(model, trials=400, rng=1).assign(blink=np.arange(400) % 25 == 7)
    spoilt = table.astype(object)
    spoilt.loc[table["blink"], table.filter(model.task.writes).columns] = "junk"
    problem = Study.of(abcfit.read(spoilt, mask="blink=true"), model).problem("1")
    trials = problem.trials
    assert len(trials) == 400 and not trials.scored[table["blink"]].any()
    assert (
        f"Masked 16 trials by {option('mask', 'blink=true')}." in trials.notes
        and not trials.cautions
    )

    table.loc[table["blink"], table.filter(model.task.writes).columns] = np.nan
    np.testing.assert_array_equal(problem.observed, problem_of(table, model).observed)


def test_a_masked_trial_is_no_timeout():
    table = simulated(deadline=0.95).assign(blink=np.arange(1000) % 2)
    problem = Study.of(abcfit.read(table, mask="blink=1"), MODEL.set(deadline=0.95)).problem("1")
    assert problem.trials.scored.tolist() == [True, False] * 500
    [share] = problem.observed[["timed out" in s.name for s in problem.summary.statistics]]
    assert share == pytest.approx(table["rt"][::2].isna().mean())


@pytest.mark.parametrize("deadline", ["auto", "none"])
def test_simulations_are_cut_off_where_slow_responses_are_masked(deadline):
    table = simulated()
    truth = table.attrs["parameters"]["1"]
    table.loc[[3, 4], ["response", "rt"]] = np.nan
    data = abcfit.read(table.assign(rt=1000 * table["rt"]), rt_unit="ms", mask="rt>950")
    problem = Study.of(data, MODEL.set(deadline=deadline)).problem("1")
    assert problem.trials.scored.tolist() == (table["rt"] <= 0.95).tolist()
    assert not problem.trials.cautions

    def largest_error(problem):
        values = np.tile([truth[free.name] for free in problem.free], (200, 1))
        statistics = problem.statistics(values, np.random.default_rng(1))
        return np.nanmax(
            np.abs(problem.observed - statistics.mean(axis=0)) / statistics.std(axis=0)
        )

    # Under 100 statistics, each beyond 4 SDs with a chance of 0.00006.
    assert largest_error(problem) < 4
    hidden = abcfit.read(table.assign(slow=table["rt"] > 0.95), mask="slow=true")
    assert largest_error(Study.of(hidden, MODEL.set(deadline="none")).problem("1")) > 4


@pytest.mark.parametrize(
    ("rule", "said", "cautioned"),
    [
        ("rt<{often}", "Masking by rt cuts 10.0%", True),
        ("rt<{seldom}", "Masking by rt cuts 0.5%", False),
        ("correct=false", "Masking by response", True),
    ],
)
def test_masking_by_what_was_done_is_said_to_bias_the_fit(rule, said, cautioned):
    table = simulated().eval("correct = response == stimulus")
    rule = rule.format(often=table["rt"].quantile(0.1), seldom=table["rt"].quantile(0.005))
    trials = Study.of(abcfit.read(table, mask=rule), MODEL).problem("1").trials
    assert bool(trials.cautions) == cautioned
    assert said in " ".join(trials.cautions if cautioned else trials.notes)


def test_trials_that_the_user_masked_are_not_called_missed():
    model = abcfit.model("abs-choice")
    table = abcfit.simulate(model, trials=200, rng=1).assign(trial=range(200))
    problem = Study.of(abcfit.read(table, mask="trial<40"), model).problem("1")
    assert problem.trials.scored.sum() == 160
    assert "missed_trials" not in [finding.code for finding in verdict.about_data(problem)]
    table.loc[:39, ["response", "rt", "confidence"]] = np.nan
    assert "missed_trials" in [finding.code for finding in verdict.about_data(problem_of(table))]
