"""Rewards that the real choices earned, against columns that an experiment fixes."""

import numpy as np
import pandas as pd
import pytest
from scipy import special

import abcfit
from abcfit import UsageError, define_model
from abcfit.execution import runs
from abcfit.tasks.study import Study

PRIORS = {"rate": "uniform(0, 1)", "gain": "uniform(0, 8)"}


def learner(trials, pay, rate, gain, rng, arms=2):
    values, (choice, reward) = np.full(arms, 0.5), np.zeros((2, trials))
    for trial, noise in enumerate(rng.gumbel(size=(trials, arms))):
        choice[trial] = arm = (gain * values + noise).argmax()
        reward[trial] = pay(trial, arm)
        values[arm] += rate * (reward[trial] - values[arm])
    return choice, reward


def paid_as_observed(reward, rate, gain, rng):
    return learner(len(reward), lambda trial, arm: reward[trial], rate, gain, rng)[0]


def four_paid_as_observed(reward, rate, gain, rng):
    return learner(len(reward), lambda trial, arm: reward[trial], rate, gain, rng, arms=4)[0]


def paid_by_schedule(left, right, rate, gain, rng):
    return learner(len(left), lambda trial, arm: (left, right)[arm][trial], rate, gain, rng)[0]


def categoriser(colour, shape, category, rate, gain, rng):
    beliefs, choice = np.full((2, 2), 0.5), np.zeros(len(category))
    for trial, noise in enumerate(rng.logistic(size=len(category))):
        cell = int(colour[trial]), int(shape[trial])
        choice[trial] = gain * (2 * beliefs[cell] - 1) > noise
        beliefs[cell] += rate * (category[trial] - beliefs[cell])
    return choice


def predictor(light, rate, gain, rng):
    return categoriser(0 * light, 0 * light, light, rate, gain, rng)


def adapting(offer, rate, gain, rng):
    reference = rate * np.append(0, offer[:-1])
    return rng.random(len(offer)) < special.expit(gain * (offer - reference))


def bandit(chances, arms=2):
    def person(rng, trials):
        order = rng.permutation(arms)

        def pay(trial, arm):
            return rng.random() < chances(trial)[order[arm]]

        choice, reward = learner(trials, pay, 0.3, 3, rng, arms)
        return {"choice": choice, "reward": reward}

    return person


def playing(simulate, columns):
    def person(rng, trials):
        design = columns(rng, trials)
        return design | {"choice": simulate(**design, rate=0.3, gain=4, rng=rng) * 1}

    return person


def drifting(rng, trials):
    chances = np.repeat(rng.choice([0.1, 0.9], trials), rng.geometric(0.05, trials))[:trials]
    return (rng.random(trials) < chances) * 1


def exclusive_or(rng, trials):
    colour, shape = rng.integers(2, size=(2, trials))
    return {"colour": colour, "shape": shape, "category": colour ^ shape}


EARNED = {
    "steady": (paid_as_observed, bandit(lambda trial: (0.7, 0.3))),
    "reversing": (paid_as_observed, bandit(lambda trial: np.roll((0.8, 0.2), trial // 25))),
    "four arms": (four_paid_as_observed, bandit(lambda trial: (0.8, 0.6, 0.4, 0.2), arms=4)),
}
FIXED = {
    name: (simulate, playing(simulate, columns))
    for name, simulate, columns in [
        ("stimulus", adapting, lambda rng, n: {"offer": rng.normal(size=n)}),
        ("prediction", predictor, lambda rng, n: {"light": drifting(rng, n)}),
        ("categories", categoriser, exclusive_or),
        (
            "both arms",
            paid_by_schedule,
            lambda rng, n: {"left": drifting(rng, n), "right": drifting(rng, n)},
        ),
    ]
}


def bound(simulate, person, people=5, trials=100, seed=1, **options):
    rng = np.random.default_rng(seed)
    tables = [pd.DataFrame(person(rng, trials)).assign(participant=n) for n in range(people)]
    model = define_model(returns="choice", parameters=PRIORS, **options)(simulate)
    return runs.bind(Study.of(abcfit.read(pd.concat(tables)), model))[0]


@pytest.mark.parametrize("task", EARNED)
@pytest.mark.parametrize(("people", "trials"), [(1, 25), (5, 100)])
def test_the_rewards_of_the_real_choices_are_refused(task, people, trials):
    with pytest.raises(UsageError, match="make its own reward"):
        bound(*EARNED[task], people, trials)


@pytest.mark.parametrize("task", FIXED)
def test_what_the_experiment_fixed_is_accepted(task):
    assert len(bound(*FIXED[task])) == 5


def test_rigged_rewards_pass_once_the_data_show_it_or_they_are_declared():
    rigged = playing(paid_as_observed, lambda rng, n: {"reward": drifting(rng, n)})
    assert len(bound(paid_as_observed, rigged, people=30, trials=150)) == 30
    with pytest.raises(UsageError, match="cannot rule out"):
        bound(paid_as_observed, rigged, people=1)
    assert bound(paid_as_observed, rigged, people=1, design="reward")


def test_a_column_that_people_foresaw_by_an_unrecorded_cue_can_be_declared():
    def cued(rng, trials):
        light = drifting(rng, trials)
        return {"light": light, "choice": light ^ (rng.random(trials) < 0.2)}

    with pytest.raises(UsageError, match=r"design=\['light'\]"):
        bound(predictor, cued)
    assert len(bound(predictor, cued, design=["light"])) == 5


def test_only_a_column_can_be_declared():
    with pytest.raises(UsageError, match="design names rate"):
        define_model(returns="choice", parameters=PRIORS, design="rate")(predictor)
