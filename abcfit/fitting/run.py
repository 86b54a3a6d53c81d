"""`fit`: estimates for each participant, checked against their data."""

from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from abcfit.core.errors import FitError, UsageError
from abcfit.core.keywords import explaining_keywords
from abcfit.core.model import Model, require_model, require_table
from abcfit.core.problem import Problem
from abcfit.datasets import TrialTable
from abcfit.execution import Execution, Folder, Job, Part, identity_of, joined, runs
from abcfit.inference.method import Context, Fitted, Method
from abcfit.inference.registry import method_for, with_method
from abcfit.tasks.study import Study

from .cohort_verdict import judge_cohort
from .result import FitResult

_PRIOR_QUANTILES = np.arange(1, 200) / 200


@explaining_keywords
def fit(
    data: TrialTable,
    model: Model,
    method: Method | str | None = None,
    *,
    rng: Any = None,
    workers: int | None = None,
    progress: bool = True,
    scheduler: Any = None,
    out: Folder | None = None,
) -> FitResult:
    """Fit a model to each participant, and check each fit against their data.

    Parameters
    ----------
    data : TrialTable
        From `read`.
    model : Model
        From `model` or `define_model`.
    method : Method or str, optional
        Such as ``ABC(particles=500)``, or a name: "abc", "amortized" or "mle". By default, maximum
        likelihood if the model has a likelihood, and otherwise ABC.
    rng : int or numpy.random.Generator, optional
        The same seed gives the same result on any number of cores or machines.
    workers : int, optional
        How many cores to use. By default, all.
    progress : bool
        Whether to show a progress bar.
    scheduler : str or distributed.Client, optional
        A Dask scheduler, whose workers then do the work.
    out : path, optional
        A new or empty folder to save to. After an interruption, the same call goes on from there.

    Returns
    -------
    FitResult
        A participant who cannot be fitted is listed in ``run["failures"]``; the others go on.

    Raises
    ------
    UsageError, DataError
        If the call or the data are at fault.
    FitError
        If every participant's fit fails.

    Examples
    --------
    >>> result = abcfit.fit(abcfit.read("study.csv"), abcfit.model("ddm"), "abc", rng=1)
    >>> result.save("my-fit")
    """
    require_table(data)
    require_model(model)
    method = method_for([model], method, data.roles)
    with Execution(workers, progress, scheduler, out) as execution:
        seed, study = execution.seed(rng), Study.of(data, model)
        problems, failures = runs.bind(study)
        prepared = {participant: method.prepare(one) for participant, one in problems.items()}
        if not all(problem.free for problem in prepared.values()):
            raise UsageError("Every parameter is fixed, so there is nothing to fit.")

        execution.begin(identity_of("fit", data, {model.name: problems.values()}, method))
        groups = runs.groups(prepared)
        jobs = [Job(group[0].trials.participant, partial(_fit, method, group)) for group in groups]
        parts = []
        outcomes = execution.run(jobs, seed, method.progress_unit)
        for group, outcome in zip(groups, outcomes, strict=True):
            if isinstance(outcome, FitError):
                failures |= {problem.trials.participant: str(outcome) for problem in group}
            else:
                parts.append(outcome)
        if not parts:
            raise FitError(runs.all_failed(failures))

        records = [record for part in parts for record in part.record["fits"]]
        run = runs.run_record(data, study, seed, failures) | {
            "n_simulations": sum(record["n_simulations"] for record in records),
            "settings": runs.model_record(list(problems.values())),
            "fits": records,
            **method.pooled(records),
        }
        tables = joined(parts)
        run["cohort"] = judge_cohort(records, tables["checks"]) if len(records) > 1 else None
        result = execution.finish(FitResult(with_method(run, method, "fit"), **tables))
        return result.remembering(prepared if method.uses_likelihood else {})


def problems_of(run: dict[str, Any], data: Any, model: Any) -> dict[str, Problem]:
    """The likelihoods of a finished run, if these are the data and the model that it had."""
    require_table(data)
    require_model(model)
    if not run["method"]["likelihood"]:
        raise UsageError("This fit did not use a likelihood. Leave out `data` and `model`.")
    problems = runs.bind(Study.of(data, model))[0]
    record, saved = runs.model_record(list(problems.values())), run["settings"]
    if data.digest != run["data"]["digest"]:
        raise UsageError("These are not the data that were fitted. Read them as the fit did.")
    if any(record[key] != saved[key] for key in ("model", "fixed", "priors", "varied")):
        raise UsageError("This is not the model that was fitted. Give it the same settings.")
    return {participant: one.for_likelihood() for participant, one in problems.items()}


def _fit(method: Method, group: list[Problem], context: Context) -> Part:
    parts = [Part(_record(one), _tables(one, method)) for one in method.fit(group, context)]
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


def _tables(fitted: Fitted, method: Method) -> dict[str, pd.DataFrame]:
    problem, p = fitted.problem, _PRIOR_QUANTILES
    draws = pd.DataFrame(fitted.draws, columns=[free.name for free in problem.free])
    draws.insert(0, "weight", fitted.weights)
    priors = pd.concat(
        pd.DataFrame({"parameter": free.name, "probability": p, "value": free.prior.quantile(p)})
        for free in problem.free
    )
    tables = {
        "estimates": fitted.estimates.assign(trust=fitted.record["trust"]),
        "checks": fitted.checks,
        "draws": draws,
        "priors": priors if method.gives_posterior else priors.iloc[:0],
    }
    for table in tables.values():
        table.insert(0, "model", problem.model.name)
        table.insert(0, "participant", problem.trials.participant)
    return tables
