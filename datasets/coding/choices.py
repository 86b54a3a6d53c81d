"""A trial table of two-alternative choices, as the numbers that a model takes."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd

from abcfit.datasets.checks.evidence import choices_track, mirrored, reversed_participants
from abcfit.datasets.checks.order import order_problems
from abcfit.datasets.errors import another_column
from abcfit.datasets.parse.cells import label_key
from abcfit.datasets.parse.columns import label_keys
from abcfit.datasets.table import TrialTable
from abcfit.messages import option

from .feedback import code_feedback, refuse_accuracy_as_feedback
from .responses import SIGNS, accuracy_key, response_key, stated_sides
from .stimuli import Stimuli, code_stimuli, if_no_side, without_sides
from .trials import CodedTrials, missed_notes, problems_of, trials_of
from .untimed import unsigned_times, vanished, withheld_side

_FEWEST_TO_VARY = 30
_FIXED_SHARE = 0.9


@dataclass(frozen=True, eq=False)
class ChoiceCoding(CodedTrials):
    """`stimulus` is a signed strength, `response` -1 or +1, and `feedback` either or 0 for none.

    `labels` names the responses -1 and +1. In go/no-go, `withheld` is the side that needs no
    response, and a `response` of that side has no `rt`.
    """

    labels: tuple[str, str] | None


def code_choices(
    table: TrialTable,
    *,
    boundary: float | None,
    need_responses: bool = True,
    withheld: float | None = None,
) -> ChoiceCoding:
    """Code a table's choices, or only its design if `need_responses` is false.

    All participants share one coding, since together they show best what the responses mean.
    `withheld` is the side of a go/no-go task, 0 if this is none, or None to let the data say.
    """
    trials, notes = choice_trials(table, need_responses)
    has_sides = "stimulus" in trials
    stimuli = code_stimuli(table, trials, boundary) if has_sides else without_sides(table, trials)
    feedback = np.sign(stimuli.strengths) if has_sides else 0.0
    frame = pd.DataFrame({"stimulus": stimuli.strengths, "feedback": feedback})
    labels = stimuli.labels
    problems: dict[str, str] = {}
    if not has_sides:
        notes.append(_no_sides())
    elif labels:
        notes.append(f"Counted stimulus '{labels[0]}' as -1 and '{labels[1]}' as +1.")

    response_sides = {} if "accuracy" in trials else stated_sides(table, stimuli)
    if need_responses:
        if "accuracy" in trials:
            response = _from_accuracy(table, trials["accuracy"], stimuli, notes)
        else:
            key = response_key(table, trials["response"], stimuli, withheld)
            response, response_sides = label_keys(trials["response"]).map(key.sides), key.sides
            labels = labels or _response_labels(trials["response"], key.sides)
            notes += key.notes
        correct = stimuli.sides.where(stimuli.sides != 0)
        measures, problems = choice_measures(table, response, correct, notes, withheld)
        frame = frame.join(measures)
    if "withheld" in frame:
        name = (labels or ("lower", "upper"))[int(frame["withheld"].iloc[0] > 0)]
        notes.append(
            f"Took this as go/no-go: the answer '{name}' is given by not responding. It has no RT, "
            "and cannot be told from a timeout, in simulations as in the data."
        )

    if "feedback" in trials and has_sides:
        frame["feedback"], feedback_notes = code_feedback(
            table, trials["feedback"], stimuli, response_sides
        )
        notes += feedback_notes
        if need_responses:
            refuse_accuracy_as_feedback(table, frame, stimuli.sides)
    return ChoiceCoding(frame, tuple(notes), _problems(table, frame) | problems, labels)


def _no_sides() -> str:
    return (
        "No column gives the stimulus's side, so the two answers are error (lower) and correct "
        "(upper). `start`, `drift_bias` and `criterion` then measure a lean towards being correct, "
        "and no preference for a key. As nobody knows the correct answer beforehand, it is usual "
        f"to fix them: {option('set', {'start': 0.5})}, or {option('set', {'criterion': 0})}. "
        "Feedback and the effects of the previous trial are left out."
    )


def _from_accuracy(
    table: TrialTable, scores: pd.Series, stimuli: Stimuli, notes: list[str]
) -> pd.Series:
    accuracy = label_keys(scores).map(accuracy_key(table, scores, stimuli).sides)
    if "stimulus" in table.roles:
        table.column("accuracy").refuse(
            accuracy.notna() & (stimuli.sides == 0),
            "this stimulus has no side, so {cell} does not say what was chosen. Name the choices "
            f"with {option('column', {'response': 'NAME'})} in place of the accuracy.",
        )
        notes.append(f"Each choice follows from the side and the accuracy. {if_no_side(table)}")
    return accuracy * stimuli.sides


def choice_trials(table: TrialTable, need_responses: bool) -> tuple[pd.DataFrame, list[str]]:
    answer = "accuracy" if "accuracy" in table.roles else "response"
    design = ["stimulus"] if "stimulus" in table.roles or answer == "response" else []
    table.require(
        *design,
        *([answer, "rt"] if need_responses else []),
        or_accuracy=answer == "response" and need_responses,
    )
    if not design:
        return trials_of(table, [], [answer, "rt"], optional=["intensity"])
    return trials_of(table, design, [answer], optional=["intensity", "boundary"])


def choice_measures(
    table: TrialTable,
    response: pd.Series,
    correct: pd.Series,
    notes: list[str],
    withheld: float | None = 0.0,
) -> tuple[pd.DataFrame, dict[str, str]]:
    """The `response`, `rt`, `confidence` and any `withheld` side, and who has lost too many RTs."""
    response, seen = response.astype(float), ~table.masked[response.index]
    rt, signs = unsigned_times(table, response, correct)
    timed = response.notna() & (rt > 0)
    if withheld is None:
        withheld = withheld_side(response[seen], timed[seen], correct[seen])
    measures = table.frame.loc[response.index].assign(response=response, rt=rt)
    measures = measures.filter(["response", "rt", "confidence"])
    measures = measures.where(timed & (response != (withheld or np.nan)))
    if withheld:
        measures.loc[seen & (response != -withheld), "response"] = withheld
        measures["withheld"], response = withheld, response.where(response != withheld)
    notes += [*signs, *missed_notes(table, measures["response"], "no response or no positive RT")]
    return measures, vanished(table, response, timed, correct)


def _response_labels(responses: pd.Series, sides: Mapping[str, float]) -> tuple[str, str] | None:
    """The commonest response for each side, unless the responses are just -1 and +1."""
    names = {sides[label_key(name)]: name for name in reversed(responses.value_counts().index)}
    if -1 in names and 1 in names and [label_key(names[-1]), label_key(names[1])] != list(SIGNS):
        return names[-1], names[1]
    return None


def unvarying_choices(trials: pd.DataFrame, correct: pd.Series) -> str | None:
    """Why these choices hold nothing to fit, given each trial's `correct` alternative."""
    answered = trials.dropna(subset="response")
    if answered["rt"].isna().all():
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
        flip = 1 if "stimulus" in table.roles else mirrored(len(own))
        return choices_track(flip * own["response"], flip * direction * sides[own.index], alpha)

    answered = frame[frame["response"].notna() & (sides != 0)]
    for name, own in reversed_participants(answered, table.frame["participant"], follows).items():
        accuracy = (own["response"] == sides[own.index]).mean()
        problems[name] = (
            f"Accuracy is {accuracy:.0%}, significantly below chance, as if the keys or codes "
            f"were reversed. {fit_apart('MEANING')}"
        )
    problems |= problems_of(table, frame, "stimulus", lambda own: unvarying_choices(own, sides))
    if_lost = (
        "If the order is lost, shuffle the rows and fit only ddm or sprt, with "
        f"{option('set', {'pace_sd': 0})}."
    )
    return order_problems(table, if_lost=if_lost) | problems
