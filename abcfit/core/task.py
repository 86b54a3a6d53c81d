"""What the pipeline needs to know about a kind of experiment."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import pandas as pd

from abcfit.datasets import TrialTable
from abcfit.parameters import Setting
from abcfit.summaries.summary import Responses, Summary

from .findings import Finding
from .trials import Trials


@dataclass(frozen=True)
class Coding:
    """A trial table as numbers, with a column for each role that the task reads or writes."""

    frame: pd.DataFrame
    notes: tuple[str, ...] = ()
    problems: Mapping[str, str] = field(default_factory=dict)
    """Participants who cannot be fitted, and why."""
    labels: Mapping[str, Mapping[float, str]] = field(default_factory=dict)
    """For each role that has them, the user's names for its codes."""
    warnings: tuple[str, ...] = ()
    """What may bias a result. `notes` only say how the data were understood."""
    absorbed: tuple[str, ...] = ()
    """Roles that went into another's column, as an intensity goes into the stimulus."""


@dataclass(frozen=True)
class Gap:
    """How far predictions are from the data in one measure, in the task's own terms."""

    measure: str
    size: float
    limit: float
    """A close fit stays within it."""
    flagged_size: float
    """The part that sampling error cannot explain; 0 if the predictive check flags none."""
    format: str = ".2f"

    @classmethod
    def largest(
        cls, measure: str, checks: pd.DataFrame, limit: float, unit: Any = 1.0, format: str = ".2f"
    ) -> "Gap":
        """The widest among these statistics, in `unit`s."""
        gaps = (checks["predicted"] - checks["observed"]).abs() / unit
        return cls(measure, gaps.max(), limit, max(gaps[checks["flagged"]], default=0), format)

    @classmethod
    def mean_relative(
        cls, measure: str, checks: pd.DataFrame, limit: float, weights: Any = 1.0
    ) -> "Gap":
        """The weighted mean among these statistics, as a share of the observed values."""
        gaps = (checks["predicted"] / checks["observed"] - 1).abs()
        weights = weights * gaps.notna()
        size = (gaps * weights).sum() / weights.sum() if weights.sum() else np.nan
        return cls(measure, size, limit, size if checks["flagged"].any() else 0, ".1%")


class Task(ABC):
    name: str
    reads: tuple[str, ...]
    writes: tuple[str, ...]
    optional: tuple[str, ...] = ()
    settings: tuple[Setting, ...] = ()

    @abstractmethod
    def generate(self, trials: int, settings: Mapping[str, Any], rng: np.random.Generator) -> Any:
        """A typical design, as a DataFrame with a column for each role read."""

    @abstractmethod
    def code(self, table: TrialTable, settings: Mapping[str, Any], with_responses: bool) -> Coding:
        """Validate a table for this task."""

    @abstractmethod
    def prepare(self, trials: Trials) -> Trials:
        """Settle what depends on one participant's data: which trials count, and open settings."""

    def with_responses(self, trials: Trials, simulated: Responses) -> Trials:
        """Prepared trials with one simulated data set in place of theirs, masked as theirs."""
        responses = {
            role: np.where(np.isnan(own) & ~trials.timed_out, np.nan, simulated[role].astype(float))
            for role, own in trials.responses.items()
        }
        return replace(trials, responses=responses)

    def context(self, trials: Trials) -> dict[str, Any]:
        """Columns that a simulated table needs in order to read back as it was simulated."""
        boundary = trials.settings.get("boundary")
        return {} if boundary is None else {"boundary": boundary}

    @abstractmethod
    def summary(self, trials: Trials) -> Summary:
        """The task's default statistics, bound to this design."""

    def descriptives(self, trials: Trials) -> Summary:
        """What `summarise` reports: a task may add measures that are too slow or noisy to fit."""
        return self.summary(trials)

    def findings(self, trials: Trials) -> list[Finding]:
        """What in one participant's data bears on any model's fit."""
        return []

    @abstractmethod
    def gaps(self, checks: pd.DataFrame) -> list[Gap]:
        """Measure one participant's posterior predictive check."""
