"""Where a command saves what it made, and its exit status."""

from __future__ import annotations

import os
from pathlib import Path
from typing import TYPE_CHECKING

import click

from abcfit.core.errors import UsageError
from abcfit.messages import printable
from abcfit.results import PAGE_FILE

if TYPE_CHECKING:
    from abcfit.results.result import Result


def check_folder(folder: Path, resuming: bool = False) -> None:
    """Refuse before any work a folder that would be refused after it."""
    from abcfit.results.folder import check_available

    check_available(folder, resuming)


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


def check_new_file(path: Path) -> None:
    from abcfit.results.folder import check_writable

    if os.path.lexists(path):
        raise _exists(path)
    check_writable(path)


def write_new_file(path: Path, content: bytes) -> None:
    from abcfit.results.folder import explaining_write_errors

    with explaining_write_errors(path):
        path.parent.mkdir(parents=True, exist_ok=True)
        try:
            path.touch(exist_ok=False)
        except FileExistsError:
            raise _exists(path) from None
        try:
            path.write_bytes(content)
        except BaseException:
            path.unlink()
            raise


def _exists(path: Path) -> UsageError:
    return UsageError(f"{path} exists, and files are never overwritten. Name a new file.")
