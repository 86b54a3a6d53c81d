"""A user's functions of one session, in the batch forms that a `Model` holds."""

import itertools
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any

import numpy as np

from abcfit.core.errors import FitError, UsageError
from abcfit.core.likelihood import Likelihood
from abcfit.core.problem import Problem
from abcfit.core.task import Batch, Task
from abcfit.core.trials import Trials
from abcfit.messages import option
from abcfit.summaries.summary import Responses, Statistic, Summary

from .arguments import settings_of
from .calls import Session, SummaryCalls, TrialCalls, score
from .functions import UserFunction
from .processes import run


@dataclass(frozen=True, eq=False)
class Binding:
    """How one model's functions are given a session's trials and the parameters."""

    task: Task
    parameters: tuple[str, ...]
    integers: Collection[str]
    per_trial: Collection[str]
    """Always given for each trial. Any other is so only where it changes within a session."""
    batched: bool

    def call(
        self,
        function: UserFunction,
        returns: tuple[str, ...],
        trials: Trials,
        arguments: Mapping[str, Any],
        responses: Responses,
        seed: int | None = None,
    ) -> np.ndarray:
        """As (returns, data sets, trials)."""

        def call(values: Mapping[str, Any]) -> np.ndarray:
            size = len(values[self.parameters[0]])
            sessions = self._sessions(function, trials, values, responses)
            return run(TrialCalls(function, returns, sessions, size, self.batched, seed))

        # A function that was written for one number must treat an array of it in the same way.
        for name in self._undeclared_arrays(trials, arguments):
            refusal = UsageError(
                f"{name} varies within a session, but {function.name} takes it for a single "
                f"number. Define the model with per_trial=[{name!r}], and use {name}[..., trial]."
            )
            if self.batched:  # it may take the first column, which no comparison would show
                raise refusal
            single = {one: arguments[one][:1, :1] for one in self.parameters}
            expected = call(single)
            repeated = np.broadcast_to(single[name], (1, arguments[name].shape[1]))
            try:
                found = call(single | {name: repeated})
            except Exception as error:
                raise refusal from error
            if not np.allclose(found, expected, equal_nan=True):
                raise refusal
        return call(arguments)

    def _undeclared_arrays(self, trials: Trials, arguments: Mapping[str, Any]) -> list[str]:
        names = [
            n for n in self.parameters if arguments[n].shape[1] > 1 and n not in self.per_trial
        ]
        changes = names and any(np.ptp(trials.condition[rows]) for rows in _session_rows(trials))
        return names if changes else []

    def _sessions(
        self,
        function: UserFunction,
        trials: Trials,
        arguments: Mapping[str, Any],
        responses: Responses,
    ) -> list[Session]:
        # Only the task's roles displace a default, or a column that a rival model reads could.
        wanted = {*self.task.reads, *function.required}
        settings = {name: trials.settings[name] for name in settings_of(self.task)}
        available = {**_design_arrays(trials, wanted), **settings, **responses}
        taken = {n: v for n, v in function.own(available).items() if n not in self.parameters}
        by_trial = [n for n in taken if n in available and isinstance(available[n], np.ndarray)]
        sessions = []
        for rows in _session_rows(trials):
            condition = trials.condition[rows]
            constants = taken | {name: taken[name][rows] for name in by_trial}
            parameters = {
                name: self._values(name, arguments[name], condition)
                for name in self.parameters
                if name in function.arguments
            }
            sessions.append(Session(rows, constants | {"n_trials": len(condition)}, parameters))
        return sessions

    def _values(self, name: str, values: np.ndarray, condition: np.ndarray) -> np.ndarray:
        columns = condition if values.shape[1] > 1 else np.zeros_like(condition)
        if name not in self.per_trial and not np.ptp(columns):
            columns = columns[:1] if self.batched else columns[0]
        chosen = values[:, columns]
        return np.rint(chosen).astype(np.int64) if name in self.integers else chosen


@dataclass(frozen=True)
class FunctionSimulator:
    digest: str
    """Copies in other processes are equal, so that they share their simulations."""
    function: UserFunction = field(compare=False)
    returns: tuple[str, ...]
    binding: Binding = field(compare=False)
    nuisance: tuple[str, ...]
    """Those of the task's parameters that the function leaves to it."""

    def __call__(
        self, trials: Trials, arguments: dict[str, Any], rng: np.random.Generator
    ) -> Responses:
        batch = self.as_returned(trials, arguments, int(rng.integers(2**63)))
        for values in batch.values():
            values[~np.isfinite(values)] = np.nan
        self.binding.task.observe(batch, trials, {n: arguments[n] for n in self.nuisance}, rng)
        return batch

    def as_returned(self, trials: Trials, arguments: Mapping[str, Any], seed: int) -> Batch:
        with np.errstate(over="ignore"):
            values = self.binding.call(self.function, self.returns, trials, arguments, {}, seed)
            return dict(zip(self.returns, values.astype(np.float32), strict=True))

    def from_prior(self, problem: Problem, draws: int, seed: int = 0) -> Batch:
        """As returned, and always at the same draws."""
        values = problem.from_prior(draws, np.random.default_rng(0))
        return self.as_returned(problem.trials, problem.arguments(values), seed)


@dataclass(frozen=True)
class FunctionLikelihood(Likelihood):
    """From a function that returns each trial's log density."""

    function: UserFunction = field(compare=False)
    binding: Binding = field(compare=False)

    def __call__(self, trials: Trials, arguments: dict[str, Any]) -> np.ndarray:
        name = self.function.name
        if lacking := [role for role in self.responses if role not in trials.responses]:
            remedy = option("method", "abc")
            raise FitError(f"{name} needs {lacking[0]}, which these data lack. Use {remedy}.")
        for setting in self.binding.task.censoring(trials):
            if setting not in self.function.arguments:
                raise FitError(
                    f"These trials have a {setting}, and a likelihood that ignores it is biased. "
                    f"Let {name} take `{setting}`, or use {option('method', 'abc')}, or "
                    f"{option('set', {setting: 'none'})}."
                )
        return self.as_returned(trials, arguments)[:, trials.scored]

    def as_returned(self, trials: Trials, arguments: Mapping[str, Any]) -> np.ndarray:
        function, given = self._scorer(trials)
        with np.errstate(invalid="ignore", divide="ignore"):  # a search tries impossible values
            [pointwise] = self.binding.call(function, ("log-likelihood",), trials, arguments, given)
        # A trial may be scored for another response alone, such as the RT of a missing choice.
        missing = np.all([np.isnan(trials.responses[role]) for role in self.responses], axis=0)
        return np.where(missing & ~trials.timed_out, 0, pointwise)

    def _scorer(self, trials: Trials) -> tuple[UserFunction, Responses]:
        return self.function, trials.responses


class DistributionLikelihood(FunctionLikelihood):
    """From a function that returns each trial's distribution on the `scale`.

    It never sees the responses. So it is normalised, clipped and censored as any other on that
    scale is, whatever the function does.
    """

    def _scorer(self, trials: Trials) -> tuple[UserFunction, Responses]:
        values, censored = np.zeros(len(trials)), np.zeros(len(trials), bool)
        values[trials.scored] = self.scale.values(trials)
        censored[trials.scored] = self.scale.censored(trials)
        given, function = {"_values": values, "_censored": censored}, self.function
        names = (*function.arguments, *given)
        return replace(function, call=partial(score, function), arguments=names), given


@dataclass(frozen=True, eq=False)
class FunctionSummariser:
    function: UserFunction
    responses: tuple[str, ...]
    drawn: bool
    """Each statistic gets a panel, since the task has none of its own to show."""

    @property
    def name(self) -> str:
        return self.function.name

    def __call__(self, trials: Trials) -> Summary:
        if lacking := [role for role in self.responses if role not in trials.responses]:
            raise UsageError(
                f"{self.name} summarises {lacking[0]}, which the data or one of the models lack. "
                f"Give its column with {option('column', {lacking[0]: 'NAME'})}, or drop that "
                "summary."
            )
        [names] = self._evaluate(trials, trials.as_batch())

        def compute(responses: Responses) -> np.ndarray:
            rows = self._evaluate(trials, responses)
            return np.array([[row.get(name, np.nan) for name in names] for row in rows])

        statistics = (
            Statistic(name, negligible=np.nan, measure=name if self.drawn else "other")
            for name in names
        )
        return Summary(tuple(statistics), compute)

    def _evaluate(self, trials: Trials, batch: Responses) -> list[dict[str, float]]:
        """It sees the trials on which the data and the batch have every response that it takes."""
        taken = {role: batch[role] for role in self.responses}
        given = np.all([~np.isnan(trials.responses[role]) for role in taken], axis=0)
        kept = (given | trials.timed_out) & np.all([~np.isnan(v) for v in taken.values()], axis=0)
        design = _design_arrays(trials, self.function.arguments)
        return run(SummaryCalls(self.function, taken, design, kept))


def _session_rows(trials: Trials) -> list[slice]:
    edges = [*np.flatnonzero(trials.session_start).tolist(), len(trials)]
    return [slice(*pair) for pair in itertools.pairwise(edges)]


def _design_arrays(trials: Trials, names: Collection[str]) -> dict[str, np.ndarray]:
    """Floats or text, which numba can take. Whole numbers would truncate in `zeros_like`."""
    design = ((name, one) for name, one in trials.design.items() if name in names)
    return {name: one.astype(str if one.dtype.kind in "OUT" else float) for name, one in design}
