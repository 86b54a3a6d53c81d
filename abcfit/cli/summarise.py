from pathlib import Path
from typing import Any

import click

import abcfit
from abcfit.messages import printable

from . import options
from .command import Command
from .outcome import check_new_file, fail_if_any, write_new_file


@click.command(cls=Command, short_help="Compute a task's statistics of your data, with no fit.")
@click.argument("data", nargs=-1, required=True)
@options.model_options
@click.option(
    "--out", type=options.ExpandedPath(), metavar="FILE.csv", help="A new file. Default: print."
)
@options.data_options
def summarise(data: tuple[str, ...], model_name: str, out: Path | None, **given: Any) -> None:
    """Compute the statistics of the model's task for each participant in DATA, as CSV."""
    from abcfit.results.tables import to_csv

    if out:
        check_new_file(out)
    [model] = options.build_models([model_name], given)
    table = abcfit.summarise(options.read_data(data, given), model)
    for note in table.attrs["notes"]:
        click.echo(printable(note), err=True)
    if out:
        write_new_file(out, to_csv(table))
        click.echo(f"Wrote {len(table):,} statistics: {out}")
    else:
        click.echo("\n".join(map(printable, to_csv(table).decode().splitlines())))
    fail_if_any(table.attrs["failures"], "summarised")
