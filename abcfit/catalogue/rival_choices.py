"""The ABS's rivals for choices: the drift-diffusion model, the LBA and the SPRT."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

from abcfit.core.likelihood import Scale
from abcfit.core.model import Model
from abcfit.parameters import (
    NON_NEGATIVE,
    POSITIVE,
    PROBABILITY,
    Parameter,
    ScaledPrior,
    Setting,
    prior_if,
)
from abcfit.simulators.choice.ddm import simulate_ddm
from abcfit.simulators.choice.first_passage import ddm_density
from abcfit.simulators.choice.lba import lba_density, simulate_lba
from abcfit.simulators.choice.sprt import simulate_sprt
from abcfit.tasks.choice.likelihood import DecisionLikelihood
from abcfit.tasks.choice.task import CHOICE

from .responding import RESPONDING, if_rated, per_strength, slowness, with_fitted_range
from .signal import SIGNAL, has_graded_strengths, simulate_rival


def _threshold_prior(low: float, high: float) -> ScaledPrior:
    """A diffusion's time grows with the square of its distance."""
    return ScaledPrior(
        f"loguniform({low:g}, {high:g}), its upper limit times √2 for each doubling of median RT "
        "past 1.5 s",
        lambda trials: f"loguniform({low}, {high * slowness(trials, 0.5, 1.5) ** 0.5:.3g})",
    )


# A design that has strong stimuli allows for fast drifts, which also vary more.
_DRIFT_SD = ScaledPrior(
    "uniform(0, 4), doubled if strengths differ twofold",
    lambda trials: f"uniform(0, {8 if has_graded_strengths(trials) else 4})",
)
_DDM = (
    Parameter(
        "drift",
        "the mean drift rate at a stimulus strength of 1, with noise of SD 1 per √s",
        1.5,
        per_strength(8),
        NON_NEGATIVE,
    ),
    Parameter(
        "threshold",
        "the separation between the two boundaries",
        1.5,
        _threshold_prior(0.3, 5),
        POSITIVE,
    ),
    Parameter(
        "start",
        "the mean starting point, as a share of the separation; above 0.5 favours the upper answer",
        0.5,
        "uniform(0.1, 0.9)",
        PROBABILITY,
    ),
    Parameter("drift_sd", "the SD of the drift rate across trials", 0.8, _DRIFT_SD, NON_NEGATIVE),
    Parameter(
        "start_range",
        "the width of the start's uniform spread, as a share of the widest that fits",
        0.2,
        prior_if("uniform(0, 1)", "there are 1,500 trials", lambda trials: len(trials) >= 1500),
        PROBABILITY,
        nuisance=True,
    ),
    Parameter("drift_bias", "added to every drift rate; above 0 favours the upper answer", 0.0),
    Parameter(
        "postdecision",
        "how long evidence keeps arriving after the choice, to inform confidence",
        0.3,
        if_rated("loguniform(0.01, 10)"),
        NON_NEGATIVE,
        "s",
        in_likelihood=False,
    ),
    *SIGNAL,
    # More noise on confidence and a shorter `postdecision` give nearly the same ranks.
    *(
        replace(p, prior=None) if p.name == "confidence_noise" else p
        for p in with_fitted_range(RESPONDING)
    ),
)

_DISTANCE = ScaledPrior(
    "uniform(0, 4), doubled with the median RT past 0.75 s",
    lambda trials: f"uniform(0, {4 * slowness(trials, 0.5, 0.75):g})",
)
_LBA = (
    Parameter(
        "drift",
        "how much faster the correct answer's accumulator rises, at a stimulus strength of 1",
        2.0,
        per_strength(10),
        NON_NEGATIVE,
    ),
    Parameter("urgency", "the mean of the two accumulators' rates", 2.0, "uniform(-1, 8)"),
    Parameter(
        "threshold",
        "the distance from the highest start to the boundary",
        0.7,
        _DISTANCE,  # under pressure for speed it nears 0, where a log scale would have no end
        NON_NEGATIVE,
    ),
    Parameter(
        "start",
        "the lower answer's share of the two distances; above 0.5 favours the upper answer",
        0.5,
        "uniform(0.1, 0.9)",
        PROBABILITY,
    ),
    Parameter(
        "start_range",
        "the width of each start's uniform spread",
        0.8,
        _DISTANCE,
        NON_NEGATIVE,
    ),
    # Something must set the scale of the rest.
    Parameter("drift_sd", "the SD of each rate across trials", 1.0, None, POSITIVE),
    *SIGNAL,
    *RESPONDING,  # `start_range` already spreads the fastest RTs
)

_SPRT = (
    Parameter(
        "discriminability",
        "how far apart two stimuli of strength -1 and +1 are, in SDs of one sample",
        0.3,
        per_strength(2),
        NON_NEGATIVE,
    ),
    Parameter(
        "threshold",
        "the log-likelihood ratio that ends sampling",
        1.5,
        _threshold_prior(0.2, 5),
        POSITIVE,
    ),
    Parameter(
        "criterion",
        "bias, in SDs of one sample; above 0 favours the lower answer",
        0.0,
        "normal(0, 0.1)",
    ),
    # Each of these two only rescales the others, to within the size of one sample.
    Parameter(
        "assumed_discriminability",
        "how far apart the observer takes the two hypotheses to be, whatever the trial's strength",
        0.3,
        None,
        POSITIVE,
    ),
    Parameter("rate", "how fast samples arrive", 50.0, None, POSITIVE, "samples/s"),
    *SIGNAL,
    *with_fitted_range(RESPONDING),
)
_OVERSHOOT = Setting("overshoot", "confidence also counts the evidence beyond the threshold", False)


def _likelihood(density: Callable[..., Any], *own: str) -> DecisionLikelihood:
    common = ("drift", "drift_sd", "threshold", "start", "start_range")
    return DecisionLikelihood(("response", "rt"), Scale(), density, common + own)


MODELS = (
    Model(
        "ddm",
        "the drift-diffusion model, with drift and starting point varying across trials",
        CHOICE,
        _DDM,
        partial(simulate_rival, simulate_ddm),
        log_likelihood=_likelihood(ddm_density, "drift_bias"),
        prefers_posterior=True,
        ordinal=("confidence",),
    ),
    Model(
        "lba",
        "the linear ballistic accumulator: a race, with rates and starts varying across trials",
        CHOICE,
        _LBA,
        partial(simulate_rival, simulate_lba),
        log_likelihood=_likelihood(lba_density, "urgency"),
        prefers_posterior=True,
        ordinal=("confidence",),
    ),
    Model(
        "sprt",
        "the sequential probability ratio test on independent sensory samples",
        CHOICE,
        _SPRT,
        partial(simulate_rival, simulate_sprt),
        (_OVERSHOOT,),
        ordinal=("confidence",),
    ),
)
