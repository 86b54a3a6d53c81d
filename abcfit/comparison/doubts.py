"""What keeps a lead from being clear, whatever its size, and the verdict in words."""

from collections.abc import Iterable, Mapping
from typing import Any

import pandas as pd

from abcfit.core.findings import CAUTION, POOR, Finding, worst_first
from abcfit.reports.wording import chance

LEAST_WRONG = "The comparison then shows only which model is least wrong."
_EDGE = "{subject} lies at the edge of its prior, which may hold the model back. Widen the prior."
_OUT_OF_RANGE = "The data lie outside what {subject} simulated. ABC-SMC follows them there."
_UNFINISHED = "The fit of {subject} stopped before it converged. Allow more simulations."
_OFTEN = 0.2

Confusion = Mapping[tuple[str, str], float]
"""Shares, by true and chosen model."""


def about_fits(record: Mapping[str, Any], leader: str, rival: str) -> list[Finding]:
    """Why these two fits of one participant cannot settle which model is better."""
    findings = []
    if record.get("all_miss"):
        findings.append(Finding("all_miss", POOR, f"Every model misses the data. {LEAST_WRONG}"))
    for label in (rival, leader):
        for parameter, is_main in record["edges"][label].items():
            if is_main or label == rival:
                findings.append(Finding("prior_edge", CAUTION, _EDGE, f"In {label}, {parameter}"))
        if fit := record.get("fits", {}).get(label):
            if fit["out_of_range"] and label == leader:
                findings.append(Finding("out_of_range", CAUTION, _OUT_OF_RANGE, label))
            if not fit["converged"]:
                findings.append(Finding("unfinished", CAUTION, _UNFINISHED, label))
    return findings


def personal_verdict(
    record: Mapping[str, Any], best: str, doubts: Iterable[Finding], margin: str
) -> dict[str, Any]:
    """The record with its verdict. `doubts` concern the lead's size, which `margin` words."""
    doubts = list(doubts)
    for rival in record["edges"]:
        if rival != best:
            doubts += [new for new in about_fits(record, best, rival) if new not in doubts]
    verdict = f"{best} is clearly ahead: {margin}."
    if doubts:
        verdict = f"No model is clearly ahead. {best} leads: {margin}."
    return concluded(best, verdict, doubts) | dict(record)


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


def concluded(best: str, verdict: str, doubts: Iterable[Finding]) -> dict[str, Any]:
    doubts = worst_first(doubts)
    return {
        "best": best,
        "clear": not doubts,
        "verdict": verdict,
        "reasons": [doubt.sentence for doubt in doubts],
        "findings": [doubt.plain() for doubt in doubts],
    }


def is_often_mistaken(confusion: Confusion, true: str, chosen: str) -> bool:
    """Among the data sets that go to one of these two, so that a third model changes nothing."""
    wrong = confusion[true, chosen]
    return true != chosen and wrong > _OFTEN * (wrong + confusion[true, true])


def confused_with(best: str, table: pd.DataFrame) -> list[Finding]:
    confusion = {(row.true_model, row.chosen_model): row.share for row in table.itertuples()}
    template = "This design often confuses the leading model with {subject}."
    return [
        Finding("confused", CAUTION, template, rival)
        for rival in dict.fromkeys(true for true, _ in confusion)
        if is_often_mistaken(confusion, best, rival) or is_often_mistaken(confusion, rival, best)
    ]
