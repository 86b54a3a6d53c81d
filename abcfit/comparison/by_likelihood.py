"""Comparison by maximum likelihood and cross-validation."""

from functools import partial

import pandas as pd

from abcfit.core.errors import FitError
from abcfit.core.findings import GOOD, Finding
from abcfit.core.problem import Problem
from abcfit.execution import Execution, Job, Part, runs
from abcfit.inference.method import Context, CrossValidating
from abcfit.inference.scores import Score

from .candidates import Problems
from .doubts import personal_verdict
from .group import Group
from .ranking import POOL, pool, rank


def by_likelihood(
    problems: Problems,
    failures: dict[str, str],
    method: CrossValidating,
    seed: int,
    execution: Execution,
) -> dict[str, Part]:
    """Each participant's part, after the pool's if there are several. Adds to `failures`."""
    scores: dict[str, dict[str, Score]] = {label: {} for label in problems}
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
            else:
                scores[label] |= {p: Score.from_plain(s) for p, s in outcome.record.items()}

    ids = [one for one in next(iter(problems.values())) if one not in failures]
    if not ids:
        raise FitError(runs.all_failed(failures))
    people = {p: _part({label: own[p] for label, own in scores.items()}) for p in ids}
    if len(ids) == 1:
        return people
    pooled = _part({label: pool([own[p] for p in ids]) for label, own in scores.items()})
    return {POOL: _of_the_group(pooled, people), **people}


def _score(method: CrossValidating, group: list[Problem], context: Context) -> Part:
    scores = method.cross_validate(group, context)
    context.on_progress(1)
    return Part({score.participant: score.plain() for score in scores}, {})


def _of_the_group(pooled: Part, people: dict[str, Part]) -> Part:
    group, doubts = Group(people, "log_k"), []
    held_out = group.scores("held_out")
    if group.leads and not group.holds_on(held_out):
        doubts.append(Finding("held_out", GOOD, "The lead is not clear on held-out data alone."))
    record = {"summed_best": pooled.record["best"], "resampled": pooled.record["resampled"]}
    return group.part(Part(record, pooled.tables), doubts, [held_out])


def _part(scores: dict[str, Score]) -> Part:
    table, (best, second, *_), doubts = rank(scores)
    log_k = table[table["criterion"] == "log_k"].set_index("model")["value"]
    record = {
        "edges": {label: score.edges for label, score in scores.items()},
        "resampled": f"{len(scores[best].held_out)} {scores[best].cluster}",
    }
    margin = f"over {second}, log K is {-log_k[second]:z.1f}"
    verdict = personal_verdict(record, best, doubts, margin)
    folds = pd.concat({label: score.folds for label, score in scores.items()}, names=["model"])
    rows = [(label, *item) for label, score in scores.items() for item in score.estimates.items()]
    estimates = pd.DataFrame(rows, columns=["model", "parameter", "estimate"])
    tables = {"comparison": table, "folds": folds.reset_index(0)}
    return Part(verdict, tables | {"estimates": estimates.astype({"estimate": float})})
