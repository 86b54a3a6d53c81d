"""The parameters of a belief about a magnitude, with default priors in the experiment's units.

Priors start from the stimulus, and move in powers of 2 until they cover the participant's errors.
"""

import math
from typing import NamedTuple

import numpy as np

from abcfit.core.trials import Trials
from abcfit.parameters import POSITIVE, Parameter, Range, ScaledPrior, doubled_to
from abcfit.summaries.magnitude.errors import trend
from abcfit.tasks.magnitude.shared import layout_of


class _Errors(NamedTuple):
    """Roughly how responses miss the median stimulus, in its unit, and their excess slope."""

    spread: float
    bias: float = 0.0
    slope: float = 0.0


def stimulus_unit(trials: Trials) -> float:
    """A sixth of the stimulus's range, or of its size if it is constant."""
    stimulus = trials.design["stimulus"]
    return float(np.ptp(stimulus) or abs(stimulus[0]) or 6) / 6


def _errors(trials: Trials) -> _Errors:
    layout, known = layout_of(trials), {**trials.design, **trials.responses}
    reference, unit = float(np.median(layout.stimulus)), stimulus_unit(trials)
    if "lower" in trials.design:  # a given interval is taken to span about 4 SDs
        return _Errors(_rounded(np.median(known["upper"] - known["lower"]) / 4, unit))
    if not trials.responses:
        return _Errors(unit)
    roles = ("lower", "upper") if "lower" in known else ("estimate",)
    reported = np.mean([layout.scaled(known[role]) for role in roles], axis=0)
    bias, slope, spread = (
        v.item() for v in trend(*layout.errors(reported[None], layout.scored))[:3]
    )
    if layout.log_scale:
        bias, spread = reference * math.expm1(bias), reference * math.exp(bias) * spread
    return _Errors(_rounded(spread, unit), bias, slope)


def _rounded(size: float, unit: float) -> float:
    return unit * 2.0 ** round(math.log2(size / unit)) if size > 0 else unit


def _target_sd_prior(trials: Trials) -> str:
    spread = _errors(trials).spread
    return f"loguniform({spread / 8:.3g}, {spread * 8:.3g})"


def _bias_prior(trials: Trials) -> str:
    errors = _errors(trials)
    reach = errors.spread * doubled_to((abs(errors.bias) + 3 * errors.spread) / errors.spread)
    positive = trials.settings["scale"] == "log"
    floor = -0.999 * np.median(trials.design["stimulus"]) if positive else -math.inf
    return f"uniform({max(-reach, floor):.4g}, {reach:.4g})"


def _trend_prior(trials: Trials) -> str:
    return f"normal(0, {2 * _errors(trials).spread:.3g})"


def _gain_prior(trials: Trials) -> str | None:
    if not np.ptp(trials.design["stimulus"][trials.scored]):
        return None
    reach = doubled_to(abs(_errors(trials).slope) + 0.4)
    return f"uniform({1 - reach:g}, {1 + reach:g})"


TARGET_SD = Parameter(
    "target_sd",
    "the SD of the belief about the median stimulus; its default is in sixths of the stimulus's "
    "range, or size",
    1.0,
    ScaledPrior("loguniform(1/8, 8) times the spread of errors", _target_sd_prior, stimulus_unit),
    POSITIVE,
    "stimulus units",
)
BIAS = Parameter(
    "bias",
    "how far the belief about the median stimulus is centred above it",
    0.0,
    ScaledPrior("uniform about 0, to 3 spreads or more beyond the median error", _bias_prior),
    unit="stimulus units",
)
TREND = Parameter(
    "trend",
    "how far the belief's centre moves, at a steady pace, from a session's start to its end",
    0.0,
    ScaledPrior("normal(0, twice the spread of errors)", _trend_prior),
    unit="stimulus units",
    nuisance=True,
    widest=Range(),
)
GAIN = Parameter(
    "gain",
    "the slope of the belief's centre on the stimulus; on the log scale, an exponent",
    1.0,
    ScaledPrior("uniform(0, 2), widened to cover the data, if the stimulus varies", _gain_prior),
)
