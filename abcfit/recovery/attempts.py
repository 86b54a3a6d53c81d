"""The simulated data sets: generate and fit each, and tabulate what became of them all."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from abcfit.comparison.ranking import rank
from abcfit.core.errors import FitError
from abcfit.core.problem import Free, Problem
from abcfit.execution import Part
from abcfit.execution.job import Outcome
from abcfit.inference.method import Context, CrossValidating, Fitted, Method
from abcfit.inference.widening import fit_widening, scores_widening

from . import scores
from .designs import Templates
from .result import LEVELS

_PRIOR_QUANTILES = (np.arange(1000) + 0.5) / 1000
_OF_PARAMETERS = ["model", "trials", "parameter", "prior", "prior_sd", "scale", "nuisance"]
_LIMITS = [f"{side}_{level}" for level in LEVELS for side in ("lower", "upper")]


@dataclass(frozen=True)
class Dataset:
    templates: Templates
    label: str
    """Of the true model."""
    number: int
    truth: np.ndarray
    from_prior: bool
    """Then the prior is true, so there is no cause to widen it, and ranks must be uniform."""

    @property
    def template(self) -> Problem:
        return self.templates[self.label]

    @property
    def name(self) -> str:
        return f"{self.label}, {len(self.template.trials)} trials, data set {self.number}"

    @property
    def keys(self) -> dict[str, Any]:
        return {"model": self.label, "trials": len(self.template.trials), "dataset": self.number}


def attempt(method: Method, dataset: Dataset, context: Context) -> Part:
    context = replace(context, check=False)
    rng = context.streams.generator(dataset.name, "recover")
    batch = dataset.template.simulate(dataset.truth[None], rng)
    responses = {role: batch[role][0] for role in dataset.template.trials.responses}
    if all(np.isnan(values).all() for values in responses.values()):
        raise FitError("The simulation gave no response at all.")
    problems = {k: t.with_responses(dataset.name, responses) for k, t in dataset.templates.items()}
    own, labels = problems[dataset.label], list(problems)

    fitted: Fitted | FitError | None
    if len(problems) > 1 and not isinstance(method, CrossValidating):
        evidence = method.evidence(list(problems.values()), context)
        fitted, simulations = evidence.fits[labels.index(dataset.label)], evidence.n_simulations
        measured = np.where(evidence.bound, -np.inf, evidence.log_bayes_factor)
        leaders = [labels[model] for model in np.flatnonzero(measured == measured.max())]
    else:
        fit = method.fit if dataset.from_prior else partial(fit_widening, method)
        fitted = fit([own], context)[0] if own.free else None
        simulations, leaders = fitted.record["n_simulations"] if fitted else 0, [""]
        if len(problems) > 1 and isinstance(method, CrossValidating):
            leaders = _cross_validated(problems, method, context)
    record = {
        "chosen_model": leaders[rng.integers(len(leaders))],
        "failure": str(fitted) if isinstance(fitted, FitError) else "",
        "n_simulations": simulations,
    }
    if not isinstance(fitted, Fitted):
        return Part(record, {})
    return Part(record, {"estimates": _against(fitted, dataset.truth, rng)})


def _cross_validated(problems: Templates, method: CrossValidating, context: Context) -> list[str]:
    """The models that `compare` ranks first."""
    found = {k: scores_widening(method, [one], context)[1][0] for k, one in problems.items()}
    table, order, _ = rank(found)
    first = table[(table["criterion"] == "log_k") & (table["rank"] == 1)]
    return first["model"].tolist() or order[:1]


def _against(fitted: Fitted, truth: np.ndarray, rng: np.random.Generator) -> pd.DataFrame:
    """A row for each parameter."""
    draws, weights = fitted.draws, fitted.weights
    columns = {name: fitted.estimates[name].to_numpy() for name in ("parameter", "estimate")}
    for level in LEVELS:
        columns[f"lower_{level}"], columns[f"upper_{level}"] = fitted.interval(level / 100)
    if len(draws) > 1:
        # An integer's draws tie with the truth; only a random place among them is uniform.
        tied = rng.random(len(truth)) * (weights @ (draws == truth))
        columns["rank"] = np.clip(weights @ (draws < truth) + tied, 0, 1)
        pairs = zip(fitted.problem.free, draws.T, strict=True)
        scaled = np.column_stack([_on_scale(*pair) for pair in pairs])
        columns["sd"] = np.sqrt(weights @ (scaled - weights @ scaled) ** 2)
    return pd.DataFrame(columns)


def tabulate(
    planned: Sequence[Dataset], outcomes: Sequence[Outcome], posterior: bool, from_priors: bool
) -> dict[str, pd.DataFrame]:
    estimates, datasets = _rows(planned, outcomes)
    firsts = (dataset for dataset in planned if dataset.number == 1)
    rows = [one.keys | _described(free) for one in firsts for free in one.template.free]
    parameters = pd.DataFrame(rows, columns=_OF_PARAMETERS)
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
    planned: Sequence[Dataset], outcomes: Sequence[Outcome]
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


def _described(free: Free) -> dict[str, Any]:
    quantiles = free.prior.quantile(_PRIOR_QUANTILES)
    return {
        "parameter": free.name,
        "prior": free.prior.text,
        "prior_sd": float(_on_scale(free, quantiles).std()),
        "scale": _scale(free),
        "nuisance": free.parameter.nuisance,
    }


def _scale(free: Free) -> str:
    logarithmic = free.prior.scale == "log" or free.prior.text.startswith("logintegers")
    return "log" if logarithmic else "linear"


def _on_scale(free: Free, values: np.ndarray) -> np.ndarray:
    return np.log(values) if _scale(free) == "log" else values
