"""Signs that the rows were sorted, so that they are no longer in presentation order."""

import re

import pandas as pd

from .cells import to_number
from .table import TrialTable

_TRIAL_NUMBER = re.compile(r"trial[-_. ]?(n|nr|no|num|number|index)?", re.IGNORECASE)
# In a random order, half of all steps go back.
_SHUFFLED_SHARE = 0.4


def with_order_checked(table: TrialTable, files: pd.Series) -> TrialTable:
    """`files` names each row's file."""
    rows = table.frame[table.trial_rows()]
    notes = [_resumed_session(table, rows)] if "session" in rows else []
    for name in filter(_TRIAL_NUMBER.fullmatch, table.original):
        notes.append(_step_back(table, name, rows.assign(file=files)))
    return table.noting(*filter(None, notes))


def _resumed_session(table: TrialTable, rows: pd.DataFrame) -> str | None:
    ids = rows[["participant", "session"]].dropna()
    starts = ids[ids["session"] != ids.groupby("participant")["session"].shift()]
    if not (resumed := starts.duplicated()).any():
        return None
    row = resumed.idxmax()
    return (
        f"Session '{ids['session'][row]}' comes back after another at {table.places[row]}, and "
        "models start afresh at every change. Sort the rows by session and trial, or switch the "
        "column off with --column session=."
    )


def _step_back(table: TrialTable, name: str, rows: pd.DataFrame) -> str | None:
    """A count that restarts with each block steps back too, but seldom, and it repeats numbers."""
    numbers = table.source_column(name, exactly=True).converted(to_number).astype(float)
    runs = rows.filter(["file", "participant", "session"])
    counts = runs.assign(number=numbers).dropna()
    keys = [counts[run] for run in runs]
    back = counts["number"].groupby(keys).diff() < 0
    repeats = counts.duplicated().groupby(keys).transform("any")
    back &= ~repeats | (back.groupby(keys).transform("mean") > _SHUFFLED_SHARE)
    if not back.any():
        return None
    return (
        f"Column '{name}' steps back at {table.places[back.idxmax()]}, but models take the rows "
        "in the order given. If it counts the trials as they were shown, sort the rows by it."
    )
