"""A trial table of two-alternative choices, as the numbers that a model takes."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd

from abcfit.datasets.checks.evidence import choices_track, reversed_participants
from abcfit.datasets.checks.order import order_problems
from abcfit.datasets.errors import another_column
from abcfit.datasets.parse.cells import label_key
from abcfit.datasets.parse.columns import label_keys
from abcfit.datasets.table import TrialTable
from abcfit.messages import option

from .feedback import code_feedback, refuse_accuracy_as_feedback
from .responses import SIGNS, response_key, stated_sides
from .stimuli import code_stimuli
from .trials import CodedTrials, missed_notes, problems_of, require_roles, trials_of

_FEWEST_TO_VARY = 30
_FIXED_SHARE = 0.9


@dataclass(frozen=True, eq=False)
class ChoiceCoding(CodedTrials):
    """`stimulus` is a signed strength, `response` -1 or +1, and `feedback` either or 0 for none.

    `labels` names the responses -1 and +1.
    """

    labels: tuple[str, str] | None


def code_choices(
    table: TrialTable, *, boundary: float | None, need_responses: bool = True
) -> ChoiceCoding:
    """Code a table's choices, or only its design if `need_responses` is false.

    All participants share one coding, since together they show best what the responses mean.
    """
    trials, notes = choice_trials(table, need_responses)
    stimuli = code_stimuli(table, trials, boundary)
    frame = pd.DataFrame({"stimulus": stimuli.strengths, "feedback": np.sign(stimuli.strengths)})
    labels = stimuli.labels
    if labels:
        notes.append(f"Counted stimulus '{labels[0]}' as -1 and '{labels[1]}' as +1.")

    response_sides = stated_sides(table, stimuli)
    if need_responses:
        key = response_key(table, trials["response"], stimuli)
        response_sides = key.sides
        measures, missed = choice_measures(table, trials, key.sides)
        frame = frame.join(measures)
        labels = labels or _response_labels(trials["response"], key.sides)
        notes += [*key.notes, *missed]

    if "feedback" in trials:
        frame["feedback"], feedback_notes = code_feedback(
            table, trials["feedback"], stimuli, response_sides
        )
        notes += feedback_notes
        if need_responses:
            refuse_accuracy_as_feedback(table, frame, stimuli.sides)
    return ChoiceCoding(frame, tuple(notes), _problems(table, frame), labels)


def choice_trials(table: TrialTable, need_responses: bool) -> tuple[pd.DataFrame, list[str]]:
    require_roles(table, ["stimulus"], ["response", "rt"], need_responses)
    return trials_of(table, ["stimulus"], ["response"], optional=["intensity", "boundary"])


def choice_measures(
    table: TrialTable, trials: pd.DataFrame, codes: Mapping[str, float]
) -> tuple[pd.DataFrame, list[str]]:
    """The coded `response`, `rt` and `confidence`, and a note of the trials that were missed."""
    response = label_keys(trials["response"]).map(codes).astype(float)
    measures = trials.assign(response=response).filter(["response", "rt", "confidence"])
    measures = measures.where(response.notna() & (trials["rt"] > 0))
    return measures, missed_notes(table, measures["response"], "no response or no positive RT")


def _response_labels(responses: pd.Series, sides: Mapping[str, float]) -> tuple[str, str] | None:
    """The commonest response for each side, unless the responses are just -1 and +1."""
    names = {sides[label_key(name)]: name for name in reversed(responses.value_counts().index)}
    if -1 in names and 1 in names and [label_key(names[-1]), label_key(names[1])] != list(SIGNS):
        return names[-1], names[1]
    return None


def unvarying_choices(trials: pd.DataFrame, correct: pd.Series) -> str | None:
    """Why these choices hold nothing to fit, given each trial's `correct` alternative."""
    answered = trials.dropna(subset="response")
    if answered.empty:
        return "There are no answered trials: none has both a response and a positive RT."
    if len(answered) < _FEWEST_TO_VARY:
        return None
    if answered["response"].nunique() == 1 < correct[answered.index].nunique():
        return (
            "The response never changes, whatever the stimulus, so there is no choice to fit. "
            f"Leave this participant out, or {another_column('response')}."
        )
    times = answered["rt"].value_counts(normalize=True)
    if times.iloc[:2].sum() >= _FIXED_SHARE:
        return (
            f"The response time hardly varies: it is {times.index[0]:g} s on {times.iloc[0]:.0%} "
            "of the answered trials, like a fixed duration or a placeholder. Name the measured "
            f"times with {option('column', {'rt': 'NAME'})}, or leave this participant out."
        )
    return None


def fit_apart(meaning: str) -> str:
    """The remedy for a participant whose keys were not the others'."""
    return (
        f"If they were, fit this participant separately, with {option('participant', 'ID')} and "
        f"{option('label', {'RESPONSE': meaning})}."
    )


def _problems(table: TrialTable, frame: pd.DataFrame) -> dict[str, str]:
    if "response" not in frame:
        return problems_of(table, frame, "stimulus")
    sides, problems = np.sign(frame["stimulus"]), {}

    def follows(own: pd.DataFrame, direction: int, alpha: float) -> bool:
        return choices_track(own["response"], direction * sides[own.index], alpha)

    answered = frame[frame["response"].notna() & (sides != 0)]
    for name, own in reversed_participants(answered, table.frame["participant"], follows).items():
        accuracy = (own["response"] == sides[own.index]).mean()
        problems[name] = (
            f"Accuracy is {accuracy:.0%}, significantly below chance, as if the keys were "
            f"reversed. {fit_apart('MEANING')}"
        )
    problems |= problems_of(table, frame, "stimulus", lambda own: unvarying_choices(own, sides))
    if_lost = (
        "If the order is lost, shuffle the rows and fit only ddm or sprt, with "
        f"{option('set', {'pace_sd': 0})}."
    )
    return order_problems(table, if_lost=if_lost) | problems
