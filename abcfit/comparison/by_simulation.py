"""Comparison by Bayes factors, with what a reader needs in order to judge them."""

from collections.abc import Mapping
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from scipy import special

from abcfit.core.errors import FitError
from abcfit.core.problem import Problem
from abcfit.execution import Execution, Job, Part, joined, runs
from abcfit.inference.method import Context, Evidence, Fitted, Method

from .candidates import Problems
from .doubts import confused_with, personal_verdict
from .group import Group, random_effects
from .ranking import ABC_EVIDENCE, POOL, SUMMARY_SCORE, WIDTH_FREE, ranked
from .simulated_evidence import at_worst, group_doubts, margin, personal_doubts, priors_role


def by_simulation(
    problems: Problems, failures: dict[str, str], method: Method, seed: int, execution: Execution
) -> dict[str, Part]:
    """Each participant's part, after the pool's if there are several. Adds to `failures`."""
    ids = [one for one in next(iter(problems.values())) if one not in failures]
    jobs = [
        Job(p, partial(_compare, method, {label: own[p] for label, own in problems.items()}))
        for p in ids
    ]
    people = {}
    for participant, outcome in zip(ids, execution.run(jobs, seed, "simulations"), strict=True):
        if isinstance(outcome, FitError):
            failures[participant] = str(outcome)
        else:
            people[participant] = outcome
    if not people:
        raise FitError(runs.all_failed(failures))
    if len(people) == 1:
        return people
    return {POOL: _of_the_group(people, shared_networks=bool(method.shared_simulations)), **people}


def _compare(method: Method, problems: dict[str, Problem], context: Context) -> Part:
    labels = list(problems)
    evidence = method.evidence([method.prepare(one) for one in problems.values()], context)
    fits = {label: _absolute_fit(fit) for label, fit in zip(labels, evidence.fits, strict=True)}
    information, edges = priors_role(list(problems.values()), evidence)
    best = _best(evidence.log_bayes_factor, evidence.bound)
    values = _evidence(evidence.log_bayes_factor) | {
        WIDTH_FREE: evidence.log_bayes_factor + information - information[best],
        "statistics_missed": np.array([fit["flagged"] for fit in fits.values()], float),
    }
    spreads = {ABC_EVIDENCE: evidence.error}
    if (scores := evidence.held_out) is not None:
        gaps = scores - scores[best]
        values[SUMMARY_SCORE] = scores.mean(axis=1)
        spreads[SUMMARY_SCORE] = gaps.std(axis=1) / np.sqrt(gaps.shape[1])
    tables = {"comparison": ranked(labels, values, spreads, evidence.bound)}
    tables |= _fit_tables(labels, evidence)
    record = {
        "all_miss": all(fit["misses"] for fit in fits.values()),
        "edges": dict(zip(labels, edges, strict=True)),
        "tolerance": evidence.discrepancy,
        "log_evidence": evidence.log_bayes_factor.tolist(),
        "fits": fits,
        "n_simulations": evidence.n_simulations,
    }
    doubts = personal_doubts(labels, best, values, spreads)
    doubts += confused_with(labels[best], tables["confusion"])
    second = next(model for model in np.argsort(-values[ABC_EVIDENCE]) if model != best)
    lead = margin(labels[second], -values[ABC_EVIDENCE][second], evidence.bound[second])
    return Part(personal_verdict(record, labels[best], doubts, lead), tables)


def _of_the_group(people: Mapping[str, Part], shared_networks: bool) -> Part:
    group = Group(people, ABC_EVIDENCE)
    pool, width_free = _pool(group.labels, people, shared_networks), group.scores(WIDTH_FREE)
    exceedance = {"width_free_exceedance": random_effects(width_free).protected_exceedance}
    rows = pd.concat([pool.tables["comparison"], ranked(group.labels, exceedance, {})])
    # Unlike the rows, the records do not cut off at 0 a limit above the best model's evidence.
    whole = np.array([record["log_evidence"] for record in group.records])
    scores = [at_worst(group, own, shared_networks) for own in (whole, width_free)]
    doubts = group_doubts(group, *scores)
    doubts += confused_with(group.labels[group.leader], pool.tables["confusion"])
    return group.part(Part(pool.record, pool.tables | {"comparison": rows}), doubts, scores)


def _evidence(log_bayes_factor: np.ndarray) -> dict[str, np.ndarray]:
    # An upper limit above the best model's evidence says only that the model is not ruled out.
    log_bayes_factor = np.minimum(log_bayes_factor, 0)
    return {"probability": special.softmax(log_bayes_factor), ABC_EVIDENCE: log_bayes_factor}


def _best(log_bayes_factor: np.ndarray, bound: np.ndarray) -> int:
    return int(np.lexsort([bound, -np.minimum(log_bayes_factor, 0)])[0])


def _absolute_fit(fit: Fitted | FitError) -> dict[str, Any]:
    reasons = ["The data lie outside the range that this model simulated."]
    flagged, record = np.nan, dict[str, Any](trust="poor", reasons=reasons)
    if isinstance(fit, Fitted):
        flagged, record = int(fit.checks["flagged"].sum()), fit.record
    out_of_range = isinstance(fit, FitError)
    return {
        "misses": out_of_range or flagged > 0 or record.get("tolerance", 0) > 0,
        "out_of_range": out_of_range,
        "flagged": flagged,
        "trust": record["trust"],
        "converged": record.get("converged", True),
        "reasons": record["reasons"],
    }


def _fit_tables(labels: list[str], evidence: Evidence) -> dict[str, pd.DataFrame]:
    attempts = zip(labels, evidence.fits, strict=True)
    fits = {label: fit for label, fit in attempts if isinstance(fit, Fitted)}
    parts = {
        "estimates": {k: fit.estimates.iloc[:, :4] for k, fit in fits.items()},
        "checks": {label: fit.checks for label, fit in fits.items()},
    }
    tables = {name: pd.concat(own, names=["model"]).reset_index(0) for name, own in parts.items()}
    pairs = pd.MultiIndex.from_product([labels, labels], names=["true_model", "chosen_model"])
    shares = pd.Series(np.nan if evidence.confusion is None else evidence.confusion.ravel(), pairs)
    return tables | {"confusion": shares.dropna().reset_index(name="share")}


def _pool(labels: list[str], people: Mapping[str, Part], shared_networks: bool) -> Part:
    """Everyone's evidence summed, which assumes that one model describes them all."""
    tables = joined(people.values())
    by = tables["comparison"].groupby("criterion")
    rows = {name: table.groupby("model", sort=False) for name, table in by}
    total = rows[ABC_EVIDENCE]["value"].sum().to_numpy()
    bound = rows[ABC_EVIDENCE]["bound"].any().to_numpy()
    best = _best(total - total.max(), bound)
    # A limit that was cut off at 0 for one participant must enter the sum whole.
    whole = np.sum([part.record["log_evidence"] for part in people.values()], axis=0)
    values = _evidence(np.where(np.arange(len(labels)) == best, 0, whole - total[best]))
    values["statistics_missed"] = rows["statistics_missed"]["value"].mean().to_numpy()
    errors = np.array(rows[ABC_EVIDENCE]["spread"].agg(list).tolist())
    spreads = {ABC_EVIDENCE: _summed_error(errors, best, shared_networks)}
    if SUMMARY_SCORE in rows:
        scores = np.array(rows[SUMMARY_SCORE]["value"].agg(list).tolist())
        gaps = scores - scores[best]
        values[SUMMARY_SCORE] = scores.mean(axis=1)
        spreads[SUMMARY_SCORE] = gaps.std(axis=1, ddof=1) / np.sqrt(gaps.shape[1])
    all_miss = all(part.record["all_miss"] for part in people.values())
    record = {"summed_best": labels[best], "all_miss": all_miss}
    confusion = tables["confusion"].groupby(["true_model", "chosen_model"], sort=False).mean()
    comparison = ranked(labels, values, spreads, bound)
    return Part(record, {"comparison": comparison, "confusion": confusion.reset_index()})


def _summed_error(errors: np.ndarray, best: int, shared_networks: bool) -> np.ndarray:
    """`errors` is (models, participants), each against that participant's own best model."""
    known = np.nan_to_num(errors)  # a limit has none
    against_best = np.hypot(known, known[best])
    against_best[best] = 0
    # One network may err in the same direction for everyone, and then nothing cancels.
    return np.linalg.norm(against_best, 1 if shared_networks else 2, axis=1)
