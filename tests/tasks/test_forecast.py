import numpy as np
import pandas as pd
import pytest

import abcfit
from abcfit.core.errors import FitError, UsageError
from abcfit.tasks.forecast.timing import evident_timing
from abcfit.tasks.study import Study

DELTA = abcfit.model("delta-rule")


def simulated(trials=600, rng=1, **values):
    return abcfit.simulate(DELTA.set(**values), trials=trials, rng=rng)


def problem_of(table, model=DELTA, which=0):
    data = abcfit.read(table)
    return Study.of(data, model).problem(data.participants[which])


@pytest.mark.parametrize("timing", ["before", "after"])
def test_timing_is_inferred_and_a_contradiction_reported(timing):
    other = {"before": "after", "after": "before"}[timing]
    table = simulated(2000, timing=timing, hold=0.5).drop(columns="timing")
    trials = problem_of(table).trials
    assert trials.settings["timing"] == timing
    assert f"timing={timing}" in " ".join(trials.notes)
    assert not trials.cautions
    assert not problem_of(table, DELTA.set(timing=timing)).trials.cautions

    wrong = problem_of(table, DELTA.set(timing=other)).trials
    assert wrong.settings["timing"] == other
    assert f"given {timing}" in wrong.cautions[0]
    assert f"the table says {other}" in problem_of(table.assign(timing=other)).trials.cautions[0]


def test_unclear_timing_follows_the_table_or_is_asked_for():
    vague = simulated(60, sigma=3, timing="after")
    assert problem_of(vague).trials.settings["timing"] == "after"
    with pytest.raises(FitError, match=r'timing="before"\) or'):
        problem_of(vague.drop(columns="timing"))
    clear = simulated(timing="after", sigma=0.1).assign(participant="clear")
    trials = problem_of(pd.concat([vague, clear]).drop(columns="timing")).trials
    assert trials.settings["timing"] == "after"
    assert "table as a whole" in " ".join(trials.notes)


@pytest.mark.parametrize("timing", ["before", "after"])
@pytest.mark.parametrize("name", ["quasi-bayes", "delta-rule", "ptn:process"])
@pytest.mark.parametrize("hazard", [0.005, 0.2])
def test_timing_is_never_inferred_wrongly(name, timing, hazard):
    model = abcfit.model(name).set(timing=timing, true_hazard=hazard)
    problem = problem_of(abcfit.simulate(model.set(hold=0.5), trials=2000, rng=2), model)
    rng, trials = np.random.default_rng(3), problem.trials
    values = problem.from_latent(rng.standard_normal((30, len(problem.free))))
    found = {
        evident_timing(trials.design["outcome"], estimate, trials.session_start)
        for estimate in problem.simulate(values, rng)["estimate"]
    }
    assert found - {None} == {timing}


def test_which_trials_are_scored():
    start = [0.5, 0.5, 0.6, np.nan, 0.6, np.nan, 0.7]
    table = simulated(40, sessions=2)
    table["estimate"] = [*start, *np.linspace(0.1, 0.9, 73)]
    for trials, expected in [("adjusted", [2, 6]), ("all", [1, 2, 4, 6])]:
        scored = problem_of(table, DELTA.set(trials=trials)).trials.scored
        assert np.flatnonzero(scored[:7]).tolist() == expected
        assert np.flatnonzero(~scored[7:]).tolist() == [40 - 7]


def test_too_few_adjustments_and_a_single_session_are_explained():
    for trials in ("adjusted", "all"):
        with pytest.raises(FitError, match="never changes"):
            problem_of(simulated(hold=1), DELTA.set(trials=trials))
    with pytest.raises(FitError, match=r'are adjustments.*trials="all"'):
        problem_of(simulated(hold=0.99))
    assert "single session" in problem_of(simulated()).trials.notes[0]
    assert "single session" not in " ".join(problem_of(simulated(sessions=2)).trials.notes)


def test_hold_defaults_to_the_participants_own_rate():
    table = simulated(hold=0.8)
    problem = problem_of(table)
    hold = problem.free[-3].parameter
    assert not hold.in_likelihood
    assert hold.default_value(problem.trials) == (table["estimate"].diff() == 0).sum() / 599
    assert problem_of(simulated()).fixed["hold"] == 0


@pytest.mark.parametrize(
    ("values", "hazard"), [({"hazard": 0.5}, 0.5), ({"hazard": 0.5, "true_hazard": 0}, 0)]
)
def test_generated_trials_follow_the_hazard(values, hazard):
    model = abcfit.model("log-odds").set(sessions=2000, **values)
    outcome = abcfit.simulate(model, trials=2, rng=4)["outcome"].to_numpy()
    # Two draws at one uniform probability agree two times in three.
    agreement = np.mean(outcome[::2] == outcome[1::2])
    assert agreement == pytest.approx(2 / 3 - hazard / 6, abs=3.5 * 0.5 / 2000**0.5)


def test_too_many_generated_trials_are_refused():
    with pytest.raises(UsageError, match="limit"):
        simulated(1000, sessions=10**6)


def test_a_simulation_keeps_none_of_the_real_participants_behaviour():
    model = abcfit.model("delta-rule")
    real = abcfit.simulate(model, trials=50, rng=1).assign(rt=0.7, confidence=3)
    simulated = abcfit.simulate(model, design=abcfit.read(real), rng=2)
    assert not {"rt", "confidence"} & set(simulated)
