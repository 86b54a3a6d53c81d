"""What every verb does before and after its work: bind participants, and record the run."""

from collections.abc import Callable, Mapping
from dataclasses import asdict, replace
from typing import Any

from abcfit import catalogue
from abcfit.core.errors import FitError, UsageError
from abcfit.core.model import Model, split_name
from abcfit.core.priors import Prior
from abcfit.core.problem import Problem
from abcfit.datasets import DataError, TrialTable
from abcfit.datasets.public.sources import PUBLIC_DATA
from abcfit.messages import option
from abcfit.simulation import is_simulated
from abcfit.tasks.joint.model import JointModel
from abcfit.tasks.study import Study

from .identity import library_versions


def bind(study: Study) -> tuple[dict[str, Problem], dict[str, str]]:
    """Every participant's problem or failure, so that bad input shows before any long work."""
    problems, failures = {}, {}
    for participant in study.table.participants:
        try:
            problem = study.problem(participant)
            scored = problem.trials.scored.sum()
            if scored < problem.trials.fewest(len(problem.free) + 2):
                raise FitError(f"{scored} scored trials are too few for this model.")
            problems[participant] = problem
        except FitError as error:
            failures[participant] = str(error)
    if not problems:
        raise DataError(all_failed(failures))
    _require_something_to_vary(study.model, list(problems.values()))
    study.model.dry_run(list(problems.values()))
    return problems, failures


def _require_something_to_vary(model: Model, problems: list[Problem]) -> None:
    """Or a comparison with the model that does not vary would find that nothing differs."""
    free = {free.parameter.name for problem in problems for free in problem.free}
    given = {split_name(name)[0] for name in model.overrides}
    if idle := [name for name in (*model.varied, *model.formulas) if name not in free | given]:
        asked = option("vary" if idle[0] in model.varied else "regress")
        raise UsageError(
            f"{model.name} does not fit {idle[0]} here, so {asked} would do nothing. "
            f"Fit it with {option('prior', {idle[0]: 'PRIOR'})}, or keep it fixed with "
            f"{option('set', {idle[0]: 'VALUE'})}."
        )


def groups(problems: dict[str, Problem]) -> list[list[Problem]]:
    """Who must be fitted together. They are sorted, so that the file's order cannot matter."""
    if next(iter(problems.values())).model.shared:
        return [[problems[participant] for participant in sorted(problems)]]
    return [[problem] for problem in problems.values()]


def all_failed(failures: dict[str, str]) -> str:
    participant, reason = next(iter(failures.items()))
    others = f" The other {len(failures) - 1} cannot be fitted either." if len(failures) > 1 else ""
    return f"Participant {participant}: {reason}{others}"


def run_record(
    data: TrialTable, study: Study, seed: int, failures: dict[str, str]
) -> dict[str, Any]:
    return {
        "seed": seed,
        "versions": library_versions(),
        "data": data_record(data)
        | {"information": [*data.information, *study.coding.notes], "ignored": dict(study.ignored)},
        "task": study.model.task.name,
        "simulated": is_simulated(data),
        "warnings": [*data.notes, *study.coding.warnings],
        "failures": failures,
    }


def data_record(data: TrialTable) -> dict[str, Any]:
    """What the data were, and what `read` and `select` need in order to give them again."""
    public = next((one for one in PUBLIC_DATA if (one.name,) == data.sources), None)
    options: dict[str, Any] = {
        name: list(given) if isinstance(given, tuple) else given
        for name, given in asdict(data.options).items()
    }
    if data.sources and "participant" not in data.roles:
        # The command then says in so many words that the files' names are the ids.
        options["columns"].setdefault("participant", "")
    return {
        "digest": data.digest,
        "sources": list(data.sources),
        "credit": public.credit if public else None,
        "roles": dict(data.roles),
        **options,
    } | _of_tasks(data.parts, data_record)


def _of_tasks(parts: Mapping[str, Any], record: Callable[[Any], Any]) -> dict[str, Any]:
    return {"tasks": {task: record(one) for task, one in parts.items()}} if len(parts) > 1 else {}


def model_record(problems: list[Problem]) -> dict[str, Any]:
    model = problems[0].model
    settings = {name: value for name, value in model.settings.items() if value is not None}
    fixed = {name: value for problem in problems for name, value in problem.fixed.items()}
    priors: dict[str, set[str]] = {}
    for free in (free for problem in problems for free in problem.free):
        priors.setdefault(free.name, set()).add(free.prior.text)
    unstated = [p.name for p in model.parameters if p.answers and p.name not in model.overrides]
    return _as_stated(model) | {
        "fixed": fixed | settings,
        "unstated": unstated,
        "priors": {name: sorted(texts) for name, texts in priors.items()},
    }


def _as_stated(model: Model) -> dict[str, Any]:
    chosen = model.overrides.items()
    record = {
        "model": model.name,
        "description": model.description,
        "built_in": replace(model, overrides={}, varied={}, formulas={}, shared=())
        in catalogue.models(),
        "file": model.file,
        "given_values": {name: one for name, one in chosen if not isinstance(one, Prior)},
        "given_priors": {name: one.text for name, one in chosen if isinstance(one, Prior)},
        "varied": dict(model.varied),
        "formulas": {name: formula.text for name, formula in model.formulas.items()},
        "shared": list(model.shared),
    }
    if isinstance(model, JointModel):
        record["common"] = {name: list(tasks) for name, tasks in model.common.items()}
    return record | _of_tasks(model.parts, _as_stated)
