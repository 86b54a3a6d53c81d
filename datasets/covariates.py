"""A table with a row for each participant, joined to the trials by id."""

import os
import re
from collections.abc import Collection
from dataclasses import replace
from pathlib import Path

import pandas as pd

from abcfit.messages import counted, option, quoted

from .checks.participants import names_participants
from .errors import DataError
from .io.formats import sheets_from_file
from .io.sheets import Sheet, sheet_from_frame
from .parse.columns import Column, parse_ids
from .parse.roles import find_column, wanted_columns
from .table import Covariates, TrialTable


def with_covariates(table: TrialTable, source: str | os.PathLike[str] | pd.DataFrame) -> TrialTable:
    """Everyone needs a row. Rows of others are passed over, since studies often exclude people."""
    header = table.roles.get("participant", "participant")
    sheet, file = _sheet(source, {"participant": header})
    origin = file or "the DataFrame of covariates"
    column = _id_column(sheet.cells.columns, header, origin)
    cells, places = sheet.cells.reset_index(drop=True), pd.Series(sheet.places)
    ids = _ids(Column(column, cells.pop(column), places))
    cells = _without_repeats(cells, table, origin)
    spare = list(ids[~ids.isin(table.participants)])
    _require_everyone(table.participants, set(ids), spare, origin)

    joined = f"Joined the covariates {quoted(cells)} from {origin}."
    if spare:
        joined += f" Passed over the rows of {counted(len(spare), 'id')} with no trials."
    covariates = Covariates(cells.set_axis(ids), places.set_axis(ids), table.frame["participant"])
    table = replace(table, covariates=covariates, options=replace(table.options, covariates=file))
    return table.noting(*sheet.notes).informing(joined)


def _sheet(source: object, columns: dict[str, str]) -> tuple[Sheet, str]:
    if isinstance(source, pd.DataFrame):
        return sheet_from_frame(source, wanted_columns(columns)), ""
    if not isinstance(source, str | os.PathLike) or not os.fspath(source):
        raise DataError("Give the covariates as the name of one file, or as a pandas DataFrame.")
    path = Path(source).expanduser()
    [sheet] = sheets_from_file(path, columns, (), of_people=True)
    return sheet, path.name


def _id_column(columns: Collection[str], header: str, origin: str) -> str:
    likely = [name for name in columns if names_participants(name)]
    found = find_column(header, columns) or find_column("participant", columns)
    if not found and len(likely) != 1:
        raise DataError(
            f"No one column of {origin} plainly holds the participants' ids. Name that column "
            f"'{header}'. The columns are {quoted(columns, most=60)}."
        )
    return found or likely[0]


def _ids(column: Column) -> pd.Series:
    ids = parse_ids(column)
    column.refuse(ids.isna(), "{cell} names no participant. Give the row an id, or delete it.")
    column.refuse(
        ids.duplicated(),
        "{cell} has an earlier row too. Covariates take one row for each participant, and what "
        "changes within a person belongs with the trials.",
    )
    return ids


def _without_repeats(cells: pd.DataFrame, table: TrialTable, origin: str) -> pd.DataFrame:
    """A name must mean one column. R's and pandas's row numbers have none, and are dropped."""
    cells = cells.loc[:, [not re.fullmatch(r"\(column \d+\)", name) for name in cells]]
    taken = {name.casefold() for name in (*table.original, *table.frame)}
    if both := [name for name in cells if name.casefold() in taken]:
        raise DataError(
            f"The trials already have {quoted(both)}, as a column or a role, and so does {origin}. "
            "Rename or delete it in one of the two."
        )
    if cells.columns.empty:
        raise DataError(f"There is no column beside the ids in {origin}.")
    return cells


def _require_everyone(
    participants: Collection[str], ids: Collection[str], spare: list[str], origin: str
) -> None:
    if not (missing := [one for one in participants if one not in ids]):
        return
    problem = f"There is no row in {origin} for {counted(len(missing), 'participant')}"
    problem += f": {quoted(missing)}."
    for loosely, difference in (
        (str.casefold, "letter case"),
        (_without_zeros, "leading zeros, which a spreadsheet drops from a column of numbers"),
    ):
        alike = {loosely(one): one for one in spare}
        if near := [one for one in missing if loosely(one) in alike]:
            raise DataError(
                f"{problem} Ids are text, and its '{alike[loosely(near[0])]}' differs from "
                f"'{near[0]}' in {difference}. Spell them alike in both."
            )
    others = f" It has {quoted(spare)}, which the trials lack." if spare else ""
    raise DataError(
        f"{problem}{others} Correct the ids, add rows, or leave people out, as with "
        f"{option('where', f'participant!={missing[0]}')}."
    )


def _without_zeros(text: str) -> str:
    return re.sub(r"(?<!\d)0+(?=\d)", "", text.casefold())
