"""Columns that count the trials, and what they say about the order of the rows."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd

from abcfit.datasets.parse.cells import to_number
from abcfit.datasets.table import TrialTable

_NUMBERED = r"[-_. ]?(n|nr|no|num|number|index|idx|count|counter)?"
# PsychoPy's thisIndex is the row of the conditions file, and counts nothing.
_COUNTER_NAME = re.compile(
    rf"(.*\.)?(this(trial)?n|n?[-_. ]?trial{_NUMBERED}|trial[-_. ]?in[-_. ]?block)", re.IGNORECASE
)
_BLOCK_NAME = re.compile(rf"(.*\.)?(thisrepn|(block|run){_NUMBERED})|.*blocks?.*\.thisn", re.I)
_FEWEST_STEPS = 20
# In a random order half of all steps rise. Two interleaved counts reach three quarters.
_MOSTLY = 0.85
_SHUFFLED = 0.4
_MANY_SKIPS = 0.1


@dataclass(frozen=True, eq=False)
class Counter:
    """A column of whole numbers, after the column of blocks within which it counts, if any."""

    numbers: pd.DataFrame
    is_named: bool
    """Whether it is called a counter. By its values alone, it could number the items."""
    is_complete: bool
    """Whether it gives each trial of a session a place of its own."""
    breaks: pd.Series
    """The rows at which it contradicts the order of the table."""
    mostly_rises: bool
    """As it does after a sort by another column, which keeps the order of ties."""
    is_consecutive: bool
    """Whether it mostly goes up by one, and so vouches for the rows."""


def sequences(table: TrialTable) -> pd.Series:
    """For each trial, a number that it shares with the rest of its session in its file."""
    rows = table.frame.filter(["participant", "session"]).assign(file=table.files)
    rows = rows[table.trial_rows() & rows["participant"].notna()]
    return rows.groupby(list(rows), sort=False, dropna=False).ngroup()


def numbers_of(table: TrialTable, name: str) -> pd.Series:
    column = table.source_column(name, exactly=True)
    if pd.api.types.is_numeric_dtype(column.cells):
        return column.cells.astype(float)
    return column.converted(to_number).astype(float)


def counters_of(table: TrialTable) -> list[Counter]:
    """Those that are named as counters, and any others that show the marks of a sort."""
    sequence = sequences(table)
    if sequence.empty:
        return []
    whole = dict(_whole_numbers(table, sequence.index))
    blocks = [name for name in whole if _BLOCK_NAME.fullmatch(name)]
    found = []
    for name, values in whole.items():
        is_named = bool(_COUNTER_NAME.fullmatch(name))
        is_dense = values.nunique() > max(0.8 * np.ptp(values), _FEWEST_STEPS / 2)
        if not (is_named or is_dense):
            continue
        keys = [values.to_frame(name)]
        if not _are_distinct(keys[0], sequence):
            if name in blocks:
                continue
            nested = (pd.DataFrame({block: whole[block], name: values}) for block in blocks)
            keys = [key for key in nested if _are_distinct(key, sequence)] or keys
        found += [_counter(key, sequence, is_named) for key in keys]
    return [counter for counter in found if counter.is_named or counter.breaks.any()]


def comes_back(values: pd.Series, within: pd.Series) -> pd.Series:
    """The rows at which a value returns after another."""
    starts = values != values.groupby(within).shift()
    return starts & pd.DataFrame({"within": within, "value": values}).duplicated()


def _whole_numbers(table: TrialTable, rows: pd.Index) -> Iterator[tuple[str, pd.Series]]:
    for name in table.original:
        # A block may well be the condition too.
        if name in table.roles.values() and not _BLOCK_NAME.fullmatch(name):
            continue
        if to_number(str(table.original.at[rows[0], name]).strip()).is_integer():
            values = numbers_of(table, name).loc[rows]
            if (values % 1 == 0).all():
                yield name, values


def _are_distinct(key: pd.DataFrame, sequence: pd.Series) -> bool:
    return not pd.concat([sequence, key], axis=1, ignore_index=True).duplicated().any()


def _counter(key: pd.DataFrame, sequence: pd.Series, is_named: bool) -> Counter:
    count, is_complete = key.iloc[:, -1], _are_distinct(key, sequence)
    place = key.groupby(list(key)).ngroup().groupby(sequence).rank(method="dense")
    step = place.groupby(sequence).diff()

    def share(steps: pd.Series) -> pd.Series:
        return steps.astype(float).where(step.notna()).groupby(sequence).transform("mean")

    breaks = step < 0
    if len(key.columns) > 1:
        # Blocks may be numbered by their kind, and so come in any order.
        block = key.iloc[:, 0]
        breaks = (count.groupby([sequence, block]).diff() < 0) | comes_back(block, sequence)
    rises = (step > 0)[step.notna() & breaks.groupby(sequence).transform("any")]
    mostly_rises = len(rises) >= _FEWEST_STEPS and bool(rises.mean() >= _MOSTLY)
    # A sort leaves gaps in the count, and the missing numbers turn up elsewhere.
    repeats = count.groupby([sequence, place]).transform("size").groupby(sequence)
    is_whole = repeats.transform("min") == repeats.transform("max")
    is_split = is_whole & (share(step > 1) > _MANY_SKIPS) & mostly_rises
    if not is_named:
        breaks &= is_split
    elif not is_complete:
        breaks &= is_split | (share(step < 0) > _SHUFFLED)  # or else it merely restarts
    is_consecutive = bool((step.dropna() == 1).mean() >= _MOSTLY)
    return Counter(key, is_named, is_complete, breaks, mostly_rises, is_consecutive)
