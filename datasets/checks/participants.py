"""Guards against pooling different people, or counting the same trials twice."""

import re
from collections.abc import Collection, Sequence

import pandas as pd

from abcfit.datasets.errors import DataError
from abcfit.datasets.io.sheets import Sheet
from abcfit.datasets.parse.cells import cell_text, is_blank
from abcfit.datasets.table import TrialTable
from abcfit.messages import option, quoted

_PARTICIPANT_NAME = re.compile(
    r"(id|pid|sid|pp|ppt|ppn|pt|vp|vpn|sub|sbj|subj|subjects?|participants?|part|person|observer"
    r"|proband|pseudonym|worker|prolific|sona|user)(private|public)?"
    r"(id|ids|idx|pid|n|nr|no|num|number|code|name)?"
    r"|runid|responseid"  # as Cognition.run and Qualtrics name a person's visit
)


def require_one_participant_each(sheets: Sequence[Sheet], used: Collection[str]) -> None:
    """Without a participant column, each sheet has to be one person. `used` columns have a role."""
    for sheet in sheets:
        for name in sheet.cells:
            if name in used or not _PARTICIPANT_NAME.fullmatch(re.sub(r"[\W_]", "", name.lower())):
                continue
            ids = [text for text in map(cell_text, sheet.cells[name]) if not is_blank(text)]
            distinct = dict.fromkeys(ids)
            # An id that never repeats numbers the rows, not the people.
            if 1 < len(distinct) < len(ids):
                raise DataError(
                    f"Column '{name}' of {sheet.name} seems to hold several participants "
                    f"({quoted(distinct, most=4)}). Use {option('column', {'participant': name})}, "
                    f"or {option('column', {'participant': ''})} if all rows are one person's."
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
    """A copy of a file, or a merged file beside its parts, would count trials twice.

    Only the columns that every file fills are compared.
    """
    files = table.files
    # Participants may well share a design.
    if files.nunique() == 1 or not ("participant" in table.roles or table.response_roles):
        return
    shared = table.original.notna().groupby(files).any().all()
    cells = table.original.loc[table.trial_rows(), shared].astype(object).map(cell_text)
    if cells.empty:
        return
    rows = pd.util.hash_pandas_object(cells, index=False)
    seen: dict[bytes, str] = {}
    for (file, participant), own in rows.groupby([files, table.frame["participant"]], sort=False):
        if (earlier := seen.setdefault(own.to_numpy().tobytes(), file)) != file:
            raise DataError(
                f"{earlier} and {file} hold the same trials, of participant '{participant}'. "
                "Leave one out."
            )


def with_joined_files_noted(table: TrialTable) -> TrialTable:
    """A mistyped id would merge two people, and the files' order becomes that of the trials."""
    of_each = table.files.groupby(table.frame["participant"], sort=False).unique()
    joined = of_each[of_each.map(len) > 1]
    if joined.empty:
        return table
    return table.noting(
        f"Joined several files for participant {quoted(joined.index)}, in the order read, "
        f"such as {quoted(joined.iloc[0], most=4)}."
    )
