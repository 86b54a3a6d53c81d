from pathlib import Path
from typing import Any

import click

import abcfit
from abcfit.core.errors import UsageError

from . import options
from .command import DesignCommand
from .outcome import check_new_file, write_new_file


@click.command(cls=DesignCommand)
@options.model_options
@click.option("--design", metavar="FILE", help="Simulate the trials of this data file.")
@click.option("--trials", type=click.IntRange(min=1), help="Simulate this many generated trials.")
@click.option(
    "--out", type=options.ExpandedPath(), metavar="FILE.csv", required=True, help="A new file."
)
@options.data_options
@options.seed_option
def simulate(
    model_name: str,
    design: str | None,
    trials: int | None,
    out: Path,
    seed: int | None,
    **given: Any,
) -> None:
    """Simulate a model's responses and write them as CSV."""
    from abcfit.results.tables import to_csv

    if (design is None) == (trials is None):
        raise UsageError("Give either --design FILE or --trials N.")
    check_new_file(out)
    [model] = options.build_models([model_name], given)
    table = options.read_design([design] if design else [], given)
    simulated = abcfit.simulate(model, design=table, trials=trials, rng=seed)
    write_new_file(out, to_csv(simulated))
    click.echo(f"Simulated {len(simulated):,} trials with seed {simulated.attrs['seed']}: {out}")
