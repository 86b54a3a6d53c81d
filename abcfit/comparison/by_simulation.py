"""Comparison by posteriors: held-out predictions where the task has them, and Bayes factors."""

from collections.abc import Mapping, Sequence
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from scipy import special

from abcfit.core.errors import FitError, UsageError
from abcfit.core.problem import Problem
from abcfit.execution import Execution, Job, Part, joined, runs
from abcfit.inference.abc.prior_predictive import FOR_CONFUSION, prior_classifier
from abcfit.inference.held_out import Folds, held_out, is_available
from abcfit.inference.method import Context, Evidence, Fitted, Method
from abcfit.messages import option

from . import absolute_fit
from . import simulated_evidence as weighing
from .candidates import Problems
from .doubts import confused_with, personal_verdict
from .group import Group, random_effects
from .ranking import ABC_EVIDENCE, EVIDENCE, HELD_OUT, POOL, WIDTH_FREE, behind_the_best, ranked


def by_simulation(
    problems: Problems, failures: dict[str, str], method: Method, seed: int, execution: Execution
) -> dict[str, Part]:
    """Each participant's part, after the pool's if there are several. Adds to `failures`."""
    first = next(iter(problems.values()))
    ids = [one for one in first if one not in failures]
    predicts = all(is_available(first[one]) for one in ids)
    if not (predicts or method.gives_bayes_factor):
        raise UsageError(
            "These models have no held-out score, so only the Bayes factor can compare them. "
            f"Leave out {option('skip-bayes-factor')}."
        )
    compare = partial(_compare, method, predicts)
    jobs = [Job(p, partial(compare, {k: own[p] for k, own in problems.items()})) for p in ids]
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
    return {POOL: _of_the_group(people, method, predicts), **people}


def _factor(method: Method) -> str:
    return EVIDENCE if method.uses_likelihood else ABC_EVIDENCE


def _compare(method: Method, predicts: bool, given: dict[str, Problem], context: Context) -> Part:
    labels, problems = list(given), [method.prepare(one) for one in given.values()]
    evidence, factor = method.evidence(problems, context), _factor(method)
    fits = dict(zip(labels, map(absolute_fit.of_fit, evidence.fits), strict=True))
    information, edges = weighing.priors_role(problems, evidence)
    record = absolute_fit.together(fits) | {
        "edges": dict(zip(labels, edges, strict=True)),
        "tolerance": evidence.discrepancy,
        "n_simulations": evidence.n_simulations,
    }
    values = {"statistics_missed": np.array([fit["flagged"] for fit in fits.values()], float)}
    spreads = {factor: evidence.error}
    if method.gives_bayes_factor:
        values = _with_probability(factor, evidence.log_bayes_factor) | values
        record["log_evidence"] = evidence.log_bayes_factor.tolist()
    if predicts:
        folds, pairs = Folds.of(problems[0].trials), zip(problems, evidence.fits, strict=True)
        scores, spent = zip(*(held_out(method, *one, folds, context) for one in pairs), strict=True)
        record["n_simulations"] = evidence.n_simulations + sum(spent)
        record["resampled"] = f"{len(folds.clusters)} {folds.clusters.kind}"
        record[HELD_OUT] = np.array(scores).tolist()
        best, values[HELD_OUT], spreads[HELD_OUT] = behind_the_best(np.array(scores))
        doubts, lead = weighing.held_out_lead(labels, best, values[HELD_OUT], spreads[HELD_OUT])
    else:
        best = _best(evidence.log_bayes_factor, evidence.bound)
        values[WIDTH_FREE] = evidence.log_bayes_factor + information - information[best]
        doubts, lead = weighing.factor_lead(labels, best, evidence, values[WIDTH_FREE])
    tables = {"comparison": ranked(labels, values, spreads, evidence.bound)}
    tables |= _fit_tables(labels, evidence)
    # Which models a design confuses matters only if one of them may be true.
    if evidence.confusion is not None or not record["all_miss"]:
        tables["confusion"] = _confusion(labels, problems, evidence, context)
        doubts += confused_with(labels[best], tables["confusion"])
    return Part(personal_verdict(record, labels[best], doubts, lead), tables)


def _of_the_group(people: Mapping[str, Part], method: Method, predicts: bool) -> Part:
    factor, shared_networks = _factor(method), bool(method.shared_simulations)
    group = Group(people, HELD_OUT if predicts else factor)
    labels, tables = group.labels, joined(people.values())
    values = {"statistics_missed": pd.DataFrame(group.scores("statistics_missed")).mean().values}
    spreads: dict[str, Any] = {}
    bound: Any = False
    if method.gives_bayes_factor:
        # Unlike the rows, the records do not cut off at 0 a limit above the best model's evidence.
        whole = np.array([record["log_evidence"] for record in group.records])
        total, bound = group.scores(factor).sum(axis=0), group.scores(factor, "bound").any(axis=0)
        best = _best(total - total.max(), bound)
        summed = np.where(np.arange(len(labels)) == best, 0, whole.sum(axis=0) - total[best])
        values = _with_probability(factor, summed) | values
        spreads[factor] = _summed_error(group.scores(factor, "spread").T, best, shared_networks)
    if predicts:
        clusters = np.hstack([record[HELD_OUT] for record in group.records])
        best, values[HELD_OUT], spreads[HELD_OUT] = behind_the_best(clusters)
        scores, doubts = [], weighing.summed_within_error(group, clusters)
    else:
        width_free = group.scores(WIDTH_FREE)
        values["width_free_exceedance"] = random_effects(width_free).protected_exceedance
        scores = [weighing.at_worst(group, own, shared_networks) for own in (whole, width_free)]
        doubts = weighing.within_error(group, scores[0]) + weighing.about_widths(group, *scores)
    pooled = {"comparison": ranked(labels, values, spreads, bound)}
    if "confusion" in tables:
        pairs = tables["confusion"].groupby(["true_model", "chosen_model"], sort=False)
        pooled["confusion"] = pairs.mean().reset_index()
        doubts += confused_with(labels[group.leader], pooled["confusion"])
    record = {"summed_best": labels[best], "all_miss": all(r["all_miss"] for r in group.records)}
    return group.part(Part(record, pooled), doubts, scores)


def _with_probability(factor: str, log_bayes_factor: np.ndarray) -> dict[str, Any]:
    # An upper limit above the best model's evidence says only that the model is not ruled out.
    log_bayes_factor = np.minimum(log_bayes_factor, 0)
    return {"probability": special.softmax(log_bayes_factor), factor: log_bayes_factor}


def _best(log_bayes_factor: np.ndarray, bound: np.ndarray) -> int:
    return int(np.lexsort([bound, -np.minimum(log_bayes_factor, 0)])[0])


def _fit_tables(labels: list[str], evidence: Evidence) -> dict[str, pd.DataFrame]:
    attempts = zip(labels, evidence.fits, strict=True)
    fits = {label: fit for label, fit in attempts if isinstance(fit, Fitted)}
    return {
        "estimates": absolute_fit.by_model({k: f.estimates.iloc[:, :4] for k, f in fits.items()}),
        "checks": absolute_fit.by_model({label: fit.checks for label, fit in fits.items()}),
    }


def _confusion(
    labels: list[str], problems: Sequence[Problem], evidence: Evidence, context: Context
) -> pd.DataFrame:
    if (shares := evidence.confusion) is None:
        from_priors = [context.simulations(problem) for problem in problems]
        shares = prior_classifier(from_priors, FOR_CONFUSION)[1].confusion()
    pairs = pd.MultiIndex.from_product([labels, labels], names=["true_model", "chosen_model"])
    return pd.Series(shares.ravel(), pairs).reset_index(name="share")


def _summed_error(errors: np.ndarray, best: int, shared_networks: bool) -> np.ndarray:
    """`errors` is (models, participants), each against that participant's own best model."""
    known = np.nan_to_num(errors)  # a limit has none
    against_best = np.hypot(known, known[best])
    against_best[best] = 0
    # One network may err in the same direction for everyone, and then nothing cancels.
    return np.linalg.norm(against_best, 1 if shared_networks else 2, axis=1)
