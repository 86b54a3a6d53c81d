"""A comparison's rows, gathered by participant."""

import math
from dataclasses import dataclass
from typing import Any

from ..ranking import ABC_EVIDENCE, LOG_K
from ..result import ComparisonResult


@dataclass(frozen=True)
class Ranking:
    """How the models rank for one participant, or for the pool."""

    record: dict[str, Any]
    criteria: dict[str, dict[str, Any]]
    """Rows of the comparison, by criterion and then model."""
    confusion: dict[tuple[str, str], float]
    """By true and chosen model."""
    log_evidence: dict[str, float]
    """By ABC only. Unlike the rows, it does not cut off at 0 a limit above the best model's."""

    @property
    def by_simulation(self) -> bool:
        return ABC_EVIDENCE in self.criteria

    @property
    def evidence(self) -> dict[str, Any]:
        return self.criteria[ABC_EVIDENCE if self.by_simulation else LOG_K]

    @property
    def reference(self) -> str:
        """The model that the evidence is against. A group's sum may not favour its best model."""
        return self.record.get("summed_best", self.record["best"])

    @property
    def order(self) -> list[str]:
        """The models, best first."""
        best, rows = self.record["best"], self.evidence
        return sorted(rows, key=lambda model: (model != best, rows[model].rank))


def rankings(result: ComparisonResult) -> tuple[Ranking, list[Ranking]]:
    """The pool's, or else the only participant's; and each participant's."""
    found = {one["participant"]: Ranking(one, {}, {}, {}) for one in result.run["verdicts"]}
    for row in result.comparison.itertuples():
        found[row.participant].criteria.setdefault(row.criterion, {})[row.model] = row
    for row in result.confusion.itertuples():
        found[row.participant].confusion[row.true_model, row.chosen_model] = row.share
    overall, *people = found.values()
    people = people or [overall]
    if overall.by_simulation:
        for one in people:
            one.log_evidence.update(_log_evidence(one.record))
        totals = {m: sum(one.log_evidence[m] for one in people) for m in overall.evidence}
        overall.log_evidence.update(totals)
    return overall, people


def _log_evidence(record: dict[str, Any]) -> dict[str, float]:
    # JSON has null for the infinitely negative evidence of a hopeless model.
    values = (-math.inf if value is None else value for value in record["log_evidence"])
    return dict(zip(record["fits"], values, strict=True))
