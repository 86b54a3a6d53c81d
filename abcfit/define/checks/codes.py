"""Responses in the data that a user's simulator, which knows only a few codes, never returns."""

from collections.abc import Sequence

import numpy as np

from abcfit.core.errors import UsageError
from abcfit.core.problem import Problem
from abcfit.define.batches import FunctionSimulator
from abcfit.messages import listed

_GLANCE, _LOOK = 12, 200
# Most of a model's codes are in this share of its data sets. Most of its measurements are not.
_COMMON = 0.25
# As a share of the distance between codes, so that 0.33 in a file is a third.
_ROUNDING = 0.05
# With this many more values than twice the model's, the data are measurements and not codes.
_FINER = 10


def require_known_codes(problems: Sequence[Problem], simulator: FunctionSimulator) -> None:
    for problem in problems:
        responses, glance = problem.trials.responses, simulator.from_prior(problem, _GLANCE)
        doubtful = [role for role in responses if len(_unknown(responses[role], glance[role]))]
        if not doubtful:
            continue
        look = simulator.from_prior(problem, _LOOK)
        for role in doubtful:
            if len(unknown := _unknown(responses[role], look[role])):
                raise UsageError(
                    f"Participant {problem.trials.participant}'s {role} holds "
                    f"{shown(responses[role])}, but {simulator.function.name} returns only "
                    f"{shown(look[role])} under its priors, and never {shown(unknown)}. Recode the "
                    "column or change the model, so that each code means the same in both. Empty "
                    "the cells of a code that means no response."
                )


def shown(values: np.ndarray) -> str:
    return listed(f"{value:g}" for value in _distinct(values))


def _unknown(observed: np.ndarray, simulated: np.ndarray) -> np.ndarray:
    """The observed values that are no code of these data sets. None, if either holds no codes."""
    codes, counts = np.unique(np.concatenate(list(map(_distinct, simulated))), return_counts=True)
    held, common = _distinct(observed), counts >= _COMMON * len(simulated)
    if 2 * common.sum() <= len(codes) or len(held) > 2 * len(codes) + _FINER:
        return held[:0]
    distances = np.abs(held[:, None] - codes)
    step = np.diff(codes).min() if len(codes) > 1 else 1
    # A count's largest values are rare, and suggest that larger ones are possible too.
    return held[(distances.min(axis=1) > _ROUNDING * step) & common[distances.argmin(axis=1)]]


def _distinct(values: np.ndarray) -> np.ndarray:
    return np.unique(values[np.isfinite(values)])
