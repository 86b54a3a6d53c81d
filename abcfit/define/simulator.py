"""A user's functions of one session, in the batch forms that a `Model` holds."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from abcfit.core.errors import FitError, UsageError
from abcfit.core.trials import Trials
from abcfit.summaries.summary import Responses

from .calls import TrialCalls
from .functions import UserFunction
from .inputs import Binding, deadline_of, session_rows
from .processes import run
from .recording import as_recorded


@dataclass(frozen=True)
class _Batched:
    digest: str
    """Copies in other processes are equal, so that they share their simulations."""
    function: UserFunction = field(compare=False)
    returns: tuple[str, ...]
    binding: Binding = field(compare=False)

    def _run(
        self, trials: Trials, arguments: Mapping[str, Any], responses: Responses, seed: int | None
    ) -> np.ndarray:
        def call(values: Mapping[str, Any]) -> np.ndarray:
            size = len(values[self.binding.parameters[0]])
            sessions = self.binding.sessions(self.function, trials, values, responses)
            return run(TrialCalls(self.function, self.returns, sessions, size, seed))

        # A function that was written for one number must treat an array of it in the same way.
        for name in self._undeclared_arrays(trials, arguments):
            single = {one: arguments[one][:1, :1] for one in self.binding.parameters}
            expected = call(single)
            repeated = np.broadcast_to(single[name], (1, arguments[name].shape[1]))
            refusal = UsageError(
                f"{name} varies within a session, but {self.function.name} takes it for a single "
                f"number. Define the model with per_trial=[{name!r}], and use {name}[trial]."
            )
            try:
                found = call(single | {name: repeated})
            except Exception as error:
                raise refusal from error
            if not np.allclose(found, expected, equal_nan=True):
                raise refusal
        return call(arguments)

    def _undeclared_arrays(self, trials: Trials, arguments: Mapping[str, Any]) -> list[str]:
        names = [
            name
            for name in self.binding.parameters
            if arguments[name].shape[1] > 1 and name not in self.binding.per_trial
        ]
        changes = names and any(np.ptp(trials.condition[rows]) for rows in session_rows(trials))
        return names if changes else []


@dataclass(frozen=True)
class OwnSimulator(_Batched):
    nuisance: tuple[str, ...] = ()
    undeclared: tuple[str, ...] = field(default=(), compare=False)
    """The columns that it reads, and that neither its task nor its author calls design."""

    def __call__(
        self, trials: Trials, arguments: dict[str, Any], rng: np.random.Generator
    ) -> Responses:
        batch = self.as_returned(trials, arguments, int(rng.integers(2**63)))
        nuisance = {name: arguments[name] for name in self.nuisance}
        return as_recorded(self.function.name, batch, trials, nuisance, rng)

    def as_returned(
        self, trials: Trials, arguments: Mapping[str, Any], seed: int
    ) -> dict[str, np.ndarray]:
        with np.errstate(over="ignore"):
            values = self._run(trials, arguments, {}, seed).astype(np.float32)
        return dict(zip(self.returns, values, strict=True))


@dataclass(frozen=True)
class OwnLikelihood(_Batched):
    of: tuple[str, ...] = ()
    """The responses whose likelihood it is."""

    def __call__(self, trials: Trials, arguments: dict[str, Any]) -> np.ndarray:
        name = self.function.name
        if lacking := [role for role in self.of if role not in trials.responses]:
            raise FitError(f"{name} needs {lacking[0]}, which these data lack. Use --method abc.")
        if np.isfinite(deadline_of(trials)).any() and "deadline" not in self.function.arguments:
            raise FitError(
                f"These trials have a deadline, and a likelihood that ignores it is biased. Let "
                f"{name} take `deadline`, or use --method abc, or --set deadline=none."
            )
        return self.as_returned(trials, arguments)[:, trials.scored]

    def applies_to(self, trials: Trials) -> bool:
        return set(self.of) <= set(trials.responses)

    def as_returned(self, trials: Trials, arguments: Mapping[str, Any]) -> np.ndarray:
        with np.errstate(invalid="ignore", divide="ignore"):  # a search tries impossible values
            pointwise = self._run(trials, arguments, trials.responses, None)[0]
        # A trial may be scored for another response alone, such as the RT of a missing choice.
        missing = np.all([np.isnan(trials.responses[role]) for role in self.of], axis=0)
        return np.where(missing & ~trials.timed_out, 0, pointwise)
