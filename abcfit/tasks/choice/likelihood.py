"""Likelihoods of choices and RTs. A model states its decision's density; the task does the rest."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from abcfit.core.likelihood import Likelihood
from abcfit.core.problem import Problem
from abcfit.core.trials import Trials
from abcfit.simulators.choice.observations import UNANSWERED, UNSCORED, Observations
from abcfit.simulators.choice.observed_density import observed_log_density

from .withholding import withheld_side

_RESPONDING = ("nondecision", "nondecision_range", "pace_sd", "lapse")


@dataclass(frozen=True)
class DecisionLikelihood(Likelihood):
    """Adds non-decision time, lapses, the drifting pace and deadlines to a decision's `density`.

    That takes responses, decision times and stimuli, and then its `parameters` by name.
    """

    density: Callable[..., np.ndarray]
    parameters: tuple[str, ...]

    def is_smooth(self, problem: Problem) -> bool:
        return True

    def __call__(self, trials: Trials, arguments: dict[str, Any]) -> np.ndarray:
        varies = any(arguments[name].shape[1] > 1 for name in self.parameters + _RESPONDING)
        data = trials.derived(("observations", varies), lambda: observations(trials, varies))

        def decided(rows: np.ndarray, response: np.ndarray, time: np.ndarray) -> np.ndarray:
            values = {}
            for name in self.parameters:
                columns = trials.condition[rows] if arguments[name].shape[1] > 1 else [0]
                values[name] = arguments[name][:, columns, None]
            return self.density(response[:, None], time, data.stimulus[rows, None], **values)

        terms = {name: arguments[name] for name in _RESPONDING}
        return observed_log_density(data, decided, trials.condition, **terms)


def observations(trials: Trials, by_condition: bool) -> Observations:
    response, rt = trials.responses["response"], trials.responses["rt"]
    deadline = trials.settings["deadline"]
    outcome = np.where(np.isnan(rt), UNANSWERED, response > 0)
    return Observations(
        np.where(trials.scored, outcome, UNSCORED),
        rt,
        deadline,
        # With no timeout on record, any that there were may have been deleted.
        np.isfinite(deadline) & trials.scored & ~np.isnan(rt[trials.scored]).any(),
        trials.session_start,
        trials.design["stimulus"].astype(float),
        trials.condition if by_condition else np.zeros_like(trials.condition),
        recorded=(float(withheld_side(trials) >= 0), float(withheld_side(trials) <= 0)),
    )
