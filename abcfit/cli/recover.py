from contextlib import nullcontext
from pathlib import Path
from typing import Any

import click

import abcfit
from abcfit.core.errors import UsageError

from . import options
from .command import DesignCommand
from .outcome import check_folder, summarise_saved


@click.command(cls=DesignCommand, short_help="Test on simulated data whether fits can be trusted.")
@click.option(
    "--model",
    "model_names",
    metavar="NAME",
    multiple=True,
    required=True,
    help="See `abcfit models`. Give several to test whether they can be told apart.",
)
@click.option(
    "--design", metavar="FILE", multiple=True, help="Simulate the trials of this data file."
)
@click.option(
    "--trials",
    type=int,
    multiple=True,
    help="Generate this many trials, or take the design's first. Repeatable.",
)
@click.option("--datasets", type=int, default=100, help="For each model. Default: 100.")
@options.out_option
@click.option(
    "--truths",
    metavar="DIR",
    multiple=True,
    help="Take true values from this saved fit, not from the priors. Repeatable.",
)
@click.option(
    "--measure",
    "measures",
    metavar="ROLE",
    multiple=True,
    help="Also record an optional measure, such as confidence. Repeatable.",
)
@options.model_changes
@options.data_options
@options.method_options
@options.bootstrap_option
@options.fold_options
@options.run_options
@options.scheduler_option
def recover(model_names: tuple[str, ...], design: tuple[str, ...], out: Path, **given: Any) -> None:
    """Simulate participants with known values, fit them, and report what is recovered.

    With several models, each data set is also compared among them all, as `compare` would.
    """
    if not design and not given["trials"]:
        raise UsageError("Give --design FILE, --trials N, or both.")
    check_folder(out, resuming=True)
    with options.showing_what_was_read(given) if design else nullcontext():
        result = abcfit.recover(
            options.build_models(model_names, given),
            method=options.build_method(given),
            design=options.read_design(design, given),
            trials=given["trials"],
            datasets=given["datasets"],
            truths=given["truths"] or None,
            measures=given["measures"],
            scheduler=given["scheduler"],
            out=out,
            **options.running(given),
        )
    summarise_saved(result, out)
