"""A real Dask scheduler and worker processes, all on loopback."""

import os
import re
import socket
import subprocess
import sys
import threading
from functools import partial
from importlib.metadata import version
from pathlib import Path
from types import SimpleNamespace

import cloudpickle
import dask
import numpy as np
import pandas as pd
import pytest
from distributed import Client, LocalCluster
from threadpoolctl import threadpool_info

import abcfit
from abcfit import UsageError
from abcfit.execution import Execution, Job, Part, identity
from abcfit.messages import interface, option

from ..support.forecasters import DELTA, LOG_ODDS, cohort

QUICK = abcfit.MLE(bootstrap=100)
IMPATIENT = {"distributed.comm.timeouts.connect": "1s"}
LOOPBACK = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0"}
OWN_MODEL = """
import os, pathlib
import abcfit

def density(y, x, slope):
    return -0.5 * (y - slope * x) ** 2

@abcfit.define_model(returns="y", parameters=dict(slope="uniform(0, 2)"), log_likelihood=density)
def line(x, slope, rng):
    if x[0] == 2 and os.getpid() != {here} and not os.path.exists({killed!r}):
        pathlib.Path({killed!r}).touch()
        os._exit(1)
    return rng.normal(slope * x)
"""


def bare_scheduler():
    return LocalCluster(n_workers=0, scheduler_kwargs={"dashboard": False}, **LOOPBACK)


@pytest.fixture(scope="module")
def client():
    with bare_scheduler() as cluster, Client(cluster, set_as_default=False) as client:
        command = [sys.executable, "-m", "distributed.cli.dask_worker", cluster.scheduler_address]
        command += ["--nthreads=1", "--no-nanny", "--no-dashboard", "--host=127.0.0.1"]
        command += ["--dashboard-address=127.0.0.1:0", "--death-timeout=60"]
        environment = os.environ | {"OPENBLAS_NUM_THREADS": "2"}
        workers = [subprocess.Popen(command, env=environment) for _ in range(2)]
        try:
            client.wait_for_workers(2, timeout=120)
            yield client
        finally:
            for worker in workers:
                worker.kill()
                worker.wait()


@pytest.fixture(scope="module")
def data():
    return cohort(DELTA, [{}] * 4, sessions=4, trials=30)


def run(work, scheduler):
    return Execution(progress=False, scheduler=scheduler).run([Job("p0", work)], 1, "fits")


def test_a_users_model_gives_the_same_result_although_a_worker_is_killed(client, tmp_path):
    killed, file = tmp_path / "killed", tmp_path / "not_on_the_workers.py"
    file.write_text(OWN_MODEL.format(here=os.getpid(), killed=str(killed)))
    x, rng = np.tile(np.arange(30.0), 4) + np.repeat(range(4), 30), np.random.default_rng(1)
    table = pd.DataFrame({"participant": np.repeat(range(4), 30), "x": x, "y": rng.normal(x)})
    fit = partial(abcfit.fit, abcfit.read(table), abcfit.model(f"{file}:line"), QUICK, rng=1)
    assert fit(scheduler=client.scheduler.address) == fit(workers=1, progress=False)
    assert killed.exists()
    assert len(client.nthreads()) == 1


def test_the_other_verbs_give_the_same_result_through_a_client(client, data):
    for verb in (
        partial(abcfit.compare, data, [DELTA, LOG_ODDS]),
        partial(abcfit.recover, DELTA, trials=100, datasets=3, method=QUICK),
        partial(abcfit.differences, data, DELTA, QUICK),
    ):
        assert verb(rng=1, scheduler=client) == verb(rng=1, progress=False)


@pytest.mark.slow
@pytest.mark.parametrize(
    "method", [abcfit.ABC(particles=200, max_simulations=8000), abcfit.Amortized(simulations=8192)]
)
def test_simulations_are_the_same_on_a_worker(client, method):
    model = abcfit.model("abs-choice")
    recover = partial(abcfit.recover, model, trials=100, datasets=2, method=method, rng=1)
    assert recover(scheduler=client) == recover(progress=False)


def test_workers_limit_blas_and_pass_on_a_simulators_own_error(client):
    def blas(context):
        return Part({"threads": [one["num_threads"] for one in threadpool_info()]}, {})

    assert set(run(blas, client)[0].record["threads"]) == {1}
    with pytest.raises(KeyError, match="typo"):
        run(lambda context: {}["typo"], client)


def test_workers_name_options_as_the_caller_would_type_them(client):
    def advice():
        job = Job("advice", lambda context: Part({"text": option("method", "abc")}, {}))
        return Execution(progress=False, scheduler=client).run([job], 1, "jobs")[0].record["text"]

    with interface(command_line=True):
        assert advice() == "--method abc"
    assert advice() == 'method="abc"'


def test_a_worker_with_another_version_is_refused(client, monkeypatch):
    monkeypatch.setattr(identity, "version", lambda n: "9.9" if n == "abcfit" else version(n))
    with pytest.raises(UsageError, match=r"A worker differs .* version of abcfit"):
        run(print, client)


def test_a_worker_with_another_python_is_refused(client, monkeypatch):
    monkeypatch.setattr(identity, "sys", SimpleNamespace(version_info=(3, 99, 0)))
    with pytest.raises(UsageError, match=r"A worker differs .* version of Python \(was 3\.99"):
        run(print, client)


def test_dask_can_read_the_documented_timeout():
    page = (Path(__file__).parents[2] / "docs/guide/long-runs.md").read_text("utf-8")
    assert dask.utils.parse_timedelta(re.search(r"TIMEOUTS__CONNECT=(\w+)", page)[1]) == 1800


def test_a_model_that_cannot_travel_is_explained(client, tmp_path, monkeypatch):
    with pytest.raises(UsageError, match="cannot be sent"):
        run(partial(print, threading.Lock()), client)
    (tmp_path / "only_here.py").write_text("def work(context): pass")
    monkeypatch.syspath_prepend(tmp_path)
    with pytest.raises(UsageError, match="cannot load the model: No module named 'only_here'"):
        run(__import__("only_here").work, client)


@pytest.mark.parametrize("listening", [False, True])
def test_an_address_with_no_scheduler_is_explained(data, tmp_path, listening):
    with socket.create_server(("127.0.0.1", 0)) if listening else socket.socket() as ours:
        listening or ours.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{ours.getsockname()[1]}"
        with dask.config.set(IMPATIENT), pytest.raises(UsageError, match="Cannot reach"):
            abcfit.fit(data, DELTA, scheduler=address, out=tmp_path / "out")
    assert not any(tmp_path.iterdir())


def test_a_scheduler_with_no_workers_is_explained():
    with (
        bare_scheduler() as cluster,
        Client(cluster, set_as_default=False) as client,
        dask.config.set(IMPATIENT),
        pytest.raises(UsageError, match="no workers"),
    ):
        run(print, client)


def test_a_scheduler_that_goes_away_is_explained():
    with bare_scheduler() as cluster, Client(cluster, set_as_default=False, timeout=5) as client:
        threading.Timer(1, cluster.close).start()
        with pytest.raises(UsageError, match="connection to the Dask scheduler was lost"):
            run(print, client)


def test_every_built_in_model_can_be_sent():
    for model in abcfit.models():
        assert cloudpickle.loads(cloudpickle.dumps(model)).describe() == model.describe()
