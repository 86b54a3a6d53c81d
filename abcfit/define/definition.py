"""`define_model`: from a function that simulates one session to a `Model`."""

import inspect
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from numbers import Real
from typing import Any

import numpy as np

from abcfit.core.errors import UsageError
from abcfit.core.likelihood import Scale
from abcfit.core.model import Model
from abcfit.core.priors import as_prior
from abcfit.core.task import Task
from abcfit.parameters import NEVER_WIDER, Parameter, Range
from abcfit.tasks.choice.task import ChoiceTask
from abcfit.tasks.numeric import NumericTask

from . import arguments, batches, choices
from .checks.dry_run import FunctionDryRun
from .functions import UserFunction
from .source import Source

Function = Callable[..., Any]


def define_model(
    *,
    returns: str | Sequence[str],
    parameters: Mapping[str, Any] | Sequence[Parameter],
    summaries: Function | None = None,
    log_likelihood: Function | None = None,
    distribution: Function | None = None,
    scale: str | None = None,
    per_trial: str | Sequence[str] = (),
    batched: bool = False,
    design: str | Sequence[str] = (),
    task: Task | str | None = None,
    name: str | None = None,
) -> Callable[[Function], Model]:
    """Turn a plain Python or numba function that simulates one session into a model.

    Its arguments are bound by name: to `parameters`, to `rng` and `n_trials`, and to roles and
    columns of the data. docs/reference/own-model.md has the details.

    Parameters
    ----------
    returns : str or sequence of str
        The responses. The function returns an array for each, in a tuple or a dict.
    parameters : mapping or sequence of Parameter
        For each name, a prior or a fixed number.
    summaries : callable, optional
        Takes responses and columns, and returns a dict of statistics.
    log_likelihood : callable, optional
        Takes what the simulator takes and the responses, and returns each trial's log density.
    distribution : callable, optional
        In place of `log_likelihood`: takes what the simulator takes, and returns a frozen scipy
        distribution of each trial's response on the `scale`.
    scale : str, optional
        One of the task's, such as a forecast's "log-odds". Likelihoods on it can be compared with
        the built-in ones.
    per_trial : str or sequence of str
        Parameters that arrive with a value for each trial.
    batched : bool
        The simulator and the likelihood handle `n_simulations` data sets in one call. Parameters
        arrive as (simulations, 1), and results are (simulations, trials).
    design : str or sequence of str
        Columns that the experiment fixed, even if they look like a response's reward.
    task : str or Task, optional
        By default it follows from `returns` and the function's arguments.
    name : str, optional
        By default, the function's.

    Returns
    -------
    callable
        A decorator, which returns the `Model`.

    Raises
    ------
    UsageError
        If the functions' arguments do not suit the parameters or the task.

    Examples
    --------
    >>> @abcfit.define_model(returns="y", parameters={"mean": "normal(0, 1)"})
    ... def noisy(mean, n_trials, rng):
    ...     return rng.normal(mean, 1, n_trials)
    >>> table = abcfit.simulate(noisy.set(mean=0.5), trials=100, rng=1)
    """
    roles, arrays, own = _as_tuple(returns), _as_tuple(per_trial), _parameters(parameters)
    names = tuple(parameter.name for parameter in own)
    if not roles or len(set(roles)) < len(roles):
        raise UsageError("`returns` must name each response once, as in ['response', 'rt'].")
    if unknown := [one for one in arrays if one not in names]:
        raise UsageError(f"per_trial names {unknown[0]}, which is not in `parameters`.")
    if (distribution is None) != (scale is None) or (distribution and log_likelihood):
        raise UsageError("Give either `log_likelihood`, or both `distribution` and `scale`.")

    def decorate(simulate: Function) -> Model:
        function = UserFunction.of(simulate)
        base = arguments.task_of(function, roles, task)
        scored_on, sizes = _scale_of(base, scale), ["n_simulations"] if batched else []
        settings = [setting.name for setting in (*base.settings, *scored_on.settings)]
        reserved = [*settings, *base.reads, *base.writes, *sizes, "rng", "n_trials"]
        arguments.require_own_names(function, names, reserved)
        arguments.require_settings(function, base)
        supplied = [*names, *arguments.settings_of(base), *sizes]
        columns = arguments.columns_of(function, base, [*supplied, "rng"])
        inputs = [*columns, *base.reads]
        undeclared = arguments.undeclared(function, columns, base, _as_tuple(design))
        columns += [role for role in base.offers if role in function.arguments]
        integers = [one.name for one in own if one.range.integer]
        binding = batches.Binding(base, names, integers, arrays, batched)

        nuisance = tuple(one for one in base.nuisance if one.name not in names)
        added = tuple(one.name for one in nuisance)
        likelihood, fitted, kind = None, own, Model
        if (given := log_likelihood or distribution) is not None:
            scorer = UserFunction.of(given)
            arguments.require_settings(scorer, base)
            if distribution is None:
                scored = arguments.responses_of(scorer, roles)
                likelihood = batches.FunctionLikelihood(scored, scored_on, scorer, binding)
                if isinstance(base, ChoiceTask) and set(scored) == {"response", "rt"}:
                    likelihood = choices.ChoiceLikelihood(scored, scored_on, scorer, binding, added)
                supplied += roles
            else:
                likelihood = batches.DistributionLikelihood(roles, scored_on, scorer, binding)
            columns += arguments.columns_of(scorer, base, supplied)
            arguments.require_design(scorer, columns, inputs)
            # What it does not take cannot be estimated by it, and must not count in AIC or BIC.
            fitted = tuple(
                one if one.name in scorer.arguments else replace(one, in_likelihood=False)
                for one in own
            )
        summarisers = []
        if summaries is not None:
            summary = UserFunction.of(summaries)
            arguments.responses_of(summary, roles)
            if taken := [one for one in summary.required if one in names]:
                raise UsageError(f"{summary.name} sees only data, so it cannot take {taken[0]}.")
            columns += arguments.columns_of(summary, base, roles)
            arguments.require_design(summary, columns, inputs)
            drawn = isinstance(base, NumericTask)
            summarised = arguments.responses_of(summary, base.writes)
            summarisers = [batches.FunctionSummariser(summary, summarised, drawn)]

        source = Source(simulate, summaries, given, scale, roles, arrays, batched, base)
        source.pickle_by_value()
        if isinstance(likelihood, choices.ChoiceLikelihood):
            kind, nuisance = choices.ChoiceModel, tuple(map(choices.where_it_applies, nuisance))
        elif likelihood:  # both methods must fit the same model
            nuisance, added = (), ()
        simulator = batches.FunctionSimulator(source.digest, function, roles, binding, added)
        described = inspect.getdoc(getattr(simulate, "func", simulate)) or "a user's own model"
        return kind(
            name or function.name,
            described.splitlines()[0].removesuffix("."),
            base.for_models(roles, summarisers),
            fitted + nuisance,
            simulator,
            scored_on.settings,
            likelihood,
            columns=tuple(dict.fromkeys(columns)),
            returns=roles,
            dry_run=FunctionDryRun(simulator, likelihood, undeclared),
            source_digest=source.digest,
        )

    return decorate


def _as_tuple(names: str | Sequence[str]) -> tuple[str, ...]:
    return (names,) if isinstance(names, str) else tuple(names)


def _scale_of(task: Task, name: str | None) -> Scale:
    known = {scale.name: scale for scale in task.scales}
    if name is not None and name not in known:
        remedy = f"Use {' or '.join(known)}." if known else "Give `log_likelihood` instead."
        raise UsageError(f"The {task.name} task has no scale {name!r}. {remedy}")
    return Scale() if name is None else known[name]


def _parameters(given: Mapping[str, Any] | Sequence[Parameter]) -> tuple[Parameter, ...]:
    if isinstance(given, Mapping):
        given = [_parameter(name, choice) for name, choice in given.items()]
    if not given or not all(isinstance(one, Parameter) for one in given):
        raise UsageError("`parameters` must give each a prior, as in {'drift': 'uniform(0, 5)'}.")
    return tuple(replace(one, widest=one.widest or NEVER_WIDER) for one in given)


def _parameter(name: str, choice: Any) -> Parameter:
    """A fixed 1 is no integer parameter, or a later `uniform(1, 3)` would mean 1, 2 or 3."""
    if isinstance(choice, Real):
        return Parameter(name, "", Range().check(name, choice))
    prior = as_prior(choice)
    median = float(prior.quantile(np.array(0.5)))
    return Parameter(name, "", median, prior, Range(integer=prior.scale == "integer"))
