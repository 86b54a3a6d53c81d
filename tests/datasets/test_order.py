"""Rows that were sorted are put back in order or refused, and real orders are left alone."""

import re

import numpy as np
import pandas as pd
import pytest

import abcfit
from abcfit.datasets import DataError, read
from abcfit.messages import option
from abcfit.tasks.study import Study

N = 120


def choices(seed=0, people=2):
    rng, size = np.random.default_rng(seed), N * people
    stimulus = rng.choice([-1, 1], size)
    response = stimulus * rng.choice([1, -1], size, p=[0.8, 0.2])
    return pd.DataFrame(
        {
            "participant": np.repeat([f"p{n}" for n in range(people)], N),
            "condition": rng.choice(["speed", "accuracy"], size),
            "stimulus": stimulus,
            "response": response,
            "correct": stimulus == response,
            "rt": rng.lognormal(-0.5, 0.4, size).round(3),
            "confidence": rng.integers(1, 6, size),
        }
    )


def magnitudes():
    rng = np.random.default_rng(0)
    stimulus = rng.integers(20, 60, N)
    return pd.DataFrame({"stimulus": stimulus, "estimate": stimulus + rng.integers(-9, 10, N)})


def forecasts(chance=0.5):
    outcome = pd.Series(np.random.default_rng(0).binomial(1, chance, N))
    return pd.DataFrame({"outcome": outcome, "estimate": outcome.ewm(alpha=0.2).mean()})


def alternatives():
    rng = np.random.default_rng(0)
    stimulus = rng.integers(1, 4, N)
    response = np.where(rng.random(N) < 0.7, stimulus, rng.integers(1, 4, N))
    return pd.DataFrame({"stimulus": stimulus, "response": response, "rt": rng.uniform(0.3, 1, N)})


def intervals():
    frame = magnitudes()
    bounds = {"lower": frame["estimate"] - 5, "upper": frame.pop("estimate") + 5}
    return frame.assign(level=0.9, **bounds)


def problems(frame, model="ddm", **options):
    return Study.of(read(frame, **options), abcfit.model(model)).coding.problems


def assert_same_trials(frame, original, **options):
    table, expected = read(frame, **options), read(original, mask=options.get("mask", ()))
    pd.testing.assert_frame_equal(table.frame, expected.frame)
    assert table.digest == expected.digest
    assert "put in that order" in table.information[-1]


COUNT = np.tile(np.arange(N), 2)
ITEMS = np.tile(np.random.default_rng(1).permutation(N), 2)
COUNTERS = [
    {"trials.thisN": COUNT},
    {"trial_index": 3 * COUNT + 2, "trials.thisIndex": ITEMS},
    {"Block": COUNT // 30, "trial": COUNT % 30},
    {"session": [f"day{9 + n // 60}" for n in COUNT], "trial": COUNT % 60},
]


@pytest.mark.parametrize("counter", COUNTERS)
@pytest.mark.parametrize("by", [["stimulus"], ["condition"], ["rt"], ["condition", "rt"]])
def test_a_counter_restores_the_order_with_its_masks(counter, by):
    original = choices().assign(**counter)
    shuffled = original.sort_values(["participant", *by], kind="stable")
    assert_same_trials(shuffled, original, mask="rt>1")
    assert not problems(shuffled)


def test_restored_trials_keep_their_places_in_the_source():
    original = choices().assign(trial=COUNT)
    table = read(original.sort_values("rt")).select("p1")
    assert list(table.places) == [f"DataFrame, index {row}" for row in range(N, 2 * N)]


@pytest.mark.parametrize("counter", [{"Durchgang": COUNT}, {"block": COUNT // 30, "n": COUNT % 30}])
def test_a_counter_of_any_name_is_noticed_and_the_remedy_restores_the_order(counter):
    original = choices().assign(**counter)
    shuffled = original.sort_values(["participant", "condition"], kind="stable")
    with pytest.raises(DataError, match=re.escape(option("order", *counter))):
        problems(shuffled)
    assert_same_trials(shuffled, original, order=list(counter))
    assert not problems(shuffled, order=list(counter))


@pytest.mark.parametrize(
    "counter", [{"trial": COUNT % 30}, {"trial": COUNT, "trials.thisN": COUNT[::-1]}]
)
def test_counters_that_do_not_settle_the_order_are_refused(counter):
    with pytest.raises(DataError, match="steps back"):
        problems(choices().assign(**counter).sort_values("condition", kind="stable"))


def test_a_stated_order_must_give_every_trial_a_place_of_its_own():
    with pytest.raises(DataError, match=r'order=\["block", "trial"\]'):
        read(choices().assign(trial=COUNT % 30), order="trial")


def test_a_shuffled_count_with_no_sign_of_a_sort_could_number_the_items():
    frame = choices(people=1).assign(trial=ITEMS[:N])
    with pytest.raises(DataError, match='order="as-is"'):
        problems(frame)
    assert list(read(frame, order="as-is").frame["rt"]) == list(frame["rt"])
    assert not problems(frame.assign(trial_index=range(N)))


@pytest.mark.parametrize(
    ("frame", "model", "by"),
    [
        *((choices(), "ddm", [by]) for by in ("stimulus", "response", "confidence", "correct")),
        (choices(), "ddm", ["condition", "stimulus"]),
        (choices(), "ddm", ["participant", "condition", "rt"]),
        (alternatives(), "abs-choice:multi", ["stimulus"]),
        (magnitudes(), "abs-estimate", ["stimulus"]),
        (magnitudes(), "abs-estimate", ["estimate"]),
        (intervals(), "abs-interval", ["lower"]),
        (forecasts(), "delta-rule", ["outcome"]),
    ],
)
@pytest.mark.parametrize("ascending", [True, False])
def test_with_no_counter_a_sort_shows_in_the_data(frame, model, by, ascending):
    shuffled = frame.sort_values(by, ascending=ascending)
    with pytest.raises(DataError, match=f"sorted by column '{by[-1]}'"):
        problems(shuffled, model)
    assert not problems(shuffled, model, order="as-is")


def test_rows_that_were_numbered_after_a_sort_by_rt_are_refused():
    with pytest.raises(DataError, match="sorted by column 'rt'"):
        problems(choices(people=1).sort_values("rt").assign(trial=range(N)))


def test_one_sorted_participant_fails_alone():
    frame = choices(people=3)
    assert list(problems(pd.concat([frame[:N].sort_values("rt"), frame[N:]]))) == ["p0"]


def with_stimulus(stimulus):
    noise = np.random.default_rng(0).normal(0, 0.5, N)
    response = np.where(stimulus + noise > 0, 1, -1)
    return choices(people=1).filter(["rt"]).assign(stimulus=stimulus, response=response)


@pytest.mark.parametrize(
    ("frame", "model"),
    [
        *((choices(seed), "ddm") for seed in range(3)),
        (choices().assign(condition=COUNT // 60, item=ITEMS), "ddm"),
        (choices().assign(block=1 - COUNT // 60, trial=COUNT % 60), "ddm"),
        (choices().assign(intensity=1 + COUNT // 30, onset=COUNT % 30 * 1500 + COUNT), "ddm"),
        (with_stimulus(np.linspace(-9, 9, N)), "ddm"),
        (with_stimulus(np.tile(np.arange(-6, 6), 10)).assign(sweep=COUNT[:N] // 12), "ddm"),
        (with_stimulus(np.repeat([-1, 1], N // 2)).assign(trial=range(N)), "ddm"),
        (magnitudes().assign(stimulus=40), "abs-estimate"),
        (magnitudes().assign(stimulus=np.repeat([20, 30, 50], [30, 50, 40])), "abs-estimate"),
        (pd.DataFrame({"stimulus": range(1, N), "estimate": range(2, N + 1)}), "abs-estimate"),
        (forecasts(), "delta-rule"),
        (forecasts(chance=0.05), "delta-rule"),
        (forecasts(chance=1).assign(estimate=1 - 0.5 * 0.98 ** COUNT[:N]), "delta-rule"),
    ],
)
def test_random_blocked_and_ascending_designs_are_left_alone(frame, model):
    table = read(frame)
    assert not table.notes
    assert not table.information
    assert not problems(frame, model)


def test_a_design_to_simulate_may_be_in_any_order():
    design = read(choices().filter(["stimulus"]).sort_values("stimulus"))
    assert not Study.of(design, abcfit.model("ddm"), with_responses=False).coding.problems


def test_an_interleaved_condition_is_masked_and_not_left_out():
    frame = choices()
    with pytest.raises(DataError, match="mask="):
        problems(frame, where="condition=speed")
    study = Study.of(read(frame, mask="condition!=speed"), abcfit.model("ddm"))
    assert study.problem("p0").trials.scored.sum() == (frame["condition"][:N] == "speed").sum()
    assert not problems(frame.assign(condition=COUNT // 30 % 2), where="condition=1")
