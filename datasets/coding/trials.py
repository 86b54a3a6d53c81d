"""What the coders of all tasks share: which rows are trials, and what the user's labels mean."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

import pandas as pd

from abcfit.datasets.errors import DataError, another_column
from abcfit.datasets.parse.cells import is_missing, label_key
from abcfit.datasets.table import TrialTable
from abcfit.messages import counted, option


@dataclass(frozen=True, eq=False)
class CodedTrials:
    """`frame` is indexed like the table's, without its rows that are no trials.

    Responses are NaN on missed trials. `problems` says why a participant cannot be fitted.
    """

    frame: pd.DataFrame
    notes: tuple[str, ...]
    problems: dict[str, str]


def require_roles(
    table: TrialTable, design: Sequence[str], responses: Sequence[str], need_responses: bool
) -> None:
    """Names all that is missing in one message."""
    table.require(*design, *(responses if need_responses else ()))


def trials_of(
    table: TrialTable, design: Sequence[str], responses: Sequence[str], optional: Sequence[str] = ()
) -> tuple[pd.DataFrame, list[str]]:
    """The rows that hold any of the `design` or the `responses`, and a note of the other rows.

    Every trial needs all of the `design`, and whichever of the `optional` roles the table has.
    """
    main = (design or responses)[0]
    if table.frame[main].isna().all():
        raise DataError(
            f"Column '{table.roles[main]}' is empty, so there are no trials: "
            f"{another_column(main)}."
        )
    is_trial = table.frame.filter([*design, *responses]).notna().any(axis=1)
    if not design:  # nothing shows that a trial was missed but its place among the others
        people = is_trial.groupby(table.frame["participant"])
        is_trial |= table.masked | (
            people.cummax() & people.transform(lambda own: own[::-1].cummax())
        )
    trials = table.frame[is_trial]
    for role in trials.filter([*design, *optional, "session", "condition"]):
        table.column(role).refuse(
            trials[role].isna(),
            f"{{cell}} leaves this trial with no {role}. Fill it in, leave the row out with "
            f"{option('where', 'RULE')} if it is no trial, or {another_column(role)}.",
        )
    dropped = len(table.frame) - len(trials)
    note = (
        f"Dropped {counted(dropped, 'row')} with no {' and no '.join([*design[:1], responses[0]])}."
    )
    return trials, [note] if dropped else []


def missed_notes(table: TrialTable, responses: pd.Series, lack: str) -> list[str]:
    """Counts the trials with no response, other than those that the user masked."""
    missed = int((responses.isna() & ~table.masked[responses.index]).sum())
    return [f"Missed, with {lack}: {counted(missed, 'trial')}."] if missed else []


def problems_of(
    table: TrialTable,
    frame: pd.DataFrame,
    main: str,
    problem: Callable[[pd.DataFrame], str | None] = lambda trials: None,
) -> dict[str, str]:
    """Who has no row with the `main` role of the design, and who has a `problem` in their rows."""
    found: dict[str, str | None] = dict.fromkeys(
        table.participants, f"There are no trials: no row has any {main}."
    )
    for participant, trials in frame.groupby(table.frame["participant"], sort=False):
        found[str(participant)] = problem(trials)
    return {participant: why for participant, why in found.items() if why}


def stated_codes(table: TrialTable, codes: Mapping[str, float], remedy: str) -> dict[str, float]:
    """The code for each label that the user explained, given the `codes` of the known meanings."""
    stated = {}
    for label, meaning in table.labels.items():
        # With a stimulus of 1 and 2, "1" is the lower label but "+1" is still the upper side.
        code = codes.get(meaning, codes.get(label_key(meaning)))
        if code is None:
            raise DataError(f"{option('label', {label: meaning})} gives no known meaning. {remedy}")
        if is_missing(label) and not math.isnan(code):
            raise DataError(
                f"The label '{label}' always counts as missed, so it cannot mean {meaning}. "
                "Give it another name in the data."
            )
        stated[label_key(label)] = code
    return stated
