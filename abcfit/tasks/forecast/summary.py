"""The statistics of a forecasting task."""

import numpy as np
from scipy import special

from abcfit.core.trials import Trials
from abcfit.simulators.forecast.learners import delta_forecasts, ptn_forecasts
from abcfit.simulators.forecast.observer import observer_forecasts
from abcfit.summaries.forecast import history
from abcfit.summaries.forecast.cells import cell_summary
from abcfit.summaries.forecast.estimates import log_odds, recent_share, successive, trials_seen
from abcfit.summaries.forecast.rules import closest_rule, observer_regression
from abcfit.summaries.summary import Summary, combine

from .design import OBSERVER_CLIP, answered, design_of

HAZARDS = np.geomspace(1e-4, 0.5, 12)
LEARNING_RATES = np.geomspace(0.002, 0.9, 28)
WINDOWS = np.unique(np.geomspace(1, 200, 20).round())


def forecast_summary(trials: Trials) -> Summary:
    """`trials.scored` is not used: it marks the participant's adjustments, not a simulation's."""
    design = design_of(trials, np.ones(len(trials), bool))
    bayesian = observer_forecasts(design, np.ones((1, 1)), HAZARDS[:, None])
    observers = log_odds(bayesian, OBSERVER_CLIP)
    deltas = log_odds(delta_forecasts(design, LEARNING_RATES[:, None]))
    windows = log_odds(ptn_forecasts(design, WINDOWS[:, None], np.full((1, 1), 0.1)))
    observer = observers[_best_predictor(observers, trials)]
    seen, shift = trials_seen(trials.session_start), int(design.after)

    def share(nearest: int, furthest: int) -> np.ndarray:
        return recent_share(design.outcome, seen, nearest - shift, furthest - shift)

    shares, recent = np.array([share(*lags) for lags in history.LAGS]), share(1, history.RECENT)
    every, every_previous = successive(answered(trials), trials.session_start)
    cells = []
    for label in np.unique(trials.condition_label[every]).tolist():
        inside = trials.condition_label[every] == label
        rows, previous = every[inside], every_previous[inside]
        follows = previous == np.append(-1, rows[:-1])
        parts = (
            observer_regression(observer[rows], follows),
            closest_rule("hazard", HAZARDS, observers[:, rows], rescaled=True),
            closest_rule("learning rate", LEARNING_RATES, deltas[:, rows], rescaled=False),
            closest_rule("window", WINDOWS, windows[:, rows], rescaled=True),
            history.lag_weights(shares[:, rows]),
            history.response_curve(recent[rows]),
            history.prompting(special.expit(observer[rows])),
            history.adjusting(follows),
        )
        only_adjusted = trials.settings["trials"] == "adjusted"
        cells.append(cell_summary(label, rows, previous, only_adjusted, *parts))
    return combine(*cells)


def _best_predictor(observers: np.ndarray, trials: Trials) -> int:
    """The observer under whom the outcomes are likeliest, so that no hazard is assumed."""
    predicted = np.flatnonzero(~trials.session_start)
    forecasts = observers[:, predicted - (trials.settings["timing"] == "after")]
    against = np.where(trials.design["outcome"][predicted] == 1, -forecasts, forecasts)
    return int(np.logaddexp(0, against).sum(axis=1).argmin())
