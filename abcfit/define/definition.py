"""`define_model`: from a function that simulates one session to a `Model`."""

import inspect
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from numbers import Real
from typing import Any

import numpy as np

from abcfit.core.errors import UsageError
from abcfit.core.model import Model
from abcfit.core.priors import as_prior
from abcfit.core.task import Task
from abcfit.parameters import Parameter, Range

from .checks.dry_run import DryRun
from .functions import UserFunction
from .inputs import SETTINGS, Binding
from .recording import NUISANCE
from .roles import columns_of, require_design, require_responses, require_timing, task_of
from .simulator import OwnLikelihood, OwnSimulator
from .source import Source
from .task import OwnTask

Function = Callable[..., Any]


def define_model(
    *,
    returns: str | Sequence[str],
    parameters: Mapping[str, Any] | Sequence[Parameter],
    summaries: Function | None = None,
    log_likelihood: Function | None = None,
    per_trial: str | Sequence[str] = (),
    design: str | Sequence[str] = (),
    task: str | None = None,
    name: str | None = None,
) -> Callable[[Function], Model]:
    """Turn a plain Python or numba function that simulates one session into a model.

    Its arguments are bound by name: to `parameters`, each of which has a prior or a fixed number;
    to `rng` and `n_trials`; and to roles and columns of the data. It returns an array for each of
    `returns`, which also settle the `task`. Parameters in `per_trial` arrive as arrays. A column
    in `design` is taken as fixed by the experiment, even if it looks like a response's reward.

    `summaries` takes responses and columns, and returns a dict of numbers. `log_likelihood` takes
    the responses too, and returns a value for each trial. docs/own-model.md has the details.
    """
    roles, arrays, own = _as_tuple(returns), _as_tuple(per_trial), _parameters(parameters)
    names = tuple(parameter.name for parameter in own)
    if not roles or len(set(roles)) < len(roles):
        raise UsageError("`returns` must name each response once, as in ['response', 'rt'].")
    if unknown := [one for one in arrays if one not in names]:
        raise UsageError(f"per_trial names {unknown[0]}, which is not in `parameters`.")

    def decorate(simulate: Function) -> Model:
        function = UserFunction.of(simulate)
        base = task_of(function, roles, task)
        of_task = [setting.name for setting in base.settings]
        _require_own_names(function, names, [*of_task, *base.reads, *base.writes])
        settings = [one for one in of_task if one in SETTINGS]
        require_timing(function, base)
        columns = columns_of(function, base, [*names, *settings, "rng"])
        inputs, undeclared = [*columns, *base.reads], _undeclared(function, columns, base, design)
        binding = Binding(names, [one.name for one in own if one.range.integer], arrays, base.reads)
        source = Source(simulate, summaries, log_likelihood, roles, arrays, base.name)
        source.pickle_by_value()

        likelihood, fitted = None, own
        if log_likelihood is not None:
            scorer = UserFunction.of(log_likelihood)
            require_timing(scorer, base)
            of = require_responses(scorer, roles)
            columns += columns_of(scorer, base, [*names, *settings, *roles])
            require_design(scorer, columns, inputs)
            # What it does not take cannot be estimated by it, and must not count in AIC or BIC.
            fitted = tuple(
                one if one.name in scorer.arguments else replace(one, in_likelihood=False)
                for one in own
            )
            likelihood = OwnLikelihood(source.digest, scorer, ("log-likelihood",), binding, of)
        statistics = [] if summaries is None else [UserFunction.of(summaries)]
        for summary in statistics:
            require_responses(summary, roles)
            if taken := [one for one in summary.required if one in names]:
                raise UsageError(f"{summary.name} sees only data, so it cannot take {taken[0]}.")
            columns += columns_of(summary, base, roles)
            require_design(summary, columns, inputs)

        # With a likelihood, both methods must fit the same model.
        wanted = base.name == "choice" and likelihood is None
        nuisance = tuple(one for one in NUISANCE if wanted and one.name not in names)
        added = tuple(one.name for one in nuisance)
        simulator = OwnSimulator(source.digest, function, roles, binding, added, undeclared)
        dry_run = DryRun(
            simulator, likelihood, own + nuisance, base.name in ("forecast", "judgment")
        )
        described = inspect.getdoc(getattr(simulate, "func", simulate)) or "a user's own model"
        return Model(
            name or function.name,
            described.splitlines()[0].removesuffix("."),
            OwnTask(base, roles, list(dict.fromkeys(columns)), statistics, dry_run),
            fitted + nuisance,
            simulator,
            log_likelihood=likelihood,
            source_digest=source.digest,
        )

    return decorate


def _as_tuple(names: str | Sequence[str]) -> tuple[str, ...]:
    return (names,) if isinstance(names, str) else tuple(names)


def _undeclared(
    function: UserFunction, columns: Sequence[str], task: Task, design: str | Sequence[str]
) -> tuple[str, ...]:
    declared = _as_tuple(design)
    if unknown := [name for name in declared if name not in columns]:
        raise UsageError(
            f"design names {unknown[0]}, which is no column that {function.name} takes."
        )
    fixed = (*declared, *task.reads, "participant", "session", "condition", "stimulus")
    return tuple(name for name in columns if name not in fixed)


def _parameters(given: Mapping[str, Any] | Sequence[Parameter]) -> tuple[Parameter, ...]:
    if isinstance(given, Mapping):
        given = [_parameter(name, choice) for name, choice in given.items()]
    if not given or not all(isinstance(one, Parameter) for one in given):
        raise UsageError("`parameters` must give each a prior, as in {'drift': 'uniform(0, 5)'}.")
    return tuple(given)


def _parameter(name: str, choice: Any) -> Parameter:
    """A fixed 1 is no integer parameter, or a later `uniform(1, 3)` would mean 1, 2 or 3."""
    if isinstance(choice, Real):
        return Parameter(name, "", Range().check(name, choice))
    prior = as_prior(choice)
    median = float(prior.quantile(np.array(0.5)))
    return Parameter(name, "", median, prior, Range(integer=prior.scale == "integer"))


def _require_own_names(function: UserFunction, names: Sequence[str], taken: Sequence[str]) -> None:
    for name in names:
        if name in (*taken, "rng", "n_trials"):
            raise UsageError(f"In this task, {name} has another meaning. Rename the parameter.")
        if name not in function.arguments:
            raise UsageError(
                f"{name} is in `parameters`, but {function.name} takes only "
                f"{', '.join(function.arguments)}. Spell it alike in both."
            )
