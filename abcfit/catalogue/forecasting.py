"""The models of probability forecasting in Khaw, Stevens and Woodford (2021)."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from abcfit.core.model import Model
from abcfit.core.trials import Trials
from abcfit.parameters import (
    NON_NEGATIVE,
    POSITIVE,
    PROBABILITY,
    Parameter,
    Range,
    ScaledPrior,
    Setting,
    prior_if,
)
from abcfit.simulators.design import ForecastDesign
from abcfit.simulators.forecast.learners import delta_forecasts, ptn_forecasts, ptn_recalled
from abcfit.simulators.forecast.observer import observer_forecasts
from abcfit.simulators.forecast.reporting import report_estimates
from abcfit.summaries.forecast.estimates import CLIP, log_odds
from abcfit.summaries.summary import Responses
from abcfit.tasks.forecast.clipping import LOG_ODDS
from abcfit.tasks.forecast.design import OBSERVER_CLIP, adjustments, answered, design_of
from abcfit.tasks.forecast.persistence import PersistentRegression
from abcfit.tasks.forecast.task import FORECAST, RING_TASK_HAZARD


def _hold_rate(trials: Trials) -> float:
    return float(np.mean(~adjustments(trials)[1])) if trials.responses else 0.0


def _if_held(prior: str) -> ScaledPrior:
    return prior_if(prior, "the participant ever repeats an estimate", lambda t: _hold_rate(t) > 0)


class _Hold(Parameter):
    def default_value(self, trials: Trials) -> float:
        return _hold_rate(trials)


ALPHA = Parameter("alpha", "bias added to the log odds; 0 is unbiased", 0.0, "uniform(-2, 2)")
BETA = Parameter(
    "beta",
    "the slope on the ideal observer's log odds; below 1 is conservative",
    1.0,
    "uniform(-1, 4)",
)
SIGMA = Parameter("sigma", "the SD of noise on the log odds", 0.5, "loguniform(0.02, 5)", POSITIVE)
HAZARD = Parameter(
    "hazard",
    "the chance on each trial, as the observer takes it, that the probability is redrawn",
    RING_TASK_HAZARD,
    "loguniform(0.0001, 0.5)",
    PROBABILITY,
)
Q = Parameter(
    "q", "the power on the likelihood; 1 is Bayes' rule", 1.0, "loguniform(0.005, 10)", Range(0, 50)
)
LEARNING_RATE = Parameter(
    "learning_rate",
    "the share of the prediction error that is learned",
    0.1,
    "loguniform(0.001, 1)",
    PROBABILITY,
)
WINDOW = Parameter(
    "window",
    "how many recent outcomes are remembered",
    12,
    "logintegers(1, 200)",
    Range(1, 10_000, integer=True),
    "trials",
)
FLIP = Parameter(
    "flip",
    "the chance that a remembered outcome is misread",
    0.1,
    "uniform(0, 0.5)",
    PROBABILITY,
    widest=Range(0, 0.5),  # beyond it, most outcomes would be read as their opposites
)
HOLD = _Hold(
    "hold",
    "the chance of repeating the previous estimate, if the forecast is still that",
    0.0,
    _if_held("uniform(0, 1)"),
    PROBABILITY,
    in_likelihood=False,
    enters_with="responsiveness",
)
RESPONSIVENESS = Parameter(
    "responsiveness",
    "how fast the chance of holding falls as the forecast moves away from the previous estimate",
    0.0,
    _if_held("uniform(0, 3)"),
    NON_NEGATIVE,
    nuisance=True,
    serial=True,
    widest=NON_NEGATIVE,
)
PERSISTENCE = Parameter(
    "persistence",
    "the correlation of the noise from one new estimate to the next",
    0.0,
    "uniform(0, 0.99)",
    PROBABILITY,
    nuisance=True,
    serial=True,
)
_REPORTING = (HOLD, PERSISTENCE, RESPONSIVENESS)
GRID = Setting(
    "grid",
    "evenly spaced probabilities for the observer's belief (101 in the paper); auto is accurate",
    "auto",
    Range(3, 10_001, integer=True),
    ("auto",),
)


@dataclass(frozen=True)
class _Forecaster:
    """A rule that forecasts without noise: the part that a simulator and a likelihood share."""

    forecasts: Callable[..., np.ndarray]
    parameters: tuple[str, ...]
    settings: tuple[str, ...] = ()
    clip: float = CLIP

    def log_odds(self, design: ForecastDesign, arguments: dict[str, Any], dtype: Any) -> np.ndarray:
        values = [arguments[name] for name in self.parameters]
        rows: Any = slice(None)
        if len(values[0]) > 1:  # rows that differ only in other parameters share their forecasts
            _, first, rows = np.unique(
                np.hstack(values), return_index=True, return_inverse=True, axis=0
            )
            values, rows = [value[first] for value in values], rows.ravel()
        forecasts = self.forecasts(design, *values, *(arguments[name] for name in self.settings))
        return log_odds(forecasts.astype(dtype, copy=False), self.clip)[rows]

    def predictor(self, trials: Trials, arguments: dict[str, Any]) -> np.ndarray:
        return self.log_odds(design_of(trials, trials.scored), arguments, np.float64)

    def simulate(
        self, trials: Trials, arguments: dict[str, Any], rng: np.random.Generator
    ) -> Responses:
        design = design_of(trials, answered(trials))
        mean = self.log_odds(design, arguments, np.float32)
        if "beta" in arguments:
            mean *= design.per_wanted(arguments["beta"].astype(np.float32))
            mean += design.per_wanted(arguments["alpha"].astype(np.float32))
        return _report(design, mean, arguments, rng)


def _report(
    design: ForecastDesign, mean: np.ndarray, arguments: dict[str, Any], rng: np.random.Generator
) -> Responses:
    habits = {one.name: arguments[one.name] for one in (SIGMA, *_REPORTING)}
    return {"estimate": report_estimates(design, mean, rng, **habits)}


def _quasi_bayes(design: ForecastDesign, q: np.ndarray, hazard: np.ndarray, grid: Any) -> Any:
    return observer_forecasts(design, q, hazard, None if grid == "auto" else grid)


def _bayes(design: ForecastDesign, hazard: np.ndarray, grid: Any) -> np.ndarray:
    return _quasi_bayes(design, np.ones((1, 1)), hazard, grid)


def _simulate_recall(
    trials: Trials, arguments: dict[str, Any], rng: np.random.Generator
) -> Responses:
    design = design_of(trials, answered(trials))
    shares = ptn_recalled(design, arguments["window"], arguments["flip"], rng)
    return _report(design, log_odds(shares), arguments, rng)


def _model(
    name: str,
    description: str,
    parameters: tuple[Parameter, ...],
    forecaster: _Forecaster,
    **line: str,
) -> Model:
    likelihood = PersistentRegression(
        ("estimate",), LOG_ODDS, forecaster.predictor, "sigma", **line
    )
    settings = (GRID, *LOG_ODDS.settings) if "grid" in forecaster.settings else LOG_ODDS.settings
    parameters += _REPORTING
    return Model(name, description, FORECAST, parameters, forecaster.simulate, settings, likelihood)


_observer = partial(_Forecaster, settings=("grid",), clip=OBSERVER_CLIP)

MODELS = (
    _model(
        "log-odds",
        "the ideal observer's forecast, distorted linearly in log odds",
        (ALPHA, BETA, SIGMA, HAZARD),
        _observer(_bayes, ("hazard",)),
        intercept="alpha",
        slope="beta",
    ),
    _model(
        "quasi-bayes",
        "an observer who gives each outcome too much or too little weight",
        (Q, SIGMA, HAZARD),
        _observer(_quasi_bayes, ("q", "hazard")),
    ),
    _model(
        "delta-rule",
        "a forecast that moves part of the way to each outcome",
        (LEARNING_RATE, SIGMA),
        _Forecaster(delta_forecasts, ("learning_rate",)),
    ),
    _model(
        "ptn",
        "probability theory plus noise: the expected share among recent outcomes, some misread",
        (WINDOW, FLIP, SIGMA),
        _Forecaster(ptn_forecasts, ("window", "flip")),
    ),
    Model(
        "ptn:process",
        "ptn with each remembered outcome misread at random",
        FORECAST,
        (WINDOW, FLIP, SIGMA, *_REPORTING),
        _simulate_recall,
    ),
)
