"""Likelihoods of choices and RTs. A model states its decision's density; the task does the rest."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np

from abcfit.core.likelihood import Likelihood
from abcfit.core.problem import Problem
from abcfit.core.trials import Trials
from abcfit.simulators.choice.observations import UNANSWERED, UNSCORED, Observations
from abcfit.simulators.choice.observed_density import observed_log_density
from abcfit.simulators.choice.signal import middle_strength, perceived

from .decision import design_of
from .withholding import withheld_side

_SIGNAL = ("exponent", "adaptation", "repetition")
_RESPONDING = ("nondecision", "nondecision_range", "pace_sd", "lapse")
_MOST_CELLS = 150


@dataclass(frozen=True)
class DecisionLikelihood(Likelihood):
    """Adds non-decision time, lapses, the drifting pace and deadlines to a decision's `density`.

    That takes responses, decision times and signals, and then its `parameters` by name.
    """

    density: Callable[..., np.ndarray]
    parameters: tuple[str, ...]

    def is_smooth(self, problem: Problem) -> bool:
        return True

    def __call__(self, trials: Trials, arguments: dict[str, Any]) -> np.ndarray:
        names = (*self.parameters, *_SIGNAL, *_RESPONDING, "slips")
        varies = any(arguments[name].shape[1] > 1 for name in names)
        adapts, repeats = (bool(arguments[name].any()) for name in ("adaptation", "repetition"))
        key = varies, bool(np.any(arguments["exponent"] != 1)), adapts, repeats
        data = trials.derived(("observations", *key), lambda: _for_signals(trials, *key))
        if not adapts or len(data.cells.example) <= _MOST_CELLS:
            return self._scores(trials, data, arguments, partial(_signal, trials, arguments))

        # Pairs of stimuli are too many to tabulate, so each row's own signals are interpolated.
        plain = trials.derived(("plain", varies), lambda: observations(trials, varies))
        scores = []
        for row, signal in enumerate(_signal(trials, arguments, np.arange(len(trials)))):
            own = {name: arguments[name][[row]] for name in names}
            data = replace(plain, stimulus=signal[:, 0])
            scores.append(self._scores(trials, data, own, signal.__getitem__))
        return np.vstack(scores)

    def _scores(
        self,
        trials: Trials,
        data: Observations,
        arguments: dict[str, Any],
        signal: Callable[[np.ndarray], np.ndarray],
    ) -> np.ndarray:
        def decided(rows: np.ndarray, response: np.ndarray, time: np.ndarray) -> np.ndarray:
            values = {name: _on(trials, rows, arguments[name]) for name in self.parameters}
            density = partial(self.density, time=time, stimulus=signal(rows), **values)
            meant = density(response[:, None])
            if not arguments["slips"].any():
                return meant
            other = density(-response[:, None])
            return meant + _on(trials, rows, arguments["slips"]) * (other - meant)

        terms = {name: arguments[name] for name in _RESPONDING}
        return observed_log_density(data, decided, trials.condition, **terms)


def _on(trials: Trials, rows: np.ndarray, parameter: np.ndarray) -> np.ndarray:
    return parameter[:, trials.condition[rows] if parameter.shape[1] > 1 else [0], None]


def _signal(trials: Trials, arguments: dict[str, Any], rows: np.ndarray) -> np.ndarray:
    stimulus, before, last = trials.derived("history", lambda: _history(trials))[:, rows, None]
    middle = trials.derived("middle", lambda: middle_strength(trials.design["stimulus"]))
    exponent, adaptation, repetition = (_on(trials, rows, arguments[name]) for name in _SIGNAL)
    signal = perceived(stimulus, before, middle, exponent, adaptation)
    return signal + repetition * last if repetition.any() else signal


def _history(trials: Trials) -> np.ndarray:
    """Each trial's stimulus, the last stimulus, and the last response, which is 0 if unknown."""
    design = design_of(trials)
    answer = np.where(trials.timed_out, withheld_side(trials), trials.responses["response"])
    last = design.previous(np.nan_to_num(answer))
    return np.array([design.stimulus, design.previous(design.stimulus), last], float)


def _for_signals(
    trials: Trials, by_condition: bool, curves: bool, adapts: bool, repeats: bool
) -> Observations:
    data, (_, before, last) = observations(trials, by_condition), _history(trials)
    kinds = np.unique([data.kind, before * adapts, last * repeats], axis=1, return_inverse=True)
    # A power has a cusp at 0, which interpolation follows better along the square root.
    along = np.sign(data.stimulus) * np.abs(data.stimulus) ** (0.5 if curves else 1)
    return replace(data, kind=kinds[1].ravel(), stimulus=along)


def observations(trials: Trials, by_condition: bool) -> Observations:
    response, rt = trials.responses["response"], trials.responses["rt"]
    deadline = trials.settings["deadline"]
    outcome = np.where(np.isnan(rt), UNANSWERED, response > 0)
    return Observations(
        np.where(trials.scored, outcome, UNSCORED),
        rt,
        deadline,
        # With no timeout on record, any that there were may have been deleted.
        np.isfinite(deadline) & trials.scored & ~np.isnan(rt[trials.scored]).any(),
        trials.session_start,
        trials.design["stimulus"].astype(float),
        trials.condition if by_condition else np.zeros_like(trials.condition),
        recorded=(float(withheld_side(trials) >= 0), float(withheld_side(trials) <= 0)),
    )
