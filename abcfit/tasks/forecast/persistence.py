"""The likelihood of forecasts whose errors persist, and what to say where a model lacks that."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from abcfit.core.findings import CAUTION, Finding
from abcfit.core.likelihood import NormalRegression
from abcfit.core.problem import Problem
from abcfit.core.trials import Trials
from abcfit.messages import option
from abcfit.simulators.forecast.persistence import persistent_log_density
from abcfit.summaries.forecast.rules import LAG_1

from .design import answered
from .holding import Chances

# An overlooked correlation of 0.1 makes an interval a tenth too narrow.
_NOTABLE = 0.1
_HOLDING = ("hold", "responsiveness")


@dataclass(frozen=True)
class PersistentRegression(NormalRegression):
    """Its noise has the lag-1 correlation `persistence`. A density is given the session so far.

    With any `responsiveness`, it also scores when the estimates were adjusted.
    """

    def is_smooth(self, problem: Problem) -> bool:
        return problem.is_serial  # otherwise the closed form leaves so little that all is scanned

    def __call__(self, trials: Trials, arguments: dict[str, Any]) -> np.ndarray:
        if arguments["responsiveness"].any():
            chances = trials.derived("chances", lambda: Chances.of(trials))
            mean = self.mean(chances.trials, arguments)
            habits = (self.per_trial(chances.trials, arguments[name]) for name in _HOLDING)
            timing = chances.log_ratio(mean, *habits)
            return timing + self._about(mean[:, chances.scored], trials, arguments)
        if arguments["persistence"].any():
            return self._about(self.mean(trials, arguments), trials, arguments)
        return super().__call__(trials, arguments)

    def _about(self, mean: np.ndarray, trials: Trials, arguments: dict[str, Any]) -> np.ndarray:
        side, steps = trials.derived("persistence", lambda: (self._side(trials), _steps(trials)))
        sd = self.per_trial(trials, arguments[self.sd])
        noise = (self.target(trials) - mean) / sd
        kept = self.per_trial(trials, arguments["persistence"]) * (steps > 0)
        kept[:, steps > 1] **= steps[steps > 1]
        pointwise = persistent_log_density(np.ascontiguousarray(noise), side, kept.copy("C"))
        return pointwise - np.log(sd) * (side == 0)

    def _side(self, trials: Trials) -> np.ndarray:
        return np.sign(self.target(trials)) * self.scale.censored(trials)


def _steps(trials: Trials) -> np.ndarray:
    """How many the noise has taken since the last scored estimate; 0 for a session's first."""
    steps = np.diff(np.cumsum(trials.scored | ~answered(trials))[trials.scored], prepend=0)
    return steps * (np.diff(np.cumsum(trials.session_start)[trials.scored], prepend=-1) == 0)


def about_persistence(checks: pd.DataFrame) -> list[Finding]:
    rows = checks[checks["statistic"].astype(str).str.endswith(LAG_1)]
    excess = (rows["observed"] - rows["predicted"]).where(rows["observed"] > rows["upper"])
    if not excess.max() > _NOTABLE:
        return []
    template = (
        "Errors persist more than the model allows (a lag-1 correlation of {observed:.2f} against "
        "{predicted:.2f}), so the intervals are probably too narrow. Fit `persistence` if the "
        f"model has it, or use {option('method', 'mle')} and resample whole sessions."
    )
    numbers = {name: float(rows.loc[excess.idxmax(), name]) for name in ("observed", "predicted")}
    return [Finding("persistent_errors", CAUTION, template, numbers=numbers)]
