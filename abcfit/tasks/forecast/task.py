"""Estimating, trial by trial, the changing probability of a binary outcome."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from abcfit.core.errors import FitError
from abcfit.core.findings import Finding
from abcfit.core.outcomes import Outcome, each_trial
from abcfit.core.task import Coding, Gap, Task
from abcfit.core.trials import Trials
from abcfit.datasets import TrialTable, code_forecasts, ring_design
from abcfit.messages import option
from abcfit.parameters import PROBABILITY, Range, Setting
from abcfit.summaries.forecast.estimates import log_odds, successive
from abcfit.summaries.forecast.history import MEAN_ESTIMATE
from abcfit.summaries.summary import Responses, Summary

from .clipping import LOG_ODDS
from .design import adjustment_lags, adjustments
from .persistence import about_persistence
from .summary import forecast_summary
from .timing import settle_timing, table_timing

FEWEST_ADJUSTMENTS = 20
ESTIMATE_TOLERANCE = 0.1
RING_TASK_HAZARD = 0.005
_WHY_TIMING = (
    "'before' if a row's estimate came before that row's outcome, and 'after' otherwise. The wrong "
    "timing biases every parameter."
)


class ForecastTask(Task):
    name = "forecast"
    reads = ("outcome", "timing")
    writes = ("estimate",)
    optional = ("timing",)
    probabilities = ("estimate",)
    scales = (LOG_ODDS,)
    withheld = ("trials", "sessions", "true_hazard")
    demands = (("timing", _WHY_TIMING),)
    settings = (
        Setting(
            "trials",
            "score only the estimates that were adjusted, or all; never a session's first",
            "adjusted",
            words=("adjusted", "all"),
        ),
        Setting(
            "timing",
            "a row's estimate came before or after its outcome; auto looks in the data",
            "auto",
            words=("auto", "before", "after"),
        ),
        Setting(
            "sessions",
            "how many sessions to generate, each with the given number of trials; 1 unless set",
            None,
            Range(1, integer=True),
        ),
        Setting(
            "true_hazard",
            f"the hazard of generated trials; a set hazard, or else {RING_TASK_HAZARD}",
            None,
            PROBABILITY,
        ),
    )

    def generate(self, trials: int, settings: Mapping[str, Any], rng: np.random.Generator) -> Any:
        hazard = settings["true_hazard"]
        if hazard is None:
            hazard = settings.get("hazard", RING_TASK_HAZARD)
        return ring_design(trials, settings["sessions"] or 1, hazard, rng)

    def code(self, table: TrialTable, settings: Mapping[str, Any], with_responses: bool) -> Coding:
        coded = code_forecasts(table, need_responses=with_responses)
        frame = coded.frame
        if with_responses:
            frame = frame.assign(timing=table_timing(table, frame))
        return Coding(frame, coded.notes, coded.problems)

    def prepare(self, trials: Trials) -> Trials:
        if trials.responses:
            trials = replace(trials, scored=_scored(trials))
            if np.count_nonzero(trials.session_start) == 1:
                note = (
                    "The trials form a single session, so the model never restarts. If the task "
                    "did, name the column that says when with "
                    f"{option('column', {'session': 'NAME'})}."
                )
                trials = replace(trials, notes=(*trials.notes, note))
        return settle_timing(trials)

    def with_responses(self, trials: Trials, simulated: Responses) -> Trials:
        trials = super().with_responses(trials, simulated)
        return replace(trials, scored=_scored(trials))

    def context(self, trials: Trials) -> dict[str, Any]:
        # Labels would not say which outcome is estimated, and a short series may hide its timing.
        outcome = trials.design["outcome"].astype(int)
        return {"outcome": outcome, "timing": trials.settings["timing"]}

    def statistics(self, trials: Trials) -> Summary:
        return forecast_summary(trials)

    def behaviour(self, trials: Trials) -> dict[str, np.ndarray]:
        return {"adjustment_lag": adjustment_lags(trials)}

    def about_dependence(self, checks: pd.DataFrame) -> list[Finding]:
        return about_persistence(checks)

    def outcomes(self, trials: Trials, responses: Responses) -> list[Outcome]:
        """As a likelihood scores them: given the outcomes so far, and not earlier estimates."""
        estimate = responses["estimate"]
        counted = np.tile(trials.scored, (len(estimate), 1))
        if trials.settings["trials"] == "adjusted":
            rows, last = successive(~np.isnan(trials.responses["estimate"]), trials.session_start)
            counted[:, rows] &= estimate[:, rows] != estimate[:, last]
        return [Outcome(np.where(counted, log_odds(estimate), np.nan), [each_trial(len(trials))])]

    def gaps(self, checks: pd.DataFrame) -> list[Gap]:
        curve = checks[checks["measure"] == MEAN_ESTIMATE]
        measure = "the mean estimate, given the recent outcomes"
        return [Gap.largest(measure, curve, ESTIMATE_TOLERANCE, format=".3f")]


def _scored(trials: Trials) -> np.ndarray:
    rows, adjusted = adjustments(trials)
    if not adjusted.any():
        raise FitError(
            "The estimate never changes within a session, so there is nothing to fit. Check that "
            "the right column is read as estimate, or leave this participant out."
        )
    every = trials.settings["trials"] == "all"
    counted = rows if every else rows[adjusted]
    if len(counted) < (fewest := trials.fewest(FEWEST_ADJUSTMENTS)):
        remedy = f" {option('set', {'trials': 'all'})} also scores the estimates that were held."
        raise FitError(
            f"Only {len(counted)} estimates {'can be scored' if every else 'are adjustments'}; a "
            f"fit needs {fewest}.{remedy if len(rows) >= fewest else ''}"
        )
    scored = np.zeros(len(trials), bool)
    scored[counted] = True
    return scored


FORECAST = ForecastTask()
