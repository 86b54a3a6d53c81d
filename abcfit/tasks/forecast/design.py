"""Trials as the forecasting simulators take them, and reference forecasts for them."""

import numpy as np
import pandas as pd

from abcfit.core.trials import Trials
from abcfit.datasets import TrialTable
from abcfit.simulators.forecast.design import ForecastDesign
from abcfit.simulators.forecast.learners import delta_forecasts, ptn_forecasts
from abcfit.simulators.forecast.observer import observer_forecasts
from abcfit.summaries.forecast.estimates import log_odds

# The paper does not clip the observer's forecasts. This only keeps their log odds finite.
OBSERVER_CLIP = 1e-6
HAZARDS = np.geomspace(1e-4, 0.5, 12)
LEARNING_RATES = np.geomspace(0.002, 0.9, 28)
WINDOWS = np.unique(np.geomspace(1, 200, 20).round())

Series = tuple[np.ndarray, np.ndarray, np.ndarray]
"""A participant's outcomes, their estimates, and where their sessions start."""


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


def series_of(table: TrialTable, coded: pd.DataFrame) -> list[Series]:
    """For what is settled from the whole table, before participants are split off."""
    labels = table.frame.loc[coded.index].filter(["participant", "session"])
    people = []
    for _, rows in labels.groupby("participant", sort=False):
        outcome, estimate = coded.loc[rows.index, ["outcome", "estimate"]].to_numpy().T
        people.append((outcome, estimate, (rows != rows.shift()).any(axis=1).to_numpy()))
    return people


def reference_forecasts(design: ForecastDesign) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Log odds under each of the HAZARDS, the LEARNING_RATES and the WINDOWS."""
    return (
        log_odds(observer_forecasts(design, np.ones((1, 1)), HAZARDS[:, None]), OBSERVER_CLIP),
        log_odds(delta_forecasts(design, LEARNING_RATES[:, None])),
        log_odds(ptn_forecasts(design, WINDOWS[:, None], np.full((1, 1), 0.1))),
    )
