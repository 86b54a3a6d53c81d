from pathlib import Path
from typing import Any

import click

import abcfit

from . import options
from .command import Command
from .outcome import check_folder, summarise_saved


@click.command(cls=Command)
@options.data_and_out
@options.model_options
@options.data_options
@options.method_options
@options.bootstrap_option
@options.run_options
@options.scheduler_option
def fit(data: tuple[str, ...], out: Path, model_name: str, **given: Any) -> None:
    """Fit a model to each participant in DATA.

    DATA is one or more files with a row for each trial, a folder of them, or the name of a public
    data set.
    """
    check_folder(out, resuming=True)
    [model] = options.build_models([model_name], given)
    method, trials = options.build_method(given), options.read_data(data, given)
    running: dict[str, Any] = dict(options.running(given), scheduler=given["scheduler"], out=out)
    with options.showing_what_was_read(given):
        summarise_saved(abcfit.fit(trials, model, method, **running), out)
