"""The Autocorrelated Bayesian Sampler's choices among more than two alternatives."""

from dataclasses import replace
from typing import Any

import numpy as np

from abcfit.core.trials import Trials
from abcfit.simulators.abs.alternatives import simulate_alternatives
from abcfit.summaries.summary import Responses
from abcfit.tasks.choice.alternatives import ALTERNATIVES
from abcfit.tasks.choice.decision import design_of

from .abs_choice import ABS_CHOICE
from .responding import is_wanted


def _simulate(trials: Trials, arguments: dict[str, Any], rng: np.random.Generator) -> Responses:
    design = replace(design_of(trials), stimulus=trials.design["position"])
    wanted = is_wanted(trials, "confidence")
    return simulate_alternatives(design, rng, with_confidence=wanted, **arguments)


MODELS = (
    replace(
        ABS_CHOICE,
        name="abs-choice:multi",
        description="abs-choice among several ordered alternatives, by max-minus-next",
        task=ALTERNATIVES,
        simulator=_simulate,
    ),
)
