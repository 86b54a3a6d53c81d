"""What every method of inference is given, and what it returns."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar, Protocol

import numpy as np
import pandas as pd

from abcfit.core.problem import Problem
from abcfit.core.rng import Streams

from . import weighted
from .mle.resampling import bootstrap_interval
from .simulations import Pool, Simulations


@dataclass(frozen=True)
class Context:
    streams: Streams
    pool: Pool
    on_progress: Callable[[int], object]
    check: bool = True
    """Whether fits end with the predictive check, which never changes an estimate."""

    def simulations(self, problem: Problem, *purpose: str) -> Simulations:
        streams = self.streams.branch(problem.trials.participant, problem.model.name, *purpose)
        return Simulations(problem, streams, self.pool, self.on_progress)


@dataclass(frozen=True)
class Fitted:
    """One participant's part of a result."""

    problem: Problem
    estimates: pd.DataFrame
    checks: pd.DataFrame
    draws: np.ndarray
    weights: np.ndarray
    record: dict[str, Any]
    resampled_clusters: int = 0
    """How many the bootstrap resampled; 0 if the draws are from a posterior."""

    def interval(self, level: float) -> np.ndarray:
        """Central limits by the rule of the estimates' own 95%, as (2, parameters)."""
        if self.resampled_clusters:
            return bootstrap_interval(self.draws, self.resampled_clusters, level)
        return weighted.quantiles(self.draws, self.weights, [(1 - level) / 2, (1 + level) / 2])


class Method(Protocol):
    name: ClassVar[str]
    progress_unit: ClassVar[str]

    def fit(self, problems: Sequence[Problem], context: Context) -> list[Fitted]:
        """Fit one participant, or all who share parameters."""
