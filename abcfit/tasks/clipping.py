"""Whether a likelihood takes estimates beyond the clip at face value, or as censored.

Censoring is right, and face value is the convention of Khaw, Stevens and Woodford (2021). `auto`
keeps the convention only where it is harmless. It decides once for a whole table, and from the data
alone, so that people and models stay comparable.
"""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from ..datasets import TrialTable
from ..likelihoods import CENSORED, FACE_VALUE, inverse_mills, with_clipping
from ..parameters import Setting
from ..simulators.forecast_design import ForecastDesign
from ..summaries.estimates import CLIP, is_clipped, log_odds, successive
from ..summaries.stretches import sessions_or_blocks
from ..summaries.summary import Responses
from ..trials import Trials
from .forecast import FEWEST_ADJUSTMENTS, ForecastTask
from .forecast_design import Series, reference_forecasts, series_of
from .task import Coding

HARMLESS = 1.0
"""A bias of this many standard errors leaves the unbiased value well inside a 95% interval."""
# In residual SDs. Clipping in a single session inflates a standard error as much as the bias.
_LARGEST_STANDARD_ERROR = 0.2


class ClippedForecastTask(ForecastTask):
    """The task as the models with a likelihood have it."""

    reads = (*ForecastTask.reads, "clipping")
    settings = (
        *ForecastTask.settings,
        Setting(
            "clipping",
            f"how the likelihood takes estimates beyond {CLIP} and {1 - CLIP}: censored, or at "
            "face-value as in the paper; auto censors unless that would hardly change the fits",
            "auto",
            words=("auto", CENSORED, FACE_VALUE),
        ),
    )

    def code(self, table: TrialTable, settings: Mapping[str, Any], with_responses: bool) -> Coding:
        coding = super().code(table, settings, with_responses)
        if not with_responses or settings["clipping"] != "auto":
            return coding
        frame = coding.frame.assign(estimate=coding.frame["estimate"].mask(table.masked))
        clipping = _clipping(series_of(table, frame))
        return replace(coding, frame=coding.frame.assign(clipping=clipping))

    def prepare(self, trials: Trials) -> Trials:
        trials = super().prepare(trials)
        if "clipping" in trials.design:
            trials = with_clipping(trials, str(trials.design["clipping"][0]))
        if trials.responses and is_clipped(trials.responses["estimate"][trials.scored]).any():
            trials = replace(trials, notes=(*trials.notes, _note(trials)))
        return trials

    def with_responses(self, trials: Trials, simulated: Responses) -> Trials:
        """A simulated participant is a table of one, so `auto` decides anew."""
        trials = super().with_responses(trials, simulated)
        if "clipping" not in trials.design:
            return trials
        series = trials.design["outcome"], trials.responses["estimate"], trials.session_start
        return with_clipping(trials, _clipping([series]))


def face_value_bias(outcome: np.ndarray, estimate: np.ndarray, session_start: np.ndarray) -> float:
    """How far censoring would move a regression's intercept, slope or SD, in standard errors.

    The adjustments are regressed on the reference forecaster that fits them best. The move is one
    step of EM, and its standard error keeps sessions whole, as the bootstrap does.
    """
    rows, previous = successive(~np.isnan(estimate), session_start)
    rows = rows[estimate[rows] != estimate[previous]]
    clipped, target = is_clipped(estimate[rows]), log_odds(estimate[rows])
    if not clipped.any() or len(rows) < FEWEST_ADJUSTMENTS:
        return 0.0
    conditions = np.zeros(len(outcome), int)
    designs = (
        ForecastDesign(session_start, conditions, outcome == 1, after, rows)
        for after in (False, True)
    )
    forecasts = np.vstack([family for design in designs for family in reference_forecasts(design)])
    forecasts -= forecasts.mean(axis=1, keepdims=True)
    forecasts /= np.maximum(np.linalg.norm(forecasts, axis=1, keepdims=True), 1e-9)
    predictor = forecasts[np.abs(forecasts @ target).argmax()]
    residual = target - target.mean() - predictor * (predictor @ target)
    if residual.std() < 1e-9:
        return np.inf
    error = residual / residual.std()

    # The mean of a normal error and of its square, given only that the estimate passed the limit.
    side = np.sign(target)
    beyond = -side * error
    mean, square = side * inverse_mills(beyond), 1 - beyond * inverse_mills(beyond)
    # Each trial's part in the move of the intercept, the slope and the SD, in residual SDs.
    scale = np.array([[len(rows)], [len(rows) ** 0.5], [2 * len(rows)]])
    at_face_value = np.array([error, error * predictor, error**2 - 1]) / scale
    censored = np.where(clipped, [mean, mean * predictor, square - 1] / scale, at_face_value)
    starts = sessions_or_blocks(np.cumsum(session_start)[rows])[1]
    spread = np.add.reduceat(at_face_value, starts, axis=1).std(axis=1, ddof=1)
    standard_errors = np.clip(spread * len(starts) ** 0.5, 1e-9, _LARGEST_STANDARD_ERROR)
    return float(np.max(np.abs(censored.sum(axis=1)) / standard_errors))


def _clipping(people: list[Series]) -> str:
    return CENSORED if any(face_value_bias(*one) > HARMLESS for one in people) else FACE_VALUE


def _note(trials: Trials) -> str:
    share = is_clipped(trials.responses["estimate"][trials.scored]).mean()
    clipping = trials.settings["clipping"]
    how = "as censored" if clipping == CENSORED else "at face value"
    if clipping == FACE_VALUE and "clipping" in trials.design:
        how += ", since censoring would hardly change anyone's fit"
    return (
        f"In these data, {share:.2%} of the scored estimates reach {CLIP} or {1 - CLIP}. Maximum "
        f"likelihood takes them {how} (clipping={clipping})."
    )


CLIPPED_FORECAST = ClippedForecastTask()
