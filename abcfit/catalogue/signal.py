"""What lies between the stimulus and a two-choice model, and between that and the key press."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np

from abcfit.core.trials import Trials
from abcfit.parameters import POSITIVE, PROBABILITY, Parameter, Range, ScaledPrior, prior_if
from abcfit.simulators.choice.signal import in_sequence, middle_strength, perceived
from abcfit.simulators.design import ChoiceDesign
from abcfit.simulators.lanes import uniforms
from abcfit.summaries.summary import Responses
from abcfit.tasks.choice.decision import design_of
from abcfit.tasks.choice.task import has_sides
from abcfit.tasks.choice.withholding import withheld_side, withhold

from .responding import is_wanted

Kernel = Callable[..., dict[str, np.ndarray]]


def has_graded_strengths(trials: Trials) -> bool:
    """Within a condition, since a gain that varies by condition would mimic the exponent."""
    strength = np.abs(trials.design["stimulus"])
    for label in np.unique(trials.condition_label):
        own = strength[(trials.condition_label == label) & (strength > 0)]
        if len(own) and np.quantile(own, 0.9) >= 2 * np.quantile(own, 0.1):
            return True
    return False


def _strongest(trials: Trials) -> float:
    return float(np.abs(trials.design["stimulus"]).max()) or 1.0


_LEAN = ScaledPrior(
    "normal(0, a third of the strongest stimulus)",
    lambda trials: f"normal(0, {_strongest(trials) / 3:.3g})",
)
_SIDES = "the data show which side was chosen", has_sides
SIGNAL = (
    Parameter(
        "exponent",
        "the power of the stimulus's strength that the signal follows; 1 is proportional",
        1.0,
        prior_if("lognormal(1, 0.5)", "strengths differ twofold", has_graded_strengths),
        POSITIVE,
        nuisance=True,
        widest=POSITIVE,
    ),
    Parameter(
        "adaptation",
        "the share of the last stimulus that is taken from this one's signal",
        0.0,
        needs=_SIDES,
    ),
    Parameter(
        "repetition",
        "the signal that is added in favour of the last response; below 0 alternates",
        0.0,
        prior_if(_LEAN, *_SIDES),
        unit="stimulus units",
        nuisance=True,
        widest=Range(),
        needs=_SIDES,
    ),
    Parameter(
        "slips",
        "the share of decisions after which the wrong key is pressed",
        0.0,
        range=PROBABILITY,
        nuisance=True,
    ),
)


def _slipping(kernel: Kernel) -> Kernel:
    def slipping(
        design: ChoiceDesign, rng: np.random.Generator, slips: np.ndarray, **options: Any
    ) -> dict[str, np.ndarray]:
        batch = kernel(design, rng, **options)
        if slips.any():
            batch["response"][uniforms(rng, batch["rt"].shape) <= design.per_trial(slips)] *= -1
        return batch

    return slipping


def simulate_choice(
    kernel: Kernel, trials: Trials, arguments: dict[str, Any], rng: np.random.Generator
) -> Responses:
    """For a kernel that steps through the trials, and so applies `repetition` itself."""
    return _on_the_signal(_slipping(kernel), trials, arguments, rng)


def _on_the_signal(
    kernel: Kernel, trials: Trials, arguments: dict[str, Any], rng: np.random.Generator
) -> Responses:
    del arguments["boundary"]  # the coded stimulus is already measured from it
    del arguments["withheld"]
    design = design_of(trials)
    stimulus, middle = design.stimulus, middle_strength(design.stimulus)
    terms = (design.per_trial(arguments.pop(name)) for name in ("exponent", "adaptation"))
    signal = perceived(stimulus, design.previous(stimulus), middle, *terms)
    wanted = is_wanted(trials, "confidence")
    batch = kernel(replace(design, stimulus=signal), rng, with_confidence=wanted, **arguments)
    withhold(batch, trials)
    return batch


def simulate_rival(
    kernel: Kernel, trials: Trials, arguments: dict[str, Any], rng: np.random.Generator
) -> Responses:
    """For a kernel whose trials are independent."""
    kernel = _slipping(kernel)

    def repeating(
        design: ChoiceDesign, rng: np.random.Generator, repetition: np.ndarray, **options: Any
    ) -> dict[str, np.ndarray]:
        if not repetition.any():
            return kernel(design, rng, **options)
        # The versions have their own decisions, but one pace and the same lapses.
        seed = int(rng.integers(2**63))
        shift = design.per_trial(repetition) * ~design.session_start

        def after(answer: int) -> dict[str, np.ndarray]:
            leaning = replace(design, stimulus=design.stimulus + answer * shift)
            return kernel(leaning, rng, seed=seed, **options)

        can_time_out = np.isfinite(options["deadline"]).any()
        return in_sequence(after, (-1, 0, 1) if can_time_out else (-1, 1), withheld_side(trials))

    return _on_the_signal(repeating, trials, arguments, rng)
