"""Comparison by ABC model choice, with what a reader needs in order to judge its Bayes factors."""

from collections.abc import Mapping
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from scipy import special

from abcfit import runs
from abcfit.errors import FitError
from abcfit.inference.amortized import Amortized
from abcfit.inference.method import Context, Fitted
from abcfit.inference.model_choice import Choice, choose
from abcfit.inference.ranking import POOL, STRONG_LEAD, STRONG_LOG_K, ranked
from abcfit.problem import Problem
from abcfit.units import Execution, Part, Unit, joined

from .entrants import Problems
from .group import with_random_effects

EVIDENCE, HELD_OUT = "abc_log_bayes_factor", "held_out_summary_score"


def by_simulation(
    problems: Problems, failures: dict[str, str], method: Any, seed: int, execution: Execution
) -> dict[str, Part]:
    """Each participant's part, after the pool's if there are several. Adds to `failures`."""
    ids = [
        participant for participant in next(iter(problems.values())) if participant not in failures
    ]
    units = [
        Unit(p, partial(_compare, method, {label: own[p] for label, own in problems.items()}))
        for p in ids
    ]
    people = {}
    for participant, outcome in zip(ids, execution.run(units, seed, "simulations"), strict=True):
        if isinstance(outcome, FitError):
            failures[participant] = str(outcome)
        else:
            people[participant] = outcome
    if not people:
        raise FitError(runs.all_failed(failures))
    if len(people) == 1:
        return people
    pool = _pool(list(problems), people, shared_networks=isinstance(method, Amortized))
    return {POOL: with_random_effects(pool, people, EVIDENCE), **people}


def _compare(method: Any, problems: dict[str, Problem], context: Context) -> Part:
    labels, choice = list(problems), choose(list(problems.values()), method, context)
    fits = {label: _absolute_fit(fit) for label, fit in zip(labels, choice.fits, strict=True)}
    values = _evidence(choice.log_bayes_factor) | {
        "statistics_missed": np.array([fit["flagged"] for fit in fits.values()], float)
    }
    spreads = {EVIDENCE: choice.error}
    if (scores := choice.held_out) is not None:
        gaps = scores - scores[_best(choice.log_bayes_factor, choice.bound)]
        values[HELD_OUT] = scores.mean(axis=1)
        spreads[HELD_OUT] = gaps.std(axis=1) / np.sqrt(gaps.shape[1])
    all_miss = all(fit["misses"] for fit in fits.values())
    record = _verdict(labels, values, spreads, choice.bound, all_miss) | {
        "tolerance": choice.tolerance,
        "log_evidence": choice.log_bayes_factor.tolist(),
        "fits": fits,
        "n_simulations": choice.n_simulations,
    }
    tables = {"comparison": ranked(labels, values, spreads, _bounds(choice.bound))}
    return Part(record, tables | _fit_tables(labels, choice))


def _evidence(log_bayes_factor: np.ndarray) -> dict[str, np.ndarray]:
    # An upper limit above the best model's evidence says only that the model is not ruled out.
    log_bayes_factor = np.minimum(log_bayes_factor, 0)
    return {"probability": special.softmax(log_bayes_factor), EVIDENCE: log_bayes_factor}


def _bounds(bound: np.ndarray) -> dict[str, np.ndarray]:
    return {"probability": bound, EVIDENCE: bound}


def _best(log_bayes_factor: np.ndarray, bound: np.ndarray) -> int:
    return int(np.lexsort([bound, -np.minimum(log_bayes_factor, 0)])[0])


def _absolute_fit(fit: Fitted | None) -> dict[str, Any]:
    if fit is None:
        reasons = ["The data lie outside the range that this model simulated."]
        return {
            "misses": True,
            "flagged": np.nan,
            "trust": "poor",
            "converged": True,
            "reasons": reasons,
        }
    flagged = int(fit.checks["flagged"].sum())
    misses = flagged > 0 or fit.record["tolerance"] > 0
    return {"misses": misses, "flagged": flagged} | {
        k: fit.record[k] for k in ("trust", "converged", "reasons")
    }


def _fit_tables(labels: list[str], choice: Choice) -> dict[str, pd.DataFrame]:
    fits = {label: fit for label, fit in zip(labels, choice.fits, strict=True) if fit}
    parts = {
        "estimates": {k: fit.estimates.iloc[:, :4] for k, fit in fits.items()},
        "checks": {label: fit.checks for label, fit in fits.items()},
    }
    tables = {name: pd.concat(own, names=["model"]).reset_index(0) for name, own in parts.items()}
    pairs = pd.MultiIndex.from_product([labels, labels], names=["true_model", "chosen_model"])
    assert choice.confusion is not None
    return tables | {
        "confusion": pd.Series(choice.confusion.ravel(), pairs).reset_index(name="share")
    }


def _pool(labels: list[str], people: Mapping[str, Part], shared_networks: bool) -> Part:
    """Everyone's evidence summed, which assumes that one model describes them all."""
    tables = joined(people.values())
    by = tables["comparison"].groupby("criterion")
    rows = {name: table.groupby("model", sort=False) for name, table in by}
    total, bound = (
        rows[EVIDENCE]["value"].sum().to_numpy(),
        rows[EVIDENCE]["bound"].any().to_numpy(),
    )
    best = _best(total - total.max(), bound)
    # A limit that was cut off at 0 for one participant must enter the sum whole.
    whole = np.sum([part.record["log_evidence"] for part in people.values()], axis=0)
    values = _evidence(np.where(np.arange(len(labels)) == best, 0, whole - total[best]))
    values["statistics_missed"] = rows["statistics_missed"]["value"].mean().to_numpy()
    errors = np.array(rows[EVIDENCE]["spread"].agg(list).tolist())
    spreads = {EVIDENCE: _summed_error(errors, best, shared_networks)}
    if HELD_OUT in rows:
        scores = np.array(rows[HELD_OUT]["value"].agg(list).tolist())
        gaps = scores - scores[best]
        values[HELD_OUT] = scores.mean(axis=1)
        spreads[HELD_OUT] = gaps.std(axis=1, ddof=1) / np.sqrt(gaps.shape[1])
    all_miss = all(part.record["all_miss"] for part in people.values())
    record = _verdict(labels, values, spreads, bound, all_miss)
    confusion = tables["confusion"].groupby(["true_model", "chosen_model"], sort=False).mean()
    comparison = ranked(labels, values, spreads, _bounds(bound))
    return Part(record, {"comparison": comparison, "confusion": confusion.reset_index()})


def _summed_error(errors: np.ndarray, best: int, shared_networks: bool) -> np.ndarray:
    """`errors` is (models, participants), each against that participant's own best model."""
    known = np.nan_to_num(errors)  # a limit has none
    against_best = np.hypot(known, known[best])
    against_best[best] = 0
    # One network may err in the same direction for everyone, and then nothing cancels.
    return np.linalg.norm(against_best, 1 if shared_networks else 2, axis=1)


def _verdict(
    labels: list[str],
    values: Mapping[str, np.ndarray],
    spreads: Mapping[str, np.ndarray],
    bound: np.ndarray,
    all_miss: bool,
) -> dict[str, Any]:
    evidence = values[EVIDENCE]
    best = _best(evidence, bound)
    others = [model for model in np.argsort(-evidence) if model != best]

    def factor(model: int) -> str:
        size = abs(evidence[model])
        if bound[model]:  # rounded down, so that it stays a bound
            return f"log Bayes factor is at least {np.floor(10 * size) / 10:.1f}"
        return f"log Bayes factor is {size:.1f}"

    def doubt(model: int) -> str:
        if bound[best]:
            return "for some participants its own evidence is only an upper limit"
        if -evidence[model] <= STRONG_LOG_K:
            return f"the {factor(model)}"
        if -evidence[model] <= STRONG_LEAD * (error := spreads[EVIDENCE][model]):
            return f"the {factor(model)}, with a standard error of {error:.1f}"
        if HELD_OUT in values:
            behind = values[HELD_OUT][best] - values[HELD_OUT][model]
            if behind > STRONG_LEAD * spreads[HELD_OUT][model]:
                return "it predicts held-out statistics worse"
        return f"the {factor(model)}, but no model fits" if all_miss else ""

    rivals = [model for model in others if doubt(model)]
    lead = f"is clearly ahead: over {labels[others[0]]}, the {factor(others[0])}"
    if rivals:
        lead = f"leads, but not clearly ahead of {labels[rivals[0]]}: {doubt(rivals[0])}"
    record = {"best": labels[best], "clear": not rivals, "all_miss": all_miss}
    return record | {"verdict": f"{labels[best]} {lead}."}
