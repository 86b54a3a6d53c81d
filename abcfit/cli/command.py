"""Turn errors that are not bugs into one message and an exit status."""

import os
import threading
from typing import Any

import click

import abcfit
from abcfit.core.errors import FitError, UsageError
from abcfit.messages import interface, printable

_INTERRUPTED, _SECONDS_TO_EXIT = 130, 2


class Refusal(click.ClickException):
    exit_code = 2


class Command(click.Command):
    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        try:
            with interface(command_line=True):
                return super().parse_args(ctx, args)
        except UsageError as error:
            raise Refusal(_with_notes(error)) from error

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
            raise Refusal(_with_notes(error)) from error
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


def _with_notes(error: BaseException, message: str = "") -> str:
    """A message may quote a file, whose control characters must not reach the terminal."""
    text = " ".join([message or str(error), *getattr(error, "__notes__", [])])
    return "\n".join(map(printable, text.split("\n")))
