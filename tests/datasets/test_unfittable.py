"""Participants whose answers are reversed or never vary, and files that are passed over."""

import numpy as np
import pandas as pd
import pytest

import abcfit
from abcfit.datasets import read
from abcfit.tasks.study import Study

TASKS = ["ddm", "abs-choice:multi"]


def person(name, model, correct):
    """Sixty trials, of which exactly `correct` in twenty are right for each stimulus."""
    values = np.array([-1, 1] if model == "ddm" else [1, 2, 3])
    stimulus = np.repeat(values, 60 // len(values))
    right = np.arange(60) % (60 // len(values)) < correct * 3 / len(values)
    frame = pd.DataFrame(
        {
            "participant": name,
            "stimulus": stimulus,
            "response": np.where(right, stimulus, stimulus[::-1]),
            "rt": np.random.default_rng(0).uniform(0.3, 1, 60),
        }
    )
    return frame.sample(frac=1, random_state=0)


def problems(people, model, **options):
    return Study.of(read(pd.concat(people), **options), abcfit.model(model)).coding.problems


@pytest.mark.parametrize("model", TASKS)
def test_a_cohort_that_does_the_task_shows_up_reversed_keys_in_short_data(model):
    suspect = person("suspect", model, 7)
    able = [person(name, model, 17) for name in "ab"]
    found = problems([*able, person("guesser", model, 10), suspect], model)
    assert list(found) == ["suspect"]
    assert "labels=" in found["suspect"]
    assert not problems([*(person(name, model, 10) for name in "ab"), suspect], model)


def test_stated_keys_fit_the_reversed_participant():
    people = [person("a", "ddm", 17), person("b", "ddm", 6)]
    table = read(pd.concat(people), labels={"1": "lower"}).select("b")
    trials = Study.of(table, abcfit.model("ddm")).problem("b").trials
    assert np.mean(trials.responses["response"] == trials.design["stimulus"]) == 0.7


@pytest.mark.parametrize("model", TASKS)
@pytest.mark.parametrize(
    ("change", "remedy"),
    [
        ({"response": 1}, 'response="NAME"'),
        ({"rt": 0.5}, 'rt="NAME"'),
        ({"rt": [0.5, 0.501] * 29 + [0.4, 0.7]}, 'rt="NAME"'),
    ],
)
def test_a_response_or_time_that_never_varies_is_named(model, change, remedy):
    found = problems([person("a", model, 17), person("b", model, 17).assign(**change)], model)
    assert list(found) == ["b"]
    assert remedy in found["b"]


def test_a_file_that_was_not_read_is_counted_but_not_named(tmp_path):
    person("a", "ddm", 17).to_csv(tmp_path / "a.csv", index=False)
    (tmp_path / "consent_Jane_Doe.pdf").touch()
    (tmp_path / "Jane's scans").mkdir()
    table = read(tmp_path)
    assert "2 other items" in table.notes[0]
    assert "Jane" not in repr((table.notes, table.information, table.sources, table.options))
