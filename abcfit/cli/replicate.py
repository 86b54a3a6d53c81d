from pathlib import Path
from typing import Any

import click

import abcfit

from . import options
from .command import Command
from .outcome import check_folder, save_and_summarise


@click.command(cls=Command)
@click.argument("paper")
@options.out_option
@options.run_options
def replicate(paper: str, out: Path, **given: Any) -> None:
    """Compute a paper's tables and figures again.

    PAPER is khaw2021 or zhu2024. The report sets our results beside the published ones.
    """
    check_folder(out)
    save_and_summarise(abcfit.replicate(paper, **options.running(given)), out)
