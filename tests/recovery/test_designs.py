from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import abcfit
from abcfit.core.dry_run import require_independence
from abcfit.core.rng import Streams
from abcfit.recovery.designs import Binder
from abcfit.tasks.study import Study

from .readings import MODEL, read_off, recovered

DDM = abcfit.model("ddm")


def binder(model, measures=(), seed=1):
    return Binder({"m": model}, abcfit.ABC(), measures, Streams(seed))


def another(template):
    """A typical simulated participant on the template."""
    values = template.from_latent(np.zeros((1, len(template.free))))
    batch = template.simulate(values, np.random.default_rng(2))
    return template.with_responses("new", {role: rows[0] for role, rows in batch.items()})


def missing(problem, role):
    return np.isnan(problem.trials.responses[role])


def test_missed_and_unrated_trials_are_masked_as_in_the_users_data():
    frame = abcfit.simulate(DDM, trials=200, rng=1)
    frame.loc[::9, ["response", "rt"]] = np.nan
    frame.loc[::2, "confidence"] = np.nan
    template = binder(DDM).given(abcfit.read(frame), []).templates[0]["m"]
    new = another(template)
    assert np.array_equal(missing(new, "rt"), frame["rt"].isna())
    assert np.array_equal(missing(new, "confidence"), frame["confidence"].isna() | frame.rt.isna())
    assert not np.any(new.trials.responses["rt"] == template.trials.responses["rt"])
    assert not np.array_equal(new.observed, template.observed, equal_nan=True)


def test_timeouts_are_the_simulated_participants_own():
    model = DDM.set(deadline=0.9)
    frame = abcfit.simulate(model, trials=300, rng=1)
    template = binder(model).given(abcfit.read(frame), []).templates[0]["m"]
    new = another(template)
    assert (missing(template, "rt") & ~missing(new, "rt")).any()
    assert (~missing(template, "rt") & missing(new, "rt")).any()
    assert np.nanmax(new.trials.responses["rt"]) <= 0.9


def test_forecasts_are_scored_on_their_own_adjustments_as_a_file_of_them_would_be():
    model = abcfit.model("delta-rule").set(timing="before")
    frame = abcfit.simulate(model.set(hold=0.6), trials=200, rng=1)
    frame.loc[5::17, "estimate"] = np.nan
    template = binder(model).given(abcfit.read(frame), []).templates[0]["m"]
    new = another(template)
    table = abcfit.read(frame.assign(estimate=new.trials.responses["estimate"]))
    assert np.array_equal(new.trials.scored, Study.of(table, model).problem("1").trials.scored)
    assert not np.array_equal(new.trials.scored, template.trials.scored)


def test_optional_measures_are_recorded_only_on_request():
    plain, rated = (binder(DDM, m).generated([60]).templates[0]["m"] for m in ([], ["confidence"]))
    assert list(plain.trials.responses) == ["response", "rt"]
    assert {f.name for f in rated.free} - {f.name for f in plain.free} == {"postdecision"}


def test_a_generated_design_never_gets_a_deadline_from_its_stand_in():
    uniform_times = DDM.set(nondecision_range=50)
    template = binder(uniform_times).generated([1000]).templates[0]["m"]
    assert np.isinf(template.trials.settings["deadline"]).all()
    assert template.model == uniform_times


@pytest.mark.parametrize("answered", [True, False])
def test_the_participant_of_median_length_gives_their_first_trials(answered):
    lengths = {"a": 30, "b": 10, "c": 20}
    frame = pd.concat(
        pd.DataFrame({"participant": name, "stimulus": np.arange(size) + size, "estimate": 0.5})
        for name, size in lengths.items()
    )
    table = abcfit.read(frame.iloc[:, : 2 + answered].reset_index(drop=True))
    designs = binder(MODEL).given(table, [5, 20])
    assert designs.templates[0]["m"].trials.design["stimulus"].tolist() == [20, 21, 22, 23, 24]
    assert any("participant c's" in note for note in designs.notes)
    with pytest.raises(abcfit.UsageError, match="has 20 trials"):
        binder(MODEL).given(table, [21])


def test_a_simulator_that_reads_the_responses_is_refused():
    def leaking(trials, values, rng):
        seen = trials.responses.get("estimate", 0)
        return {"estimate": read_off(trials, values, rng)["estimate"] + 0.1 * seen}

    with pytest.raises(abcfit.UsageError, match="shown other responses"):
        recovered(replace(MODEL, simulator=leaking))


@pytest.mark.parametrize(
    ("model", "options", "message"),
    [
        (MODEL, {"trials": None}, "Give a design"),
        (MODEL, {"trials": 2.5}, "trials must be"),
        (MODEL, {"datasets": 1}, "datasets must be"),
        (MODEL, {"measures": "confidence"}, "no optional measure"),
        (MODEL.set(mean=0, idle=1), {}, "nothing to recover"),
        (MODEL.share("mean"), {}, r"Drop model\.share"),
        (DDM, {"trials": 10}, "a fit needs 30"),
    ],
)
def test_mistakes_are_explained(model, options, message):
    with pytest.raises(abcfit.UsageError, match=message):
        recovered(model, **options)


@pytest.mark.slow
@pytest.mark.parametrize("model", abcfit.models(), ids=lambda model: model.name)
def test_every_model_binds_and_its_data_sets_can_share_simulations(model):
    template = binder(model).generated([120]).templates[0]["m"]
    require_independence(template)
    new = another(template)
    assert np.isfinite(new.observed).mean() > 0.5
    assert new.with_trials(new.trials).fingerprint == template.fingerprint
