"""Guards against pooling different people, or counting the same trials twice."""

import re
from collections.abc import Collection, Sequence

import numpy as np
import pandas as pd

from abcfit.datasets.errors import DataError
from abcfit.datasets.io.sheets import Sheet
from abcfit.datasets.parse.cells import cell_text, cell_texts, is_blank, label_key
from abcfit.datasets.table import TrialTable
from abcfit.messages import option, quoted

from .counters import counters_of, sequences

_PARTICIPANT_NAME = re.compile(
    r"(id|pid|sid|pp|ppt|ppn|pt|vp|vpn|sub|sbj|subj|subjects?|participants?|part|person|observer"
    r"|proband|pseudonym|worker|prolific|sona|user|monkey|animal)(private|public)?"
    r"(id|ids|idx|pid|n|nr|no|num|number|code|name)?"
    r"|runid|responseid"  # as Cognition.run and Qualtrics name a person's visit
)
# So many successive trials, with so many different responses, never come twice by chance.
_STRETCH, _VARIED = 10, 8
_SHORTEST_RUN = 20


def names_participants(column: str) -> bool:
    return bool(_PARTICIPANT_NAME.fullmatch(re.sub(r"[\W_]", "", column.lower())))


def require_one_participant_each(sheets: Sequence[Sheet], used: Collection[str]) -> None:
    """Without a participant column, each sheet has to be one person. `used` columns have a role."""
    for sheet in sheets:
        for name in sheet.cells:
            if name in used or not names_participants(name):
                continue
            ids = [text for text in map(cell_text, sheet.cells[name]) if not is_blank(text)]
            distinct = dict.fromkeys(ids)
            # An id that never repeats numbers the rows, not the people.
            if 1 < len(distinct) < len(ids):
                raise DataError(
                    f"Column '{name}' of {sheet.name} seems to hold several participants "
                    f"({quoted(distinct, most=4)}). Use {option('column', {'participant': name})}, "
                    f"or {option('column', {'participant': ''})} if all rows are one person's.",
                    option("column", {"participant": name}),
                )


def require_distinct_names(sheets: Sequence[Sheet]) -> None:
    seen = set()
    for sheet in sheets:
        if sheet.default_participant in seen:
            raise DataError(
                f"Two files would both be participant '{sheet.default_participant}'. Rename one, "
                f"or name the column of ids with {option('column', {'participant': 'NAME'})}."
            )
        seen.add(sheet.default_participant)


def require_distinct_trials(table: TrialTable) -> None:
    """A copy, a partial one or a faulty merge would count trials twice.

    Only the columns that every file fills are compared.
    """
    # Participants may well share a design.
    if not table.response_roles and ("participant" not in table.roles or len(table.sources) < 2):
        return
    rows = table.frame.index[table.trial_rows()]
    # The parsed roles are quick to compare, and rule out most tables.
    if rows.empty or _copies(table, table.frame.loc[rows, list(table.roles)]).empty:
        return
    shared = table.original.notna().groupby(table.files).any().all()
    copies = _copies(table, table.original.loc[rows, shared].apply(cell_texts))
    for copy, original in copies.head(1).items():
        is_one_file = table.files[copy] == table.files[original]
        remedy = "Delete the repeated rows." if is_one_file else "Leave out the less complete file."
        raise DataError(
            f"The rows from {table.places[original]} and from {table.places[copy]} hold the same "
            f"trials, of participant '{table.frame['participant'][copy]}', which would count "
            f"twice. {remedy}"
        )


def _copies(table: TrialTable, cells: pd.DataFrame) -> pd.Series:
    """For the first row of each run that repeats an earlier run, the first row of that one."""
    rows = pd.util.hash_pandas_object(cells, index=False)
    person, file = table.frame["participant"][rows.index], table.files[rows.index]
    answers = table.frame.loc[rows.index, table.response_roles].assign(none=0)
    answers = pd.util.hash_pandas_object(answers, index=False).to_numpy()
    seen: dict[bytes, int] = {}
    copies = {}
    for _, at in sorted(rows.groupby([file, person]).indices.items(), key=lambda one: one[1][0]):
        own, labels = rows.to_numpy()[at], rows.index[at]
        runs = {}
        if len(own) > _STRETCH:
            responses = np.sort(np.lib.stride_tricks.sliding_window_view(answers[at], _STRETCH))
            is_varied = np.count_nonzero(np.diff(responses), axis=1) >= _VARIED - 1
            runs = {start: own[start : start + _STRETCH] for start in np.flatnonzero(is_varied)}
        for start, run in [(0, own), *runs.items()]:
            if (first := seen.setdefault(run.tobytes(), labels[start])) != labels[start]:
                copies[labels[start]] = first
        if len(set(answers[at])) >= _VARIED and np.array_equal(own[::2], own[1::2]):
            copies[labels[1]] = labels[0]
    return pd.Series(copies, dtype=int)


def require_one_run_each(table: TrialTable) -> None:
    """A count that runs twice as often as usual, with no block to say why, may be two people's."""
    for counter in [] if table.options.order else counters_of(table):
        if not counter.is_named or counter.is_complete or counter.breaks.any():
            continue
        count, sequence = counter.numbers.iloc[:, -1], sequences(table)
        rows = table.frame.loc[count.index]
        places = rows.filter(["condition"]).assign(count=count, sequence=sequence)
        is_unexplained = places.duplicated().groupby(sequence).transform("any")
        restarts = (count.groupby(sequence).diff() <= -_SHORTEST_RUN) & is_unexplained
        runs = 1 + restarts.groupby(rows["participant"]).sum()
        usual = runs.quantile(0.5, interpolation="lower") if len(runs) > 1 else 1
        if (doubled := restarts & rows["participant"].isin(runs.index[runs == 2 * usual])).any():
            raise table.source_column(count.name, exactly=True).error(
                doubled,
                f"the count starts again for participant '{rows['participant'][doubled.idxmax()]}'"
                ", as if two people shared the id. If so, give the second an id of their own. If "
                f"it is one person, name the sessions with {option('column', {'session': 'NAME'})}"
                f", or use {option('order', 'as-is')} if the count restarts with each block.",
            )


def with_ids_noted(table: TrialTable) -> TrialTable:
    """A mistyped id would split one person, or merge two in the order of their files."""
    ids = table.frame["participant"].dropna().drop_duplicates()
    if len(alike := ids[ids.map(label_key).duplicated(keep=False)]):
        table = table.informing(
            f"The ids {quoted(alike)} are equal as numbers, but are taken as different people. "
            "Spell them alike if they are one."
        )
    of_each = table.files.groupby(table.frame["participant"], sort=False).unique()
    joined = of_each[of_each.map(len) > 1]
    if joined.empty:
        return table
    return table.noting(
        f"Joined several files for participant {quoted(joined.index)}, in the order read, "
        f"such as {quoted(joined.iloc[0], most=4)}."
    )
