"""Options that say what to read, and where the result goes."""

import logging
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING

import click

import abcfit
from abcfit.core.errors import UsageError
from abcfit.messages import printable

if TYPE_CHECKING:
    from abcfit import TrialTable

from .parsing import ExpandedPath, Given, repeatable_pairs, together

# These are `abcfit.read`'s own arguments, so it would not see them as roles.
_READ_OPTIONS = (
    "labels",
    "rt_unit",
    "estimate_unit",
    "sheet",
    "where",
    "mask",
    "keep_practice",
    "order",
)


data_and_out = together(
    click.argument("data", nargs=-1, required=True),
    click.option(
        "--out",
        type=ExpandedPath(),
        metavar="DIR",
        required=True,
        help="A new or empty folder for the result.",
    ),
)

data_options = together(
    repeatable_pairs(
        "--column", "columns", "ROLE=NAME", "Name a role's column: rt=RT. Repeatable."
    ),
    repeatable_pairs(
        "--label", "labels", "RESPONSE=MEANING", "Say what a response means: f=left. Repeatable."
    ),
    click.option("--rt-unit", type=click.Choice(["s", "ms"]), help="Unit of the response times."),
    click.option(
        "--estimate-unit",
        type=click.Choice(["probability", "percent"]),
        help="Unit of estimates that are probabilities.",
    ),
    click.option(
        "--participant",
        "participants",
        metavar="ID",
        multiple=True,
        help="Use only this participant. Repeatable.",
    ),
    click.option(
        "--where",
        metavar="RULE",
        multiple=True,
        help="Read only these rows: 'block!=practice'. Repeatable.",
    ),
    click.option(
        "--mask",
        metavar="RULE",
        multiple=True,
        help="Keep these trials in the sequence, but unscored: 'rt>4'. Repeatable.",
    ),
    click.option("--keep-practice", is_flag=True, help="Fit trials that are marked as practice."),
    click.option(
        "--order",
        metavar="COLUMN",
        multiple=True,
        help="Put the trials in this column's order, or keep the rows' with as-is. Repeatable.",
    ),
    click.option(
        "--sheet",
        metavar="NAME",
        multiple=True,
        help="The sheet of a workbook, or the data frame of an R file. Repeatable.",
    ),
)


def read_data(paths: Sequence[str], given: Given) -> "TrialTable":
    if mistaken := sorted(given["columns"].keys() & {"source", *_READ_OPTIONS}):
        raise UsageError(f"{mistaken[0]} is not a role. Write, for example, --column rt=RT.")
    options = {name: given[name] for name in _READ_OPTIONS}
    data = abcfit.read(paths, **options, **given["columns"])
    return data.select(given["participants"]) if given["participants"] else data


def read_design(paths: Sequence[str], given: Given) -> "TrialTable | None":
    if not paths and any(given[name] for name in ("columns", "participants", *_READ_OPTIONS)):
        raise UsageError("Some options describe a file. Drop them, or use --design FILE.")
    return read_data(paths, given) if paths else None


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
