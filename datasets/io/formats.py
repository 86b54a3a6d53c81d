"""From a file of any known format to its sheets of trials."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from abcfit.datasets.errors import DataError
from abcfit.datasets.parse.cells import cell_text
from abcfit.datasets.parse.roles import NUMERIC_ROLES, wanted_columns
from abcfit.messages import option, quoted

from .files import file_format, file_name, file_stem, read_rows
from .frames import read_parquet, read_r, read_spss
from .sheets import Sheet, roles_in_header, sheet_from_frame, sheet_from_rows
from .workbooks import read_workbook


def sheets_from_file(path: Path, columns: Mapping[str, str], chosen: Sequence[str]) -> list[Sheet]:
    """`columns` are the user's roles, and `chosen` the workbook's sheets or R's objects to read."""
    kind, name, stem = file_format(path), file_name(path), file_stem(path)
    wanted = wanted_columns(columns)
    if kind == "text":
        return [sheet_from_rows(read_rows(path), wanted, name, stem)]
    if kind == "Parquet":
        return [sheet_from_frame(read_parquet(path), wanted, name, stem)]
    if kind == "SPSS":
        stimulus = cell_text(columns.get("stimulus", "stimulus")).casefold()
        frame, notes = read_spss(path, wanted_columns(columns, NUMERIC_ROLES), stimulus)
        return [replace(sheet_from_frame(frame, wanted, name, stem), notes=tuple(notes))]

    if kind == "workbook":
        noun, tables = "sheet", read_workbook(path)
        roles = {part: roles_in_header(rows, wanted) for part, rows in tables.items()}
    else:
        noun, tables = "data frame", read_r(path)
        roles = {part: roles_in_header([list(frame)], wanted) for part, frame in tables.items()}
    parts = _parts_to_read(roles, chosen, noun, name)
    build = sheet_from_rows if kind == "workbook" else sheet_from_frame
    sheets = [
        build(
            tables[part],
            wanted,
            f"{name}, {noun} '{part}'" if len(tables) > 1 else name,
            part if len(parts) > 1 else stem,
        )
        for part in parts
    ]
    if not chosen and (others := [part for part in tables if part not in parts]):
        note = f"{name}: read the {noun} '{parts[0]}', and passed over {quoted(others)}."
        return [replace(sheets[0], notes=(note, *sheets[0].notes))]
    return sheets


def _parts_to_read(
    roles: Mapping[str, int], chosen: Sequence[str], noun: str, source: str
) -> list[str]:
    """`roles` counts the columns of each part that have a role."""
    if not roles:
        raise DataError(f"{source} holds no {noun} with data. It needs one, with a row a trial.")
    if unknown := [part for part in chosen if part not in roles]:
        raise DataError(
            f"{source} has no {noun} {quoted(unknown)} with data. "
            f"Use {option('sheet', 'NAME')} with one of {quoted(roles, most=20)}."
        )
    # A list of participants or a codebook names at most one role in a row.
    likely = [part for part, count in roles.items() if count > 1] or list(roles)
    if not chosen and len(likely) > 1:
        raise DataError(
            f"In {source}, the trials could be in any {noun} of {quoted(likely, most=20)}. "
            f"Choose with {option('sheet', 'NAME')}, or join several with "
            f"{option('sheet', *likely[:2])}."
        )
    return list(chosen) or likely
