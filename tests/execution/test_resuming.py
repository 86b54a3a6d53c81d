"""Runs that are stopped, and go on."""

import itertools
import os
import shlex
import signal
import subprocess
import sys
import threading
import time
from dataclasses import replace
from importlib.metadata import version
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest
from click.testing import CliRunner
from scipy import stats

import abcfit
from abcfit import FitError, UsageError
from abcfit.cli import main
from abcfit.core.priors import Prior
from abcfit.execution import Execution, Job, identity
from abcfit.execution.execution import Checkpoint
from abcfit.replications import REPLICATIONS
from abcfit.reports.result import ReportedResult
from abcfit.results.folder import UNFINISHED

from ..define.test_verbs import density, gaussian, noisy
from ..results.save_examples import EXAMPLES, RUNNING
from ..results.test_folder import contents
from ..support.forecasters import DELTA, LOG_ODDS, cohort
from . import mishaps
from .mishaps import tiny_run

QUICK = abcfit.MLE(bootstrap=100, check=False)


@pytest.fixture(scope="module")
def data():
    return cohort(DELTA, [{}, {}, {}], sessions=4, trials=30)


@pytest.fixture(autouse=True)
def no_figures(monkeypatch):
    monkeypatch.setattr(ReportedResult, "render_report", lambda self: {"report.html": b"page"})


@pytest.fixture
def worked(monkeypatch):
    """The names of the jobs that are worked on."""
    names, attempt = [], Job.attempt
    monkeypatch.setattr(Job, "attempt", lambda u, c: names.append(u.name) or attempt(u, c))
    return names


def interrupted(verb, *arguments, after=1, **keywords):
    put, count = Checkpoint.put, itertools.count(1)

    def put_and_stop(*given):
        put(*given)
        if next(count) == after:
            raise KeyboardInterrupt

    before = set(threading.enumerate())
    with pytest.MonkeyPatch.context() as patch, pytest.raises(KeyboardInterrupt, match="is kept"):
        patch.setattr(Checkpoint, "put", put_and_stop)
        verb(*arguments, **keywords, workers=1, progress=False)
    for thread in set(threading.enumerate()) - before:
        thread.daemon or thread.join()


@pytest.fixture(scope="module")
def after_mishaps(tmp_path_factory):
    folder = tmp_path_factory.mktemp("mishaps")
    subprocess.run([sys.executable, mishaps.__file__, folder], check=True, timeout=600)
    return folder


@pytest.mark.parametrize("mishap", mishaps.MISHAPS)
def test_a_run_goes_on_after_a_mishap_at_any_step(tmp_path, after_mishaps, mishap):
    states = set()
    for step in range(int((after_mishaps / mishap / "steps").read_text())):
        out, plain = after_mishaps / mishap / str(step), tmp_path / str(step)
        started = out / UNFINISHED / "started.json"
        remembered = started.read_text() if started.exists() else None
        states.add((bool(remembered), (out / "run.json").exists()))
        if (out / "run.json").exists():
            with pytest.raises(UsageError, match="never overwritten"):
                tiny_run(out)
        else:
            tiny_run(out)
        seed = (out / "run.json").read_text()
        tiny_run(plain, int(seed))
        assert contents(out) == contents(plain)
        assert sorted(os.listdir(out)) == ["a.csv", "figures", "run.json"]  # noqa: PTH208
        assert remembered is None or seed in remembered
    assert states >= {(False, False), (True, False), (False, True)}


@pytest.mark.parametrize(
    ("call", "jobs"),
    [
        (lambda data, **k: abcfit.fit(data, DELTA, QUICK, **k), 3),
        (lambda data, **k: abcfit.compare(data, [DELTA, LOG_ODDS.share("beta")], **k), 4),
        (lambda data, **k: abcfit.recover(DELTA, trials=100, datasets=3, method=QUICK, **k), 3),
        (lambda data, **k: abcfit.differences(data, DELTA, QUICK, **k), 3 + 12),
    ],
    ids=["fit", "compare", "recover", "differences"],
)
def test_each_verb_does_only_what_is_left_and_remembers_its_seed(
    tmp_path, data, worked, call, jobs
):
    interrupted(call, data, out=tmp_path / "out", after=jobs - 1)
    worked.clear()
    resumed = call(data, out=tmp_path / "out", progress=False)
    assert len(worked) == 1
    call(data, rng=resumed.run["seed"], progress=False).save(tmp_path / "plain")
    assert contents(tmp_path / "out") == contents(tmp_path / "plain")
    assert abcfit.load(tmp_path / "out") == resumed


@pytest.mark.parametrize("paper", REPLICATIONS)
@pytest.mark.slow
def test_a_replication_goes_on(tmp_path, worked, paper):
    whole, jobs = EXAMPLES[paper](), len(worked)
    with pytest.MonkeyPatch.context() as patch:
        patch.setitem(RUNNING, "out", tmp_path)
        interrupted(lambda **unused: EXAMPLES[paper](), after=jobs - 1)
        worked.clear()
        assert EXAMPLES[paper]() == whole and len(worked) == 1


def histogram(*counts):
    return stats.rv_histogram((counts, [0.1, 0.5, 0.9]), density=False)()


def test_changes_are_refused_by_name_and_spare_the_work(tmp_path, data, monkeypatch):
    rate, table = DELTA.parameters[0].name, data.original
    model = DELTA.prior(**{rate: histogram(1, 2)})
    same = {"data": data, "model": model, "method": QUICK, "rng": 1, "out": tmp_path}
    interrupted(abcfit.fit, **same)
    before = contents(tmp_path)
    for change, named in [
        ({"rng": 2}, r"the seed \(was 1, is 2\)\."),
        ({"data": abcfit.read(table.iloc[:-1])}, r"changed: the data\."),
        ({"data": abcfit.read(table.replace({"p0": "p9"}))}, "the participants"),
        ({"data": abcfit.read(table, session="")}, "the column of session"),
        ({"model": LOG_ODDS}, r"the models \(was delta-rule, is log-odds\)\."),
        ({"model": model.set(timing="after")}, "the settings of delta-rule .*timing = after"),
        ({"model": model.prior(**{rate: histogram(2, 1)})}, "trials and priors"),
        ({"model": replace(model, source_digest="edited")}, r"the code of delta-rule\."),
        ({"method": replace(QUICK, bootstrap=200)}, r"bootstrap \(was 100, is 200\)"),
    ]:
        with pytest.raises(UsageError, match=named):
            abcfit.fit(**same | change)
    with pytest.raises(UsageError, match="the command"):
        abcfit.compare(data, [DELTA, LOG_ODDS], out=tmp_path)
    with pytest.raises(UsageError, match="holds an unfinished run"):
        abcfit.fit(data, DELTA, QUICK, progress=False).save(tmp_path)
    with monkeypatch.context() as patch, pytest.raises(UsageError, match="the code of abcfit"):
        patch.setattr(identity, "_own_code", lambda: "sha256:pulled")
        abcfit.fit(**same)
    monkeypatch.setattr(identity, "version", lambda n: "9.9" if n == "abcfit" else version(n))
    with pytest.raises(UsageError, match=r"the version of abcfit \(was .*, is 9\.9\)"):
        abcfit.fit(**same)
    assert contents(tmp_path) == before


def test_abcfits_code_is_read_from_every_folder_whatever_its_line_ends(tmp_path, monkeypatch):
    def digest(content):
        (tmp_path / "kernel.py").write_bytes(content)
        return identity._own_code.__wrapped__()

    monkeypatch.setattr(abcfit.simulators, "__path__", [str(tmp_path)])
    assert digest(b"x = 1\n") == digest(b"x = 1\r\n") != digest(b"x = 2\n")


@pytest.mark.parametrize("job", ["simulator", "likelihood", "summaries"])
def test_a_change_that_the_users_code_does_not_show_is_refused(tmp_path, job):
    shift = SimpleNamespace(simulator=0, likelihood=0, summaries=0)
    model = gaussian(
        lambda mean, n_trials, rng: noisy(mean + shift.simulator, n_trials, rng),
        log_likelihood=lambda y, mean: density(y, mean + shift.likelihood),
        summaries=lambda y: {"mean": y.mean() + shift.summaries},
    )
    data = abcfit.read(abcfit.simulate(model, trials=20, rng=1))
    interrupted(abcfit.fit, data, model, QUICK, out=tmp_path)
    setattr(shift, job, 0.01)
    with pytest.raises(UsageError, match="changed: what your own functions return"):
        abcfit.fit(data, model, QUICK, out=tmp_path)
    setattr(shift, job, 0)
    assert len(abcfit.fit(data, model, QUICK, out=tmp_path, progress=False).estimates) == 1


def test_a_run_goes_on_where_the_processor_rounds_differently(tmp_path, monkeypatch, worked):
    options = {"trials": 100, "datasets": 2, "method": QUICK, "rng": 1, "out": tmp_path}
    interrupted(abcfit.recover, DELTA, **options)
    worked.clear()
    exact = Prior.quantile
    monkeypatch.setattr(Prior, "quantile", lambda *given: np.nextafter(exact(*given), 0))
    abcfit.recover(DELTA, **options, progress=False)
    assert len(worked) == 1


def test_another_command_that_fails_before_its_jobs_spares_the_work(tmp_path, data):
    interrupted(abcfit.fit, data, DELTA, QUICK, rng=1, out=tmp_path)
    before = contents(tmp_path)
    with pytest.raises(FitError), Execution(out=tmp_path):
        raise FitError("This design cannot be simulated.")
    assert contents(tmp_path) == before


def test_a_damaged_job_is_redone(tmp_path, data):
    interrupted(abcfit.fit, data, DELTA, QUICK, rng=1, out=tmp_path)
    job = tmp_path / UNFINISHED / "000000.json"
    job.write_bytes(job.read_bytes()[:-9])
    resumed = abcfit.fit(data, DELTA, QUICK, out=tmp_path, progress=False)
    assert resumed == abcfit.fit(data, DELTA, QUICK, rng=1, progress=False)


def test_a_run_in_which_everyone_fails_leaves_nothing(tmp_path, data, monkeypatch):
    def fail(*given):
        raise FitError("Hopeless.")

    monkeypatch.setattr(abcfit.MLE, "fit", fail)
    with pytest.raises(FitError, match="Hopeless"):
        abcfit.fit(data, DELTA, out=tmp_path / "new" / "out", progress=False)
    assert not any(tmp_path.iterdir())


STUCK_ON_THE_LAST = """
import signal, time
from abcfit import MLE
from abcfit.cli import main

def fit_or_wait(method, group, context, fit=MLE.fit):
    return time.sleep(600) if group[0].trials.participant == "p2" else fit(method, group, context)

signal.signal(signal.SIGINT, signal.default_int_handler)  # a background job ignores it
MLE.fit = fit_or_wait
main()
"""
NEEDS_SIGNALS = pytest.mark.skipif(sys.platform == "win32", reason="Windows cannot send SIGINT")


@pytest.mark.parametrize("stop", [pytest.param("ctrl-c", marks=NEEDS_SIGNALS), "kill"])
def test_the_command_stops_in_mid_job_and_goes_on(tmp_path, data, monkeypatch, worked, stop):
    def run(options):
        return CliRunner().invoke(main, shlex.split(f"{command} {options}"))

    monkeypatch.chdir(tmp_path)
    data.original.to_csv("study.csv", index=False)
    command = "fit study.csv --model delta-rule --set timing=before --bootstrap 0 --workers 1"
    words = [sys.executable, "-c", STUCK_ON_THE_LAST, *shlex.split(f"{command} --out out")]
    with Path("stderr").open("w") as stderr, subprocess.Popen(words, stderr=stderr) as process:
        try:
            while process.poll() is None and not Path("out", UNFINISHED, "000001.json").exists():
                time.sleep(0.02)
            assert "Another run is using out" in run("--out out").stderr
            if stop == "ctrl-c":
                process.send_signal(signal.SIGINT)
                assert process.wait(60) == 130
        finally:
            process.kill()
    assert ("Repeat the command" in Path("stderr").read_text()) == (stop == "ctrl-c")

    worked.clear()
    assert run("--out out").exit_code == 0
    assert worked == ["p2"]
    run(f"--out plain --seed {abcfit.load('out').run['seed']}")
    assert contents(Path("out")) == contents(Path("plain"))
    assert "never overwritten" in run("--out out").stderr
