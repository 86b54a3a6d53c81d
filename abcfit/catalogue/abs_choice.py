"""The Autocorrelated Bayesian Sampler's choices, its restricted variants, and optimal stopping."""

from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from abcfit.core.model import Model
from abcfit.core.trials import Trials
from abcfit.parameters import NON_NEGATIVE, POSITIVE, Parameter, Range, ScaledPrior, Setting
from abcfit.simulators.abs.choice import CARRY_OVER, simulate_alternatives, simulate_choices
from abcfit.simulators.lanes import TRIALS_AT_ONCE
from abcfit.summaries.summary import Responses
from abcfit.tasks.choice.alternatives import ALTERNATIVES
from abcfit.tasks.choice.decision import design_of
from abcfit.tasks.choice.task import CHOICE

from .feedback import ADAPTIVE_PRIOR, HAD_FEEDBACK, AdaptiveModel
from .responding import RESPONDING, is_wanted, per_strength, slowness, with_fitted_range
from .signal import SIGNAL, simulate_choice

DISCRIMINABILITY = Parameter(
    "discriminability",
    "how far apart two stimuli of strength -1 and +1 are, in SDs of the target",
    1.0,
    per_strength(5),
    NON_NEGATIVE,
)
PROPOSAL_SD = Parameter(
    "proposal_sd",
    "the sampler's step, in SDs of the target; small steps give correlated samples",
    1.0,
    "loguniform(0.05, 5)",
    POSITIVE,
)
THRESHOLD = Parameter(
    "threshold",
    "the lead that ends sampling",
    4,
    "logintegers(2, 20)",
    Range(2, 1000, integer=True),  # at 1 the adaptive prior would decide with no sample
    "samples",
    widest=Range(2, 60),  # a trial's cost grows with it, and beyond this the ABS is a diffusion
)
N_SAMPLES = Parameter(
    "n_samples", "how many are drawn", 5, "logintegers(1, 40)", Range(1, 10_000, True), "samples"
)
SAMPLE_COST = Parameter(
    "sample_cost",
    "what a sample costs, if an error costs 1",
    0.006,
    "loguniform(0.0001, 0.05)",
    Range(1e-5, 0.5),
)


def _rate_prior(most: float, usual: float) -> ScaledPrior:
    return ScaledPrior(
        f"loguniform(4, {most}), its lower limit halved for each doubling of median RT past "
        f"{usual} s",
        lambda trials: f"loguniform({4 / slowness(trials, 0.5, usual)}, {most})",
    )


RATE = Parameter(
    "rate", "how fast samples arrive", 20.0, _rate_prior(300, 1.5), POSITIVE, "samples/s"
)
CRITERION = Parameter(
    "criterion",
    "bias, in SDs of the target; above 0 favours the lower answer",
    0.0,
    "normal(0, 0.5)",
)

N_CHAINS = Setting("n_chains", "the sampler's chains; 1 is plain Metropolis", 6, Range(1, 64, True))
CHAINS_CARRY_OVER = Setting(
    "carry_over",
    "between trials, chains keep their offset from the target's mean, their position, or none",
    "offset",
    words=CARRY_OVER,
)
PRIOR_COUNT = Setting("prior_count", "each answer's count before any sample", 1.0, NON_NEGATIVE)


ABS_CHOICE = AdaptiveModel(
    "abs-choice",
    "the Autocorrelated Bayesian Sampler's choices, response times and confidence",
    CHOICE,
    (
        DISCRIMINABILITY,
        PROPOSAL_SD,
        THRESHOLD,
        replace(RATE, prior=_rate_prior(1000, 0.75)),
        CRITERION,
        *SIGNAL,
        *with_fitted_range(RESPONDING),
        HAD_FEEDBACK,
    ),
    partial(simulate_choice, simulate_choices),
    (N_CHAINS, CHAINS_CARRY_OVER, ADAPTIVE_PRIOR, PRIOR_COUNT),
    ordinal=("confidence",),
    trials_at_once=TRIALS_AT_ONCE,
)


def no_prior(model: Model) -> Model:
    off = {"adaptive_prior": False, "prior_count": 0.0}
    settings = (replace(one, default=off.get(one.name, one.default)) for one in model.own_settings)
    model = replace(model, own_settings=tuple(settings))
    return variant(model, "no-prior", "no prior on responses")


def direct(model: Model, **swaps: Parameter) -> Model:
    settings = (one for one in model.own_settings if one.name not in ("n_chains", "carry_over"))
    model = replace(model, own_settings=tuple(settings))
    return variant(model, "direct", "independent samples", proposal_sd=None, n_chains=None, **swaps)


def variant(model: Model, suffix: str, difference: str, **swaps: Parameter | None) -> Model:
    """For any of the ABS's tasks. `swaps` replaces or drops the parameters that it names."""
    parameters = (swaps.get(one.name, one) for one in model.parameters)
    return replace(
        model,
        name=f"{model.name}{'-' if ':' in model.name else ':'}{suffix}",
        description=f"{model.name} with {difference}",
        parameters=tuple(filter(None, parameters)),
    )


def fixed_n(model: Model) -> Model:
    return variant(model, "fixed-n", "a fixed number of samples", threshold=N_SAMPLES)


def _among_several(
    trials: Trials, arguments: dict[str, Any], rng: np.random.Generator
) -> Responses:
    design = replace(design_of(trials), stimulus=trials.design["position"])
    wanted = is_wanted(trials, "confidence")
    return simulate_alternatives(design, rng, with_confidence=wanted, **arguments)


_OPTIMAL = "the optimal stopping rule for a cost of sampling"

MODELS = (
    ABS_CHOICE,
    no_prior(ABS_CHOICE),
    direct(ABS_CHOICE),
    fixed_n(ABS_CHOICE),
    variant(ABS_CHOICE, "optimal", _OPTIMAL, threshold=SAMPLE_COST),
    replace(
        ABS_CHOICE,
        name="abs-choice:multi",
        description="abs-choice among several ordered alternatives, by max-minus-next",
        task=ALTERNATIVES,
        parameters=tuple(one for one in ABS_CHOICE.parameters if one not in SIGNAL),
        simulator=_among_several,
    ),
)
