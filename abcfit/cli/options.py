"""Options that several commands share."""

import re
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import Any

import click

from abcfit.core.errors import UsageError

from .given import METHOD_OPTIONS

Decorator = Callable[[Callable[..., None]], Callable[..., None]]

# The name may carry a condition in brackets, and the condition may hold an equals sign.
_ASSIGNMENT = re.compile(r"([^=\[]+\[.*?\]\s*|[^=]+)=(.*)")


class ExpandedPath(click.Path):
    """Expands the ~ that a shell leaves in --out=~/fits."""

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Path:
        return Path(value).expanduser()


def _parse_assignments(
    context: click.Context, option: click.Parameter, texts: Sequence[str]
) -> dict[str, str]:
    assignments: dict[str, str] = {}
    for text in texts:
        pair = text.replace("~", "=", 1) if option.name == "regress" else text
        match = _ASSIGNMENT.fullmatch(pair.strip())
        # An empty column switches its role off.
        if match is None or not (match[2] or option.name == "column"):
            raise UsageError(f"{option.opts[0]} takes {option.metavar}, not {text!r}.")
        name, value = (part.strip() for part in match.groups())
        if name in assignments:
            raise UsageError(f"{option.opts[0]} names {name} twice. Give it once.")
        assignments[name] = value
    return assignments


def together(*options: Decorator) -> Decorator:
    def decorate(command: Callable[..., None]) -> Callable[..., None]:
        for option in reversed(options):
            command = option(command)
        return command

    return decorate


def repeatable(flag: str, metavar: str, help: str) -> Decorator:
    """An option that may be given several times. NAME=VALUE pairs are gathered into a dict."""
    callback = _parse_assignments if {"=", "~"} & set(metavar) else None
    help += " Repeatable."
    return click.option(flag, metavar=metavar, multiple=True, callback=callback, help=help)


def counts(flag: str, help: str) -> Decorator:
    """Whole numbers, with commas between them or with the option repeated."""

    def parse(context: click.Context, option: click.Parameter, texts: Sequence[str]) -> list[int]:
        parts = [part.strip() for text in texts for part in text.split(",")]
        if any(",0" in text for text in texts):
            raise UsageError(f"In {flag}, commas separate numbers. Write 1,000 as 1000.")
        return [click.INT(part, option, context) for part in parts]

    return click.option(flag, metavar="N[,N...]", multiple=True, callback=parse, help=help)


out = partial(click.option, "--out", type=ExpandedPath())
out_folder = out(metavar="DIR", required=True, help="A new or empty folder for the result.")
data_argument = click.argument("data", nargs=-1, required=True)

data_options = together(
    repeatable("--column", "ROLE=NAME", "Name a role's column: rt=RT."),
    repeatable("--label", "RESPONSE=MEANING", "Say what a response means: f=left."),
    click.option("--rt-unit", type=click.Choice(["s", "ms"]), help="Unit of the response times."),
    click.option(
        "--estimate-unit",
        type=click.Choice(["probability", "percent"]),
        help="Unit of estimates that are probabilities.",
    ),
    repeatable("--participant", "ID", "Use only this participant."),
    repeatable("--where", "RULE", "Read only these rows: 'block!=practice'."),
    repeatable("--mask", "RULE", "Keep these trials in the sequence, but unscored: 'rt>4'."),
    repeatable("--missing", "CODE", "A code for a missing value: 999, or in one column rt=-1."),
    click.option("--keep-practice", is_flag=True, help="Fit trials that are marked as practice."),
    repeatable(
        "--order", "COLUMN", "Put the trials in this column's order, or keep the rows' with as-is."
    ),
    repeatable("--sheet", "NAME", "The sheet of a workbook, or the data frame of an R file."),
    click.option(
        "--covariates",
        metavar="FILE",
        help="A table with a row for each participant, joined by id.",
    ),
)

model = partial(click.option, "--model", metavar="NAME", required=True)
model_changes = together(
    repeatable("--set", "NAME=VALUE", "Fix a parameter or setting."),
    repeatable("--prior", "NAME=PRIOR", "Set a prior: 'rate=loguniform(5,100)'."),
    repeatable("--vary", "NAME=COLUMN", "Let a parameter differ by condition."),
    repeatable("--regress", "NAME~TERMS", "Make a parameter a function of columns: 'rate ~ age'."),
    repeatable("--share", "NAME", "Estimate one value for all participants."),
)
model_options = together(model(help="One of `abcfit models`, or my_file.py:name."), model_changes)

joint_options = together(
    repeatable("--task", "NAME", "Start one of several tasks: its data, columns and model follow."),
    repeatable("--common", "NAME", "A parameter that has one value in all the tasks."),
)
separate_option = repeatable("--separate", "NAME", "A rival in which this one is not common.")

planning_options = together(
    click.option("--hierarchical", is_flag=True, help="Simulate whole studies, to plan one."),
    counts("--people", "How many a study has."),
    repeatable("--effect", "NAME[:TERM]=SIZE", "A true contrast or slope. Default: 0."),
    repeatable("--typical", "NAME=VALUE", "The median person's value."),
    repeatable("--sd", "NAME[:TERM]=SD", "How much people differ, on the link scale."),
    repeatable("--between", "COLUMN", "Generate this column for people, not for trials."),
)

method_options = together(
    click.option(
        "--method",
        type=click.Choice(list(METHOD_OPTIONS)),
        help="Default: abc with no likelihood; mcmc to fit ddm or lba; else mle.",
    ),
    click.option(
        "--distance",
        type=click.Choice(["learned", "adaptive"]),
        help="abc: how simulations are compared with the data. Default: learned.",
    ),
    click.option("--particles", type=int, help="abc: draws in each generation. Default: 800."),
    click.option("--max-simulations", type=int, help="abc: most simulations per participant."),
    click.option("--max-seconds", type=float, help="abc: most time per participant."),
    click.option("--simulations", type=int, help="amortized: the table's size. Default: 65536."),
    click.option("--effective-draws", type=int, help="mcmc: how many to reach. Default: 400."),
    click.option("--chains", type=int, help="mcmc: how many to run. Default: 4."),
    click.option(
        "--resample",
        type=click.Choice(["sessions", "trials"]),
        help="mle: what folds and bootstraps keep whole. Default: sessions.",
    ),
)
fold_options = together(
    click.option("--folds", type=int, help="mle: cross-validation folds. Default: 4."),
    click.option(
        "--random-folds", is_flag=True, default=None, help="mle: deal sessions at random."
    ),
)
bayes_factor_option = click.option(
    "--skip-bayes-factor", is_flag=True, default=None, help="abc: give only the held-out score."
)
bootstrap_option = click.option(
    "--bootstrap", type=int, help="mle: resamples, or 0 for none. Default: 1000."
)

seed_option = click.option(
    "--seed", type=click.IntRange(min=0), help="Repeat a run. Default: a new seed, printed."
)
run_options = together(
    seed_option,
    click.option("--workers", type=click.IntRange(min=1), help="Cores to use. Default: all."),
    click.option("--quiet", is_flag=True, help="Show no progress."),
)
scheduler_option = click.option(
    "--scheduler", metavar="ADDRESS", help="Spread the work over this Dask scheduler's workers."
)
