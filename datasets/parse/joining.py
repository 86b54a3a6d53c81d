"""Several sheets as one table, whose cells have roles but are not yet parsed."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import pandas as pd

from abcfit.datasets.checks.participants import require_distinct_names, require_one_participant_each
from abcfit.datasets.errors import DataError
from abcfit.datasets.io.sheets import Sheet
from abcfit.datasets.options import ReadOptions
from abcfit.datasets.table import TrialTable
from abcfit.messages import option

from .roles import ROLES, assign_roles


def joined_table(
    sheets: Sequence[Sheet],
    columns: Mapping[str, str],
    options: ReadOptions,
    sources: tuple[str, ...],
) -> TrialTable:
    sheets = _with_shared_spelling(sheets)
    roles = _shared_roles(sheets, columns)
    if "participant" not in roles:
        require_distinct_names(sheets)
        if "participant" not in columns:
            require_one_participant_each(sheets, roles.values())
    # Files in different folders can share a name.
    names = pd.Series([sheet.name for sheet in sheets])
    names = names.mask(names.duplicated(), names + " (file " + (names.index + 1).astype(str) + ")")
    return TrialTable(
        frame=pd.DataFrame(
            {"participant": [s.default_participant for s in sheets for _ in s.places]}
        ),
        original=pd.concat([sheet.cells for sheet in sheets], ignore_index=True),
        places=pd.Series([place for sheet in sheets for place in sheet.places]),
        files=names.repeat([len(sheet.places) for sheet in sheets]).reset_index(drop=True),
        roles=roles,
        options=options,
        sources=sources,
        notes=tuple(note for sheet in sheets for note in sheet.notes),
    )


def _with_shared_spelling(sheets: Sequence[Sheet]) -> list[Sheet]:
    """Let `RT` in one file and `rt` in the next be one column."""
    spellings: dict[str, str] = {}
    respelled = []
    for sheet in sheets:
        names = [spellings.setdefault(name.casefold(), name) for name in sheet.cells]
        distinct = len(set(names)) == len(names)
        respelled.append(
            replace(sheet, cells=sheet.cells.set_axis(names, axis=1)) if distinct else sheet
        )
    return respelled


def _shared_roles(sheets: Sequence[Sheet], requested: Mapping[str, str]) -> dict[str, str]:
    first, *others = sheets
    roles = assign_roles(first.cells.columns, requested, first.name)
    for sheet in others:
        own = assign_roles(sheet.cells.columns, requested, sheet.name)
        for role in ROLES:
            if own.get(role) != roles.get(role):
                raise DataError(
                    f"Only one of {first.name} and {sheet.name} has the column "
                    f"'{roles.get(role) or own[role]}'. Give files with the same columns, "
                    f"or use {option('column', {role: ''})} to leave the column unused."
                )
    return roles
