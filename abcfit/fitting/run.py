"""`fit`: estimates for each participant, checked against their data."""

from collections.abc import Mapping
from functools import partial
from typing import Any

from abcfit.core.errors import UsageError
from abcfit.core.keywords import explaining_keywords
from abcfit.core.model import Model, as_table, require_model
from abcfit.core.problem import Problem
from abcfit.datasets import TrialTable
from abcfit.execution import Execution, Folder, identity_of, runs
from abcfit.inference.method import Method
from abcfit.inference.registry import method_for, with_method
from abcfit.inference.widening import fit_widening
from abcfit.tasks.study import Study

from .gathering import Fits
from .hierarchical.run import fit_together
from .result import FitResult


@explaining_keywords
def fit(
    data: TrialTable | Mapping[str, TrialTable],
    model: Model,
    method: Method | str | None = None,
    *,
    hierarchical: bool = False,
    rng: Any = None,
    workers: int | None = None,
    progress: bool = True,
    scheduler: Any = None,
    out: Folder | None = None,
) -> FitResult:
    """Fit a model to each participant, and check each fit against their data.

    Parameters
    ----------
    data : TrialTable, or dict of them by task
        From `read`. A joint model takes one for each of its tasks.
    model : Model
        From `model`, `define_model` or `joint`.
    method : Method or str, optional
        Such as ``ABC(particles=500)``, or a name: "abc", "amortized", "mcmc" or "mle". By default,
        ABC if the model has no likelihood, MCMC for ``ddm``, ``lba`` and hierarchical fits, and
        otherwise maximum likelihood.
    hierarchical : bool
        Fit the participants as draws from a population, whose effects are then in ``group``.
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
    data = as_table(data)
    require_model(model)
    method = method_for([model], method, data.roles, hierarchical=hierarchical)
    with Execution(workers, progress, scheduler, out) as execution:
        verb = "hierarchical fit" if hierarchical else "fit"
        seed, study = execution.seed(rng), Study.of(data, model, hierarchical=hierarchical)
        return execution.finish(fit_study(study, method, seed, execution, verb))


def fit_study(
    study: Study, method: Method, seed: int, execution: Execution, verb: str, step: str = ""
) -> FitResult:
    """The whole of `fit`, or a `step` of another verb."""
    model, (problems, failures) = study.model, runs.bind(study)
    prepared = {participant: method.prepare(one) for participant, one in problems.items()}
    if not all(problem.free for problem in prepared.values()):
        raise UsageError("Every parameter is fixed, so there is nothing to fit.")

    execution.begin(lambda: identity_of(verb, study.table, {model.name: problems.values()}, method))
    fits = Fits(study, list(problems.values()), failures, method, seed, execution)
    if study.hierarchical or (model.shared and len(prepared) > 1 and not method.can_share):
        return fit_together(fits, prepared)
    planned = [(one, partial(fit_widening, method, one)) for one in runs.groups(prepared)]
    run, tables = fits.gather(planned, step)
    result = FitResult(with_method(run, method, "fit"), **tables)
    return result.remembering(prepared if method.uses_likelihood and method.gives_posterior else {})


def problems_of(run: dict[str, Any], data: Any, model: Any) -> dict[str, Problem]:
    """The likelihoods of a finished run, if these are the data and the model that it had."""
    data = as_table(data)
    require_model(model)
    if not run["method"]["likelihood"]:
        raise UsageError("This fit did not use a likelihood. Leave out `data` and `model`.")
    problems = runs.bind(Study.of(data, model))[0]
    record, saved = runs.model_record(list(problems.values())), run["settings"]
    if data.digest != run["data"]["digest"]:
        raise UsageError("These are not the data that were fitted. Read them as the fit did.")
    if any(
        record[key] != saved.get(key, {})
        for key in ("model", "fixed", "priors", "varied", "formulas")
    ):
        raise UsageError("This is not the model that was fitted. Give it the same settings.")
    return {participant: one.for_likelihood() for participant, one in problems.items()}
