"""Working off jobs on a Dask cluster. Its scheduler needs no abcfit; its workers do."""

import asyncio
import operator
import pickle
import queue
import time
import uuid
import warnings
from collections.abc import Callable, Generator, Iterable, Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractContextManager, contextmanager, nullcontext
from dataclasses import dataclass, field
from functools import cached_property, partial
from typing import Any, TypeVar

import cloudpickle
import dask
from distributed import Client, KilledWorker, Security, connect

from abcfit.core.errors import UsageError
from abcfit.core.rng import Streams
from abcfit.inference.method import Context
from abcfit.messages import interface, on_command_line

from .identity import Identity, changes, versions
from .job import Job
from .threads import NUMERICAL_SETTINGS, SECONDS_BETWEEN_LOOKS, Shared, as_finished

T = TypeVar("T")

_SAME_PACKAGES = "Install the same packages on every machine."
_COMMAND_LINE = Shared(partial(interface, command_line=True))


def on_cluster(
    jobs: Mapping[int, Job], seed: int, scheduler: Any
) -> Generator[tuple[int, bytes], None, None]:
    """Each job's number and outcome, as it finishes. Dask redoes those of a lost worker."""
    try:
        pickled = cloudpickle.dumps(dict(jobs))
        batch = cloudpickle.dumps(_Batch(pickled, seed, versions(), on_command_line()))
    except (pickle.PickleError, TypeError) as error:
        raise UsageError(
            f"The model cannot be sent to the workers: {error}. Keep open files, locks and "
            "connections out of it, or run without a scheduler."
        ) from error
    with _connected(scheduler) as client:
        token, finished = uuid.uuid4().hex, queue.SimpleQueue[Any]()
        with warnings.catch_warnings():
            # Scattered data, which Dask would advise, are lost with the worker that holds them.
            warnings.filterwarnings("ignore", "Sending large graph")
            shared = client.submit(pickle.loads, batch, key=f"abcfit-job-{token}")
        keys = [f"abcfit-job-{token}-{number}" for number in jobs]
        futures = client.map(operator.call, [shared] * len(jobs), list(jobs), key=keys)
        waiting = dict(zip(futures, jobs, strict=True))
        try:
            for future in futures:
                future.add_done_callback(finished.put)
            while waiting:
                future = _next(finished, client)
                yield waiting[future], _outcome(future, shared, jobs[waiting[future]])
                del waiting[future]
                future.release()
        finally:
            for future in [*waiting, shared]:
                future.release()


@dataclass
class _Batch:
    """All the jobs at once, so that on a worker they share a design's simulations as here."""

    pickled: bytes = field(repr=False)
    seed: int
    versions: Identity
    command_line: bool
    """So that a failure names options as the caller would type them."""

    def __call__(self, number: int) -> bytes:
        job = self._jobs[number]
        with NUMERICAL_SETTINGS, _COMMAND_LINE if self.command_line else nullcontext():
            return job.attempt(Context(Streams(self.seed), _OneCore(), lambda count: None))

    def __reduce__(self) -> tuple[Any, ...]:
        return _Batch, (self.pickled, self.seed, self.versions, self.command_line)

    @cached_property
    def _jobs(self) -> dict[int, Job]:
        if changed := changes(self.versions, versions()):
            raise UsageError(
                f"A worker differs from the machine that started the run in {'; '.join(changed)}. "
                f"{_SAME_PACKAGES}"
            )
        try:
            return pickle.loads(self.pickled)
        except (ImportError, AttributeError) as error:
            raise UsageError(
                f"A worker cannot load the model: {error}. {_SAME_PACKAGES}"
            ) from error


class _OneCore:
    def map(self, function: Callable[[Any], T], items: Iterable[Any], /) -> list[T]:
        return list(map(function, items))

    def idle(self) -> AbstractContextManager[None]:
        return nullcontext()


@contextmanager
def _connected(scheduler: Any) -> Iterator[Any]:
    if isinstance(scheduler, Client):
        yield scheduler
        return
    if not (isinstance(scheduler, str) and scheduler):
        raise UsageError(f"The scheduler must be an address or a Dask client, not {scheduler!r}.")
    try:
        thread = ThreadPoolExecutor(1)  # a notebook's own thread already runs a loop
        greeting = thread.submit(asyncio.run, _greet(scheduler))
        thread.shutdown(wait=False)
        next(as_finished([greeting])).result()
        client = Client(scheduler, set_as_default=False)
    except (OSError, ValueError) as error:
        raise UsageError(
            f"Cannot reach a Dask scheduler at {scheduler}: {str(error) or 'no answer'}. Give the "
            "address that `dask scheduler` printed, such as tcp://HOST:8786."
        ) from error
    with client:
        yield client


async def _greet(address: str) -> None:
    """A client would wait for ever on a port that is open but silent, as a tunnel's can be."""
    async with asyncio.timeout(_patience()):
        await (await connect(address, **Security().get_connection_args("client"))).close()


def _patience() -> float:
    return dask.utils.parse_timedelta(dask.config.get("distributed.comm.timeouts.connect"))


def _next(finished: queue.SimpleQueue[Any], client: Any) -> Any:
    """Dask itself would wait for workers for ever."""
    patience, last_seen = _patience(), time.monotonic()
    while time.monotonic() - last_seen < patience:
        try:
            return finished.get(timeout=SECONDS_BETWEEN_LOOKS)
        except queue.Empty:
            pass
        try:
            if client.nthreads():
                last_seen = time.monotonic()
        except Exception as error:  # which one depends on how far the client has shut down
            raise _lost() from error
    raise UsageError(
        f"The Dask scheduler has had no workers for {patience:g} seconds. Start some with "
        "`dask worker ADDRESS`, or wait until your cluster's queue has."
    )


def _outcome(future: Any, shared: Any, job: Job) -> bytes:
    if future.cancelled():
        raise _lost()
    try:
        return future.result()
    except KilledWorker as error:
        raise UsageError(
            f"Several workers died while working on {job.name!r}. Their logs say why; they may "
            "need more memory or time."
        ) from error
    except Exception as error:
        if shared.status != "error":
            raise
        raise UsageError(f"A worker cannot load this abcfit: {error}. {_SAME_PACKAGES}") from error


def _lost() -> UsageError:
    return UsageError("The connection to the Dask scheduler was lost. Start it again.")
