"""From a text file to its rows of cells."""

import csv
import io
import re
from collections.abc import Collection
from itertools import islice
from pathlib import Path

import chardet

from abcfit.datasets.errors import DataError

from .files import SAVE_AS_CSV, explaining_read_errors, read_bytes
from .limits import require_within

# A table has too few words to tell one legacy code page from another, so only one is offered.
_ENCODINGS = ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252"]
# Of two that split the rows equally well, the later is likelier to be part of a cell.
_DELIMITERS = "\t;,| "
_SAMPLED_LINES = 200
_EPRIME_LOG = "*** Header Start ***"


def read_text(path: Path) -> str:
    content = read_bytes(path)
    require_within("rows", max(map(content.count, (b"\n", b"\r"))) - 1, path.name)
    encoding = chardet.detect(
        content,
        max_bytes=len(content) + 1,
        include_encodings=_ENCODINGS,
        no_match_encoding=None,
        prefer_superset=True,
    )["encoding"]
    with explaining_read_errors(path):
        if encoding is None or "\0" in (text := content.decode(encoding)):
            raise DataError(f"{path.name} is not text in a known encoding. {SAVE_AS_CSV}")
    return text


def split_rows(text: str, wanted: Collection[str], source: str) -> list[list[str]]:
    """Every row that a spreadsheet would show, empty ones included."""
    if text.startswith(_EPRIME_LOG):
        raise DataError(
            f"{source} is E-Prime's log of a run, not a table. Open the run's .edat file in "
            "E-DataAid, and export it as tab-delimited text."
        )
    delimiter = _delimiter(text, wanted, source)
    if delimiter == " ":
        # Padding is no cell: at the end of a row, it would hide that a value is absent.
        text = "\n".join(re.sub(" +", " ", line).strip() for line in _lines(text))
    require_within("cells", text.count(delimiter), source)
    rows: list[list[str]] = []
    # One cell of an online study can hold a whole mouse trajectory.
    usual_limit = csv.field_size_limit(len(text))
    try:
        rows.extend(
            csv.reader(_lines(text), delimiter=delimiter, skipinitialspace=True, strict=True)
        )
    except csv.Error as error:
        raise DataError(
            f"{source}, row {len(rows) + 1}: the row cannot be split into cells ({error}). "
            "Look for a stray quotation mark."
        ) from error
    finally:
        csv.field_size_limit(usual_limit)
    return rows


def _lines(text: str) -> io.StringIO:
    return io.StringIO(text, newline=None)


def _delimiter(text: str, wanted: Collection[str], source: str) -> str:
    sample = _sample(text, wanted)
    if not sample:
        return ","  # A table of one column.
    sniffer = csv.Sniffer()
    sniffer.preferred = list(_DELIMITERS)
    try:
        return sniffer.sniff(sample, _DELIMITERS).delimiter
    except csv.Error as error:
        raise DataError(
            f"{source}: no comma, semicolon, tab or space splits its rows into equally many "
            f"cells. {SAVE_AS_CSV}"
        ) from error


def _sample(text: str, wanted: Collection[str]) -> str:
    """The header and the first rows, without what says nothing about the delimiter.

    That is a title, a footer, padding, a comment sign, and all that quotation marks enclose.
    """
    lines = [re.sub(" +", " ", line).strip("# \n") for line in islice(_lines(text), _SAMPLED_LINES)]
    lines = [line for line in lines if line.strip(f'{_DELIMITERS}"')]

    def likeness(line: str) -> tuple[int, bool]:
        words = set(re.split(f'[{_DELIMITERS}"]', line.casefold()))
        return len(words.intersection(wanted)), bool(set(line) & set(_DELIMITERS.strip(" ")))

    start = lines.index(max(lines, key=likeness)) if lines else 0
    header, *rows = re.sub(r'"[^"]*"|["\']', "_", "\n".join(lines[start:])).split("\n")
    rows = [row for row in rows[:-1] or rows if set(row) & set(_DELIMITERS)]
    return "\n".join([header, *rows]) if rows and set(header) & set(_DELIMITERS) else ""
