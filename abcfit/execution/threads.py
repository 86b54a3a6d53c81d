"""Working off jobs on this machine's cores."""

import queue
import threading
import warnings
from collections.abc import Callable, Collection, Generator, Iterable, Iterator, Mapping
from concurrent.futures import CancelledError, Future, ThreadPoolExecutor
from contextlib import AbstractContextManager, ExitStack, contextmanager, suppress
from functools import partial
from typing import Any, TypeVar

from joblib import cpu_count
from threadpoolctl import threadpool_limits

from abcfit.core.rng import Streams
from abcfit.inference.method import Context

from .job import Job

T = TypeVar("T")
SECONDS_BETWEEN_LOOKS = 0.5


def on_threads(
    jobs: Mapping[int, Job], seed: int, workers: int | None, on_progress: Callable[[int], object]
) -> Generator[tuple[int, bytes], None, None]:
    """Each job's number and outcome, as it finishes. A bug in one ends them all."""
    with NUMERICAL_SETTINGS, _Threads(workers or cpu_count(), on_progress) as threads:
        context = Context(Streams(seed), threads, threads.advance)
        numbers = {threads.submit(job, context): number for number, job in jobs.items()}
        for future in as_finished(numbers):
            yield numbers.pop(future), future.result()


def as_finished(futures: Collection[Future[T]]) -> Iterator[Future[T]]:
    """Like `as_completed`, but on Windows Ctrl-C cannot interrupt a wait that has no timeout."""
    finished, left = queue.SimpleQueue[Future[T]](), len(futures)
    for future in futures:
        future.add_done_callback(finished.put)
    while left:
        with suppress(queue.Empty):
            yield finished.get(timeout=SECONDS_BETWEEN_LOOKS)
            left -= 1


class Shared:
    """A setting of the whole process, which lasts until the last thread that needs it has left."""

    def __init__(self, setting: Callable[[], AbstractContextManager[None]]) -> None:
        self._setting = setting
        self._lock, self._users, self._undo = threading.Lock(), 0, ExitStack()

    def __enter__(self) -> None:
        with self._lock:
            if not self._users:
                self._undo.enter_context(self._setting())
            self._users += 1

    def __exit__(self, *unused: object) -> None:
        with self._lock:
            self._users -= 1
            if not self._users:
                self._undo.close()


@contextmanager
def _numerical_settings() -> Iterator[None]:
    # A threaded BLAS would fight our threads, and round differently on other machines.
    # Threads undo each other's `catch_warnings`, so we silence for them all.
    with threadpool_limits(1), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "(?s).*converge", module="sklearn")
        warnings.filterwarnings("ignore", "All-NaN|Mean of empty|The number of unique cl")
        yield


NUMERICAL_SETTINGS = Shared(_numerical_settings)


class _Threads:
    """Jobs run side by side, and lend their core to the chunks that they wait for."""

    def __init__(self, workers: int, on_progress: Callable[[int], object]) -> None:
        # OpenMP's limit, unlike BLAS's, holds only in the thread that sets it.
        pool = partial(ThreadPoolExecutor, workers, "", threadpool_limits, (1, "openmp"))
        self._jobs, self._chunks = pool(), pool()
        self._cores, self._stopped = threading.Semaphore(workers), False
        self._on_progress = on_progress

    def __enter__(self) -> "_Threads":
        return self

    def __exit__(self, *unused: object) -> None:
        # Jobs that still run stop at their next chunk, and Ctrl-C does not wait for that.
        self._stopped = True
        self._jobs.shutdown(wait=False, cancel_futures=True)
        self._chunks.shutdown(wait=False)

    def submit(self, job: Job, context: Context) -> Any:
        return self._jobs.submit(self._on_a_core, job.attempt, context)

    def map(self, function: Callable[[Any], T], items: Iterable[Any], /) -> list[T]:
        with self.idle():
            return list(self._chunks.map(lambda item: self._on_a_core(function, item), items))

    @contextmanager
    def idle(self) -> Iterator[None]:
        self._cores.release()
        try:
            yield
        finally:
            self._cores.acquire()

    def advance(self, count: int) -> None:
        if self._stopped:
            raise CancelledError
        self._on_progress(count)

    def _on_a_core(self, function: Callable[[Any], T], argument: Any) -> T:
        with self._cores:
            self.advance(0)
            return function(argument)
