"""From a file of any known format to its sheets of trials."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from abcfit.datasets.errors import DataError
from abcfit.datasets.parse.roles import wanted_columns
from abcfit.messages import option, quoted

from .files import file_format, file_name, file_stem, file_suffix
from .frames import Frame, read_parquet, read_spss
from .nested import read_json, read_matlab
from .r import read_r
from .sheets import Sheet, sheet_from_rows
from .text import read_text, split_rows
from .workbooks import Worksheet, read_workbook

_Parts = Mapping[str, Frame | Worksheet]
_READERS: dict[str, tuple[str, Callable[[Path], _Parts]]] = {
    "workbook": ("sheet", read_workbook),
    "R": ("data frame", read_r),
    "MATLAB": ("table", read_matlab),
    "Parquet": ("table", read_parquet),
    "SPSS": ("table", read_spss),
}
# Servers of online studies save JSON under any ending.
_JSON_START = re.compile(r'[\s\[]*\{\s*"')


def sheets_from_file(
    path: Path, columns: Mapping[str, str], chosen: Sequence[str], of_people: bool = False
) -> list[Sheet]:
    """`columns` are the user's roles, and `chosen` the parts to read of a file that has several.

    A table `of_people` has a row for each participant, and not for each trial.
    """
    kind, name, stem = file_format(path), file_name(path), file_stem(path)
    if kind in _READERS:
        noun, reader = _READERS[kind]
        parts = reader(path)
    elif _JSON_START.match(text := read_text(path)) or file_suffix(path) in (".json", ".jsonl"):
        noun, parts = "table", read_json(text, path)
    else:
        wanted = wanted_columns(columns)
        return [sheet_from_rows(split_rows(text, wanted, name), wanted, name, stem)]

    if kind in ("Parquet", "SPSS"):
        chosen = ()
    if of_people:
        names = [_list_of_people(parts, columns, noun, name)]
    else:
        names = _parts_to_read(parts, columns, chosen, noun, name)
    sheets = [
        parts[part].sheet(
            columns,
            f"{name}, {noun} '{part}'" if len(parts) > 1 else name,
            part if len(names) > 1 else stem,
        )
        for part in names
    ]
    if not chosen and (others := [part for part in parts if part not in names]):
        note = f"{name}: read the {noun} '{names[0]}', and passed over {quoted(others)}."
        note += _hidden_among(parts)
        return [replace(sheets[0], notes=(note, *sheets[0].notes))]
    return sheets


def _parts_to_read(
    parts: _Parts, columns: Mapping[str, str], chosen: Sequence[str], noun: str, source: str
) -> list[str]:
    if not parts:
        raise DataError(f"{source} holds no {noun} with data. It needs one, with a row a trial.")
    if unknown := [part for part in chosen if part not in parts]:
        raise DataError(
            f"{source} has no {noun} {quoted(unknown)} with data. "
            f"Use {option('sheet', 'NAME')} with one of {quoted(parts, most=20)}."
        )
    # A list of participants or a codebook names at most one role in a row.
    likely = [name for name, part in parts.items() if part.roles(columns) > 1] or list(parts)
    # A hidden sheet is often an old version, and the visible one may only lack its roles.
    if len(likely) == 1 and parts[likely[0]].hidden:
        likely = list(parts)
    if not chosen and len(likely) > 1:
        raise DataError(
            f"In {source}, the trials could be in any {noun} of {quoted(likely, most=20)}."
            f"{_hidden_among(parts)} Choose with {option('sheet', 'NAME')}, or join several with "
            f"{option('sheet', *likely[:2])}."
        )
    return list(chosen) or likely


def _list_of_people(parts: _Parts, columns: Mapping[str, str], noun: str, source: str) -> str:
    """Beside the trials in one file, it is the part that names no role but the participant."""
    likely = [name for name, part in parts.items() if not part.hidden]
    if len(likely) > 1:
        likely = [name for name in likely if parts[name].roles(columns) == 1]
    if len(likely) != 1:
        raise DataError(
            f"In {source}, no one {noun} is plainly the covariates. Save the one with a row for "
            "each participant as a file of its own."
        )
    return likely[0]


def _hidden_among(parts: _Parts) -> str:
    hidden = [name for name, part in parts.items() if part.hidden]
    return f" The workbook hides {quoted(hidden)}." if hidden else ""
