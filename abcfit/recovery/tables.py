"""The tables of a recovery study, from its data sets and what became of each."""

from collections.abc import Sequence

import pandas as pd

from abcfit.core.errors import FitError
from abcfit.execution import Part
from abcfit.inference.method import Method

from . import scores
from .attempts import Dataset, is_on_log_scale, prior_sd
from .report.data import LEVELS

_LIMITS = [f"{side}_{level}" for level in LEVELS for side in ("lower", "upper")]


def tabulate(
    planned: Sequence[Dataset],
    outcomes: Sequence[Part | FitError],
    method: Method,
    from_priors: bool,
) -> dict[str, pd.DataFrame]:
    estimates, datasets = _rows(planned, outcomes)
    parameters, posterior = _parameters(planned), method.gives_posterior
    recovery = scores.recovery_table(estimates, parameters, posterior, from_priors)
    return {
        "recovery": recovery,
        "estimates": estimates,
        "datasets": datasets,
        "trade_offs": scores.trade_offs(estimates, parameters),
        "trials_needed": scores.trials_needed(recovery),
        "confusion": scores.confusion_table(datasets),
    }


def _rows(
    planned: Sequence[Dataset], outcomes: Sequence[Part | FitError]
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The tables of estimates and of data sets. One that failed keeps its rows and its truths."""
    estimates, datasets = [], []
    for dataset, outcome in zip(planned, outcomes, strict=True):
        if isinstance(outcome, FitError):
            outcome = Part({"chosen_model": "", "failure": str(outcome)}, {})
        datasets.append(dataset.keys | {k: outcome.record[k] for k in ("chosen_model", "failure")})
        found = outcome.tables.get("estimates")
        rows = [{}] * len(dataset.truth) if found is None else found.to_dict("records")
        for free, truth, row in zip(dataset.template.free, dataset.truth, rows, strict=True):
            estimates.append(dataset.keys | {"parameter": free.name, "truth": truth} | row)
    columns = [*planned[0].keys, "parameter", "truth", "estimate", *_LIMITS, "rank", "sd"]
    return pd.DataFrame(estimates, columns=columns), pd.DataFrame(datasets)


def _parameters(planned: Sequence[Dataset]) -> pd.DataFrame:
    rows = [
        dataset.keys
        | {
            "parameter": free.name,
            "prior": free.prior.text,
            "prior_sd": prior_sd(free),
            "scale": "log" if is_on_log_scale(free) else "linear",
            "nuisance": free.parameter.nuisance,
        }
        for dataset in planned
        if dataset.number == 1
        for free in dataset.template.free
    ]
    columns = ["model", "trials", "parameter", "prior", "prior_sd", "scale", "nuisance"]
    return pd.DataFrame(rows, columns=columns)
