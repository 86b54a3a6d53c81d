"""Whether a design tells the leading model from its rivals."""

from collections.abc import Mapping

from abcfit.core.findings import CAUTION, Finding

_OFTEN = 0.2

Confusion = Mapping[tuple[str, str], float]
"""Shares, by true and chosen model."""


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
