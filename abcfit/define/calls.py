"""A user's function, called on a batch of data sets. This is all that a process runs."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from abcfit.core.errors import UsageError

from .functions import UserFunction
from .seeding import seeded


@dataclass(frozen=True)
class Session:
    rows: slice
    constants: Mapping[str, Any]
    """The arguments that every data set shares."""
    parameters: Mapping[str, np.ndarray]
    """Each with a row for each data set."""


@dataclass(frozen=True)
class TrialCalls:
    """Calls of a function that returns, for each of `returns`, a value for every trial."""

    function: UserFunction
    returns: tuple[str, ...]
    sessions: Sequence[Session]
    size: int
    batched: bool
    seed: int | None

    def __call__(self) -> np.ndarray:
        """As (returns, data sets, trials)."""
        result = np.empty((len(self.returns), self.size, self.sessions[-1].rows.stop))
        batch = {"n_simulations": self.size} if self.batched else {}
        with seeded(self.seed, self.function.compiled) as rng:
            for session in self.sessions:
                constants = self.function.own({**session.constants, **batch, "rng": rng})
                for row in [slice(None)] if self.batched else range(self.size):
                    values = {name: one[row] for name, one in session.parameters.items()}
                    output = _call(self.function, constants, values)
                    self._store(output, result[:, row, session.rows])
        return result

    def _store(self, output: Any, into: np.ndarray) -> None:
        name, wanted = self.function.name, ", ".join(self.returns)
        if isinstance(output, Mapping) or hasattr(output, "columns"):
            if set(output) != set(self.returns):
                found = ", ".join(map(str, output))
                raise UsageError(f"{name} returned {found}, but must return {wanted}.")
            output = tuple(output[role] for role in self.returns)
        elif len(self.returns) == 1 and not isinstance(output, tuple):
            output = (output,)
        if not isinstance(output, tuple | list) or len(output) != len(self.returns):
            raise UsageError(
                f"{name} returned {_described(output)}, but must return {wanted}: one array of "
                f"shape {into.shape[1:]} for each, in a tuple or in a dict by name."
            )
        each = "each simulation and each trial" if self.batched else "each trial"
        for role, values, target in zip(self.returns, output, into, strict=True):
            try:
                numbers = np.asarray(values, float)
            except (TypeError, ValueError) as error:
                raise UsageError(f"{name} must return {role} as numbers: {error}") from None
            if numbers.shape != target.shape:
                found = "None" if values is None else f"shape {numbers.shape}"
                raise UsageError(
                    f"{name} returned {found} for {role}, but must return shape {target.shape}: "
                    f"one value for {each} of the session that it is given."
                )
            target[:] = numbers


@dataclass(frozen=True)
class SummaryCalls:
    function: UserFunction
    responses: Mapping[str, np.ndarray]
    design: Mapping[str, np.ndarray]
    kept: np.ndarray
    """The trials to summarise, as (data sets, trials)."""

    @property
    def size(self) -> int:
        return len(self.kept)

    def __call__(self) -> list[dict[str, float]]:
        with np.errstate(invalid="ignore", divide="ignore"):  # an empty cell is 0 / 0
            return [
                self._one(row, kept) if kept.any() else {} for row, kept in enumerate(self.kept)
            ]

    def _one(self, row: int, kept: np.ndarray) -> dict[str, float]:
        arrays = {name: one[kept] for name, one in self.design.items()}
        arrays |= {role: one[row, kept].astype(float) for role, one in self.responses.items()}
        output = _call(self.function, self.function.own(arrays | {"n_trials": kept.sum()}), {})
        try:
            return {str(name): float(value) for name, value in output.items()}
        except (AttributeError, TypeError, ValueError):
            raise UsageError(
                f"{self.function.name} returned {_described(output)}, but must return a dict with "
                "one number for each statistic, such as {'mean': 0.5}."
            ) from None


def score(
    function: UserFunction, /, _values: np.ndarray, _censored: np.ndarray, **arguments: Any
) -> np.ndarray:
    """The log density of `_values` under the distribution that `function` returns."""
    distribution = function.call(**arguments)
    if not hasattr(distribution, "logsf") or not hasattr(distribution, "logpdf"):
        raise UsageError(
            f"{function.name} returned {_described(distribution)}, but must return a frozen "
            "continuous scipy distribution, such as scipy.stats.norm(means, sd)."
        )
    pointwise = distribution.logpdf(_values)
    if _censored.any():
        tails = np.where(_values > 0, distribution.logsf(_values), distribution.logcdf(_values))
        pointwise = np.where(_censored, tails, pointwise)
    return pointwise


def _call(function: UserFunction, constants: Mapping[str, Any], values: Mapping[str, Any]) -> Any:
    # Copies, so that a function that changes its inputs cannot change the next call's.
    given = {**constants, **values}.items()
    copies = {name: one.copy() if isinstance(one, np.ndarray) else one for name, one in given}
    try:
        return function.call(**copies)
    except Exception as error:
        shown = [f"{name}={'an array' if np.ndim(v) else f'{v:g}'}" for name, v in values.items()]
        error.add_note(f"abcfit called {function.name}({', '.join([*shown, '...'])}).")
        raise


def _described(output: Any) -> str:
    if isinstance(output, Mapping):
        return f"a dict of shapes {[np.shape(one) for one in output.values()]}"
    if isinstance(output, tuple | list):
        return f"a {type(output).__name__} of {len(output)}"
    return f"shape {output.shape}" if isinstance(output, np.ndarray) else repr(output)
