"""Comparison by maximum likelihood and cross-validation."""

from dataclasses import replace
from functools import partial
from typing import Any

import pandas as pd

from abcfit.core.errors import FitError
from abcfit.core.findings import GOOD, Finding
from abcfit.core.problem import Problem
from abcfit.execution import Execution, Job, Part, runs
from abcfit.inference.diagnostics.checks import PREDICTIVE_SIMULATIONS
from abcfit.inference.method import Context, CrossValidating
from abcfit.inference.scores import Score
from abcfit.inference.widening import scores_widening, wider_priors

from . import absolute_fit
from .candidates import Problems
from .doubts import personal_verdict
from .group import Group
from .ranking import POOL, pool, rank

Checked = tuple[dict[str, Any], pd.DataFrame]
"""The record of a model's absolute fit, and its predictive check."""


def by_likelihood(
    problems: Problems,
    failures: dict[str, str],
    method: CrossValidating,
    seed: int,
    execution: Execution,
) -> dict[str, Part]:
    """Each participant's part, after the pool's if there are several. Adds to `failures`."""
    scores: dict[str, dict[str, Score]] = {label: {} for label in problems}
    checked: dict[str, dict[str, Checked]] = {label: {} for label in problems}
    widened: dict[str, dict[str, dict[str, str]]] = {}
    shares = {label: bool(next(iter(p.values())).model.shared) for label, p in problems.items()}
    # Individual fits go first, so that shared ones omit whoever failed.
    for sharing in (False, True):
        planned = []
        for label in (label for label in problems if shares[label] == sharing):
            left = {p: problem for p, problem in problems[label].items() if p not in failures}
            planned += [(label, group) for group in (runs.groups(left) if left else [])]
        jobs = [
            Job(f"{group[0].trials.participant}, {label}", partial(_score, method, group))
            for label, group in planned
        ]
        for (label, group), outcome in zip(planned, execution.run(jobs, seed, "fits"), strict=True):
            if isinstance(outcome, FitError):
                failures |= {one.trials.participant: f"{label}: {outcome}" for one in group}
                continue
            for p, (score, fit, priors) in outcome.record.items():
                if priors:
                    widened.setdefault(p, {})[label] = priors
                scores[label][p] = Score.from_plain(score)
                if fit:
                    checks = outcome.tables["checks"].set_index("participant").loc[[p]]
                    checked[label][p] = fit, checks.reset_index(drop=True)

    ids = [one for one in next(iter(problems.values())) if one not in failures]
    if not ids:
        raise FitError(runs.all_failed(failures))
    people = {}
    for p in ids:
        fits = {label: own[p] for label, own in checked.items() if p in own}
        people[p] = _part({label: own[p] for label, own in scores.items()}, fits)
        if p in widened:
            people[p].record["widened"] = widened[p]
    if len(ids) == 1:
        return people
    pooled = _part({label: pool([own[p] for p in ids]) for label, own in scores.items()}, {})
    return {POOL: _of_the_group(pooled, people), **people}


def _score(method: CrossValidating, group: list[Problem], context: Context) -> Part:
    final, scores = scores_widening(method, group, context)
    context.on_progress(1)
    quiet, records, checks = replace(context, on_progress=lambda count: None), {}, {}
    for stated, problem, score in zip(group, map(method.prepare, final), scores, strict=True):
        fit = None
        if method.checks_predictions:
            fit, checks[score.participant] = absolute_fit.at_estimates(
                method, problem, score.estimates, quiet
            )
        records[score.participant] = [score.plain(), fit, wider_priors(stated, problem)]
    if not checks:
        return Part(records, {})
    return Part(records, {"checks": pd.concat(checks, names=["participant"]).reset_index(0)})


def _of_the_group(pooled: Part, people: dict[str, Part]) -> Part:
    group, doubts = Group(people, "log_k"), []
    held_out = group.scores("held_out")
    if group.leads and not group.holds_on(held_out):
        doubts.append(Finding("held_out", GOOD, "The lead is not clear on held-out data alone."))
    record = {"summed_best": pooled.record["best"], "resampled": pooled.record["resampled"]}
    record["all_miss"] = all(one.get("all_miss") for one in group.records)
    return group.part(Part(record, pooled.tables), doubts, [held_out])


def _part(scores: dict[str, Score], checked: dict[str, Checked]) -> Part:
    table, (best, second, *_), doubts = rank(scores)
    log_k = table[table["criterion"] == "log_k"].set_index("model")["value"]
    record: dict[str, Any] = {
        "edges": {label: score.edges for label, score in scores.items()},
        "resampled": f"{len(scores[best].held_out)} {scores[best].cluster}",
    }
    tables = {"comparison": table}
    if checked:
        record |= absolute_fit.together({label: fit for label, (fit, _) in checked.items()})
        record["n_simulations"] = PREDICTIVE_SIMULATIONS * len(checked)
        tables["checks"] = absolute_fit.by_model({k: checks for k, (_, checks) in checked.items()})
    margin = f"over {second}, log K is {-log_k[second]:z.1f}"
    verdict = personal_verdict(record, best, doubts, margin)
    tables["folds"] = absolute_fit.by_model({label: one.folds for label, one in scores.items()})
    rows = [(label, *item) for label, score in scores.items() for item in score.estimates.items()]
    estimates = pd.DataFrame(rows, columns=["model", "parameter", "estimate"])
    return Part(verdict, tables | {"estimates": estimates.astype({"estimate": float})})
