"""The order of the trials: restored where a counter settles it, and else required to be real."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from abcfit.datasets.errors import DataError
from abcfit.datasets.parse.cells import counting_key
from abcfit.datasets.table import TrialTable
from abcfit.messages import option, quoted

from .counters import Counter, comes_back, counters_of, numbers_of, sequences
from .sorting import sorted_columns

AS_IS = "as-is"


def in_presentation_order(table: TrialTable) -> TrialTable:
    if table.options.order == (AS_IS,):
        return table
    if table.options.order:
        return _ordered_by(table, _stated_key(table))
    counters = counters_of(table)
    if counter := _settling(table, counters):
        return _ordered_by(table, counter.numbers)
    return table.noting(*(doubt for _, doubt in _counted_doubts(table, counters)))


def order_problems(
    table: TrialTable, *, blocked_stimuli: bool = False, if_lost: str = ""
) -> dict[str, str]:
    """Whose rows seem to have been sorted. Raises DataError if that is most participants'.

    `if_lost` says what can be fitted without the order.
    """
    if table.options.order == (AS_IS,):
        return {}
    counters = [] if table.options.order else counters_of(table)
    doubts = [] if table.options.order else list(_counted_doubts(table, counters))
    is_counted = bool(table.options.order) or any(one.is_consecutive for one in counters)
    remedy = f"{_how_to_restore()} {if_lost}".strip()
    for column in sorted_columns(table, blocked_stimuli=blocked_stimuli):
        if not (column.is_design and is_counted):
            doubts.append((column.participants, _sorted_by(column.name, remedy)))
    if broken_up := tuple(set(table.broken_up) & set(table.participants)):
        doubt = (
            f"{option('where', *table.options.where)} leaves out trials all through the session, "
            "so those that remain did not follow one another. Name the unwanted trials with "
            f"{option('mask', 'RULE')}, which keeps them in the sequence. If the rows left out "
            f"were no trials of this task, use {option('order', AS_IS)}."
        )
        doubts.append((broken_up, doubt))
    return _problems(table, doubts)


def repeat_order_problems(table: TrialTable) -> dict[str, str]:
    """For a task in which only the order of a question's repeated estimates matters."""
    if table.options.order == (AS_IS,):
        return {}
    name = table.roles["estimate"]
    remedy = "Statistics compare repeats by their order. Use the file that the experiment saved."
    found = [one for one in sorted_columns(table, blocked_stimuli=True) if one.name == name]
    return _problems(table, [(one.participants, _sorted_by(name, remedy)) for one in found])


def _sorted_by(name: str, remedy: str) -> str:
    return f"The rows seem to have been sorted by column '{name}'. {remedy} {_if_unsorted()}"


def _if_unsorted() -> str:
    return f"If the trials were shown in the order of the rows, use {option('order', AS_IS)}."


def _how_to_restore() -> str:
    return (
        "Models and statistics follow each trial from the one before. Use the file that the "
        f"experiment saved, or name a trial count or a time stamp with {option('order', 'COLUMN')}."
    )


def _problems(table: TrialTable, doubts: list[tuple[tuple[str, ...], str]]) -> dict[str, str]:
    problems = {person: doubt for people, doubt in reversed(doubts) for person in people}
    if 2 * len(problems) > len(table.participants):
        raise DataError(doubts[0][1])
    return problems


def _counted_doubts(
    table: TrialTable, counters: list[Counter]
) -> Iterator[tuple[tuple[str, ...], str]]:
    """The participants whose counters or sessions contradict the rows, and how."""
    person = table.frame["participant"]
    # Beside a count that is in order, a shuffled one numbers the items.
    is_counted = any(one.is_complete and not one.breaks.any() for one in counters)
    for counter in sorted(counters, key=lambda one: not one.is_named):
        if not counter.breaks.any() or (is_counted and not counter.mostly_rises):
            continue
        rows = counter.breaks.index[counter.breaks]
        names, counted = list(counter.numbers), "as they were shown"
        if not counter.is_complete:
            names, counted = ["BLOCK_COLUMN", *names], "of each block"
        remedy = f"If it counts the trials {counted}, use {option('order', *names)}."
        yield (
            tuple(person[rows].unique()),
            f"Column '{counter.numbers.columns[-1]}' steps back at {table.places[rows[0]]}, as if "
            f"the rows had been sorted. {remedy} {_if_unsorted()}",
        )
    if len(rows := _resumed_sessions(table)):
        yield (
            tuple(person[rows].unique()),
            f"Session '{table.frame['session'][rows[0]]}' comes back after another at "
            f"{table.places[rows[0]]}, as if the rows had been sorted. {_how_to_restore()} If that "
            f"column marks no sessions, use {option('column', {'session': ''})} to switch it off.",
        )


def _resumed_sessions(table: TrialTable) -> pd.Index:
    if "session" not in table.roles:
        return table.frame.index[:0]
    ids = table.frame.loc[table.trial_rows(), ["participant", "session"]].dropna()
    return ids.index[comes_back(ids["session"], ids["participant"])]


def _settling(table: TrialTable, counters: list[Counter]) -> Counter | None:
    """The counter that undoes a sort, if the rows show one and all named counters agree."""
    named = [one for one in counters if one.is_named and one.is_complete]
    if not named or not named[0].breaks.any():
        return None
    first, is_choice = named[0], "response" in table.roles
    if not (first.mostly_rises or any(sorted_columns(table, blocked_stimuli=not is_choice))):
        return None
    order = _order(table, first.numbers)
    return first if all(order.equals(_order(table, one.numbers)) for one in named[1:]) else None


def _stated_key(table: TrialTable) -> pd.DataFrame:
    sequence, key = sequences(table), {}
    for column in map(table.source_column, table.options.order):
        numbers = numbers_of(table, column.name).loc[sequence.index]
        column.refuse(
            numbers.isna(),
            "{cell} is no number, so this trial has no place in the order. Fill it in, or name a "
            "column that counts or times every trial.",
        )
        key[column.name] = numbers
    column.refuse(
        pd.DataFrame(dict(enumerate([sequence, *key.values()]))).duplicated(),
        "{cell} is also the place of an earlier trial. If the count restarts, name the column of "
        f"blocks first, as in {option('order', 'block', 'trial')}, or that of sessions with "
        f"{option('column', {'session': 'NAME'})}.",
    )
    return pd.DataFrame(key)


def _order(table: TrialTable, key: pd.DataFrame) -> pd.Index:
    """The trials by participant, file, session and `key`."""
    frame = table.frame.loc[key.index]
    person = frame["participant"]
    levels = [pd.factorize(person)[0], pd.factorize(table.files[key.index])[0]]
    groups = [_counting_order(frame["session"])] if "session" in frame else []
    blocks = [key[name] for name in key.columns[:-1]]
    if table.options.order:
        blocks, last = [], [key[name] for name in key]
    else:
        last = [key.iloc[:, -1]]
    for values in (*groups, *blocks):
        # Sessions and blocks that are still in one piece keep their places.
        within = frame.groupby(levels).ngroup()
        first_row = key.index.to_series().groupby([within, values]).transform("min")
        is_broken = comes_back(values, within).groupby(within).transform("any")
        levels.append(np.where(is_broken, values, first_row))
    return key.index[np.lexsort([*levels, *last][::-1])]


def _counting_order(ids: pd.Series) -> pd.Series:
    keys = ids.fillna("").astype(str).map(counting_key)
    return pd.Series(pd.factorize(keys, sort=True)[0], ids.index)


def _ordered_by(table: TrialTable, key: pd.DataFrame) -> TrialTable:
    """Each participant's trials change places among themselves, and the index still ascends."""
    index, person = table.frame.index, table.frame["participant"][key.index]
    source = index.to_series()
    source[key.index[np.argsort(pd.factorize(person)[0], kind="stable")]] = _order(table, key)
    if (source == index).all():
        return table
    return table.reordered(source).informing(
        f"The rows were not in the order of {quoted(key)}, so the trials were put in that order."
    )
