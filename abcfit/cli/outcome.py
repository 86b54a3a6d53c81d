"""What a command shows of its data and its result, and its exit status."""

from __future__ import annotations

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

import click

from abcfit.messages import printable
from abcfit.results import PAGE_FILE

from .given import Given

if TYPE_CHECKING:
    from abcfit.results.result import Result


def save_and_summarise(result: Result, folder: Path) -> None:
    """Exits with status 1, after saving the others, if some participants failed."""
    # Printed first, so that a full disk does not also cost the user the estimates.
    click.echo(f"{result!r}\n")
    click.echo(f"Report: {result.save(folder) / PAGE_FILE}")
    fail_if_any(result.run["failures"], "fitted")


def summarise_saved(result: Result, folder: Path) -> None:
    """The same, for a verb that has saved its result itself."""
    click.echo(f"{result!r}\n\nReport: {folder / PAGE_FILE}")
    fail_if_any(result.run["failures"], "fitted")


def fail_if_any(failures: dict[str, str], verb: str) -> None:
    if failures:
        lines = [printable(f"  {who}: {message}") for who, message in failures.items()]
        raise click.ClickException(
            "\n".join([f"These participants could not be {verb}; the others are saved.", *lines])
        )


class _FirstOverview(logging.Handler):
    """A comparison codes the same table once for each model."""

    shown = False

    def emit(self, record: logging.LogRecord) -> None:
        if not self.shown:
            click.echo("\n".join(map(printable, record.getMessage().split("\n"))), err=True)
        self.shown = True


@contextmanager
def showing_what_was_read(given: Given) -> Iterator[None]:
    """On standard error, as soon as the data are coded, and so before any long work."""
    log, handler = logging.getLogger("abcfit.tasks.study"), _FirstOverview()
    level = log.level
    log.setLevel(logging.WARNING if given["quiet"] else logging.INFO)
    log.addHandler(handler)
    try:
        yield
    finally:
        log.removeHandler(handler)
        log.setLevel(level)
