import os
from itertools import count
from pathlib import Path

import click

import abcfit

from .command import Command
from .options import ExpandedPath, run_options
from .outcome import check_folder, save_and_summarise


@click.command(cls=Command, short_help="Fit a simulated participant whose parameters are known.")
@click.option(
    "--out",
    type=ExpandedPath(),
    metavar="DIR",
    help="A new or empty folder. Default: abcfit-demo, or the next free abcfit-demo-N.",
)
@run_options
def demo(out: Path | None, seed: int | None, workers: int | None, quiet: bool) -> None:
    """Simulate a participant, fit them, and show the true values beside the estimates."""
    check_folder(out or _fresh_folder())
    if not quiet:
        click.echo("Simulating a participant with known parameters, and fitting them.", err=True)
    result = abcfit.demo(rng=seed, workers=workers, progress=not quiet)
    # Looked up again, since another demo may have taken the name meanwhile.
    save_and_summarise(result, out or _fresh_folder())


def _fresh_folder() -> Path:
    names = ("abcfit-demo" if number == 1 else f"abcfit-demo-{number}" for number in count(1))
    return Path(next(name for name in names if not os.path.lexists(name)))
