"""One source of trials, a file or a DataFrame, as named columns whose rows know their place."""

import math
from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass

import pandas as pd

from abcfit.datasets.errors import DataError
from abcfit.datasets.parse.cells import cell_text, is_missing, to_number
from abcfit.messages import counted

from .limits import require_readable_shape

_HEADER_SEARCH_ROWS = 50
_GORILLA_FOOTER = ["END OF FILE"]
_QUALTRICS_IDS = '{"ImportId":'


@dataclass(frozen=True, eq=False)
class Sheet:
    name: str
    default_participant: str
    cells: pd.DataFrame
    places: list[str]
    notes: tuple[str, ...] = ()


def sheet_from_rows(
    shown: Sequence[list[str]], wanted: Collection[str], name: str, participant: str
) -> Sheet:
    """`wanted` holds the case-folded names of the columns that may be given a role."""
    rows = {
        number: row
        for number, row in enumerate(shown, start=1)
        if not all(is_missing(cell.strip()) for cell in row) and row != _GORILLA_FOOTER
    }
    if not rows:
        raise DataError(f"{name} is empty. It needs a header row, then one row a trial.")
    header_number = _header_number(rows, wanted)
    body = {number: row for number, row in rows.items() if number > header_number}
    header = _without_comment_sign(rows[header_number], body.values(), wanted)
    if not roles_in_header([header], wanted) and _holds_values(header):
        raise DataError(
            f"{name}, row {header_number}: the table starts with values, not with a header. "
            "Put a row above it that names every column, such as stimulus, response and rt."
        )
    notes = []
    if skipped := len(rows) - len(body) - 1:
        notes.append(f"{name}: skipped {counted(skipped, 'row')} above the header.")
    if any(cell.startswith(_QUALTRICS_IDS) for cell in body.get(header_number + 2, [])):
        body = {number: row for number, row in body.items() if number > header_number + 2}
        notes.append(f"{name}: skipped the two further header rows of a Qualtrics export.")
    if not body:
        raise DataError(f"{name} has no rows below its header. It needs one row a trial.")
    width = _width(header)
    require_readable_shape(len(body), width, name)
    if all(len(row) == len(header) + 1 for row in body.values()) and any(
        row[-1].strip() for row in body.values()
    ):
        raise DataError(
            f"{name}: every row has one cell more than the header. If the first holds R's row "
            "names, save the table with row.names = FALSE. If a decimal comma splits a number, "
            "save it with decimal points."
        )
    for number, row in body.items():
        if fault := _row_fault(row, header, width):
            raise DataError(f"{name}, row {number}: {fault}")
    cells = pd.DataFrame(
        [row[:width] for row in body.values()],
        columns=_column_names(header[:width], wanted, name),
    )
    places = [f"{name}, row {number}" for number in body]
    return Sheet(name, participant, cells, places, tuple(notes))


def sheet_from_frame(
    frame: pd.DataFrame, wanted: Collection[str], file: str = "", participant: str = "1"
) -> Sheet:
    """The rows of a `file` count from 1, as SPSS and R show them."""
    name = file or "the DataFrame"
    require_readable_shape(len(frame), len(frame.columns), name)
    # A named index often holds the participant.
    levels = [level for level in frame.index.names if level is not None and level not in frame]
    cells = frame.reset_index(levels) if levels else frame
    filled = cells.notna().any(axis=1).to_numpy()
    if not filled.any():
        raise DataError(f"{file or 'The DataFrame'} is empty. It needs one row a trial.")
    cells = cells[filled].set_axis(_column_names(list(cells.columns), wanted, name), axis=1)
    for column, kind in cells.dtypes.items():
        # Widened as it is, a single-precision 0.1 would be above 0.1.
        if pd.api.types.is_float_dtype(kind) and getattr(kind, "itemsize", 8) < 8:
            narrow = cells[column].to_numpy(f"f{kind.itemsize}", na_value=math.nan)
            cells[column] = narrow.astype(str).astype(float)
    if file:
        places = [f"{file}, row {position + 1}" for position in filled.nonzero()[0]]
    else:
        places = [f"DataFrame, index {label}" for label in frame.index[filled]]
    return Sheet(name, participant, cells, places)


def roles_in_header(rows: Sequence[Sequence[object]], wanted: Collection[str]) -> int:
    """How many wanted columns the likeliest header names."""
    return max(
        len({cell_text(cell).casefold() for cell in row}.intersection(wanted))
        for row in rows[:_HEADER_SEARCH_ROWS]
    )


def _header_number(rows: dict[int, list[str]], wanted: Collection[str]) -> int:
    """The first row that names the most wanted columns; a title above it is narrower."""

    def likeness(number: int) -> tuple[int, int]:
        return roles_in_header([rows[number]], wanted), _width(rows[number])

    return max(list(rows)[:_HEADER_SEARCH_ROWS], key=likeness)


def _without_comment_sign(
    header: list[str], body: Collection[list[str]], wanted: Collection[str]
) -> list[str]:
    """NumPy and fast-dm have the header in a comment. A column may also be named # or # trials."""
    first, *others = header
    if first == "#" and all(len(row) < len(header) for row in body):
        names = others
    elif first.startswith("#") and first.casefold() not in wanted:
        bare = first.lstrip("# ")
        names = [bare if bare.casefold() in wanted else first, *others]
    else:
        return header
    if "RESPONSE" in names and "time" not in wanted and "rt" not in map(str.casefold, names):
        return ["rt" if name == "TIME" else name for name in names]  # as fast-dm names them
    return names


def _holds_values(row: list[str]) -> bool:
    numbers = pd.Series([to_number(cell.strip()) for cell in row if cell.strip()])
    return numbers.notna().all() or (numbers % 1 > 0).any()


def _width(row: list[str]) -> int:
    """The number of cells, without empty ones at the end."""
    return max(position for position, cell in enumerate(row, start=1) if cell.strip())


def _row_fault(row: list[str], header: list[str], width: int) -> str | None:
    if len(row) < width or "".join(row[width:]).strip():
        return (
            f"the row has {counted(len(row), 'cell')} and the header {width}, so values may be "
            "in the wrong columns. Correct the row, with NA for an empty cell, or delete it if it "
            "is no trial."
        )
    if row[:width] == header[:width]:
        return "the header appears again. Delete this row, or give the joined files one by one."
    return None


def _column_names(header: Sequence[object], wanted: Collection[str], source: str) -> list[str]:
    """Tidy and distinct names. A repeated name matters only if the column is to be used."""
    names = [cell_text(cell) for cell in header]
    counts = Counter(names)
    for name in names:
        if counts[name] > 1 and name.casefold() in wanted:
            raise DataError(f"There are {counts[name]} columns '{name}' in {source}. Rename one.")
    return [
        name if name and counts[name] == 1 else f"{name} (column {position})".strip()
        for position, name in enumerate(names, start=1)
    ]
