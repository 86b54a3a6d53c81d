import shlex
from pathlib import Path

import pytest
from click.testing import CliRunner

import abcfit
from abcfit.cli import main
from abcfit.execution import Execution
from abcfit.reports.repeating import repeat
from abcfit.reports.result import ReportedResult

from ..support import two_tasks
from ..support.harness import RUNNING

NEAR = "--task near near.csv --model toys.py:near"
FAR = "--task far far.csv --model toys.py:far --column participant=who --where 'x<5'"
RUN = "--seed 1 --workers 1 --out result"


@pytest.fixture(autouse=True)
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setattr(ReportedResult, "render_report", lambda result: {})
    Path("toys.py").write_text(Path(two_tasks.__file__).read_text())
    data = two_tasks.frames([0.0, 0.5, 1.0])
    data["near"].to_csv("near.csv", index=False)
    data["far"][:240].rename(columns={"participant": "who"}).to_csv("far.csv", index=False)


def run(command, status=0):
    done = CliRunner().invoke(main, shlex.split(command), catch_exceptions=False)
    assert done.exit_code == status, done.output
    return done.output


def test_each_task_has_its_own_file_columns_and_model():
    changes = "--set far.slope=0.5 --prior 'mean=uniform(-3,3)' --participant p1 --participant p3"
    output = run(f"fit --common mean {FAR} {NEAR} {changes} --bootstrap 0 {RUN}")
    assert "The task far has no trials of 1 participant: 'p3'" in output

    data = {
        "far": abcfit.read("far.csv", participant="who", where="x<5").select("p1"),
        "near": abcfit.read("near.csv").select(["p1", "p3"]),
    }
    model = abcfit.joint({"far": two_tasks.far.set(slope=0.5), "near": two_tasks.near}, "mean")
    fit = abcfit.fit(data, model.prior(mean="uniform(-3,3)"), abcfit.MLE(bootstrap=0), **RUNNING)
    assert abcfit.load("result").estimates.equals(fit.estimates)


@pytest.mark.parametrize(
    "command",
    [
        f"fit {NEAR} {FAR} --common mean --bootstrap 0",
        f"compare {NEAR} {FAR} --common mean --set slope=0.5 --participant p1 --folds 2",
        pytest.param(
            "recover --task a --model toys.py:near --task b --model toys.py:near --common mean "
            "--separate mean --trials 30 --datasets 2 --method mcmc --effective-draws 100",
            marks=pytest.mark.slow,
        ),
    ],
)
def test_the_reports_command_repeats_the_run(command):
    run(f"{command} {RUN}")
    result = abcfit.load("result")
    run(repeat(result).command.removeprefix("abcfit "))
    assert abcfit.load("repeat") == result


def test_an_interrupted_run_goes_on_unless_a_task_has_changed(monkeypatch):
    command = f"fit {NEAR} {FAR} --common mean --bootstrap 0 {RUN}"
    with monkeypatch.context() as patch:
        patch.setattr(Execution, "finish", lambda *given: 1 / 0)
        with pytest.raises(ZeroDivisionError):
            run(command)
    assert "the settings of near + far" in run(command.replace("--common mean", ""), 2)
    monkeypatch.setattr(abcfit.MLE, "fit", lambda *given: 1 / 0)
    run(command)
    assert len(abcfit.load("result").run["fits"]) == 3


@pytest.mark.parametrize(
    ("command", "message"),
    [
        (f"fit {NEAR} --task far far.csv", "In the task far: Missing option '--model'"),
        (f"fit {NEAR} --task far.csv --model ddm", "Give each --task its own name"),
        (f"fit {NEAR} {NEAR}", "Give each --task its own name"),
        (f"fit {NEAR}", "two or more tasks"),
        (f"fit {NEAR} {FAR} --common slope", "near, for the task near, has no such parameter"),
        (f"fit {NEAR} --task far absent.csv --model ddm", "In the task far: "),
        ("fit near.csv --model toys.py:near --common mean", "--common is for several tasks"),
        (f"compare {NEAR} {FAR}", "Name a parameter with --common"),
        (f"fit {NEAR} {FAR} --participant p3", "The task far has none of 'p3'"),
    ],
)
def test_mistakes_are_explained(command, message):
    assert message in run(f"{command} {RUN}", 2)
