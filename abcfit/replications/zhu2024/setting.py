"""The one set of parameters, and simulated experiments on the catalogue's models."""

from collections.abc import Callable, Hashable, Mapping
from dataclasses import dataclass, field, replace
from functools import wraps
from typing import Any, TypeVar

import numpy as np
import pandas as pd

from abcfit import catalogue
from abcfit.core.model import Model
from abcfit.core.problem import Problem
from abcfit.core.rng import Streams
from abcfit.datasets import read
from abcfit.summaries.summary import Responses
from abcfit.tasks.study import Study

EXPERIMENTS, PARTICIPANTS, TRIALS = 32, 16, 512

T = TypeVar("T")


@dataclass(frozen=True)
class Parameters:
    """Steps are proposal SDs, in SDs of the target. The defaults are the set that we use."""

    n_chains: int = 6
    rate: float = 10.0
    n_samples: int = 5
    speed_n_samples: int = 2
    accuracy_threshold: int = 5
    speed_threshold: int = 2
    choice_step: float = 0.1
    estimation_step: float = 1.5**-0.5
    series_step: float = 0.1
    target_sd: float = 4.0
    conjunction_share: float = 0.6
    sprt_accuracy_threshold: float = 3.0
    sprt_speed_threshold: float = 1.0
    # Weak samples keep the overshoot small, and leave some errors on easy trials.
    sprt_discriminability: float = 0.3


OURS = Parameters()
APPENDIX_A = replace(OURS, accuracy_threshold=6, series_step=OURS.estimation_step)
"""Its proposal widths of 1:100 and 1:1.5 are read as ratios of variances."""

_FULL = {
    "choice": "abs-choice",
    "anchor": "abs-anchor",
    "judgment": "abs-judgment",
    "estimate": "abs-estimate",
    "production": "abs-interval",
    "evaluation": "abs-interval:evaluation",
}
# A variant is the full model in the tasks that do not use what it removes.
CATALOGUE_NAMES = {
    "sprt": {"choice": "sprt"},
    "bayesian-sampler": {"judgment": "bayesian-sampler"},
    "no-prior": _FULL | {t: f"{_FULL[t]}:no-prior" for t in ("choice", "anchor", "judgment")},
    "direct": {task: f"{name}{'-' if ':' in name else ':'}direct" for task, name in _FULL.items()},
    "fixed-n": _FULL | {task: f"{_FULL[task]}:fixed-n" for task in ("choice", "anchor")},
    "full": _FULL,
}


@dataclass
class Lab:
    """Runs experiments on one of Table 2's models."""

    name: str
    parameters: Parameters
    streams: Streams
    overrides: Mapping[str, Any] = field(default_factory=dict)
    """Values for the catalogue's models, which replace all others."""
    n_simulations: int = 0
    kept: dict[Hashable, Any] = field(default_factory=dict)

    def does(self, task: str) -> bool:
        return task in CATALOGUE_NAMES[self.name]

    def model(self, task: str, **changes: Any) -> Model:
        """The catalogue's model for a task, with those of the values that it has a use for."""
        model, given = catalogue.model(CATALOGUE_NAMES[self.name][task]), self.parameters
        values = {
            "n_chains": given.n_chains,
            "n_samples": given.n_samples,
            "proposal_sd": given.choice_step if task == "choice" else given.estimation_step,
            "target_sd": given.target_sd,
            "threshold": given.accuracy_threshold,
            "conjunction_share": given.conjunction_share,
            "rate": given.rate,
            "nondecision": 0,
            "nondecision_range": 0,
            **changes,
            **self.overrides,
        }
        return model.set(**{name: value for name, value in values.items() if model.has(name)})

    def run(
        self,
        model: Model,
        design: pd.DataFrame,
        participants: int = PARTICIPANTS,
        shuffled: bool = False,
    ) -> Responses:
        """Responses as (experiments, participants, rows of the design).

        Where the order of trials matters, each experiment needs its own to be independent of the
        others. `shuffled` gives it one, and adds `order`: the rows as they were presented.
        """
        table = read(design)
        problem = Study.of(table, model, with_responses=False).problem(table.participants[0])
        defaults = [free.parameter.default_value(problem.trials) for free in problem.free]
        rng = self.streams.generator(self.name, self.n_simulations)
        self.n_simulations += EXPERIMENTS * participants
        if not shuffled:
            responses = problem.simulate(np.tile(defaults, (EXPERIMENTS * participants, 1)), rng)
            return {r: v.reshape(EXPERIMENTS, participants, -1) for r, v in responses.items()}

        experiments = []
        for _ in range(EXPERIMENTS):
            order = rng.permutation(len(design))
            columns = {role: values[order] for role, values in problem.trials.design.items()}
            reordered = Problem(model, replace(problem.trials, design=columns), {})
            responses = reordered.simulate(np.tile(defaults, (participants, 1)), rng)
            restored = {role: v.take(order.argsort(), axis=1) for role, v in responses.items()}
            experiments.append(restored | {"order": order[None]})
        return {role: np.stack([one[role] for one in experiments]) for role in experiments[0]}


def once(experiment: Callable[..., T]) -> Callable[..., T]:
    """Keep an experiment's outcome in its lab, for the tests and figures that share it."""

    @wraps(experiment)
    def kept(lab: Lab, *conditions: Hashable) -> T:
        if (key := (experiment, *conditions)) not in lab.kept:
            lab.kept[key] = experiment(lab, *conditions)
        return lab.kept[key]

    return kept


def pooled(values: np.ndarray) -> np.ndarray:
    """An experiment's participants end to end, as the one data set that a summary takes."""
    return values.reshape(len(values), -1)


def average(values: np.ndarray, where: np.ndarray | bool = True) -> np.ndarray:
    """Each experiment's mean over its participants and trials."""
    return values.mean(axis=(1, 2), dtype=float, where=where)
