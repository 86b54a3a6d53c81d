"""Trials as the forecasting simulators take them."""

import numpy as np

from abcfit.core.trials import Trials
from abcfit.simulators.design import ForecastDesign
from abcfit.summaries.forecast.estimates import successive

# The paper does not clip the observer's forecasts. This only keeps their log odds finite.
OBSERVER_CLIP = 1e-6


def design_of(trials: Trials, wanted: np.ndarray) -> ForecastDesign:
    """`wanted` is True on the trials to forecast."""
    outcome, after = trials.design["outcome"] == 1, trials.settings["timing"] == "after"
    return ForecastDesign(
        trials.session_start, trials.condition, outcome, after, np.flatnonzero(wanted)
    )


def answered(trials: Trials) -> np.ndarray:
    """The trials with an estimate. Simulations give theirs on the same ones."""
    if not trials.responses:
        return np.ones(len(trials), bool)
    return ~np.isnan(trials.responses["estimate"])


def adjustments(trials: Trials) -> tuple[np.ndarray, np.ndarray]:
    """The trials on which the participant could have adjusted, and whether they did."""
    estimate = trials.responses["estimate"]
    rows, previous = successive(~np.isnan(estimate), trials.session_start)
    return rows, estimate[rows] != estimate[previous]


def adjustment_lags(trials: Trials) -> np.ndarray:
    """At each adjustment, the trials since the last one or the session's start; NaN elsewhere."""
    rows, adjusted = adjustments(trials)
    events = np.union1d(rows[adjusted], np.flatnonzero(trials.session_start))
    lags = np.full(len(trials), np.nan)
    lags[events[1:]] = np.diff(events)
    lags[trials.session_start] = np.nan
    return lags
