"""Running participants' fits, and gathering them as the record and the tables of a result."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from abcfit.core.errors import FitError
from abcfit.core.problem import Problem
from abcfit.execution import Execution, Job, Part, joined, runs
from abcfit.inference.method import Context, Fitted, Method
from abcfit.tasks.study import Study

from .cohort_verdict import judge_cohort

_PRIOR_QUANTILES = np.arange(1, 200) / 200
_DIGITS = 5
"""Significant ones, of a value or of its column's SD, whichever is smaller."""

Work = Callable[[Context], list[Fitted]]


@dataclass(frozen=True)
class Fits:
    study: Study
    problems: list[Problem]
    failures: dict[str, str]
    method: Method
    seed: int
    execution: Execution

    def gather(
        self, planned: Sequence[tuple[list[Problem], Work]], step: str = ""
    ) -> tuple[dict[str, Any], dict[str, pd.DataFrame]]:
        """Each piece of work fits its problems. Those that fail join the `failures`."""
        method, failures, parts = self.method, dict(self.failures), []
        # In a hierarchy, a person's prior is the population.
        fit = partial(_fit, method.gives_posterior and not self.study.hierarchical)
        jobs = [Job(own[0].trials.participant, partial(fit, work)) for own, work in planned]
        outcomes = self.execution.run(jobs, self.seed, method.progress_unit, step)
        for (group, _), outcome in zip(planned, outcomes, strict=True):
            if isinstance(outcome, FitError):
                failures |= {problem.trials.participant: str(outcome) for problem in group}
            else:
                parts.append(outcome)
        if not parts:
            raise FitError(runs.all_failed(failures))

        records, tables = [one for part in parts for one in part.record["fits"]], joined(parts)
        return runs.run_record(self.study.table, self.study, self.seed, failures) | {
            "n_simulations": sum(record["n_simulations"] for record in records),
            "settings": runs.model_record(self.problems),
            "fits": records,
            **method.pooled(records),
            "cohort": judge_cohort(records, tables["checks"]) if len(records) > 1 else None,
        }, tables


def _fit(with_priors: bool, work: Work, context: Context) -> Part:
    parts = [Part(_record(one), _tables(one, with_priors)) for one in work(context)]
    return Part({"fits": [part.record for part in parts]}, joined(parts))


def _record(fitted: Fitted) -> dict[str, Any]:
    trials = fitted.problem.trials
    return {
        "participant": trials.participant,
        "model": fitted.problem.model.name,
        "trials": len(trials),
        "masked": int(np.sum(~trials.scored)),
        "n_draws": len(fitted.draws),
        **fitted.record,
    }


def _tables(fitted: Fitted, with_priors: bool) -> dict[str, pd.DataFrame]:
    problem, p = fitted.problem, _PRIOR_QUANTILES
    names = [free.name for free in problem.free]
    draws = pd.DataFrame(shortened(fitted.draws), columns=names)
    draws.insert(0, "weight", fitted.weights)
    quantiles = shortened(np.column_stack([free.prior.quantile(p) for free in problem.free]))
    priors = pd.DataFrame(
        {
            "parameter": pd.Series(names).repeat(len(p)).array,
            "probability": np.tile(p, len(names)),
            "value": quantiles.T.ravel(),
        }
    )
    tables = {
        "estimates": fitted.estimates.assign(trust=fitted.record["trust"]),
        "checks": fitted.checks,
        "draws": draws,
        "priors": priors if with_priors else priors.iloc[:0],
    }
    for table in tables.values():
        table.insert(0, "model", problem.model.name)
        table.insert(0, "participant", problem.trials.participant)
    return tables


def shortened(values: np.ndarray) -> np.ndarray:
    """With the digits that a sample can mean, which halves its file. A column is a parameter."""
    with np.errstate(all="ignore"):
        size = np.minimum(np.abs(values), values.std(axis=0))
        scale = 10.0 ** np.maximum(_DIGITS - 1 - np.floor(np.log10(size)), 0)
        rounded = np.round(values * scale) / scale
        rounded = rounded.clip(values.min(axis=0), values.max(axis=0))  # these may be its limits
    return np.where(np.isfinite(rounded), rounded, values)
