"""A summary: named statistics, and the function that computes them for a batch of data sets.

Observed data is a batch of one, so it cannot be treated differently from simulated data.
"""

import itertools
import math
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

Responses = Mapping[str, np.ndarray]
"""Each measure by role, as (data sets, trials). NaN is a trial with no response."""

# Data sets are summarised a few at a time, so that the intermediate arrays stay in the cache.
_VALUES_AT_ONCE = 2**17


@dataclass(frozen=True)
class Statistic:
    """One number of a `Summary`: its name, how it is compared, and where a figure shows it.

    Parameters
    ----------
    name : str
    positive : bool
        Compare it on the log scale.
    may_be_empty : bool
        NaN means that its cell holds too few trials. Any other NaN marks a failed simulation.
    family : str
        Names the statistics of one mechanism, which a model lacks or has as a whole.
    negligible : float
        A difference too small to matter, as on a share or a log. NaN: half its sampling error.
    measure : str
        Statistics of one measure share a panel, with this title. "other" is not drawn.
    axis : str
        What `level`, the position along the panel, stands for.
    condition : str
    level, quantile : float
    """

    name: str
    positive: bool = False
    may_be_empty: bool = False
    family: str = ""
    negligible: float = 0.01
    measure: str = "other"
    axis: str = ""
    condition: str = ""
    level: float = math.nan
    quantile: float = math.nan


def in_condition(statistic: str, *labels: str) -> str:
    """A statistic's name, with the trials that it is of."""
    label = ", ".join(filter(None, labels))
    return f"{statistic} [{label}]" if label else statistic


def statistic_in(condition: str, name: str, place: str = "", **fields: Any) -> Statistic:
    return Statistic(in_condition(name, condition, place), condition=condition, **fields)


@dataclass(frozen=True)
class Summary:
    """Named statistics of a batch of data sets, as `Task.statistics` returns them.

    Parameters
    ----------
    statistics : tuple of Statistic
    compute : callable
        Takes each response by name, as (data sets, trials) with NaN where there is none, and
        returns (data sets, statistics).

    Examples
    --------
    >>> mean = abcfit.Summary((abcfit.Statistic("mean"),), lambda r: r["y"].mean(1, keepdims=True))
    """

    statistics: tuple[Statistic, ...]
    compute: Callable[[Responses], np.ndarray]

    def only(self, kept: Sequence[bool]) -> "Summary":
        """The statistics for which `kept` is True."""
        statistics = tuple(itertools.compress(self.statistics, kept))
        return Summary(statistics, lambda responses: self.compute(responses)[:, kept])

    def __call__(self, responses: Responses) -> np.ndarray:
        """The statistics, as (data sets, statistics)."""
        n_sets, n_trials = next(iter(responses.values())).shape
        step = max(1, _VALUES_AT_ONCE // n_trials)
        result = np.empty((n_sets, len(self.statistics)))
        with np.errstate(invalid="ignore", divide="ignore"):  # an empty cell is 0 / 0
            for first in range(0, n_sets, step):
                rows = slice(first, first + step)
                result[rows] = self.compute({role: v[rows] for role, v in responses.items()})
        return result


def combine(*parts: Summary) -> Summary:
    return Summary(
        tuple(statistic for part in parts for statistic in part.statistics),
        lambda responses: np.column_stack([part.compute(responses) for part in parts]),
    )


Measure = tuple[Sequence[Statistic], Callable[[Any], np.ndarray]]
"""Statistics, and their values as (data sets,) or (data sets, statistics)."""


def from_measures(measures: Iterable[Measure], prepare: Callable[[Responses], Any]) -> Summary:
    """`prepare` does the work that the measures share, and each is given its result."""
    parts = combine(*(Summary(tuple(statistics), values) for statistics, values in measures))
    return Summary(parts.statistics, lambda responses: parts.compute(prepare(responses)))
