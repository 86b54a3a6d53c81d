"""One simulated data set: generate it, fit it, and see which model is chosen."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from abcfit.comparison.ranking import rank
from abcfit.core.dry_run import require_independence as require_independence
from abcfit.core.errors import FitError
from abcfit.core.problem import Free, Problem
from abcfit.execution import Part
from abcfit.inference.method import Context, CrossValidating, Fitted, Method
from abcfit.summaries.summary import Responses

from .designs import Templates
from .report.data import LEVELS

_PRIOR_QUANTILES = (np.arange(1000) + 0.5) / 1000


@dataclass(frozen=True)
class Dataset:
    templates: Templates
    label: str
    """Of the true model."""
    number: int
    truth: np.ndarray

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
    responses = _simulated(dataset.template, dataset.truth, rng)
    problems = {k: t.with_responses(dataset.name, responses) for k, t in dataset.templates.items()}
    own, labels = problems[dataset.label], list(problems)

    fitted: Fitted | FitError | None
    if len(problems) > 1 and not isinstance(method, CrossValidating):
        evidence = method.evidence(list(problems.values()), context)
        fitted, simulations = evidence.fits[labels.index(dataset.label)], evidence.n_simulations
        measured = np.where(evidence.bound, -np.inf, evidence.log_bayes_factor)
        leaders = [labels[model] for model in np.flatnonzero(measured == measured.max())]
    else:
        fitted = method.fit([own], context)[0] if own.free else None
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


def is_on_log_scale(free: Free) -> bool:
    return free.prior.scale == "log" or free.prior.text.startswith("logintegers")


def prior_sd(free: Free) -> float:
    return float(_on_scale(free, free.prior.quantile(_PRIOR_QUANTILES)).std())


def _on_scale(free: Free, values: np.ndarray) -> np.ndarray:
    return np.log(values) if is_on_log_scale(free) else values


def _simulated(template: Problem, truth: np.ndarray, rng: np.random.Generator) -> Responses:
    batch = template.simulate(truth[None], rng)
    responses = {role: batch[role][0] for role in template.trials.responses}
    if all(np.isnan(values).all() for values in responses.values()):
        raise FitError("The simulation gave no response at all.")
    return responses


def _cross_validated(problems: Templates, method: CrossValidating, context: Context) -> list[str]:
    """The models that `compare` ranks first."""
    scores = {k: method.cross_validate([one], context)[0] for k, one in problems.items()}
    table, order, _ = rank(scores)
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
