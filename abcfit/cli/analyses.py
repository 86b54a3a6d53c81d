"""The commands that save a result."""

import os
from collections.abc import Callable
from contextlib import nullcontext
from itertools import count
from pathlib import Path
from typing import Any

import click

import abcfit
from abcfit.core.errors import UsageError
from abcfit.results.folder import check_available

from . import options
from .command import Command, DesignCommand, conclude, showing_what_was_read
from .given import Given, build_method, build_models, data_of, models_of, running


@click.command(cls=Command, short_help="Fit a simulated participant whose parameters are known.")
@options.out(
    metavar="DIR",
    help="A new or empty folder. Default: abcfit-demo, or the next free abcfit-demo-N.",
)
@options.run_options
def demo(out: Path | None, **given: Any) -> None:
    """Simulate a participant, fit them, and show the true values beside the estimates."""
    check_available(out or _fresh_folder())
    if not given["quiet"]:
        click.echo("Simulating a participant with known parameters, and fitting them.", err=True)
    result = abcfit.demo(**running(given))
    # Looked up again, since another demo may have taken the name meanwhile.
    conclude(result, out or _fresh_folder())


@click.command(cls=Command)
@options.data_argument
@options.out_folder
@options.model_options
@click.option("--hierarchical", is_flag=True, help="Fit everyone as draws from a population.")
@options.joint_options
@options.data_options
@options.method_options
@options.bootstrap_option
@options.run_options
@options.scheduler_option
def fit(out: Path, scheduler: str | None, **given: Any) -> None:
    """Fit a model to each participant in DATA.

    DATA is one or more files with a row for each trial, a folder of them, or the name of a public
    data set.
    """
    check_available(out, resuming=True)
    [built] = models_of(given)
    own = {"hierarchical": given["hierarchical"], "scheduler": scheduler, "out": out}
    conclude(_analyse(abcfit.fit, built, given, **own), out, saved=True)


@click.command(cls=Command, short_help="Rank models by how well they predict each participant.")
@options.data_argument
@options.out_folder
@options.model(multiple=True, help="A model to compare. Give at least two.")
@options.model_changes
@options.joint_options
@options.separate_option
@options.data_options
@options.method_options
@options.bayes_factor_option
@options.fold_options
@options.run_options
@options.scheduler_option
def compare(out: Path, scheduler: str | None, **given: Any) -> None:
    """Compare models on DATA, by likelihood if all have one, and otherwise by ABC.

    --set, --prior, --vary, --regress and --share apply to every model that has the name. To change
    one model alone, write the changes after it: --model 'ddm start=0.5 regress=threshold:theta'.

    With --task, it compares the joint model with each --common parameter kept separate in turn.
    """
    if len(given["model"]) < 2 and not given["task"]:
        raise UsageError("Give --model once for each model: --model abs-choice --model ddm.")
    check_available(out, resuming=True)
    models = models_of(given, comparing=True)
    conclude(_analyse(abcfit.compare, models, given, scheduler=scheduler, out=out), out, saved=True)


@click.command(cls=DesignCommand, short_help="Test on simulated data whether fits can be trusted.")
@options.model(
    multiple=True, help="See `abcfit models`. Give several to test whether they can be told apart."
)
@click.option(
    "--design", metavar="FILE", multiple=True, help="Simulate the trials of this data file."
)
@options.counts("--trials", "Generate this many trials, or take the design's first.")
@click.option("--datasets", type=int, default=100, help="For each model and size. Default: 100.")
@options.out_folder
@options.repeatable("--truths", "DIR", "Take true values from this saved fit, not from the priors.")
@options.repeatable("--measure", "ROLE", "Also record an optional measure, such as confidence.")
@options.planning_options
@options.joint_options
@options.separate_option
@options.model_changes
@options.data_options
@options.method_options
@options.bootstrap_option
@options.fold_options
@options.run_options
@options.scheduler_option
def recover(out: Path, **given: Any) -> None:
    """Simulate participants with known values, fit them, and report what is recovered.

    With several models, each data set is also compared among them all, as `compare` would. With
    --hierarchical, each data set is a whole study, and the report gives its power.
    """
    if not given["design"] and not given["trials"]:
        raise UsageError("Give --design FILE, --trials N, or both.")
    check_available(out, resuming=True)
    with showing_what_was_read(given) if given["design"] else nullcontext():
        result = abcfit.recover(
            models_of(given),
            method=build_method(given),
            design=data_of(given),
            trials=given["trials"],
            datasets=given["datasets"],
            truths=given["truths"] or None,
            measures=given["measure"],
            hierarchical=given["hierarchical"],
            effects=given["effect"],
            **{name: given[name] for name in ("people", "typical", "sd", "between")},
            scheduler=given["scheduler"],
            out=out,
            **running(given),
        )
    conclude(result, out, saved=True)


@click.command(cls=Command)
@options.data_argument
@options.out_folder
@options.model_options
@options.repeatable("--unbiased", "NAME=VALUE", "Test the cohort against this value.")
@options.data_options
@options.method_options
@options.bootstrap_option
@options.run_options
@options.scheduler_option
def differences(out: Path, model: str, scheduler: str | None, **given: Any) -> None:
    """Test how the participants in DATA differ.

    Fits each participant and each of their sessions, then asks whether the differences are stable,
    whether the cohort is biased, and whether the parameters go with people's timing.
    """
    check_available(out, resuming=True)
    [built] = build_models([model], given)
    own = {"unbiased": given["unbiased"], "scheduler": scheduler, "out": out}
    conclude(_analyse(abcfit.differences, built, given, **own), out, saved=True)


@click.command(cls=Command)
@click.argument("paper")
@options.out_folder
@options.run_options
@options.scheduler_option
def replicate(paper: str, out: Path, scheduler: str | None, **given: Any) -> None:
    """Compute a paper's tables and figures again.

    PAPER is khaw2021 or zhu2024. The report sets our results beside the published ones.
    """
    check_available(out, resuming=True)
    result = abcfit.replicate(paper, scheduler=scheduler, out=out, **running(given))
    conclude(result, out, saved=True)


def _analyse(verb: Callable[..., Any], models: Any, given: Given, **keywords: Any) -> Any:
    method, data = build_method(given), data_of(given)
    with showing_what_was_read(given):
        return verb(data, models, method, **running(given), **keywords)


def _fresh_folder() -> Path:
    names = ("abcfit-demo" if number == 1 else f"abcfit-demo-{number}" for number in count(1))
    return Path(next(name for name in names if not os.path.lexists(name)))
