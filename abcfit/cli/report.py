from pathlib import Path

import click

import abcfit

from .command import Command
from .options import ExpandedPath


@click.command(cls=Command)
@click.argument("folder", metavar="DIR", type=ExpandedPath())
def report(folder: Path) -> None:
    """Render the report of the result in DIR again."""
    click.echo(f"Report: {abcfit.report(folder)}")
