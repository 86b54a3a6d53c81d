"""Planning, on normal readings: there, power and every moment of the data have closed forms."""

import shlex
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats

import abcfit
from abcfit.cli import main
from abcfit.core.rng import Streams
from abcfit.execution import Part
from abcfit.fitting.hierarchical.quantities import quantities
from abcfit.inference.group.population import GroupDraws, GroupPosterior
from abcfit.recovery.studies import designs, population, scores, truth
from abcfit.recovery.studies.attempts import Plan, Size, generating
from abcfit.reports.repeating import repeat
from abcfit.tasks.study import Study

RUNNING = {"rng": 1, "workers": 1, "progress": False}
KEY = ["parameter", "quantity", "term"]
SOURCE = """
import abcfit

@abcfit.define_model(
    returns="y", parameters={"mean": "normal(0, 2)"}, batched=True, per_trial=["mean"]
)
def model(mean, rng):
    return rng.normal(mean)
"""
exec(SOURCE, names := {"__name__": __name__})
NORMAL = names["model"]
BY_LOAD = NORMAL.vary(mean="load")
DDM = abcfit.model("ddm")


@dataclass(frozen=True)
class TTest(abcfit.Method):
    """Each effect's posterior is Student's, from people's least-squares coefficients."""

    name, title = "t", "a t test"
    width: float = 1.0

    def fit(self, problems, context):
        raise NotImplementedError

    def fit_group(self, hierarchy, run):
        SEEN.append(hierarchy)
        [block], count = hierarchy.blocks, len(hierarchy)
        units = block.units(block.coefficients)
        people = np.array([coefficients(one) for one in hierarchy.problems]) / units
        scores = self.width * stats.t.ppf((np.arange(2000) + 0.5) / 2000, count - 1)
        effects = people.mean(axis=0) + scores[:, None] * stats.sem(people)
        effects = np.pad(effects, [(0, 0), (0, hierarchy.loadings.shape[2] - len(units))])
        covariance = np.tile(np.cov(people, rowvar=False), (1, len(scores), 1, 1))
        draws = GroupDraws(effects[None], covariance, np.zeros((1, len(scores), 1, 1)))
        return GroupPosterior(hierarchy, draws, {}, "", record={"n_simulations": 0})


class Refusing(TTest):
    def fit_group(self, hierarchy, run):
        SEEN.append(hierarchy)
        raise abcfit.FitError("Refused.")


SEEN = []


def coefficients(problem):
    slopes = problem.predictors["mean"].slopes.matrix[problem.trials.condition]
    return np.linalg.lstsq(np.c_[np.ones(len(slopes)), slopes], problem.trials.responses["y"])[0]


def plan(model=BY_LOAD, **keywords):
    usual = {"people": 6, "trials": 8, "datasets": 2, "method": TTest(), "hierarchical": True}
    return abcfit.recover(model, **(usual | RUNNING | keywords))


def last_study():
    """The responses that the method saw, with their regressors."""
    hierarchy = SEEN[-1]
    frame = hierarchy.blocks[0].regressors.frame.rename(
        columns=hierarchy.blocks[0].regressors.names
    )
    people = [one.trials for one in hierarchy.problems]
    return frame.assign(
        y=np.concatenate([one.responses["y"] for one in people]),
        person=np.repeat(np.arange(len(people)), list(map(len, people))),
    )


def assumed(result):
    return result.population.set_index(KEY)["value"]


@pytest.fixture(scope="module")
def planned():
    return plan(people=10, datasets=50, effects={"mean": 0.6}, sd={"mean": 1, "mean:load": 0.5})


def test_power_coverage_and_error_are_those_of_a_t_test(planned):
    [row] = planned.recovery.query("quantity == 'contrast'").itertuples()
    error = np.sqrt((0.5**2 + 1 / 4 + 1 / 4) / 10)
    power = stats.nct.sf(stats.t.ppf(0.975, 9), 9, 0.6 / error)
    assert (row.term, row.datasets) == ("a - b", 50)
    assert row.truth == pytest.approx(0.6)
    assert row.power == pytest.approx(power, abs=3 * np.sqrt(power * (1 - power) / 50))
    assert row.power_lower < row.power < row.power_upper
    assert row.coverage >= stats.binom.ppf(0.001, 50, 0.95) / 50
    assert abs(row.bias) < 3 * error / np.sqrt(50)
    assert row.rmse == pytest.approx(error, rel=3 / np.sqrt(2 * 50))
    width = 2 * stats.t.ppf(0.975, 9) * error * stats.chi.mean(9) / 3
    assert row.width == pytest.approx(width, rel=3 / np.sqrt(2 * 9 * 50))


def test_the_report_answers_first_and_repeats_the_population(planned, tmp_path):
    outline = planned.outline()
    assert outline.lead.startswith("A difference of 0.6 in mean (a - b) was detected in")
    assert "No size that was tried has 80% power" in outline.lead
    assert outline.tone == "caution"
    assert "SD between people 0.5" in " ".join(planned.methods())
    assert abcfit.load(planned.save(tmp_path)) == planned
    assert "Simulated data" in (tmp_path / "report.html").read_text()
    assert "Simulated data" in (tmp_path / "figures" / "power.svg").read_text()


def test_simulated_people_have_the_stated_effects_and_sds():
    model, people, trials = NORMAL.regress(mean="factor(load) + age"), 200, 40
    stated = {"typical": {"mean": 1}, "effects": {"mean:load": -0.8, "mean:age": 0.5}}
    stated |= {"sd": {"mean": 1.2, "mean:load": 0.7}, "between": "age"}
    plan(model, people=people, trials=trials, **stated)
    study = last_study()
    cells = study.groupby(["person", "load"], observed=True)["y"].mean().unstack()
    age, differences = study.groupby("person")["age"].first(), cells[0] - cells[1]
    line, within_3_errors = stats.linregress(age, cells.mean(axis=1)), 3 / np.sqrt(2 * people)
    assert study.groupby("person")["age"].nunique().max() == 1
    assert differences.mean() == pytest.approx(-0.8, abs=3 * stats.sem(differences))
    assert differences.std() == pytest.approx(np.sqrt(0.7**2 + 4 / trials), rel=within_3_errors)
    assert line.slope == pytest.approx(0.5, abs=3 * line.stderr)
    assert study["y"].mean() == pytest.approx(1, abs=3 * line.intercept_stderr)
    rest = (cells[0] - 0.5 * age).std()
    assert rest == pytest.approx(np.sqrt(1.2**2 + 2 / trials), rel=within_3_errors)


def test_narrow_intervals_show_as_false_alarms_and_poor_coverage():
    result = plan(datasets=20, method=TTest(width=0.1))
    [row] = result.recovery.query("quantity == 'contrast'").itertuples()
    assert (row.truth, row.overconfident) == (0, True)
    assert row.power == pytest.approx(1 - row.coverage)
    assert "false alarm" in result.outline().lead
    assert result.outline().tone == "poor"


def test_a_wrong_sign_or_a_failure_is_no_detection():
    def study(lower, upper):
        rows = pd.DataFrame({"parameter": ["real", "null"], "truth": [1.0, 0.0]})
        rows = rows.assign(quantity="slope", term="x", estimate=0.0, lower=lower, upper=upper)
        return Part({"fitted": 5}, {"estimates": rows})

    outcomes = [study(0.5, 2), study(-2, -1), study(-1, 2), abcfit.FitError("no")]
    keys = [{"people": 5, "trials": 9, "dataset": n} for n in range(4)]
    assert scores.tabulate(keys, outcomes, [])["recovery"]["power"].tolist() == [1 / 4, 2 / 3]


@pytest.fixture(scope="module")
def world():
    model = DDM.regress(threshold="factor(load) * theta", start="factor(group)")
    design = designs.Generated.of(model, ["group"], {"load": ["low", "mid", "top"]})
    own = Plan(model, abcfit.ABC(), design, ["response", "rt"])
    study = own.unanswered(Size(8, 60), Streams(1))
    return generating(study, [block.free for block in own.stand_in(study, {}, Streams(1)).blocks])


@settings(max_examples=5, deadline=None, derandomize=True)
@given(st.floats(-1, 1), st.floats(-0.3, 0.3), st.floats(-0.3, 0.3), st.floats(0, 0.3))
def test_the_group_table_of_the_truth_is_what_was_stated(world, contrast, bias, slope, sd):
    contrast, bias, slope, sd = np.round([contrast, bias, slope, sd], 3)
    effects = {"threshold:low - top": contrast, "start": bias, "threshold:theta": slope}
    stated = population.Assumptions({"start": 0.4}, effects, {"threshold:low - top": sd})
    values = population.population_table(world, stated, {}).set_index(KEY)["value"].to_dict()
    latent = truth.effects_for(world, values)[None], truth.covariance_for(world, values)[None]
    found = {(q.parameter, q.quantity, q.term): q.draws[0] for q in quantities(world, *latent)}
    low, top = (found[f"threshold[{level}]", "typical", ""] for level in ("low", "top"))
    a, b = (found[f"start[{level}]", "typical", ""] for level in "ab")
    assert [low - top, a - b] == pytest.approx([contrast, bias], abs=1e-6)
    assert a * b / (1 - a) / (1 - b) == pytest.approx((0.4 / 0.6) ** 2)
    assert found["threshold[mid]", "slope", "theta"] == pytest.approx(slope, abs=1e-6)
    assert found["threshold", "sd", "low - top"] == pytest.approx(sd, abs=1e-3)
    assert found["lapse", "typical", ""] == pytest.approx(0.025)


def pilot_data():
    """Blocked conditions, a third of the people in one group, and ages in years."""
    rng, person = np.random.default_rng(0), np.repeat(np.arange(9), 24)
    load = np.resize(np.repeat(["hard", "easy", "none"], 8), len(person))
    y = rng.normal(size=9)[person] + 1.5 * (load == "hard") + rng.normal(size=len(person))
    columns = {"group": np.where(person < 3, "ill", "well"), "age": 20 + 5 * person}
    return abcfit.read(pd.DataFrame({"participant": person, "load": load, "y": y, **columns}))


def test_a_resampled_design_keeps_its_conditions_groups_and_covariates():
    model = NORMAL.regress(mean="load + group + age")
    study = Study.of(pilot_data(), model, with_responses=False, hierarchical=True)
    for people in 6, 21:
        table = designs.Resampled.of(study, True).table(people, 9, np.random.default_rng(people))
        each = table.original.groupby(table.frame["participant"])
        assert (
            each["load"].agg(tuple).tolist()
            == [tuple(np.repeat(["hard", "easy", "none"], 3))] * people
        )
        assert (each["group"].first() == "ill").sum() == people / 3
        assert np.ptp(each["age"].first().value_counts()) <= 1
    result = plan(model, design=pilot_data(), people=None, trials=None, effects={"mean:age": 0.02})
    assert result.datasets[["people", "trials", "fitted"]].values.tolist() == [[9, 24, 9]] * 2
    assert result.estimates.query("quantity == 'slope'")["truth"].tolist() == pytest.approx(
        [0.02] * 2
    )


def test_covariates_from_their_own_table_follow_the_resampled_people():
    trials, scores = pilot_data().original, pd.DataFrame({"participant": range(9)})
    design = abcfit.read(trials, covariates=scores.assign(score=scores["participant"] ** 2))
    plan(NORMAL.regress(mean="score + factor(load)"), design=design, people=18, trials=6)
    assert sorted(last_study().groupby("person")["score"].first()) == sorted(
        2 * [n**2 for n in range(9)]
    )


@pytest.fixture(scope="module")
def pilot():
    return abcfit.fit(pilot_data(), BY_LOAD, hierarchical=True, **RUNNING)


def test_a_pilot_gives_the_population_and_its_levels(pilot):
    result, group = plan(truths=pilot, trials=9), pilot.group.set_index(KEY)["estimate"]
    true = result.recovery.set_index(KEY)["truth"]
    # Medians of differences are not quite differences of medians.
    assert true.filter(regex="contrast|typical|-").to_dict() == pytest.approx(
        group.filter(regex="contrast|typical|-").to_dict(), abs=0.05
    )
    assert set(result.population["source"]) == {"pilot"}
    null = plan(truths=pilot, trials=9, effects={"mean:load": 0})
    assert not null.recovery.query("quantity == 'contrast'")["truth"].any()
    assert "not saved" in repeat(result).notes[0]


def test_a_pilots_slope_is_not_put_on_a_generated_column(pilot):
    slope = pd.DataFrame(
        [{"parameter": "mean", "quantity": "slope", "term": "age", "estimate": 0.1}]
    )
    pilot, model = replace(pilot, group=pd.concat([pilot.group, slope])), NORMAL.regress(mean="age")
    generated = plan(model, truths=pilot, between="age")
    assert assumed(generated)["mean", "slope", "age"] == 0
    assert "mean:age" in generated.run["warnings"][0]
    real = plan(model, truths=pilot, design=pilot_data())
    assert assumed(real)["mean", "slope", "age"] == pytest.approx(0.1)


def test_a_parameter_that_only_some_data_call_for_is_simulated_if_the_pilot_has_it(pilot):
    model = abcfit.model("delta-rule")
    run = pilot.run | {"settings": pilot.run["settings"] | {"model": model.name, "varied": {}}}
    run["group"] = run["group"] | {"parameters": {"hold": {"link": "logit"}}}
    rows = {"parameter": "hold", "quantity": ["typical", "sd"], "term": "", "estimate": [0.6, 0.1]}
    pilot = replace(pilot, run=run, group=pd.DataFrame(rows))
    with pytest.raises(abcfit.FitError):
        plan(model, truths=pilot, trials=100, method=Refusing())
    repeats = [np.diff(one.trials.responses["estimate"]) == 0 for one in SEEN[-1].problems]
    assert np.mean(repeats) == pytest.approx(0.6, abs=3 * np.sqrt(0.24 / 594 + 0.024**2 / 6))


def test_the_reports_command_repeats_a_run_on_other_workers(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "mine.py").write_text(SOURCE)
    command = (
        "recover --model mine.py:model --hierarchical --regress 'mean ~ factor(group)' --people 6 "
        "--between group --trials 8,12 --effect mean=1 --typical mean=0.5 --sd mean=0.4 "
        "--datasets 2 --seed 1 --workers 1 --out first"
    )
    assert (run := CliRunner().invoke(main, command)).exit_code == 0, run.output
    assert "too few to tell" in run.output
    first = abcfit.load("first")
    words = [*shlex.split(repeat(first).command)[1:], "--workers", "2"]
    assert (run := CliRunner().invoke(main, words)).exit_code == 0, run.output
    assert abcfit.load("repeat") == first


def test_an_interrupted_plan_goes_on_only_with_the_same_population(tmp_path, monkeypatch):
    whole, fit_group = plan(datasets=3), TTest.fit_group
    SEEN.clear()
    with monkeypatch.context() as patch, pytest.raises(ZeroDivisionError):
        patch.setattr(TTest, "fit_group", lambda *a: fit_group(*a) if len(SEEN) < 2 else 1 / 0)
        plan(datasets=3, out=tmp_path)
    with pytest.raises(abcfit.UsageError, match="the population"):
        plan(datasets=3, out=tmp_path, effects={"mean": 1})
    assert plan(datasets=3, out=tmp_path) == whole
    assert len(SEEN) == 3


THRESHOLD = {"model": DDM.vary(threshold="load"), "trials": 40}


@pytest.mark.parametrize(
    ("keywords", "message"),
    [
        ({"hierarchical": False}, "people=... is for whole studies"),
        ({"people": None}, "how many people"),
        ({"people": 4}, "at least 5"),
        ({"model": [NORMAL, BY_LOAD]}, "give one model"),
        ({"effects": 0.3}, r'effects=\{"NAME": 0.3\}'),
        ({"effects": {"mena": 1}}, "They fit mean"),
        ({"effects": {"mean": "big"}}, "must be a number"),
        ({"effects": {"mean:b - a": 1}}, "Name one of 'mean:a - b'"),
        ({"effects": {"mean": 1, "mean:load": 2}}, "twice"),
        ({"model": NORMAL, "effects": {"mean": 1}}, "Give the parameter a column"),
        ({"model": NORMAL.regress(mean="x + z"), "effects": {"mean": 1}}, "'mean:x', 'mean:z'"),
        ({"model": NORMAL.vary(mean="rt")}, "cannot be made up"),
        ({"model": NORMAL.share("mean"), "sd": {"mean": 1}}, "is shared"),
        ({"sd": {"mean": 0}}, "above 0"),
        ({"sd": {"mean": 1, "mean:load": 3}}, "must be over 1.5"),
        ({"between": "lode"}, "There are load"),
        ({"between": "load", "design": pilot_data()}, "Drop between"),
        ({"design": pilot_data(), "trials": 25}, "has 24 trials"),
        ({"design": pilot_data(), "effects": {"mean:easy - hard": 1, "mean:hard - none": 1,
          "mean:easy - none": 1}}, "cannot all have these sizes"),
        ({"truths": [1, 2]}, "one result of `fit`"),
        (THRESHOLD | {"trials": 3}, "would refuse a study of 6 people with 3 trials"),
        (THRESHOLD | {"effects": {"threshold": 50}}, "must lie between"),
        (THRESHOLD | {"typical": {"threshold": -1}}, "threshold must be a number above 0"),
        (THRESHOLD | {"method": "mle"}, "A group cannot be fitted by"),
    ],
)  # fmt: skip
def test_bad_input_is_refused_before_any_fit(keywords, message):
    SEEN.clear()
    with pytest.raises(abcfit.UsageError, match=message):
        plan(**keywords)
    assert not SEEN
