"""The commands that fit nothing."""

from pathlib import Path
from typing import Any

import click

import abcfit
from abcfit.core.errors import UsageError
from abcfit.messages import printable
from abcfit.results.folder import check_new_file, write_new_file

from . import options
from .command import Command, DesignCommand, fail_if_any
from .given import build_models, read_data, read_design


@click.command(cls=Command)
@click.argument("name", required=False)
def models(name: str | None) -> None:
    """List the models, or describe the one called NAME, which may be my_file.py:name."""
    if name is not None:
        click.echo(abcfit.model(name).describe())
        return
    catalogue = abcfit.models()
    width = max(len(model.name) for model in catalogue)
    for model in catalogue:
        click.echo(f"{model.name:<{width}}  {model.description}")
    click.echo("\nFor a model's columns, parameters and priors: abcfit models NAME")


@click.command(cls=DesignCommand)
@options.model_options
@click.option("--design", metavar="FILE", help="Simulate the trials of this data file.")
@click.option("--trials", type=click.IntRange(min=1), help="Simulate this many generated trials.")
@options.out(metavar="FILE.csv", required=True, help="A new file.")
@options.data_options
@options.seed_option
def simulate(model: str, design: str | None, trials: int | None, out: Path, **given: Any) -> None:
    """Simulate a model's responses and write them as CSV."""
    from abcfit.results.tables import to_csv

    if (design is None) == (trials is None):
        raise UsageError("Give either --design FILE or --trials N.")
    check_new_file(out)
    [built] = build_models([model], given)
    table = read_design([design] if design else [], given)
    simulated = abcfit.simulate(built, design=table, trials=trials, rng=given["seed"])
    write_new_file(out, to_csv(simulated))
    click.echo(f"Simulated {len(simulated):,} trials with seed {simulated.attrs['seed']}: {out}")


@click.command(cls=Command, short_help="Compute a task's statistics of your data, with no fit.")
@options.data_argument
@options.model_options
@options.out(metavar="FILE.csv", help="A new file. Default: print.")
@options.data_options
def summarise(data: tuple[str, ...], model: str, out: Path | None, **given: Any) -> None:
    """Compute the statistics of the model's task for each participant in DATA, as CSV."""
    from abcfit.results.tables import to_csv

    if out:
        check_new_file(out)
    [built] = build_models([model], given)
    table = abcfit.summarise(read_data(data, given), built)
    for note in table.attrs["notes"]:
        click.echo(printable(note), err=True)
    if out:
        write_new_file(out, to_csv(table))
        click.echo(f"Wrote {len(table):,} statistics: {out}")
    else:
        click.echo("\n".join(map(printable, to_csv(table).decode().splitlines())))
    fail_if_any(table.attrs["failures"], "summarised")


@click.command(cls=Command)
@click.argument("folder", metavar="DIR", type=options.ExpandedPath())
def report(folder: Path) -> None:
    """Render the report of the result in DIR again."""
    click.echo(f"Report: {abcfit.report(folder)}")
