"""What reports need from a comparison."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Protocol

import pandas as pd

from abcfit.core.findings import CAUTION, Finding
from abcfit.reports.wording import chance

ABC_EVIDENCE, LOG_K = "abc_log_bayes_factor", "log_k"
WIDTH_FREE, SUMMARY_SCORE = "width_free_score", "held_out_summary_score"
_OFTEN = 0.2

Confusion = Mapping[tuple[str, str], float]
"""Shares, by true and chosen model."""


class ComparisonData(Protocol):
    @property
    def run(self) -> dict[str, Any]: ...
    @property
    def comparison(self) -> pd.DataFrame: ...
    @property
    def estimates(self) -> pd.DataFrame: ...
    @property
    def checks(self) -> pd.DataFrame: ...
    @property
    def confusion(self) -> pd.DataFrame: ...


@dataclass(frozen=True)
class Standing:
    """How the models stand for one participant, or for the pool."""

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


def is_often_mistaken(confusion: Confusion, true: str, chosen: str) -> bool:
    """Among the data sets that go to one of these two, so that a third model changes nothing."""
    wrong = confusion[true, chosen]
    return true != chosen and wrong > _OFTEN * (wrong + confusion[true, true])


def confused_with(best: str, confusion: Confusion) -> list[Finding]:
    if not confusion:
        template = "The method does not test whether this design can tell the models apart."
        return [Finding("confusion_unknown", CAUTION, template)]
    template = "This design often confuses the leading model with {subject}."
    return [
        Finding("confused", CAUTION, template, rival)
        for rival in dict.fromkeys(true for true, _ in confusion)
        if is_often_mistaken(confusion, best, rival) or is_often_mistaken(confusion, rival, best)
    ]


def group_sentence(best: str, clear: bool, frequency: float, exceedance: float) -> str:
    if not clear:
        return (
            "No model is clearly ahead in this group. The highest protected exceedance probability "
            f"is {chance(exceedance)}, for {best}."
        )
    return (
        f"{best} is clearly ahead in this group, describing about {frequency:.0%} of people "
        f"(protected exceedance probability {chance(exceedance)})."
    )


def standings(result: ComparisonData) -> tuple[Standing, list[Standing]]:
    """The pool's, or else the only participant's; and each participant's."""
    found = {one["participant"]: Standing(one, {}, {}, {}) for one in result.run["verdicts"]}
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
