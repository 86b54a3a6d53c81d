"""One condition of a judgment experiment: its trials, and how their queries are related."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from abcfit.summaries.mean_variance import item_moments
from abcfit.summaries.summary import Measure, Responses, Summary, from_measures, in_condition


@dataclass(frozen=True)
class JudgmentCell:
    """An *item* is a distinct question. Relations name items by their numbers."""

    condition: str
    trials: np.ndarray
    """The scored trials."""
    item: np.ndarray
    """The item of each of them."""
    kind: np.ndarray
    """Each item is "simple", "compound" or "conditional"."""
    negations: np.ndarray
    probability: np.ndarray | None
    """Each item's true probability, if known."""
    complements: np.ndarray
    """Rows of an item and its negation."""
    conjunctions: np.ndarray
    """Rows of a conjunction and one of its constituents."""
    disjunctions: np.ndarray
    pairs: Sequence[tuple[str, Mapping[str, int]]]
    """For each pair of events, its name and the items that are terms of the identities."""
    relabelled: Sequence[Mapping[str, int]]
    """The same for every way of calling two events, or their negations, A and B."""

    def repeats_of(self, item: int) -> np.ndarray:
        """Where it was asked, among the cell's trials."""
        return np.flatnonzero(self.item == item)


@dataclass(frozen=True)
class Judged:
    """A cell's estimates as (data sets, trials), and their moments as (data sets, items)."""

    estimates: np.ndarray
    means: np.ndarray
    variances: np.ndarray

    def of(self, items: Mapping[str, int | list[int]]) -> dict[str, np.ndarray]:
        return {term: self.means[:, at] for term, at in items.items()}


def judgment_summary(cell: JudgmentCell, measures: Iterable[Measure]) -> Summary:
    def prepare(responses: Responses) -> Judged:
        estimates = responses["estimate"][:, cell.trials]
        return Judged(estimates, *item_moments(estimates, cell.item))

    summary = from_measures(measures, prepare)
    statistics = (
        replace(one, name=in_condition(one.name, cell.condition), condition=cell.condition)
        for one in summary.statistics
    )
    return Summary(tuple(statistics), summary.compute)
