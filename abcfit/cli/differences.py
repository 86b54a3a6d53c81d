from pathlib import Path
from typing import Any

import click

import abcfit

from . import options
from .command import Command
from .outcome import check_folder, save_and_summarise


@click.command(cls=Command)
@options.data_and_out
@options.model_options
@options.repeatable_pairs(
    "--unbiased", "unbiased", "NAME=VALUE", "Test the cohort against this value. Repeatable."
)
@options.data_options
@options.method_options
@options.bootstrap_option
@options.run_options
def differences(data: tuple[str, ...], out: Path, model_name: str, **given: Any) -> None:
    """Test how the participants in DATA differ.

    Fits each participant and each of their sessions, then asks whether the differences are stable,
    whether the cohort is biased, and whether the parameters go with people's timing.
    """
    check_folder(out)
    [model] = options.build_models([model_name], given)
    method, trials = options.build_method(given), options.read_data(data, given)
    with options.showing_what_was_read(given):
        result = abcfit.differences(
            trials, model, method, unbiased=given["unbiased"], **options.running(given)
        )
    save_and_summarise(result, out)
