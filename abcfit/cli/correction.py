"""All that a command lacks for reading its data, found by following each message's own advice."""

import shlex
from collections.abc import Sequence

import click

from abcfit.core.errors import FitError, UsageError
from abcfit.datasets import DataError
from abcfit.datasets.options import several
from abcfit.tasks.study import Study

from .given import Given, build_models, read_data

_MOST_FIXES = 8


def with_further_faults(error: DataError, context: click.Context, args: Sequence[str]) -> str:
    """Each message in turn, and the whole command if their remedies make the data readable."""
    messages, words = [str(error)], list(args)
    while error.fix and len(messages) <= _MOST_FIXES:
        words += shlex.split(error.fix)
        try:
            _code(context.command.make_context(context.info_name, list(words)).params)
        except DataError as further:
            if str(error := further) in messages:
                break
            messages.append(str(error))
        except (UsageError, FitError, click.ClickException):
            break
        else:
            command = shlex.join(["abcfit", str(context.info_name), *words])
            messages.append(f"If these guesses are right, the whole command is:\n  {command}")
            break
    return "\n".join(messages)


def _code(given: Given) -> None:
    table = read_data(several(given.get("data") or given["design"]), given)
    for model in build_models(several(given["model"]), given):
        Study.of(table, model, with_responses="data" in given)
