"""A trial-wise formula, for single people, in every verb that takes a model."""

import io
import shlex

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner

import abcfit
from abcfit.cli import main
from abcfit.comparison.candidates import bind_all, labelled
from abcfit.reports.methods import methods_paragraph
from abcfit.reports.repeating import repeat
from abcfit.reports.result import ReportedResult

from ..support.studies import MODEL, OF_THETA, RUN, trials

SLOPED = MODEL.regress(sigma="block + theta")
QUICK = abcfit.MLE(bootstrap=0, check=False)
SETTINGS = "--set timing=before --set persistence=0 --set responsiveness=0"


@pytest.fixture(autouse=True)
def in_the_folder_of_the_data(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    trials(4, 400).to_csv("study.csv", index=False)


@pytest.fixture
def one():
    return abcfit.read("study.csv").select("001")


def run(command):
    done = CliRunner().invoke(main, shlex.split(command), catch_exceptions=False)
    assert done.exit_code == 0, done.output
    return done.stdout


def test_simulate_gives_the_slope_that_was_set():
    values = "--set hold=0 --set sigma=0.2 --set sigma:theta=0.4 --regress 'sigma ~ theta'"
    for seed in (1, 2):
        given = f"--design study.csv {SETTINGS} {values} --seed {seed}"
        run(f"simulate --model delta-rule {given} --out {seed}.csv")
    first, second = pd.read_csv("1.csv"), pd.read_csv("2.csv")
    # Two runs differ by noise alone, and the log of a normal's size has an SD of 1.11.
    noise = (np.log(np.abs(first["estimate"] - second["estimate"]).replace(0, np.nan))).dropna()
    slope = np.polyfit(first["theta"][noise.index], noise, 1)[0]
    assert slope == pytest.approx(0.4, abs=4 * 1.2 / np.sqrt(len(noise)))


@pytest.mark.parametrize(
    "method", [abcfit.MLE(100, resample="trials"), abcfit.MCMC(), abcfit.ABC(particles=200)]
)
def test_fit_finds_the_slope(one, method):
    result = abcfit.fit(one, SLOPED, method, **RUN)
    row = result.estimates.set_index("parameter").loc["sigma:theta"]
    assert abs(row["estimate"] - OF_THETA) < row["upper"] - row["lower"]  # four SDs
    assert row["lower"] > 0
    assert "sigma followed the formula “block + theta”" in methods_paragraph(result)
    assert abcfit.load(result.save("fit")) == result


def test_the_command_repeats_a_fit_with_a_fixed_slope(one, monkeypatch):
    monkeypatch.setattr(ReportedResult, "render_report", lambda result: {})
    model = SLOPED.set(**{"sigma:block[hard]": 0.5}).prior(**{"sigma:theta": "uniform(-1, 1)"})
    result = abcfit.fit(one, model, abcfit.MLE(bootstrap=0), **RUN)
    run(repeat(result).command.removeprefix("abcfit"))
    assert abcfit.load("repeat").estimates.equals(result.estimates)


def test_a_posterior_method_shares_a_parameter_with_its_slope():
    data, model = abcfit.read("study.csv").select(["001", "002"]), MODEL.regress(sigma="theta")
    result = abcfit.fit(data, model.share("sigma"), abcfit.Amortized(8192), **RUN)
    distinct = result.estimates.groupby("parameter")["estimate"].nunique()
    assert dict(distinct) == {"learning_rate": 2, "sigma": 1, "sigma:theta": 1}
    assert "all participants shared sigma" in methods_paragraph(result) and result.render_report()


def test_summarise_splits_by_the_term():
    printed = run(f"summarise study.csv --model delta-rule {SETTINGS} --regress 'sigma ~ theta'")
    statistics = pd.read_csv(io.StringIO(printed))["statistic"]
    assert all(statistics.str.contains(f"theta {part}").any() for part in ("low", "middle", "high"))


def test_differences_tests_a_slope():
    model = MODEL.regress(sigma="theta")
    result = abcfit.differences(
        abcfit.read("study.csv"), model, QUICK, unbiased={"sigma:theta": 0}, **RUN
    )
    assert "sigma:theta" in set(result.sessions["parameter"]) & set(result.variance["parameter"])
    assert "sigma:theta" in repr(result) and result.render_report()


def test_differences_leaves_out_a_shared_slope():
    model = MODEL.regress(sigma="theta").share("sigma")
    result = abcfit.differences(abcfit.read("study.csv"), model, QUICK, **RUN)
    assert not result.estimates["parameter"].str.startswith("sigma").any()


@pytest.mark.parametrize("dropped", [[], ["estimate"]])
def test_recover_takes_slopes_and_rivals(dropped):
    design = abcfit.read(trials(4, 400).drop(columns=dropped)).select("001")
    models = {"flat": MODEL, "sloped": MODEL.regress(sigma="theta")}
    method = abcfit.MLE(bootstrap=0, resample="trials")
    result = abcfit.recover(models, design=design, datasets=4, method=method, **RUN)
    assert len(result.confusion) and result.render_report()
    alone = abcfit.recover(models["sloped"], design=design, datasets=10, method=method, **RUN)
    slopes = alone.estimates[alone.estimates["parameter"] == "sigma:theta"]
    # The log of an SD has a slope with a standard error of 1 / sqrt(2 n).
    assert np.median(np.abs(slopes["estimate"] - slopes["truth"])) < 3 / np.sqrt(2 * 400)


def test_every_model_of_a_comparison_gets_the_same_statistics(one):
    models = [MODEL, MODEL.regress(sigma="theta"), MODEL.regress(learning_rate="block")]
    problems = bind_all(one, labelled(models), abcfit.ABC())[1].values()
    first, *others = ([s.name for s in own["001"].summary.statistics] for own in problems)
    assert others == [first] * 2
    assert any("theta high" in name for name in first) and any("hard" in name for name in first)


@pytest.mark.parametrize("method", ["--resample trials", "--simulations 8192"])
def test_compare_prefers_the_formula_and_repeats(method, monkeypatch):
    models = "--model delta-rule --model 'delta-rule regress=sigma:theta+block'"
    common = f"{SETTINGS} --prior 'sigma:theta=normal(0, 0.3)' --seed 1 --workers 1"
    run(f"compare study.csv --participant 001 {models} {common} {method} --out first")
    result = abcfit.load("first")
    assert "sigma ~ theta+block" in result.run["verdicts"][0]["best"]
    command = repeat(result).command
    assert "regress=sigma:theta+block" in command
    if "resample" in method:
        monkeypatch.setattr(ReportedResult, "render_report", lambda result: {})
        run(command.removeprefix("abcfit"))
        assert abcfit.load("repeat").comparison["value"].equals(result.comparison["value"])


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("--model delta-rule --set sigma:theta=1", "needs a formula first: --regress sigma=theta"),
        ("--model 'delta-rule regress=sigma:theta + block'", "with no spaces"),
        ("--model 'delta-rule regress=sigma'", "Write regress=PARAMETER:TERMS"),
        ("--model delta-rule --regress sigma~theta --set sigma:age=1", "no slope sigma:age"),
    ],
)
def test_mistaken_options(words, message):
    done = CliRunner().invoke(main, shlex.split(f"fit study.csv {words} --out fit"))
    assert done.exit_code == 2 and message in done.output
