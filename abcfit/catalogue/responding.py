"""Parameters that every choice model has, and the scales that their default priors follow."""

from dataclasses import replace

import numpy as np

from abcfit.core.trials import Trials
from abcfit.parameters import NON_NEGATIVE, Parameter, ScaledPrior, doubled_to, nuisance, prior_if
from abcfit.tasks.choice.decision import LAPSE, PACE_SD


def is_wanted(trials: Trials, role: str) -> bool:
    """A fit need not simulate a measure that the data lack."""
    return not trials.responses or role in trials.responses


def if_rated(prior: str) -> ScaledPrior:
    return prior_if(prior, "the data has confidence", lambda t: "confidence" in t.responses)


def typical_strength(trials: Trials) -> float:
    strength = np.abs(trials.design["stimulus"])
    return float(np.median(strength[strength > 0])) if strength.any() else 1.0


def per_strength(most: float) -> ScaledPrior:
    return ScaledPrior(
        f"uniform(0, {most:g} / the median stimulus strength)",
        lambda trials: f"uniform(0, {most / typical_strength(trials):.3g})",
        lambda trials: 1 / typical_strength(trials),
    )


def slowness(trials: Trials, quantile: float, usual: float) -> float:
    """1 if that RT quantile is at most `usual` seconds; else the power of 2 that covers it."""
    if "rt" not in trials.responses:
        return 1.0
    rt = np.nanquantile(trials.responses["rt"][trials.scored], quantile)
    return doubled_to(rt / usual)


def _spread_prior(trials: Trials) -> str:
    """A uniform's width is twice its interquartile range, and the decision only adds to that."""
    if "rt" not in trials.responses:
        return "uniform(0, 0.4)"
    low, high = np.nanquantile(trials.responses["rt"][trials.scored], [0.25, 0.75])
    return f"uniform(0, {0.4 * doubled_to(2 * (high - low) / 0.4)})"


def with_fitted_range(parameters: tuple[Parameter, ...]) -> tuple[Parameter, ...]:
    prior = ScaledPrior(
        "uniform(0, 0.4), doubled until it covers twice the interquartile range of RT",
        _spread_prior,
    )
    return tuple(
        replace(one, prior=prior, nuisance=True) if one.name == "nondecision_range" else one
        for one in parameters
    )


RESPONDING = (
    Parameter(
        "nondecision",
        "the shortest time taken by encoding and movement",
        0.3,
        ScaledPrior(
            "uniform(0, 0.8), doubled until it covers the 10% quantile of RT",
            lambda trials: f"uniform(0, {0.8 * slowness(trials, 0.1, 0.8)})",
        ),
        NON_NEGATIVE,
        "s",
    ),
    Parameter("nondecision_range", "the width of its uniform spread", 0.1, None, NON_NEGATIVE, "s"),
    LAPSE,
    PACE_SD,
    replace(
        nuisance(
            "confidence_noise",
            "the SD of noise on the log odds of confidence",
            if_rated("loguniform(0.01, 3)"),
        ),
        in_likelihood=False,
    ),
)
