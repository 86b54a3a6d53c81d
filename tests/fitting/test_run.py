"""Whole fits of the ABS, from Python and from the command line."""

import shlex

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner

import abcfit
from abcfit.cli import main
from abcfit.core.rng import seed_from
from abcfit.fitting.demo import TRUTH
from abcfit.inference import weighted

MODEL = abcfit.model("abs-choice")
SMALL = "--model abs-choice --particles 200 --max-simulations 8000 --quiet"


def run(command):
    return CliRunner().invoke(main, shlex.split(command), catch_exceptions=False)


def errors_in_sds(result, truth):
    """How far the truth is from each posterior mean. For calibrated fits, a standard normal."""
    names = [name for name in truth if name in result.draws]
    draws = result.draws[names].to_numpy()
    mean, covariance = weighted.moments(draws, result.draws["weight"].to_numpy())
    return pd.Series((mean - [truth[name] for name in names]) / np.sqrt(np.diag(covariance)), names)


@pytest.fixture
def study(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    parts = [abcfit.simulate(MODEL, trials=150, rng=n).assign(participant=f"00{n}") for n in (1, 2)]
    table = pd.concat(parts, ignore_index=True)
    table.to_csv("study.csv", index=False)
    return table


def test_the_demo_recovers_its_truth_despite_lapses_and_drift(tmp_path):
    done = run(f"demo --seed 1 --out {tmp_path / 'demo'}")
    result = abcfit.load(tmp_path / "demo")
    assert done.exit_code == 0
    assert "truth" in done.stdout
    assert "simulations" in done.stderr
    assert result.run["simulated"]
    assert errors_in_sds(result, TRUTH).abs().max() < 4
    width = result.estimates.set_index("parameter").eval("upper - lower")
    assert width["discriminability"] < 5 / 5  # a fifth of the prior
    assert width["nondecision"] < 0.8 / 5


def test_estimates_are_unbiased_when_trials_time_out():
    table = abcfit.simulate(MODEL.set(**TRUTH, deadline=0.8), trials=1000, rng=2)
    assert 0.1 < table["rt"].isna().mean() < 0.25
    result = abcfit.fit(abcfit.read(table, confidence=""), MODEL, rng=2, progress=False)
    assert errors_in_sds(result, TRUTH).abs().max() < 4


def test_sequential_effects_that_the_model_lacks_are_flagged_and_do_not_steer():
    table = abcfit.simulate(MODEL.set(**TRUTH), trials=1000, rng=3)
    # The same trials in another order: errors come first, and nothing else changes.
    correct = table["response"] == table["stimulus"]
    table = table.iloc[np.lexsort([np.random.default_rng(3).random(1000), correct])]
    model = MODEL.set(pace_sd=TRUTH["pace_sd"])
    result = abcfit.fit(abcfit.read(table, confidence=""), model, rng=3, progress=False)
    history = result.checks[result.checks["statistic"].str.contains("side after")]
    assert history["flagged"].any()
    assert not history["used"].any()
    assert errors_in_sds(result, TRUTH).abs().max() < 4
    assert result.run["fits"][0]["trust"] != "good"


def test_one_seed_gives_the_same_files_on_1_and_2_workers(study, tmp_path):
    saved = []
    for workers in (1, 2):
        assert not run(
            f"fit study.csv {SMALL} --seed 5 --workers {workers} --out {workers}"
        ).exit_code
        folder = tmp_path / str(workers)
        saved.append({p.relative_to(folder): p.read_bytes() for p in folder.rglob("*.*")})
    assert len(saved[0]) == 16
    assert saved[0] == saved[1]

    run(f"fit study.csv {SMALL} --seed 5 --participant 002 --out alone")
    together = abcfit.load("1").estimates.query("participant == '002'").reset_index(drop=True)
    pd.testing.assert_frame_equal(abcfit.load("alone").estimates, together)


def test_one_participants_failure_spares_the_others(study):
    study.iloc[:160].to_csv("study.csv", index=False)
    done = run(f"fit study.csv {SMALL} --out fit")
    result = abcfit.load("fit")
    assert done.exit_code == 1
    assert "002: Only 10 trials" in done.stderr
    assert set(result.estimates["participant"]) == {"001"}


@pytest.mark.parametrize(
    ("spoil", "options", "message"),
    [
        (lambda table: table.drop(columns="rt"), "", "--column"),
        (lambda table: table.assign(rt=1000 * table["rt"]), "", "--rt-unit ms"),
        (lambda table: table.assign(response=["a", "b", "c"] * 100), "", "--label"),
        (lambda table: table.iloc[:0], "", "study.csv"),
        (lambda table: table.iloc[:12], "", "a fit needs 30"),
        (lambda table: table, "--set threshold=1", "at least 2"),
        (lambda table: table, "--vary threshold=cue", "cue"),
    ],
)
def test_bad_input_gets_one_message_and_writes_nothing(study, tmp_path, spoil, options, message):
    spoil(study).to_csv("study.csv", index=False)
    done = run(f"fit study.csv --model abs-choice {options} --out fit")
    assert (done.exit_code, done.stdout) == (2, "")
    assert message in done.stderr
    assert [path.name for path in tmp_path.iterdir()] == ["study.csv"]


def test_unseeded_runs_differ_and_record_the_seed_that_repeats_them():
    tables = [abcfit.simulate(MODEL, trials=20) for _ in range(20)]
    assert len({tuple(table["rt"]) for table in tables}) == 20
    assert tables[3].equals(abcfit.simulate(MODEL, trials=20, rng=tables[3].attrs["seed"]))
    assert seed_from(np.random.default_rng(1)) == seed_from(np.random.default_rng(1))
