"""The Autocorrelated Bayesian Sampler's estimates after a decision, and the paper's variants."""

from dataclasses import replace
from typing import Any

import numpy as np

from abcfit.core.errors import FitError
from abcfit.core.trials import Trials
from abcfit.parameters import (
    NON_NEGATIVE,
    POSITIVE,
    PROBABILITY,
    Parameter,
    ScaledPrior,
    doubled_to,
    nuisance,
    prior_if,
)
from abcfit.simulators.abs.anchor import simulate_anchoring
from abcfit.simulators.lanes import TRIALS_AT_ONCE
from abcfit.summaries.summary import Responses
from abcfit.tasks.choice.anchor import ANCHOR, anchor_design_of
from abcfit.tasks.choice.decision import PACE_SD

from .abs_choice import N_CHAINS, PROPOSAL_SD, RATE, THRESHOLD, direct, fixed_n, no_prior
from .estimates import READOUT
from .feedback import ADAPTIVE_PRIOR, HAD_FEEDBACK, AdaptiveModel
from .responding import RESPONDING, slowness

# Stimuli that differ by less than these say nothing of a slope, or of how noise grows.
_SHARE_OF_SPAN_FOR_GAIN = 0.25
_RATIO_FOR_GROWTH = 2.0


def _span(trials: Trials) -> float:
    low, high = anchor_design_of(trials).limits
    return high - low or abs(high) or 1.0


def _reach(trials: Trials) -> float:
    """The span, doubled until it is 3 median misses: close stimuli can be judged far apart.

    A miss is measured from the stretch between stimulus and boundary, which anchoring explains.
    """
    span, design = _span(trials), anchor_design_of(trials)
    if not trials.responses:
        return span
    estimate, ends = trials.responses["estimate"], np.sort([design.magnitude, design.boundary], 0)
    miss = np.nanmedian(np.abs(estimate - estimate.clip(*ends)))
    return span * doubled_to(3 * miss / span)


def _shows_gain(trials: Trials) -> bool:
    return np.ptp(anchor_design_of(trials).magnitude) >= _SHARE_OF_SPAN_FOR_GAIN * _span(trials)


def _shows_growth(trials: Trials) -> bool:
    magnitude = anchor_design_of(trials).magnitude
    return 0 < _RATIO_FOR_GROWTH * magnitude.min() <= magnitude.max()


TARGET_SD = Parameter(
    "target_sd",
    "the uncertainty about a stimulus of average size",
    1 / 15,
    ScaledPrior(
        "loguniform(reach / 100, reach), where reach is the span of stimuli and boundaries, "
        "doubled until it covers the errors",
        lambda trials: f"loguniform({_reach(trials) / 100:.3g}, {_reach(trials):.3g})",
        _span,
    ),
    POSITIVE,
    "stimulus units",
)
PERCEIVING = (
    Parameter(
        "bias",
        "how much larger than it is a stimulus of average size seems",
        0.0,
        ScaledPrior("normal(0, reach / 6)", lambda trials: f"normal(0, {_reach(trials) / 6:.3g})"),
        unit="stimulus units",
        nuisance=True,
    ),
    Parameter(
        "gain",
        "the slope of perceived on true size; below 1 compresses the scale",
        1.0,
        prior_if("lognormal(1, 0.3)", "stimuli cover a quarter of the span", _shows_gain),
        NON_NEGATIVE,
        nuisance=True,
    ),
    Parameter(
        "sd_growth",
        "the power of the stimulus by which uncertainty grows; 1 is Weber's law",
        0.0,
        prior_if("uniform(-0.5, 1.5)", "stimuli are positive and differ twofold", _shows_growth),
        nuisance=True,
    ),
)
ESTIMATING = (
    Parameter(
        "response_sd",
        "the SD of noise in reporting the estimate",
        0.0,
        ScaledPrior(
            "uniform(0, reach / 8)", lambda trials: f"uniform(0, {_reach(trials) / 8:.3g})"
        ),
        NON_NEGATIVE,
        "stimulus units",
        nuisance=True,
        widest=NON_NEGATIVE,
    ),
    nuisance(
        "outliers",
        "the share of estimates that fall anywhere in the span",
        "uniform(0, 0.2)",
        PROBABILITY,
    ),
)

# A distant anchor is many SDs away, so the steps that leave it can be longer than in a choice.
_PROPOSAL_SD = replace(PROPOSAL_SD, prior="loguniform(0.1, 60)")
# Reading an anchor and weighing a question is slow, and self-paced, next to a perceptual choice.
_RATE = replace(
    RATE,
    prior=ScaledPrior(
        "loguniform(1, 300), its lower limit halved for each doubling of median RT past 1.5 s",
        lambda trials: f"loguniform({1 / slowness(trials, 0.5, 1.5)}, 300)",
    ),
)
_PACE_SD = replace(PACE_SD, prior="uniform(0, 1.2)")
PAUSES = nuisance(
    "pauses",
    "the share of decisions that an interruption delays, typically by 5 s",
    "uniform(0, 0.3)",
    PROBABILITY,
)
_SHARED = (
    _RATE,
    *PERCEIVING,
    *ESTIMATING,
    *(one for one in RESPONDING if one.name not in ("pace_sd", "confidence_noise")),
    _PACE_SD,
    PAUSES,
    HAD_FEEDBACK,
)


def _simulate(trials: Trials, arguments: dict[str, Any], rng: np.random.Generator) -> Responses:
    del arguments["boundary"]  # the design has it
    design = anchor_design_of(trials)
    if arguments["sd_growth"].any() and design.magnitude.min() <= 0:
        raise FitError("sd_growth needs stimuli above 0. Leave it at 0 for these.")
    return simulate_anchoring(design, rng, **arguments)


_FULL = AdaptiveModel(
    "abs-anchor",
    "the Autocorrelated Bayesian Sampler's decision against an anchor, and the estimate after it",
    ANCHOR,
    (TARGET_SD, _PROPOSAL_SD, THRESHOLD, *_SHARED),
    _simulate,
    (READOUT, N_CHAINS, ADAPTIVE_PRIOR),
    trials_at_once=TRIALS_AT_ONCE,
)

MODELS = (_FULL, no_prior(_FULL), direct(_FULL), fixed_n(_FULL))
