"""Probability judgments: the Autocorrelated Bayesian Sampler, its variants and two rivals."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from abcfit.core.errors import UsageError
from abcfit.core.model import Model
from abcfit.core.trials import Trials
from abcfit.messages import option
from abcfit.parameters import (
    NON_NEGATIVE,
    POSITIVE,
    PROBABILITY,
    Parameter,
    Range,
    ScaledPrior,
    nuisance,
    prior_if,
)
from abcfit.simulators.abs.judgment import sample_judgments
from abcfit.simulators.judgment.beliefs import Beliefs
from abcfit.simulators.judgment.ptn import ptn_judgments
from abcfit.simulators.judgment.reporting import report_judgments
from abcfit.simulators.lanes import TRIALS_AT_ONCE
from abcfit.summaries.summary import Responses
from abcfit.tasks.judgment.design import design_of, event_space, known_beliefs, questions_of
from abcfit.tasks.judgment.task import JUDGMENT

from .abs_choice import N_CHAINS, N_SAMPLES, PRIOR_COUNT, PROPOSAL_SD

_FAMILIES_FOR_A_BASE_RATE = 4


def _if_compound(prior: str) -> ScaledPrior:
    def mixed(trials: Trials) -> bool:
        return len({query.compound for query in questions_of(trials).queries}) > 1

    return prior_if(prior, "both simple and compound events are judged", mixed)


def _if_negated(prior: str) -> ScaledPrior:
    def mixed(trials: Trials) -> bool:
        return len({query.negations for query in questions_of(trials).queries}) > 1

    return prior_if(prior, "some queries have more negations than others", mixed)


def _if_unknown(prior: str, families: int = 1) -> ScaledPrior:
    def unknown(trials: Trials) -> bool:
        return "stimulus" not in trials.design and len(questions_of(trials).families) >= families

    enough = f", for {families} or more unrelated sets of events" if families > 1 else ""
    return prior_if(prior, f"the probabilities are unknown{enough}", unknown)


_nuisance = partial(nuisance, range=PROBABILITY)
_SAMPLES = replace(N_SAMPLES, prior="logintegers(1, 100)")
_BETA = Parameter(
    PRIOR_COUNT.name, f"β: {PRIOR_COUNT.description}", 1.0, "loguniform(0.05, 20)", NON_NEGATIVE
)
_CONJUNCTION_SHARE = Parameter(
    "conjunction_share",
    "the share of n_samples that is drawn for a conjunction or a disjunction",
    0.6,
    None,  # an experiment of the usual size does not recover it
    PROBABILITY,
)
# Without unpacking, smaller steps look just like fewer samples and a weaker prior.
_STEP = replace(PROPOSAL_SD, prior=None)
_FLIP = Parameter(
    "flip", "d: the chance that an instance is misread", 0.1, "uniform(0, 0.5)", Range(0, 0.5)
)
_EXTRA_FLIP = Parameter(
    "extra_flip",
    "Δd: what a conjunction or a disjunction adds to flip, up to a total of 0.5",
    0.05,
    _if_compound("uniform(0, 0.25)"),
    Range(0, 0.5),
)

_BELIEFS = (
    Parameter(
        "concentration",
        "how closely the unknown probabilities gather around base_rate; 2 is uniform at 0.5",
        2.0,
        _if_unknown("loguniform(0.2, 10)"),
        POSITIVE,
        nuisance=True,
    ),
    Parameter(
        "base_rate",
        "the mean of the events' unknown probabilities",
        0.5,
        _if_unknown("beta(2, 2)", _FAMILIES_FOR_A_BASE_RATE),
        PROBABILITY,
        nuisance=True,
    ),
)
_REPORTING = (
    _nuisance(
        "negation_slip",
        "the chance that a query's 'not' gets its answer the wrong way round",
        _if_negated("beta(0.6, 8)"),
    ),
    Parameter(
        "response_bias",
        "what is added to every report",
        0.0,
        "uniform(-0.15, 0.15)",
        Range(-1, 1),
        nuisance=True,
        widest=Range(-0.3, 0.3),
    ),
    # Much noise with many samples looks like few samples, so a flat prior would inflate n_samples.
    _nuisance("response_noise", "the SD of noise on the report", "loguniform(0.005, 0.15)"),
    _nuisance("lapse", "the share of estimates that are uniform guesses", "beta(1, 12)"),
    _nuisance("fifty_fifty", "the share of trials answered 50% regardless", "beta(0.6, 2)"),
    _nuisance("round_to_10", "the share of estimates rounded to 10%", "uniform(0, 1)"),
    _nuisance("round_to_5", "the share of the others rounded to 5%", "uniform(0, 1)"),
)


def _beliefs(trials: Trials, arguments: dict[str, Any], rng: np.random.Generator) -> Beliefs:
    """Unknown probabilities are drawn afresh in each simulation, which integrates them out."""
    values = [arguments[parameter.name] for parameter in _BELIEFS]
    if any(value.shape[1] > 1 for value in values):
        raise UsageError(
            "A query has one probability in all conditions, so concentration and base_rate cannot "
            f"vary. Drop them from {option('vary')}."
        )
    if "stimulus" in trials.design:
        return known_beliefs(trials)
    questions, (concentration, base_rate) = questions_of(trials), values
    drawn = event_space(questions.families).draw(concentration, base_rate, rng)
    return drawn.take(questions.asked)


def _model(
    name: str, description: str, judge: Callable[..., dict[str, np.ndarray]], *parameters: Parameter
) -> Model:
    """`judge` takes a design, a generator, beliefs, and the model's own parameters and settings."""
    settings = (N_CHAINS,) if _STEP in parameters else ()

    def simulate(trials: Trials, arguments: dict[str, Any], rng: np.random.Generator) -> Responses:
        own, reporting = (
            {one.name: arguments[one.name] for one in group}
            for group in (parameters + settings, _REPORTING)
        )
        design = design_of(trials)
        judged = judge(design, rng, _beliefs(trials, arguments, rng), **own)
        return judged | {"estimate": report_judgments(design, rng, judged["estimate"], **reporting)}

    every = parameters + _BELIEFS + _REPORTING
    return Model(
        name, description, JUDGMENT, every, simulate, settings, trials_at_once=TRIALS_AT_ONCE
    )


def _sampler(name: str, description: str, beta: Parameter, *step: Parameter) -> Model:
    return _model(name, description, sample_judgments, _SAMPLES, beta, _CONJUNCTION_SHARE, *step)


_ABS = "the Autocorrelated Bayesian Sampler's probability judgments"
_BAYESIAN = "probability judgments from independent samples and a prior on responses"
_PTN = "probability theory plus noise: judgments from instances that may be misread"
_NO_BETA = replace(_BETA, default=0.0, prior=None)

MODELS = (
    _sampler("abs-judgment", _ABS, _BETA, _STEP),
    _sampler("abs-judgment:no-prior", "abs-judgment with no prior on responses", _NO_BETA, _STEP),
    _sampler("abs-judgment:direct", "abs-judgment with independent samples", _BETA),
    _sampler("bayesian-sampler", _BAYESIAN, _BETA),
    _model("ptn-judgment", _PTN, ptn_judgments, _SAMPLES, _FLIP, _EXTRA_FLIP),
)
