"""A task that abcfit does not know goes through every verb."""

import numpy as np
import pandas as pd
import pytest

import abcfit

from ..support.harness import RUNNING, through_every_verb


class Pointing(abcfit.Task):
    """People point at a target, on a screen that records whole steps."""

    name, reads, writes = "pointing", ("target",), ("landing",)
    settings = (abcfit.Setting("step", "the screen's grain", 0.25, abcfit.Range(0, 1)),)

    def generate(self, trials, settings, rng):
        return pd.DataFrame({"target": rng.choice([-5, 0, 5], trials)})

    def observe(self, batch, trials, nuisance, rng):
        step = trials.settings["step"]
        batch["landing"][:] = step * np.round(batch["landing"] / step)
        super().observe(batch, trials, nuisance, rng)

    def statistics(self, trials):
        def compute(responses):
            errors = (responses["landing"] - trials.design["target"])[:, trials.scored]
            return np.column_stack([errors.mean(axis=1), errors.std(axis=1)])

        names = ("mean error", "SD of errors")
        return abcfit.Summary(tuple(abcfit.Statistic(n, measure="errors") for n in names), compute)

    def gaps(self, checks):
        return [abcfit.Gap.largest("the errors' mean and SD", checks, limit=0.5)]


class Bare(abcfit.Task):
    name, writes = "bare", ("landing",)


PARAMETERS = [
    abcfit.Parameter("bias", "how far to the right people land", 0.0, "uniform(-3, 3)"),
    abcfit.Parameter("sd", "their scatter", 1.0),
]


@abcfit.define_model(returns="landing", parameters=PARAMETERS, task=Pointing(), batched=True)
def aim(target, bias, sd, n_simulations, rng):
    return rng.normal(target + bias, sd, (n_simulations, len(target)))


def log_density(landing, bias, sd):
    return -0.5 * ((landing - bias) / sd) ** 2 - np.log(sd * np.sqrt(2 * np.pi))


@abcfit.define_model(
    returns="landing", parameters=PARAMETERS, task=Bare(), log_likelihood=log_density
)
def scatter(n_trials, bias, sd, rng):
    return rng.normal(bias, sd, n_trials)


def test_a_new_task_needs_no_change_to_abcfit(tmp_path):
    method = abcfit.ABC(particles=100, max_simulations=6000)
    fit = through_every_verb(aim.set(bias=1), aim, aim.set(sd=3), method, tmp_path)["fit"]
    assert fit.run["task"] == "pointing"
    assert set(fit.checks["statistic"]) == {"mean error", "SD of errors"}
    gaps = {one["subject"] for fit in fit.run["fits"] for one in fit["findings"]}
    assert any("the errors' mean and SD" in subject for subject in gaps)


def test_a_task_needs_only_a_name_and_its_responses(tmp_path):
    method = abcfit.MLE(bootstrap=100)
    results = through_every_verb(scatter.set(bias=1), scatter, scatter.set(sd=3), method, tmp_path)
    assert results["fit"].run["task"] == "bare"


def test_the_task_records_what_any_of_its_models_does():
    table = abcfit.simulate(aim.set(step=1), trials=50, rng=1)
    assert (table["landing"] % 1 == 0).all()
    errors = table["landing"] - table["target"]
    found = abcfit.summarise(abcfit.read(table), aim)["value"]
    np.testing.assert_allclose(found, [errors.mean(), errors.std(ddof=0)])


def test_its_columns_are_checked_and_its_models_meet_no_other_tasks():
    table = abcfit.simulate(aim, trials=50, rng=1)
    with pytest.raises(abcfit.DataError, match="needs a column 'target'"):
        abcfit.fit(abcfit.read(table.drop(columns="target")), aim, **RUNNING)
    with pytest.raises(abcfit.UsageError, match="of different tasks"):
        abcfit.compare(abcfit.read(table), [aim, scatter], **RUNNING)
