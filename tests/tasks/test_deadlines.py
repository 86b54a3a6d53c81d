"""A deadline belongs to the experiment, and is found from everyone in a condition."""

import numpy as np
import pandas as pd
import pytest

import abcfit
from abcfit.tasks.choice.abrupt_end import abrupt_end
from abcfit.tasks.study import Study

from .test_study import MODEL, problem_of, simulated


def trials_of(*tables, **columns):
    cohort = pd.concat(table.assign(participant=n) for n, table in enumerate(tables))
    study = Study.of(abcfit.read(cohort.assign(**columns)), MODEL)
    return [study.problem(participant).trials for participant in study.table.participants]


@pytest.mark.parametrize("deleted", [False, True])
def test_a_deadline_is_found_whether_or_not_its_trials_were_kept(deleted):
    table = simulated(deadline=0.95)
    assert 0.1 < table["rt"].isna().mean() < 0.25
    problem = problem_of(table.dropna() if deleted else table)
    assert problem.trials.settings["deadline"][0] == pytest.approx(0.95, abs=0.01)
    assert problem.trials.scored.all()
    assert any("timed out" in s.name for s in problem.summary.statistics) != deleted


def test_natural_tails_are_not_taken_for_deadlines():
    rng = np.random.default_rng(1)
    problem = problem_of(simulated())  # with lapses, which end at a wall of their own
    values = problem.from_latent(rng.standard_normal((500, len(problem.free))))
    # At the test's own level, 0.001, more than 3 alarms in 500 has a chance of 0.002.
    assert sum(abrupt_end(rt) < np.inf for rt in problem.simulate(values, rng)["rt"]) <= 3


@pytest.mark.parametrize("straggler", [1.5, 165.0])
@pytest.mark.parametrize("stated", ["auto", 0.95])
def test_one_late_response_does_not_move_the_deadline(straggler, stated):
    table = simulated(deadline=0.95)
    table.loc[5, ["response", "rt"]] = 1, straggler
    trials = problem_of(table, MODEL.set(deadline=stated)).trials
    assert trials.settings["deadline"][0] == pytest.approx(0.95, abs=0.01)
    assert np.isnan(trials.responses["rt"][5])
    assert trials.timed_out[5] == (stated != "auto")  # a guess makes no timeout of an answer


def test_each_condition_has_its_own_deadline():
    cue = np.tile(["speed", "care"], 1000)
    design = abcfit.read(simulated(size=2000).assign(condition=cue))
    table = abcfit.simulate(MODEL.set(**{"deadline[speed]": 0.95}), design=design, rng=1)
    found = problem_of(table).trials.settings["deadline"]
    np.testing.assert_allclose(found, np.where(cue == "speed", 0.95, np.inf), atol=0.01)


@pytest.mark.parametrize("deadline", [0.3, 1500])
def test_a_deadline_that_the_data_contradict_is_refused(deadline):
    with pytest.raises(abcfit.FitError, match="Give the deadline in seconds"):
        problem_of(simulated(), MODEL.set(deadline=deadline))


def test_people_who_seldom_reach_the_deadline_share_it():
    hurried = simulated(deadline=0.95)
    quick = simulated(seed=2, size=200, deadline=0.95, rate=50)
    assert np.isinf(problem_of(quick).trials.settings["deadline"]).all()
    for trials in trials_of(hurried, quick):
        np.testing.assert_allclose(trials.settings["deadline"], 0.95, atol=0.01)
        assert trials.scored.all() and not trials.cautions


def test_one_persons_wall_is_no_deadline_while_others_answer_later():
    walled, other = trials_of(simulated(deadline=0.8), simulated(seed=2))
    assert np.isinf([walled.settings["deadline"], other.settings["deadline"]]).all()
    assert not walled.timed_out.any()
    assert 'condition="NAME"' in walled.cautions[0] and not other.cautions


def test_groups_with_their_own_deadlines_get_them_once_they_are_conditions():
    tables = simulated(deadline=0.8), simulated(seed=2, deadline=0.95)
    groups = trials_of(*tables, condition=np.repeat(["a", "b"], 1000))
    assert [one.settings["deadline"][0] for one in groups] == pytest.approx([0.8, 0.95], abs=0.01)
    assert not any(one.cautions for one in groups)


@pytest.mark.parametrize("tick", [0.001, 1 / 60, 0.1])
@pytest.mark.parametrize("people", [1, 8, 100])
def test_lapses_rounding_and_slow_people_make_no_deadline(people, tick):
    rng, alarms = np.random.default_rng(1), 0
    for _ in range(60):
        rt = rng.lognormal(np.log(0.1), 0.4, (people, 1)) * rng.gamma(3, size=(people, 300)) + 0.3
        rt[0] += 1  # one person stands apart
        lapsed = rng.random(rt.shape) < rng.uniform(0, 0.1)
        rt[lapsed] = rng.uniform(0.02, 3, lapsed.sum())
        alarms += np.isfinite(abrupt_end(np.round(rt.ravel() / tick) * tick))
    # At the test's own level, 0.001, more than 1 alarm in 60 has a chance of 0.002.
    assert alarms <= 1


@pytest.mark.parametrize("deadline", [1.2, 3.0])
@pytest.mark.parametrize("stragglers", [0, 20])
def test_a_large_studys_deadline_is_found_through_jitter_and_stragglers(deadline, stragglers):
    rng = np.random.default_rng(1)
    rt = deadline * (0.25 + rng.gamma(3, 0.13, 100_000))  # 7% are too slow
    rt[rt > deadline + rng.normal(0, 0.005, len(rt))] = np.nan
    rt[:stragglers] = deadline * rng.uniform(1.2, 20, stragglers)
    assert abrupt_end(rt) == pytest.approx(deadline, abs=0.025)


@pytest.mark.parametrize("rt", [[], [np.nan] * 100, [0.5] * 100, [0.5, 0.6] * 10])
def test_times_that_show_no_tail_show_no_deadline(rt):
    assert abrupt_end(np.array(rt)) == np.inf
