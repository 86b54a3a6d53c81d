"""Trials with no positive RT. If they follow the stimulus or the response, they are not missed."""

from collections.abc import Iterator

import pandas as pd

from abcfit.datasets.checks.evidence import BEYOND_CHANCE, choices_track
from abcfit.datasets.errors import DataError
from abcfit.datasets.table import TrialTable
from abcfit.messages import option

_NEARLY_ALL = 0.9


def _kinds(response: pd.Series, correct: pd.Series) -> Iterator[tuple[str, pd.Series]]:
    """Which answered trials are of each kind. `correct` is NaN where no answer is."""
    response = response.dropna()
    correct = correct[response.index].dropna()
    yield "the errors", response[correct.index] != correct
    for answer in response.unique():
        yield "the trials with one answer", response == answer


def unsigned_times(
    table: TrialTable, response: pd.Series, correct: pd.Series
) -> tuple[pd.Series, list[str]]:
    """The RTs, without their sign where it marks exactly the errors or one answer; and a note."""
    rt = table.frame["rt"][response.index]
    timed = response.where(rt.abs() > 0)
    negative = rt[timed.notna() & (rt < 0)]
    is_code = negative.nunique() <= 1 and (len(negative) != 1 or negative.iloc[0] % 1 == 0)
    for name, kind in _kinds(timed, correct):
        if not is_code and kind.equals(rt[kind.index] < 0):
            return rt.abs(), [f"A negative RT marks exactly {name}, so its sign was dropped."]
    return rt, []


def withheld_side(response: pd.Series, timed: pd.Series, sides: pd.Series) -> float:
    """In go/no-go, the answer that never has an RT: it is named, or its stimulus draws no key."""
    given = response[timed].unique()
    if len(given) != 1 or sides.nunique() < 2:
        return 0.0
    go = given[0]
    is_named = (response == -go).sum() > _NEARLY_ALL * (~timed).sum()
    follows = choices_track(go * (2 * timed - 1), sides, BEYOND_CHANCE)
    return -go if follows or (is_named and (~timed).mean() > 1 - _NEARLY_ALL) else 0.0


def vanished(
    table: TrialTable, response: pd.Series, timed: pd.Series, correct: pd.Series
) -> dict[str, str]:
    """Whose RTs are lost on nearly all trials of a kind. Raises DataError if that is everyone's."""

    def problem(own: pd.Series) -> str | None:
        for name, kind in _kinds(own, correct):
            lost = ~timed[kind.index]
            if lost[kind].mean() >= _NEARLY_ALL and choices_track(
                2 * lost - 1, 2 * kind - 1, BEYOND_CHANCE
            ):
                return (
                    f"Nearly all of {name} have no positive RT (the first is "
                    f"{table.places[(lost & kind).idxmax()]}), so they were not missed at random, "
                    "and a fit without them would be biased. Use the file that holds their times. "
                    "If they are timeouts, empty their responses and give "
                    f"{option('set', {'deadline': 'SECONDS'})}."
                )
        return None

    if (timed | response.isna()).all():
        return {}
    if everyones := problem(response):
        raise DataError(everyones)
    people = response.groupby(table.frame["participant"], sort=False)
    return {str(name): why for name, own in people if (why := problem(own))}
