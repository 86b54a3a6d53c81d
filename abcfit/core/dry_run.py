"""The few calls of a model that every verb makes before its long work."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np

from .errors import FitError, UsageError

if TYPE_CHECKING:
    from .problem import Problem

_PROBE_SIZE = 4


class DryRun:
    """Each model carries one. A subclass knows more of how its model can go wrong."""

    def __call__(self, problems: Sequence["Problem"]) -> None:
        """Raise UsageError for a model that would run without an error, and give a wrong fit."""
        if problems[0].trials.responses:
            with suppress(FitError):  # one participant's failure, which their own fit reports
                require_independence(problems[0])

    def outputs(self, problem: "Problem") -> dict[str, np.ndarray]:
        """Results that show a change which neither our code nor `source_digest` would."""
        return {}


def require_independence(problem: "Problem") -> None:
    """Refuse a simulator whose output depends on the responses that it is shown."""
    values = problem.from_latent(np.zeros((_PROBE_SIZE, len(problem.free))))
    first = problem.simulate(values, np.random.default_rng(0))
    other = {
        role: np.where(np.isnan(own), np.nan, np.nan_to_num(first[role][0]))
        for role, own in problem.trials.responses.items()
    }
    shown = problem.with_trials(replace(problem.trials, responses=other))
    second = shown.simulate(values, np.random.default_rng(0))
    if not all(np.array_equal(first[role], second[role], equal_nan=True) for role in other):
        raise UsageError(
            f"{problem.model.name} simulates other data when it is shown other responses, so its "
            "simulated participants would not be new ones. Let its simulator use only the design, "
            "its own earlier responses, and the generator that it is given."
        )
