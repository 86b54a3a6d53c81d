"""The Autocorrelated Bayesian Sampler's estimates and confidence intervals."""

from dataclasses import replace
from typing import Any

import joblib
import numpy as np

from abcfit.core.errors import UsageError
from abcfit.core.model import Model
from abcfit.core.trials import Trials
from abcfit.parameters import NON_NEGATIVE, Parameter, Range, Setting, nuisance, prior_if
from abcfit.simulators.abs.estimate import READOUTS, simulate_estimates
from abcfit.simulators.abs.interval import evaluate_intervals, produce_intervals
from abcfit.simulators.lanes import TRIALS_AT_ONCE
from abcfit.simulators.targets import Target
from abcfit.summaries.summary import Responses
from abcfit.tasks.magnitude.estimate import ESTIMATE
from abcfit.tasks.magnitude.interval import EVALUATION, PRODUCTION
from abcfit.tasks.magnitude.shared import design_of

from .abs_choice import CHAINS_CARRY_OVER, N_CHAINS, N_SAMPLES, PROPOSAL_SD, RATE, direct
from .beliefs import BIAS, GAIN, TARGET_SD, TREND
from .responding import RESPONDING, is_wanted

_SHARED = {parameter.name: parameter for parameter in RESPONDING}
_RARELY = 0.1


def _if_timed(parameter: Parameter) -> Parameter:
    prior = prior_if(parameter.prior, "the data has RTs", lambda trials: is_wanted(trials, "rt"))
    return replace(parameter, prior=prior)


def _if_carried_over(parameter: Parameter, prior: str) -> Parameter:
    carried = prior_if(prior, "chains carry over", lambda t: t.settings["carry_over"] != "none")
    return replace(parameter, prior=carried)


def _if_tapped(parameter: Parameter) -> Parameter:
    def is_like_tapping(trials: Trials) -> bool:
        changes = np.diff(trials.design["stimulus"]) != 0
        return not is_wanted(trials, "rt") and bool(changes.mean() < _RARELY)

    condition = "a stimulus is repeated and there are no RTs"
    return replace(parameter, prior=prior_if(parameter.prior, condition, is_like_tapping))


STEP = replace(PROPOSAL_SD, default=2 / 3, prior=None)  # Zhu et al., Appendix A
CHAINS = Parameter(
    "n_chains",
    N_CHAINS.description,
    N_CHAINS.default,
    range=Range(1, 64, True),
    widest=Range(1, 16),
)
LAPSE = replace(_SHARED["lapse"], description="the share of trials with a stray response")
LAPSE_SD = replace(
    nuisance("lapse_sd", "the SD of a stray response's extra error, in SDs of the target", None),
    default=10.0,
)
MOTOR_NOISE = nuisance(
    "motor_noise",
    "the SD of a tap's delay, which lengthens one interval and shortens the next, in SDs of the "
    "target",
    "uniform(0, 1)",
)
# With independent samples it cannot be told from a wider target, so it has no prior here.
RESPONSE_NOISE = nuisance(
    "response_noise", "the SD of independent noise on each estimate, in SDs of the target", None
)
ERROR_RATIO = Parameter(
    "error_ratio",
    "how far the belief's centre misses the truth, in SDs of the target; 1 is calibrated",
    1.0,
    "lognormal(1, 0.5)",
    NON_NEGATIVE,
)
PROBABILITY_NOISE = nuisance(
    "probability_noise", "the SD of noise on the judged probability", "uniform(0, 0.2)"
)
READOUT = Setting(
    "readout", "the estimate is the last sample, or their mean", "last", words=tuple(READOUTS)
)
_TIMING = (
    *map(_if_timed, (N_SAMPLES, RATE, _SHARED["nondecision"], _SHARED["pace_sd"])),
    _SHARED["nondecision_range"],
)


def _own(arguments: dict[str, Any]) -> dict[str, Any]:
    """The task's settings are part of the design."""
    if "n_chains" in arguments and arguments["n_chains"].shape[1] > 1:
        raise UsageError(
            "n_chains cannot vary, since the same chains run through a whole session. Fit each "
            "condition on its own."
        )
    return {name: value for name, value in arguments.items() if name not in ("scale", "resolution")}


def _estimate(trials: Trials, arguments: dict[str, Any], rng: np.random.Generator) -> Responses:
    timed = is_wanted(trials, "rt")
    return simulate_estimates(design_of(trials), rng, with_rt=timed, **_own(arguments))


def _produce(trials: Trials, arguments: dict[str, Any], rng: np.random.Generator) -> Responses:
    return produce_intervals(design_of(trials), rng, trials.design["level"], **_own(arguments))


def _evaluate(trials: Trials, arguments: dict[str, Any], rng: np.random.Generator) -> Responses:
    bounds = trials.design["lower"], trials.design["upper"]
    return evaluate_intervals(design_of(trials), rng, *bounds, **_own(arguments))


def with_target(model: Model, target: Target) -> Model:
    """The same estimate or interval model, sampling from another shape than the Gaussian.

    Its `scale` is linear, unless you set it.

    Parameters
    ----------
    model : Model
        `abs-estimate`, `abs-interval` or a variant.
    target : Target
        From `abcfit.simulators.targets`.

    Returns
    -------
    Model
    """
    sample = model.simulator
    if sample not in (_estimate, _produce, _evaluate):
        raise UsageError(
            f"{model.name} cannot take a target. Use abs-estimate, abs-interval or a variant."
        )
    if "scale" not in model.overrides:
        # `auto` would take the target's own shape for a sign of the log scale.
        model = model.set(scale="linear")
    return replace(
        model,
        name=f"{model.name}+{target.name}",
        simulator=lambda trials, arguments, rng: sample(
            trials, arguments | {"target": target}, rng
        ),
        # All mixtures have one name, so only this keeps a run from resuming with another's results.
        source_digest=joblib.hash(target.quantiles),
    )


_ESTIMATE = Model(
    "abs-estimate",
    "the Autocorrelated Bayesian Sampler's estimates of a magnitude, and their response times",
    ESTIMATE,
    (
        TARGET_SD,
        _if_carried_over(STEP, "loguniform(0.01, 3)"),
        _if_carried_over(CHAINS, "logintegers(1, 8)"),
        BIAS,
        GAIN,
        _if_tapped(TREND),
        replace(_if_carried_over(RESPONSE_NOISE, "uniform(0, 1)"), widest=NON_NEGATIVE),
        replace(_if_tapped(MOTOR_NOISE), widest=NON_NEGATIVE),
        LAPSE,
        LAPSE_SD,
        *_TIMING,
    ),
    _estimate,
    (READOUT, CHAINS_CARRY_OVER),
    trials_at_once=TRIALS_AT_ONCE,
)
# One sample would give an interval of no width.
_TWO_OR_MORE = replace(N_SAMPLES, prior="logintegers(2, 40)", range=Range(2, 10_000, True))
_PRODUCTION = Model(
    "abs-interval",
    "the Autocorrelated Bayesian Sampler's confidence intervals of a requested level",
    PRODUCTION,
    (TARGET_SD, _TWO_OR_MORE, ERROR_RATIO, STEP, CHAINS, BIAS, GAIN, LAPSE, LAPSE_SD),
    _produce,
    (CHAINS_CARRY_OVER,),
    trials_at_once=TRIALS_AT_ONCE,
)
_EVALUATION = replace(
    _PRODUCTION,
    name="abs-interval:evaluation",
    description="the Autocorrelated Bayesian Sampler's judged probability of a given interval",
    task=EVALUATION,
    parameters=(
        TARGET_SD,
        N_SAMPLES,
        ERROR_RATIO,
        STEP,
        CHAINS,
        BIAS,
        GAIN,
        PROBABILITY_NOISE,
        LAPSE,
    ),
    simulator=_evaluate,
)

MODELS = (
    _ESTIMATE,
    direct(_ESTIMATE, response_noise=RESPONSE_NOISE),
    _PRODUCTION,
    direct(_PRODUCTION),
    _EVALUATION,
    direct(_EVALUATION),
)
