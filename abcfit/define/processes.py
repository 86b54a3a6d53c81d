"""Where a batch of calls runs. Each batch has its own seed, so the place cannot change a result.

Compiled functions run on the thread that asks. Plain Python holds the GIL, so as soon as two
threads ask at once, each is given a process to wait for.
"""

import multiprocessing
import pickle
import queue
import threading
from typing import Any

import cloudpickle
from joblib.externals.loky import ProcessPoolExecutor

from abcfit.core.errors import UsageError
from abcfit.messages import option

from .calls import SummaryCalls, TrialCalls

_FEWEST_TO_SEND = 16
_IDLE_SECONDS = 30
_ENVIRONMENT = {f"{library}_NUM_THREADS": "1" for library in ("OMP", "OPENBLAS", "MKL")}
_ENVIRONMENT["PYTHONWARNINGS"] = "ignore:Mean of empty,ignore:All-NaN"

_turn, _crowded = threading.RLock(), threading.Event()
_idle: queue.LifoQueue[ProcessPoolExecutor] = queue.LifoQueue()


def run(calls: TrialCalls | SummaryCalls) -> Any:
    if calls.function.compiled:
        return calls()
    # A daemon, such as a Dask worker, may not have children.
    stays = calls.size < _FEWEST_TO_SEND or multiprocessing.current_process().daemon
    if (stays or not _crowded.is_set()) and _turn.acquire(blocking=stays):
        try:
            return calls()
        finally:
            _turn.release()
    _crowded.set()
    return _in_a_process(calls)


def _in_a_process(calls: TrialCalls | SummaryCalls) -> Any:
    try:
        pickled = cloudpickle.dumps(calls)  # loky's own would look for the user's modules by name
    except (pickle.PickleError, TypeError) as error:
        raise UsageError(
            f"{calls.function.name} cannot be sent to another process: {error}. Keep open files, "
            f"locks and connections out of it and its modules, or use {option('workers', 1)}."
        ) from error
    # One process to an executor, so that no more are started than there are threads to feed them.
    try:
        executor = _idle.get_nowait()
    except queue.Empty:
        executor = ProcessPoolExecutor(1, timeout=_IDLE_SECONDS, env=_ENVIRONMENT)
    result = executor.submit(run_pickled, pickled).result()
    _idle.put(executor)
    if result is None:  # it will fail here too, where a traceback can show the user's files
        with _turn:
            return calls()
    return result


def run_pickled(pickled: bytes) -> Any:
    calls = cloudpickle.loads(pickled)
    try:
        return calls()
    except Exception:
        return None
