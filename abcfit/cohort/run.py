"""`differences`: fit a cohort whole and session by session, and test how its people differ."""

from collections.abc import Callable, Mapping
from functools import partial
from typing import Any

import pandas as pd

from abcfit.core.errors import FitError, UsageError
from abcfit.core.keywords import explaining_keywords
from abcfit.core.model import Model, require_model, require_one_task, require_table, split_name
from abcfit.core.rng import Streams
from abcfit.datasets import DataError, TrialTable
from abcfit.execution import Execution, Folder
from abcfit.execution.identity import library_versions
from abcfit.fitting.result import FitResult
from abcfit.fitting.run import fit_study
from abcfit.inference.method import Method
from abcfit.inference.registry import method_for
from abcfit.messages import option
from abcfit.tasks.study import Study

from .association import FEWEST_PARTICIPANTS
from .result import DifferencesResult
from .sessions import behaviour_table, is_shared, session_model, split_sessions, trial_measures
from .tables import cohort_tables

UNBIASED: dict[str, dict[str, float]] = {
    "abs-choice": {"criterion": 0},
    "log-odds": {"alpha": 0, "beta": 1},
    "quasi-bayes": {"q": 1},
}
_SESSION_COLUMNS = ["participant", "session", "position", "parameter", "estimate"]


@explaining_keywords
def differences(
    data: TrialTable,
    model: Model,
    method: Method | str | None = None,
    *,
    unbiased: Mapping[str, Any] | None = None,
    rng: Any = None,
    workers: int | None = None,
    progress: bool = True,
    scheduler: Any = None,
    out: Folder | None = None,
) -> DifferencesResult:
    """Test whether people's parameters differ, last over sessions and go with their behaviour.

    Parameters
    ----------
    data : TrialTable
        Of three or more participants.
    model, method
        As in `fit`. Each participant is fitted, and then each of their sessions.
    unbiased : dict, optional
        More values to test the cohort against, by parameter.
    rng, workers, progress, scheduler, out
        As in `fit`, which also raises the same errors.

    Returns
    -------
    DifferencesResult
        With a single session each, the tests over sessions are left out and a warning says so.

    Examples
    --------
    >>> abcfit.differences(abcfit.read("khaw2017"), abcfit.model("log-odds"), rng=1).variance
    """
    require_model(model)
    require_one_task(model, "be tested session by session")
    require_table(data)
    references = _references(model, unbiased or {})
    _require_cohort(len(data.participants), "The data hold")
    study, method = Study.of(data, model), method_for([model], method, data.roles)
    with Execution(workers, progress, scheduler, out) as execution:
        seed = execution.seed(rng)
        return execution.finish(_differences(study, method, references, seed, execution))


def _differences(
    study: Study, method: Method, references: dict[str, float], seed: int, execution: Execution
) -> DifferencesResult:
    fit = partial(fit_study, seed=seed, execution=execution, verb="differences")
    model, whole = study.model, fit(study, method, step="participants")
    people = {r["participant"]: study.problem(r["participant"]).trials for r in whole.run["fits"]}
    failure = next(iter(whole.run["failures"].values()), "")
    _require_cohort(len(people), f"Some participants cannot be fitted. {failure} That leaves")
    estimates = whole.estimates[~is_shared(whole.estimates, model)]
    if estimates.empty:
        raise UsageError("Every fitted parameter is shared, so people cannot differ. Share fewer.")

    by_session = session_model(model, people, whole.estimates)
    quickly = partial(fit, method=method.for_point_estimates(), step="sessions")
    sessions, failures, count = _fit_sessions(study, list(people), by_session, quickly)
    behaviour = behaviour_table(trial_measures(study, people))
    names = estimates["parameter"].unique()
    tested = {name: references.get(name, references.get(split_name(name)[0])) for name in names}
    references = {name: value for name, value in tested.items() if value is not None}
    tables = cohort_tables(estimates, sessions, behaviour, references, Streams(seed))

    run: dict[str, Any] = whole.run | {"session_failures": failures}
    run["versions"] = library_versions("statsmodels")
    run["n_simulations"] += count
    run["warnings"] = [*run["warnings"], *_warnings(run, sessions, tables["variance"])]
    return DifferencesResult(run, estimates, sessions, behaviour, **tables)


def _references(model: Model, given: Mapping[str, Any]) -> dict[str, float]:
    parameters = {parameter.name for parameter in model.parameters}
    bases = {name: split_name(name)[0].partition(":")[0] for name in given}
    if unknown := [name for name in given if bases[name] not in parameters]:
        raise UsageError(
            f"{model.name} has no parameter {unknown[0]!r} to test against an unbiased value. "
            f"It has {', '.join(sorted(parameters))}."
        )
    checked = model.set(**given).overrides
    return UNBIASED.get(model.name.split(":")[0], {}) | {name: checked[name] for name in given}


def _require_cohort(count: int, subject: str) -> None:
    if count < FEWEST_PARTICIPANTS:
        raise DataError(
            f"{subject} {count} of the {FEWEST_PARTICIPANTS} participants that individual "
            "differences need. Add participants, or name their column with "
            f"{option('column', {'participant': 'NAME'})}."
        )


def _fit_sessions(
    study: Study, people: list[str], model: Model, fit: Callable[[Study], FitResult]
) -> tuple[pd.DataFrame, dict[str, str], int]:
    """The estimates, the failures and the number of simulations."""
    data, owners = split_sessions(study, people)
    nothing = pd.DataFrame(columns=_SESSION_COLUMNS)
    if owners.empty:
        return nothing, {}, 0
    try:
        fitted = fit(Study.of(data, model))
    except (DataError, FitError) as error:
        return nothing, dict.fromkeys(owners.index, f"No session can be fitted alone. {error}"), 0
    estimates = fitted.estimates.set_index("participant")[["parameter", "estimate"]]
    sessions = owners.join(estimates, how="inner")[_SESSION_COLUMNS]
    return sessions, fitted.run["failures"], fitted.run["n_simulations"]


def _warnings(run: dict[str, Any], sessions: pd.DataFrame, variance: pd.DataFrame) -> list[str]:
    warnings = []
    if poor := [one["participant"] for one in run["fits"] if one["trust"] == "poor"]:
        warnings.append(
            f"The model fits participant {', '.join(poor)} poorly, so their estimates may not mean "
            "what the parameters' names say. `abcfit fit` shows the checks."
        )
    if failures := run["session_failures"]:
        name, reason = next(iter(failures.items()))
        warnings.append(
            f"Sessions left out because they cannot be fitted alone: {len(failures)}, listed in "
            f"run.json. For example, participant {name}: {reason}"
        )
    counts = sessions.groupby("participant")["position"].nunique()
    few = [one["participant"] for one in run["fits"] if counts.get(one["participant"], 0) < 2]
    if len(run["fits"]) - len(few) < FEWEST_PARTICIPANTS:
        warnings.append(
            f"The tests over sessions are left out: they need {FEWEST_PARTICIPANTS} participants "
            "with two fitted sessions each. Name a column of sessions with "
            f"{option('column', {'session': 'NAME'})}."
        )
        return warnings
    if few:
        warnings.append(
            f"Participant {', '.join(few)}: fewer than two fitted sessions, so left out of the "
            "tests of stability."
        )
    if untested := sorted(set(sessions["parameter"]) - set(variance["parameter"])):
        warnings.append(
            f"The stability of {', '.join(untested)} is not tested: too few estimates differ."
        )
    return warnings
