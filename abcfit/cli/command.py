"""What a command shows of its data, its result and its errors, and its exit status."""

from __future__ import annotations

import codecs
import logging
import os
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

import abcfit
from abcfit.core.errors import FitError, UsageError
from abcfit.messages import interface, printable
from abcfit.results import PAGE_FILE

from .given import Given
from .tasks import commands_by_task

if TYPE_CHECKING:
    from abcfit.results.result import Result

_INTERRUPTED, _SECONDS_TO_EXIT = 130, 2
_TOLD = "abcfit.told"
SPELLING_OUT = "abcfit.spelling_out"
_SPELLINGS = {"≤": "<=", "≥": ">=", "√": "sqrt ", "α": "alpha", "β": "beta", "Δ": "Delta "}


def _spell_out(error: Any) -> tuple[str, int]:
    """What an encoding lacks is escaped and not dropped, so that labels stay distinct."""
    sign = error.object[error.start]
    return _SPELLINGS.get(sign, sign.encode("unicode_escape").decode()), error.start + 1


codecs.register_error(SPELLING_OUT, _spell_out)


class Refusal(click.ClickException):
    exit_code = 2


class Command(click.Command):
    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        ctx.meta["abcfit.args"] = tuple(args)
        try:
            with interface(command_line=True):
                by_task = commands_by_task(self, args)
                tasks = {task: self._parsed(ctx, task, words) for task, words in by_task.items()}
                rest = super().parse_args(ctx, next(iter(by_task.values()), args))
        except UsageError as error:
            raise Refusal(_with_notes(error)) from error
        if tasks:
            ctx.params["task"] = tasks
        return rest

    def _parsed(self, ctx: click.Context, task: str, words: list[str]) -> Given:
        try:
            return self.make_context(ctx.info_name, list(words), ctx.parent).params
        except click.ClickException as error:
            raise Refusal(f"In the task {task}: {error.format_message()}") from error

    def invoke(self, ctx: click.Context) -> Any:
        try:
            with interface(command_line=True):
                return super().invoke(ctx)
        except KeyboardInterrupt as interrupt:
            click.echo(_with_notes(interrupt, "\nStopped."), err=True)
            # An ordinary exit tidies up, but waits for every thread, however long its step takes.
            deadline = threading.Timer(_SECONDS_TO_EXIT, os._exit, [_INTERRUPTED])
            deadline.daemon = True
            deadline.start()
            ctx.exit(_INTERRUPTED)
        except (UsageError, abcfit.DataError) as error:  # looked up only now: it loads scipy
            raise Refusal(_with_notes(error, _all_faults(error, ctx))) from error
        except FitError as error:
            raise click.ClickException(_with_notes(error)) from error


class DesignCommand(Command):
    """Takes its file as --design, where the other commands take it as an argument."""

    allow_extra_args = True

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        if extra := super().parse_args(ctx, args):
            raise Refusal(
                f"{extra[0]!r} follows no option. Give a data file as --design FILE, and each "
                "model as --model NAME."
            )
        return extra


def _all_faults(error: Exception, ctx: click.Context) -> str:
    if not (isinstance(error, abcfit.DataError) and error.fix and "column" in ctx.params):
        return str(error)
    from .correction import with_further_faults

    with interface(command_line=True):
        return with_further_faults(error, ctx, ctx.meta["abcfit.args"])


def _with_notes(error: BaseException, message: str = "") -> str:
    """A message may quote a file, whose control characters must not reach the terminal."""
    text = " ".join([message or str(error), *getattr(error, "__notes__", [])])
    return "\n".join(map(printable, text.split("\n")))


def conclude(result: Result, folder: Path, saved: bool = False) -> None:
    """Print and save a result. Then exit with status 1 if some participants failed."""
    told = click.get_current_context().meta.get(_TOLD, ())
    lines = [line for line in repr(result).split("\n") if line.removeprefix("Note: ") not in told]
    # Printed first, so that a full disk does not also cost the user the estimates.
    click.echo("\n".join(lines).rstrip() + "\n")
    click.echo(f"Report: {(folder if saved else result.save(folder)) / PAGE_FILE}")
    fail_if_any(result.run["failures"], "fitted")


def fail_if_any(failures: dict[str, str], verb: str) -> None:
    if failures:
        lines = [printable(f"  {who}: {message}") for who, message in failures.items()]
        raise click.ClickException(
            "\n".join([f"These participants could not be {verb}; the others are saved.", *lines])
        )


class _FirstOverview(logging.Handler):
    """A comparison codes the same table once for each model."""

    def __init__(self) -> None:
        super().__init__()
        self._told = click.get_current_context().meta.setdefault(_TOLD, set())

    def emit(self, record: logging.LogRecord) -> None:
        if not self._told:
            lines = [printable(line) for line in record.getMessage().split("\n")]
            self._told.update(map(str.strip, lines))  # so that the summary does not repeat them
            click.echo("\n".join(lines), err=True)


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
