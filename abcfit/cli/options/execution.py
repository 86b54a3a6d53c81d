"""Options that say how a run is carried out."""

from typing import Any

import click

from .parsing import ExpandedPath, Given, together

out_option = click.option(
    "--out",
    type=ExpandedPath(),
    metavar="DIR",
    required=True,
    help="A new or empty folder for the result.",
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


def running(given: Given) -> dict[str, Any]:
    """The keywords that every verb takes."""
    return {"rng": given["seed"], "workers": given["workers"], "progress": not given["quiet"]}
