"""What differs on Windows, on clusters and under a debugger, as far as it can be simulated."""

import errno
import io
import os
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from abcfit import UsageError
from abcfit.execution import Execution, Job, Part
from abcfit.results import folder


def python(*words, **environment):
    done = subprocess.run(
        [sys.executable, *words], env=os.environ | environment, capture_output=True, timeout=300
    )
    assert done.returncode == 0, done.stderr.decode(errors="replace")
    return done.stdout


def test_output_in_a_windows_code_page_spells_out_what_it_lacks():
    assert b"per sqrt s" in python("-m", "abcfit", "models", "ddm", PYTHONIOENCODING="cp1252")


def test_models_simulate_with_numba_switched_off():
    code = """import abcfit
for name in ("ddm", "abs-choice", "delta-rule"):
    print(len(abcfit.simulate(abcfit.model(name), trials=20, rng=1).dropna()))"""
    assert python("-c", code, NUMBA_DISABLE_JIT="1").split() == [b"20"] * 3


def test_the_wait_for_a_job_keeps_returning_to_python():
    """Only there does Windows act on Ctrl-C."""
    woken = threading.Event()

    def note_timeouts(frame, event, called):
        if event == "c_exception" and called.__qualname__ == "SimpleQueue.get":
            woken.set()

    job = Job("slow", lambda context: Part({"woken": woken.wait(30)}, {}))
    sys.setprofile(note_timeouts)
    try:
        (outcome,) = Execution(1, False).run([job], 1, "jobs")
    finally:
        sys.setprofile(None)
    assert outcome.record["woken"]


@pytest.mark.parametrize("watched", [True, False])
def test_a_log_gets_lines_and_a_notebook_a_bar(monkeypatch, watched):
    stream = io.StringIO() if watched else io.TextIOWrapper(io.BytesIO(), "utf-8", newline="")
    monkeypatch.setattr(sys, "stderr", stream)
    Execution(1).run([Job("quick", lambda context: Part({}, {}))] * 30, 1, "jobs")
    stream.seek(0)
    lines = "".join(f"{done} of 30 done (0 jobs)\n" for done in range(3, 31, 3))
    assert "\r" in stream.read() if watched else stream.read() == lines


@pytest.fixture(params=["ENOSYS", "ENOLCK"])
def no_flock(request, monkeypatch):
    def flock(*unused):
        raise OSError(getattr(errno, request.param), "No locks here")

    monkeypatch.setattr(pytest.importorskip("fcntl"), "flock", flock)
    monkeypatch.setattr(folder, "_LEASE_SECONDS", 1.5)


def test_without_flock_a_run_that_was_killed_elsewhere_frees_its_folder(tmp_path, no_flock):
    with folder.claimed(tmp_path):
        left = (tmp_path / folder.LEASE).read_text()
    assert not any(tmp_path.iterdir())
    assert "host=" in left
    (tmp_path / folder.LEASE).write_text(left.replace("host=", "host=another-"))
    with folder.claimed(tmp_path) as claim:
        claim.publish({"a.csv": b"a"})
    assert [path.name for path in tmp_path.iterdir()] == ["a.csv"]


def test_without_flock_a_living_run_keeps_its_folder(tmp_path, no_flock):
    with folder.claimed(tmp_path), ThreadPoolExecutor(1) as rival:
        with pytest.raises(UsageError, match="Another run is using"):
            rival.submit(folder.check_available, tmp_path).result()
        assert (tmp_path / folder.LEASE).exists()
