"""What the pipeline needs to know about a kind of experiment."""

import copy
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Protocol, Self, final

import numpy as np
import pandas as pd

from abcfit.datasets import TrialTable
from abcfit.datasets.checks.order import order_problems
from abcfit.datasets.parse.roles import ROLES
from abcfit.datasets.table import Mask
from abcfit.parameters import Parameter, Setting
from abcfit.summaries.numeric import numeric_summary
from abcfit.summaries.summary import Responses, Summary, combine

from .columns import is_recorded, response_column, rules_about, with_design
from .errors import FitError, UsageError
from .findings import Finding
from .likelihood import Scale
from .outcomes import Outcome
from .trials import Trials

LARGE_GAP = 3.0
"""In half-widths of a statistic's 95% predictive interval."""

Batch = dict[str, np.ndarray]
"""Simulated responses by role, as (data sets, trials), which may be changed in place."""


@dataclass(frozen=True)
class Coding:
    """A trial table as numbers, which `Task.code` returns."""

    frame: pd.DataFrame
    """Indexed like the table, with a column for each role that the task reads or writes."""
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
    """How far predictions are from the data in one measure, in the task's own terms.

    `Task.gaps` returns them. A fit is poor if a `flagged_size` is over its `limit`.
    """

    measure: str
    size: float
    limit: float
    """A close fit stays within it."""
    flagged_size: float
    """The part that sampling error cannot explain; 0 if the predictive check flags none."""
    format: str = ".2f"
    task: str = ""
    """In a joint fit, the one that it is of."""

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


class Summariser(Protocol):
    """Statistics that a model adds to its task's."""

    @property
    def name(self) -> str: ...

    @property
    def responses(self) -> Sequence[str]: ...

    def __call__(self, trials: Trials) -> Summary: ...


class Task:
    """A kind of experiment: its columns, its statistics, and how it records responses.

    A subclass needs only a `name` and `writes`. Every method has a default that suits any numbers.

    Attributes
    ----------
    name : str
        Only models of one task are compared.
    reads, writes : tuple of str
        The columns that the experiment fixes, and those that hold the responses.
    optional : tuple of str
        Those of either that data may lack.
    settings : tuple of Setting
        What `Model.set` can choose about the experiment.

    Examples
    --------
    >>> class Recall(abcfit.Task):
    ...     name, reads, writes = "recall", ("delay",), ("recalled",)
    ...
    ...     def generate(self, trials, settings, rng):
    ...         return pd.DataFrame({"delay": rng.choice([1, 4, 16], trials)})
    """

    name: str
    reads: tuple[str, ...] = ()
    writes: tuple[str, ...]
    optional: tuple[str, ...] = ()
    settings: tuple[Setting, ...] = ()

    offers: tuple[str, ...] = ()
    """Those of `reads` that a model ignores unless they are among its own `columns`."""
    probabilities: tuple[str, ...] = ()
    """Those of `writes` that lie between 0 and 1."""
    scales: tuple[Scale, ...] = ()
    """On which a model may state the distribution of the response."""
    nuisance: tuple[Parameter, ...] = ()
    """The parameters that `observe` is given, unless a model's own or its likelihood bar them."""
    withheld: tuple[str, ...] = ()
    """Settings that the task applies itself. A model's function may take any other."""
    demands: tuple[tuple[str, str], ...] = ()
    """Settings that a model's function must take, each with the reason."""
    summarisers: tuple[Summariser, ...] = ()

    def generate(self, trials: int, settings: Mapping[str, Any], rng: np.random.Generator) -> Any:
        """A typical design, as a DataFrame with a column for each of `reads`."""
        return pd.DataFrame({"participant": "simulated", "trial": np.arange(trials) + 1})

    def code(self, table: TrialTable, settings: Mapping[str, Any], with_responses: bool) -> Coding:
        """Validate a table for this task. Only simulating, it is not asked for the responses."""
        reads, writes = (
            [name for name in names if name not in self.optional or is_recorded(table, name)]
            for names in (self.reads, self.writes if with_responses else ())
        )
        frame = pd.DataFrame({n: response_column(table, n) for n in writes}, table.frame.index)
        warnings = tuple(
            f"{rule} picks trials by {name}, but the model's predictions are not cut alike, which "
            "biases the estimates. Compare a fit without it."
            for name in writes
            for rule in rules_about(table, name)
        )
        problems = order_problems(table, blocked_stimuli=True) if with_responses else {}
        frame = with_design(frame, table, reads, self.writes)
        return Coding(frame, problems=problems, warnings=warnings)

    def pooled(self, frame: pd.DataFrame, conditions: np.ndarray) -> dict[str, pd.Series]:
        """What only everyone's coded trials show, by trial. `prepare` finds it in the settings."""
        return {}

    def prepare(self, trials: Trials) -> Trials:
        """Settle what depends on one participant's data: which trials count, and open settings."""
        if not trials.responses:
            return trials
        given = {name: ~np.isnan(values) for name, values in trials.responses.items()}
        if empty := [name for name, where in given.items() if not where.any()]:
            raise FitError(f"The column {empty[0]} is empty on every trial.")
        return replace(trials, scored=trials.scored & np.any(list(given.values()), axis=0))

    def observe(
        self, batch: Batch, trials: Trials, nuisance: Mapping[str, Any], rng: np.random.Generator
    ) -> None:
        """Change a model's responses, in place, to what the experiment would have recorded.

        The catalogue's kernels do the same in their own loops, for speed.
        """
        fail_unanswered(batch, trials, trials.scored)
        for role, observed in trials.responses.items():
            batch[role][:, np.isnan(observed)] = np.nan

    def censoring(self, trials: Trials) -> tuple[str, ...]:
        """The settings by which `observe` cuts these trials off. A likelihood must take them."""
        return ()

    def truncated(self, trials: Trials, mask: Mask) -> Trials | None:
        """Trials whose simulations are cut off as `mask` cut the data; None if they cannot be."""
        return None

    def with_responses(self, trials: Trials, simulated: Responses) -> Trials:
        """Prepared trials with one simulated data set in place of theirs, masked as theirs."""
        responses = {
            role: np.where(np.isnan(own) & ~trials.timed_out, np.nan, simulated[role].astype(float))
            for role, own in trials.responses.items()
        }
        return replace(trials, responses=responses)

    def context(self, trials: Trials) -> dict[str, Any]:
        """Columns that a simulated table needs in order to read back as it was simulated."""
        return {n: one for n, one in trials.design.items() if n in self.reads and n not in ROLES}

    def statistics(self, trials: Trials) -> Summary:
        """What a fit by simulation matches, bound to this design."""
        return numeric_summary(
            trials.responses, trials.design, trials.session_start, trials.condition_label
        )

    def descriptives(self, trials: Trials) -> Summary:
        """What `summarise` reports: a task may add measures that are too slow or noisy to fit."""
        return self.statistics(trials)

    def outcomes(self, trials: Trials, responses: Responses) -> list[Outcome]:
        """What a comparison's held-out score predicts of each trial, in these data sets.

        With none, there is no such score, and the Bayes factor decides.
        """
        return []

    def findings(self, trials: Trials) -> list[Finding]:
        """What in one participant's data bears on any model's fit."""
        return []

    def behaviour(self, trials: Trials) -> dict[str, np.ndarray]:
        """Measures of each trial beside its RT, which `differences` correlates with estimates."""
        return {}

    def about_dependence(self, checks: pd.DataFrame) -> list[Finding]:
        """Cautions for intervals that trust the model on how neighbouring trials are related."""
        return []

    def gaps(self, checks: pd.DataFrame) -> list[Gap]:
        """Measure one participant's posterior predictive check, a row for each statistic."""
        # With no theory of what matters in these numbers, only their sampling error gives a scale.
        gap = checks["observed"] - checks["predicted"]
        reach = checks["upper"].where(gap > 0, checks["lower"]) - checks["predicted"]
        measure = "the worst statistic, counted in half-widths of its predicted 95% interval"
        return [Gap.largest(measure, checks, LARGE_GAP, reach.abs().clip(1e-30), ".2g")]

    def for_models(self, responses: tuple[str, ...], summarisers: Sequence[Summariser]) -> Self:
        """A copy for models that predict these `responses`, and bring these statistics."""
        task = copy.copy(self)
        task.summarisers = tuple(dict.fromkeys(summarisers))
        return task

    def summary(self, trials: Trials, descriptive: bool = False) -> Summary:
        """The `statistics` or the `descriptives`, and those that models have added."""
        usual = _by_splits(self.descriptives if descriptive else self.statistics, trials)
        return combine(usual, *self.added(trials)) if self.summarisers else usual

    @final
    def added(self, trials: Trials) -> list[Summary]:
        """The models' own statistics. One that several of them bring counts once."""
        known: dict[str, float] = {}
        parts = []
        for summary in (summariser(trials) for summariser in self.summarisers):
            names = [statistic.name for statistic in summary.statistics]
            observed = dict(zip(names, summary(trials.as_batch())[0], strict=True))
            for name in observed.keys() & known.keys():
                if not np.array_equal(observed[name], known[name], equal_nan=True):
                    raise UsageError(f"Two summaries are called {name!r}, but differ. Rename one.")
            if observed.keys() - known.keys():
                parts.append(summary.only([name not in known for name in names]))
            known |= observed
        return parts


def _by_splits(statistics: Callable[[Trials], Summary], trials: Trials) -> Summary:
    if not trials.splits:
        return statistics(trials)
    parts, known = [], set[str]()
    for labels in trials.splits:
        summary = statistics(replace(trials, condition_label=labels))
        names = [statistic.name for statistic in summary.statistics]
        parts.append(summary.only([name not in known for name in names]))
        known.update(names)
    return combine(*parts)


def fail_unanswered(batch: Batch, trials: Trials, required: np.ndarray) -> None:
    """Skipping the trials that a model cannot answer would flatter it, so such a data set fails."""
    failed = np.zeros(len(next(iter(batch.values()))), bool)
    for role, observed in trials.responses.items():
        failed |= np.isnan(batch[role][:, required & ~np.isnan(observed)]).any(axis=1)
    for role in trials.responses:
        batch[role][failed] = np.nan
