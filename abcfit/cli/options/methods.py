"""Options that choose a method of inference."""

from typing import Any

import click

from abcfit.core.errors import UsageError

from .parsing import Given, together

_METHOD_OPTIONS = {
    "abc": ("distance", "particles", "max_simulations", "max_seconds"),
    "amortized": ("simulations",),
    "mcmc": ("effective_draws", "chains"),
    "mle": ("bootstrap", "resample", "folds", "random_folds"),
}

method_options = together(
    click.option(
        "--method",
        type=click.Choice(list(_METHOD_OPTIONS)),
        help="Default: abc with no likelihood; mcmc to fit ddm or lba; else mle.",
    ),
    click.option(
        "--distance",
        type=click.Choice(["learned", "adaptive"]),
        help="abc: how simulations are compared with the data. Default: learned.",
    ),
    click.option("--particles", type=int, help="abc: draws in each generation. Default: 1000."),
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
bootstrap_option = click.option(
    "--bootstrap", type=int, help="mle: resamples, or 0 for none. Default: 1000."
)


def build_method(given: Given) -> Any:
    """The method that was named, or whose options were given; None leaves it to the model."""
    from abcfit.inference.registry import METHODS

    options = {
        method: {name: given[name] for name in names if given.get(name) is not None}
        for method, names in _METHOD_OPTIONS.items()
    }
    meant = [method for method in options if options[method] or method == given["method"]]
    if len(meant) > 1:
        raise UsageError(f"These options mix {meant[0]} with {meant[1]}. Give those of one method.")
    return METHODS[meant[0]](**options[meant[0]]) if meant else None
