from pathlib import Path
from typing import Any

import click

import abcfit
from abcfit.core.errors import UsageError

from . import options
from .command import Command
from .outcome import check_folder, summarise_saved


@click.command(cls=Command, short_help="Rank models by how well they predict each participant.")
@options.data_and_out
@click.option(
    "--model",
    "model_names",
    metavar="NAME",
    multiple=True,
    required=True,
    help="A model to compare. Give at least two.",
)
@options.model_changes
@options.data_options
@options.method_options
@options.fold_options
@options.run_options
@options.scheduler_option
def compare(data: tuple[str, ...], out: Path, model_names: tuple[str, ...], **given: Any) -> None:
    """Compare models on DATA, by likelihood if all have one, and otherwise by ABC.

    --set, --prior, --vary and --share apply to every model that has the name. To change one model
    alone, write the changes after it: --model 'log-odds alpha=0 share=beta'.
    """
    if len(model_names) < 2:
        raise UsageError("Give --model once for each model: --model abs-choice --model ddm.")
    check_folder(out, resuming=True)
    models = options.build_models(model_names, given)
    method, trials = options.build_method(given), options.read_data(data, given)
    running: dict[str, Any] = dict(options.running(given), scheduler=given["scheduler"], out=out)
    with options.showing_what_was_read(given):
        summarise_saved(abcfit.compare(trials, models, method, **running), out)
