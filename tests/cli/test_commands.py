"""The command line, with the verbs replaced by stand-ins."""

import shlex
import shutil
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace
from unittest.mock import DEFAULT, Mock, call

import pandas as pd
import pytest
from click.testing import CliRunner

import abcfit
from abcfit.cli import main
from abcfit.core.errors import FitError, UsageError
from abcfit.datasets import DataError
from abcfit.fitting.result import FitResult
from abcfit.loading import load

from ..results.test_saved_examples import CURRENT
from ..support.fits import example_fit

FIT = "fit data.csv --model m --out out"
SIMULATE = "simulate --model m --out made/data.csv"


@pytest.fixture(autouse=True)
def api(monkeypatch, tmp_path):
    api = Mock()
    api.fit.return_value = api.demo.return_value = example_fit()
    api.fit.side_effect = lambda *given, out, **others: api.fit.return_value.save(out) and DEFAULT
    api.simulate.return_value = pd.DataFrame({"response": [1, -1], "rt": [0.5, 0.25]})
    api.simulate.return_value.attrs["seed"] = 42
    for name in ("demo", "fit", "model", "models", "read", "simulate"):
        monkeypatch.setitem(vars(abcfit), name, getattr(api, name))
    monkeypatch.setattr(FitResult, "render_report", lambda self: {"report.html": b"page"})
    monkeypatch.chdir(tmp_path)
    return api


def run(command):
    return CliRunner().invoke(main, shlex.split(command), catch_exceptions=False)


def test_help_loads_no_numerical_library():
    command = [sys.executable, "-X", "importtime", "-m", "abcfit", "fit", "--help"]
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    assert done.stdout.startswith("Usage: abcfit fit")
    assert "numpy" not in done.stderr


def test_fit_saves_and_prints_the_result(api):
    done = run(FIT)
    assert (done.exit_code, done.stderr) == (0, "")
    assert done.stdout == f"{api.fit.return_value!r}\n\nReport: {Path('out/report.html')}\n"
    assert load("out") == api.fit.return_value
    assert api.fit.call_args.args[2] is None
    assert api.fit.call_args.kwargs == {
        "rng": None,
        "workers": None,
        "progress": True,
        "hierarchical": False,
        "scheduler": None,
        "out": Path("out"),
    }


def test_fit_passes_on_every_option(api):
    run(
        f"{FIT} more.csv --column rt=RT --label f=left --rt-unit ms --participant 007 "
        "--set 'threshold[a=b]=3' --prior 'rate=loguniform(low=5, high=100)' "
        "--vary threshold=cue --seed 0 --workers 2 --particles 200 --max-seconds 1.5 --quiet "
        "--scheduler tcp://127.0.0.1:1 --hierarchical --regress 'drift ~ age * cue' "
        "--covariates people.csv"
    )
    api.read.assert_called_once_with(
        ("data.csv", "more.csv"),
        labels={"f": "left"},
        rt_unit="ms",
        estimate_unit=None,
        sheet=(),
        where=(),
        mask=(),
        missing=(),
        keep_practice=False,
        order=(),
        covariates="people.csv",
        rt="RT",
    )
    api.read.return_value.select.assert_called_once_with(("007",))
    model = call("m").regress(drift="age * cue").vary(threshold="cue")
    model = model.prior(rate="loguniform(low=5, high=100)")
    changes = [made for made in api.model.mock_calls if not made[0].endswith("has")]
    assert changes == model.set(**{"threshold[a=b]": "3"}).share().call_list()
    api.fit.assert_called_once_with(
        api.read().select(),
        api.model().regress().vary().prior().set().share(),
        abcfit.ABC(particles=200, max_seconds=1.5),
        rng=0,
        workers=2,
        progress=False,
        hierarchical=True,
        scheduler="tcp://127.0.0.1:1",
        out=Path("out"),
    )


@pytest.mark.parametrize(
    ("command", "message"),
    [
        (f"{FIT} --set rate", "--set takes NAME=VALUE"),
        (f"{FIT} --set rate=1 --set rate=2", "names rate twice"),
        (f"{FIT} --set rate=1 --prior rate=x", "both --set and --prior"),
        (f"{FIT} --column labels=x", "not a role"),
        (f"{FIT} --out .", "not empty"),
        (f"{FIT} --out mine.csv/out", "Cannot write"),
        ("demo --out .", "not empty"),
        (SIMULATE, "either --design"),
        (f"{SIMULATE} --trials 5 --design mine.csv", "either --design"),
        (f"{SIMULATE} --trials 5 --rt-unit ms", "describe a file"),
        (f"{SIMULATE} --trials 5 --out mine.csv", "never overwritten"),
        (f"{SIMULATE} --trials 5 --out mine.csv/new.csv", "Cannot write"),
        ("report .", "No result in"),
        ("compare mine.csv --model a b --out out", "--model once for each"),
        ("compare mine.csv --model a,b --out out", "--model once for each"),
        ("recover --model a,b --trials 5 --out out", "takes one name"),
        ("recover mine.csv --model a --out out", "as --design FILE"),
        (f"{SIMULATE} mine.csv", "as --design FILE"),
    ],
)
def test_a_mistake_gets_one_line_before_any_work(api, command, message):
    Path("mine.csv").write_text("mine")
    done = run(command)
    assert (done.exit_code, done.stdout) == (2, "")
    assert message in done.stderr and done.stderr.count("\n") == 1
    assert not (api.fit.called or api.demo.called or api.simulate.called)
    assert [path.read_text() for path in Path().iterdir()] == ["mine"]


@pytest.mark.parametrize(("error", "status"), [(UsageError, 2), (DataError, 2), (FitError, 1)])
def test_errors_give_their_message_and_no_result(api, error, status):
    api.fit.side_effect = error("Cause. Remedy.")
    done = run(FIT)
    assert (done.exit_code, done.output) == (status, "Error: Cause. Remedy.\n")
    assert not Path("out").exists()


def test_when_some_participants_fail_the_rest_are_saved(api):
    api.fit.return_value = example_fit(failures={"9": "No responses."})
    done = run(FIT)
    assert done.exit_code == 1
    assert "  9: No responses." in done.stderr
    assert load("out") == api.fit.return_value


def test_each_demo_gets_a_fresh_folder():
    for name in ("abcfit-demo", "abcfit-demo-2", "abcfit-demo-3"):
        assert run("demo").stdout.endswith(f"Report: {Path(name, 'report.html')}\n")


def test_the_demo_says_what_it_is_doing_unless_quiet():
    assert run("demo").stderr.startswith("Simulating a participant")
    assert run("demo --quiet").stderr == ""


def test_an_error_does_not_translate_its_options_into_python(api):
    api.read.side_effect = DataError("Give --rt-unit ms.")
    assert run(FIT).stderr == "Error: Give --rt-unit ms.\n"


def test_report_renders_again():
    run(FIT)
    Path("out/report.html").unlink()
    assert run("report out").stdout == f"Report: {Path('out/report.html')}\n"
    assert Path("out/report.html").read_text() == "page"


def test_simulate_writes_the_trials_and_prints_the_seed(api):
    assert "2 trials with seed 42" in run(f"{SIMULATE} --design design.csv").stdout
    assert Path("made/data.csv").read_text() == "response,rt\n1,0.5\n-1,0.25\n"
    assert api.simulate.call_args.kwargs == {"design": api.read(), "trials": None, "rng": None}


def test_simulate_spares_a_file_that_appears_while_it_runs(api):
    def rival(*args, **kwargs):
        Path("new.csv").write_text("theirs")
        return api.simulate.return_value

    api.simulate.side_effect = rival
    assert run(f"{SIMULATE} --trials 5 --out new.csv").exit_code == 2
    assert Path("new.csv").read_text() == "theirs"


def test_models_lists_or_describes(api):
    api.models.return_value = [
        SimpleNamespace(name="a", description="First."),
        SimpleNamespace(name="a:b", description="Second."),
    ]
    api.model.return_value.describe.return_value = "All about a."
    assert run("models").stdout.startswith("a    First.\na:b  Second.\n")
    assert run("models a").stdout == "All about a.\n"


@pytest.mark.parametrize(
    ("name", "slow"),
    [("fit-mle", "scipy.stats"), ("comparison-mle", "scipy"), ("differences", "scipy")],
)
def test_a_report_needs_no_pyplot_and_scipy_only_to_smooth(name, slow):
    shutil.copytree(CURRENT / name, "saved")
    command = [sys.executable, "-X", "importtime", "-m", "abcfit", "report", "saved"]
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    assert "matplotlib.figure" in done.stderr
    assert slow not in done.stderr and "pyplot" not in done.stderr


def test_a_files_control_characters_do_not_reach_the_terminal(api):
    api.fit.return_value = example_fit(failures={"9\a": "No\aresponses."})
    assert "9 : No responses." in run(FIT).stderr
    api.fit.side_effect = DataError("No\acolumn.\nRemedy.")
    assert run(f"{FIT}2").stderr == "Error: No column.\nRemedy.\n"
