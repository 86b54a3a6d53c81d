"""What the options are built from."""

import re
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import click

from abcfit.core.errors import UsageError

Decorator = Callable[[Callable[..., None]], Callable[..., None]]
Assignments = dict[str, str]
Given = dict[str, Any]
"""A command's options, by their names in Python."""

# The name may carry a condition in brackets, and the condition may hold an equals sign.
_ASSIGNMENT = re.compile(r"([^=\[]+\[.*?\]\s*|[^=]+)=(.*)")


class ExpandedPath(click.Path):
    """Expands the ~ that a shell leaves in --out=~/fits."""

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Path:
        return Path(value).expanduser()


def _parse_assignments(
    context: click.Context, option: click.Parameter, texts: Sequence[str]
) -> Assignments:
    assignments: Assignments = {}
    for text in texts:
        match = _ASSIGNMENT.fullmatch(text.strip())
        # An empty column switches its role off.
        if match is None or not (match[2] or option.name == "columns"):
            raise UsageError(f"{option.opts[0]} takes {option.metavar}, not {text!r}.")
        name, value = (part.strip() for part in match.groups())
        if name in assignments:
            raise UsageError(f"{option.opts[0]} names {name} twice. Give it once.")
        assignments[name] = value
    return assignments


def repeatable_pairs(flag: str, name: str, metavar: str, help: str) -> Decorator:
    return click.option(
        flag, name, metavar=metavar, multiple=True, callback=_parse_assignments, help=help
    )


def together(*options: Decorator) -> Decorator:
    def decorate(command: Callable[..., None]) -> Callable[..., None]:
        for option in reversed(options):
            command = option(command)
        return command

    return decorate
