"""Errors that say which task they are about."""

from collections.abc import Iterator
from contextlib import contextmanager

from abcfit.core.errors import UsageError
from abcfit.datasets import DataError


@contextmanager
def in_task(task: str) -> Iterator[None]:
    try:
        yield
    except (DataError, UsageError) as error:
        # A `fix` is dropped, since options that are added to a command reach only its last task.
        raise type(error)(f"In the task {task}: {error}") from error
