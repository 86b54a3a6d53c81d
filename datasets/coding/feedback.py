"""The answer that was shown as correct: -1, +1, or 0 for none."""

from collections.abc import Mapping

import pandas as pd

from abcfit.datasets.checks.evidence import clear_majorities
from abcfit.datasets.parse.columns import label_keys
from abcfit.datasets.table import TrialTable
from abcfit.messages import option

from .responses import SIGNS
from .stimuli import Stimuli


def feedback_remedy() -> str:
    return (
        "Feedback is the alternative that was shown as correct: name that column with "
        f"{option('column', {'feedback': 'NAME'})}, or use {option('column', {'feedback': ''})} "
        "to take it from the stimulus."
    )


def code_feedback(
    table: TrialTable, feedback: pd.Series, stimuli: Stimuli, response_sides: Mapping[str, float]
) -> tuple[pd.Series, list[str]]:
    """Code feedback as the stimulus or the responses are, or else as the data make clear."""
    column, remedy = table.column("feedback"), feedback_remedy()
    keys = label_keys(feedback).dropna()
    signs = {**SIGNS, "0": 0}
    codings: list[Mapping[str, float]] = [stimuli.label_sides, response_sides]
    if stimuli.labels is None:
        codings.append(signs)
    if set(keys) == signs.keys():
        keys = keys[keys != "0"]
    favourites = clear_majorities(keys, stimuli.sides)
    if favourites and favourites[0] == favourites[1]:
        raise column.error(
            keys == favourites[0],
            f"{{cell}} is the usual feedback on both sides, which looks like accuracy. {remedy}",
        )
    # In a column of 0 and 1, the 0 is the lower side rather than no feedback.
    if set(keys) == {"0", "1"} and signs in codings:
        codings.remove(signs)
    notes = []
    sides = next((coding for coding in codings if set(keys) <= coding.keys()), None)
    if sides is None:
        column.refuse_third(keys, "label", remedy)
        if favourites is None:
            raise column.error(keys.notna(), f"it is unclear which side {{cell}} means. {remedy}")
        sides = {favourites[0]: -1, favourites[1]: 1}
        notes.append(
            f"Took feedback '{favourites[0]}' as the lower side and '{favourites[1]}' as the "
            "upper, since each mostly follows that side of the stimulus."
        )
    return keys.map(sides).astype(float).reindex(feedback.index).fillna(0.0), notes


def refuse_accuracy_as_feedback(table: TrialTable, coded: pd.DataFrame, sides: pd.Series) -> None:
    """Catch feedback that tells right from wrong exactly, even if accuracy is near chance."""
    accuracy = (coded["response"] * sides).dropna()
    agreement = accuracy * coded["feedback"][accuracy.index]
    agreement = agreement[agreement != 0]
    # Twenty trials agree by luck about twice in a million.
    if (
        len(agreement) >= 20
        and agreement.nunique() == 1
        and accuracy[agreement.index].nunique() > 1
    ):
        raise table.column("feedback").error(
            agreement.notna(),
            f"the feedback only says whether the response was right. {feedback_remedy()}",
        )
