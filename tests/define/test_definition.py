"""What a user's function is given, and the mistakes that are found before a long run."""

import random
import traceback

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats

import abcfit
from abcfit import DataError, UsageError, define_model
from abcfit.messages import option
from abcfit.tasks.study import Study

MEAN = {"mean": "normal(0, 1)"}
RACE = {"drift": "uniform(0, 3)"}


def numbers(simulate, **options):
    return define_model(**{"returns": "y", "parameters": MEAN} | options)(simulate)


def choices(simulate, **options):
    return define_model(**{"returns": ["response", "rt"], "parameters": RACE} | options)(simulate)


def race(stimulus, drift, rng):
    evidence = drift * stimulus + rng.normal(size=len(stimulus))
    return np.sign(evidence), 0.3 + rng.gamma(3, 0.15, len(stimulus))


def problem_of(model, frame, **options):
    data = abcfit.read(pd.DataFrame(frame), **options)
    return Study.of(data, model).problem(data.participants[0])


def tried(model, frame):
    model.dry_run([problem_of(model, frame)])


def simulated(problem, *values, size=1):
    return problem.simulate(np.tile(values, (size, 1)).astype(float), np.random.default_rng(0))


@pytest.fixture(scope="module")
def choice_data():
    return abcfit.simulate(choices(race), trials=300, rng=1)


@settings(max_examples=10)
@given(st.lists(st.integers(1, 4), min_size=1, max_size=4))
def test_state_restarts_at_each_session_and_steps_through_missed_trials(lengths):
    model = numbers(lambda mean, n_trials: mean + np.arange(n_trials))
    y = np.where(np.arange(sum(lengths)) % 3 == 1, np.nan, 1.0)
    session = np.repeat(np.arange(len(lengths)), lengths)
    found = simulated(problem_of(model, {"session": session, "y": y}), 10)["y"][0]
    np.testing.assert_array_equal(found, (10 + np.concatenate([*map(np.arange, lengths)])) * y)


def test_columns_are_bound_by_name_and_written_with_a_simulation():
    def simulate(reward_pts, cue, mean, step=2):
        return {"y": mean + step * reward_pts + 100 * (cue == "go")}

    design = pd.DataFrame({"Reward (pts)": ["1,5", "2", "3"], "Cue": ["go", "stop", " Go"]})
    table = abcfit.simulate(numbers(simulate).set(mean=1), design=abcfit.read(design))
    assert table["y"].tolist() == [104, 5, 107]
    assert simulated(problem_of(numbers(simulate), table), 1)["y"].tolist() == [[104, 5, 107]]
    with pytest.raises(UsageError, match=r"reward_pts.*design="):
        abcfit.simulate(numbers(simulate), trials=10)
    with pytest.raises(DataError, match=r"needs a column 'cue'.*give it a prior"):
        problem_of(numbers(simulate), table.drop(columns="cue"))
    with pytest.raises(DataError, match="leaves this trial with no cue"):
        problem_of(numbers(simulate), table.assign(cue=["go", None, "go"]))


def test_words_as_responses_need_labels():
    model = numbers(lambda mean, n_trials: np.full(n_trials, mean))
    frame = {"y": ["left", "Right", "slow", "left"]}
    with pytest.raises(DataError, match=r'labels=."left": 0'):
        problem_of(model, frame)
    problem = problem_of(model, frame, labels={"left": 0, "right": 1, "slow": "missed"})
    np.testing.assert_array_equal(problem.trials.responses["y"], [0, 1, np.nan, 0])


def test_a_mask_hides_a_cell_and_one_by_the_response_is_warned_of():
    model = numbers(lambda stimulus, mean: stimulus + mean)
    frame = pd.DataFrame({"stimulus": [1, 2, 3, 4], "y": ["1", "oops", "3", "40"]})
    study = Study.of(abcfit.read(frame, mask=["stimulus=2", "y>9"]), model)
    assert study.problem("1").trials.scored.tolist() == [True, False, True, False]
    [note] = study.coding.warnings
    assert note.startswith(f"{option('mask', 'y>9')} picks trials by y")


def test_an_integer_prior_gives_integers_and_inputs_may_be_changed():
    def simulate(x, count):
        x += sum(range(count))
        return x

    model = numbers(simulate, parameters={"count": stats.randint(1, 9)})
    problem = problem_of(model, {"x": [1, 2], "y": [0, 1]})
    assert simulated(problem, 4, size=3)["y"].tolist() == [[7, 8]] * 3


def test_a_parameter_varies_by_trial_only_where_the_function_can_take_that():
    frame = {"block": list("abab"), "half": list("aabb"), "y": [0, 1, 2, 3]}

    def looped(mean, n_trials):
        return [max(mean, 0) for _ in range(n_trials)]

    def summed(mean, n_trials):
        return np.full(n_trials, np.sum(mean + 1))

    def indexed(mean, n_trials):
        return [mean[trial] for trial in range(n_trials)]

    for model in (
        numbers(lambda mean, n_trials: mean + np.zeros(n_trials)),
        numbers(indexed, per_trial="mean"),
    ):
        problem = problem_of(model.vary(mean="block"), frame)
        assert simulated(problem, 1, 2)["y"].tolist() == [[1, 2, 1, 2]]
    for function in (looped, summed):
        with pytest.raises(UsageError, match=r"per_trial=\['mean'\]"):
            simulated(problem_of(numbers(function).vary(mean="block"), frame), 1, 2)
    by_session = problem_of(numbers(looped).vary(mean="half"), frame, session="half")
    assert simulated(by_session, 1, 2)["y"].tolist() == [[1, 1, 2, 2]]


def test_global_generators_follow_the_seed_and_are_left_as_they_were():
    def simulate(mean, n_trials):
        return stats.norm.rvs(mean, size=n_trials) + random.random()

    before = np.random.get_state()[1].copy(), random.getstate()  # noqa: NPY002
    first, again, other = (
        abcfit.simulate(numbers(simulate), trials=5, rng=seed)["y"] for seed in (1, 1, 2)
    )
    assert first.equals(again) and not first.equals(other)
    assert (np.random.get_state()[1] == before[0]).all()  # noqa: NPY002
    assert random.getstate() == before[1]


def test_a_generator_of_its_own_is_refused():
    own = np.random.default_rng(1)
    with pytest.raises(UsageError, match="two different results from one seed"):
        abcfit.simulate(numbers(lambda mean, n_trials: own.normal(mean, 1, n_trials)), trials=5)


def test_its_own_error_reaches_the_user_before_the_run(choice_data):
    calls = []

    def broken(stimulus, drift):
        calls.append(drift)
        return {}["typo"]

    with pytest.raises(KeyError, match="typo") as caught:
        abcfit.fit(abcfit.read(choice_data), choices(broken))
    shown = "".join(traceback.format_exception(caught.value))
    assert 'return {}["typo"]' in shown and "broken(drift=1.5" in shown
    assert len(calls) == 1


@pytest.mark.parametrize(
    ("output", "message"),
    [
        (lambda r, t: (r[1:], t), r"shape \(299,\) for response.*shape \(300,\)"),
        (lambda r, t: (r, 0.5), r"shape \(\) for rt.*shape \(300,\)"),
        (lambda r, t: np.column_stack([r, t]), r"shape \(300, 2\).*shape \(300,\)"),
        (lambda r, t: None, "returned None"),
        (lambda r, t: {"choice": r, "rt": t}, "returned choice, rt, but must return response, rt"),
        (lambda r, t: (np.where(r > 0, "up", "down"), t), "response as numbers"),
        (lambda r, t: (r > 0, t), r"the response 0.*-1 or \+1"),
        (lambda r, t: (r, 1000 * t), "Return seconds"),
    ],
)
def test_a_wrong_output_is_explained(choice_data, output, message):
    model = choices(lambda stimulus, drift, rng: output(*race(stimulus, drift, rng)))
    with pytest.raises(UsageError, match=message):
        abcfit.fit(abcfit.read(choice_data), model)


@pytest.mark.parametrize(
    ("function", "options", "message"),
    [
        (lambda stimulus, drfit: 0, {}, "Spell it alike"),
        (lambda stimulus, drift, rt: 0, {}, "what the participant did"),
        (lambda stimulus, drift, **rest: 0, {}, "by name"),
        (lambda stimulus, boundary: 0, {"parameters": {"boundary": 1}}, "another meaning"),
        (race, {"task": "forecast"}, "returns estimate"),
        (race, {"summaries": lambda stimulus: {}}, "at least one of response, rt"),
        (race, {"summaries": lambda rt, drift: {}}, "sees only data"),
        (race, {"summaries": lambda response, reward: {}}, "neither takes nor returns"),
        (race, {"log_likelihood": lambda response, reward: 0}, "neither takes nor returns"),
        (lambda outcome, drift: 0, {"returns": "estimate"}, "must take `timing`"),
        (race, {"distribution": race}, "both `distribution` and `scale`"),
        (race, {"distribution": race, "scale": "log-odds"}, "no scale 'log-odds'"),
        (race, {"task": abcfit.Task}, "an instance of your own"),
        (race, {"task": abcfit.Task()}, "must have a `name`"),
    ],
)
def test_a_wrong_definition_is_explained(function, options, message):
    with pytest.raises(UsageError, match=message):
        choices(function, **options)


def test_a_deadline_censors_simulations_and_otherwise_no_answer_fails_them(choice_data):
    model = choices(race).set(lapse=0, pace_sd=0)
    batch = simulated(problem_of(model.set(deadline=1), choice_data), 1, size=100)
    share = stats.gamma(3, scale=0.15).sf(0.7)
    assert np.isnan(batch["rt"]).mean() == pytest.approx(share, abs=4 * np.sqrt(share / 30_000))
    assert np.nanmax(batch["rt"]) <= 1
    assert (np.isnan(batch["rt"]) == np.isnan(batch["response"])).all()

    def stalls(stimulus, drift, rng):
        response, rt = race(stimulus, drift, rng)
        rt[7] = np.inf if drift > 2 else rt[7]
        return response, rt

    problem = problem_of(choices(stalls).set(lapse=0, pace_sd=0, deadline="none"), choice_data)
    fine, failed = problem.statistics(np.array([[1.0], [2.5]]), np.random.default_rng(0))
    assert np.isfinite(fine).any() and np.isnan(failed).all()


def test_a_choice_model_lapses_as_the_built_in_ones_do(choice_data):
    model = choices(lambda stimulus, drift: (1 + 0 * stimulus, drift + 0 * stimulus))
    batch = simulated(problem_of(model.set(lapse=0.1, pace_sd=0), choice_data), 1, size=100)
    assert (batch["response"] == -1).mean() == pytest.approx(0.05, abs=4 * np.sqrt(0.05 / 30_000))


def test_a_summary_sees_the_same_trials_of_data_and_simulations():
    model = numbers(lambda x, mean: x + mean, summaries=lambda y, x: {"y": y.sum(), "x": x.sum()})
    problem = problem_of(model, {"x": [1, 2, 4], "y": [10, None, 30]})
    assert problem.observed.tolist() == [40, 5]
    assert problem.statistics(np.array([[0.5]]), np.random.default_rng(0)).tolist() == [[6, 5]]


def test_a_likelihood_may_not_carry_a_missed_trial_forward_or_ignore_a_deadline(choice_data):
    model = numbers(lambda x, mean: x + mean, log_likelihood=lambda y, mean: -np.cumsum(y - mean))
    with pytest.raises(UsageError, match="missed trial"):
        tried(model, {"x": [1, 2, 4], "y": [10, None, 30]})
    timed = choices(race, log_likelihood=lambda rt, drift: -drift * rt).set(deadline=1)
    with pytest.raises(abcfit.FitError, match="take `deadline`"):
        abcfit.fit(abcfit.read(choice_data), timed, progress=False)


def test_a_likelihood_must_score_a_trial_that_has_only_some_responses():
    model = numbers(
        lambda x, mean: (x, x), returns=["y", "won"], log_likelihood=lambda y, won, mean: -y * won
    )
    with pytest.raises(UsageError, match="trial 2 has a won but no y"):
        tried(model, {"x": [1, 2, 4], "y": [10, None, 30], "won": [1, 0, 1]})


def forecaster(outcome, timing, mean, rng):
    shares = (np.cumsum(outcome) + 1 - outcome * (timing == "before")) / np.arange(
        3, len(outcome) + 3
    )
    return np.clip(shares + rng.normal(mean, 0.01, len(outcome)), 0.01, 0.99)


def anchored(stimulus, boundary, mean, rng):
    return *race(stimulus, 1, rng), boundary + rng.normal(stimulus + mean)


def produced(stimulus, level, mean, rng):
    centre = rng.normal(stimulus + mean)
    return centre - level, centre + level


@pytest.mark.parametrize(
    ("task", "returns", "function"),
    [
        ("forecast", "estimate", forecaster),
        ("anchor", ["response", "rt", "estimate"], anchored),
        ("estimate", "estimate", lambda stimulus, mean, rng: rng.normal(stimulus + mean)),
        ("judgment", "estimate", lambda query, mean, rng: rng.random(len(query))),
        ("interval production", ["lower", "upper"], produced),
        ("interval evaluation", "estimate", lambda lower, mean, rng: rng.random(len(lower))),
        ("numeric", "response", lambda n_trials, mean, rng: rng.integers(3, size=n_trials)),
    ],
)
def test_the_task_follows_from_the_roles(task, returns, function):
    model = numbers(function, returns=returns)
    assert model.task.name == task
    problem = problem_of(model, abcfit.simulate(model, trials=300, rng=1))
    statistics = problem.statistics(np.zeros((2, 1)), np.random.default_rng(0))
    assert np.isfinite(statistics[:, np.isfinite(problem.observed)]).mean() > 0.9
