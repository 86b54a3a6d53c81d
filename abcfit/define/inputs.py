"""What a user's function is given: one session's trials, and one value for each parameter."""

import itertools
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from abcfit.core.trials import Trials

from .calls import Session
from .functions import UserFunction

SETTINGS = ("deadline", "timing", "scale")
"""Those that a function may take, as its task has settled them."""


@dataclass(frozen=True)
class Binding:
    parameters: tuple[str, ...]
    integers: Collection[str]
    per_trial: Collection[str]
    """Always given as an array. Any other is one only where it changes within a session."""
    roles: Collection[str]
    """The task's. No other column displaces a default, as one that a rival model reads could."""

    def sessions(
        self,
        function: UserFunction,
        trials: Trials,
        arguments: Mapping[str, Any],
        responses: Mapping[str, np.ndarray],
    ) -> list[Session]:
        settings = {name: one for name, one in trials.settings.items() if name in SETTINGS}
        wanted = {*self.roles, *function.required}
        design = {name: one for name, one in design_arrays(trials).items() if name in wanted}
        available = {**design, **settings, **responses}
        taken = {n: v for n, v in function.own(available).items() if n not in self.parameters}
        by_trial = [n for n in taken if n in available and isinstance(available[n], np.ndarray)]
        sessions = []
        for rows in session_rows(trials):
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
        single = name not in self.per_trial and not np.ptp(columns)
        chosen = values[:, columns[0] if single else columns]
        return np.rint(chosen).astype(np.int64) if name in self.integers else chosen


def session_rows(trials: Trials) -> list[slice]:
    edges = [*np.flatnonzero(trials.session_start).tolist(), len(trials)]
    return [slice(*pair) for pair in itertools.pairwise(edges)]


def design_arrays(trials: Trials) -> dict[str, np.ndarray]:
    """Floats or text, which numba can take. Whole numbers would truncate in `zeros_like`."""
    design = trials.design.items()
    return {name: one.astype(str if one.dtype.kind in "OUT" else float) for name, one in design}


def deadline_of(trials: Trials) -> np.ndarray:
    return np.broadcast_to(trials.settings.get("deadline", np.inf), len(trials))
