"""Finding data files, and splitting their text into rows of cells."""

import bz2
import csv
import gzip
import io
import lzma
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from itertools import islice
from pathlib import Path
from typing import Any

import charset_normalizer

from abcfit.datasets.errors import DataError
from abcfit.datasets.parse.cells import counting_key
from abcfit.messages import counted

from .limits import LIMITS, require_within

_TEXT_SUFFIXES = (".csv", ".tsv")
_FORMATS = {
    **dict.fromkeys((".xlsx", ".xlsm", ".xlsb", ".xls", ".ods"), "workbook"),
    **dict.fromkeys((".sav", ".zsav"), "SPSS"),
    **dict.fromkeys((".rds", ".rda", ".rdata"), "R"),
    ".parquet": "Parquet",
}
_OTHER_FORMATS = (
    *(".numbers", ".dta", ".jasp", ".omv", ".mat", ".feather", ".pkl", ".psydat", ".edat2"),
    *(".edat3", ".json", ".jsonl", ".zip"),
)
# By a file's first bytes, since R compresses without saying so in the name.
_UNPACKERS: dict[bytes, Callable[..., Any]] = {
    b"\x1f\x8b\x08": gzip.open,
    b"BZh": bz2.open,
    b"\xfd7z": lzma.open,
}
# A table has too few words to tell one legacy code page from another, so only one is offered.
_ENCODINGS = ["utf_8", "utf_16", "utf_16_le", "utf_16_be", "utf_32", "cp1252"]
_DELIMITERS = ",;\t|"
_SAVE_AS_CSV = "Save the table as CSV in UTF-8, with one row a trial."


def list_files(paths: Sequence[Path]) -> tuple[list[Path], list[str]]:
    """The files, with each folder replaced by its tables, and notes on what was passed over."""
    files, notes = [], []
    for path in paths:
        if not path.is_dir():
            files.append(path)
            continue
        if is_saved_result(path):
            raise DataError(
                f"The folder {path} holds a saved result, not trials. Name the data file itself."
            )
        # Hidden files and Excel's lock files are not the user's.
        entries = [e for e in path.iterdir() if not e.name.startswith((".", "~$"))]
        tables = [e for e in entries if _unzipped(e).suffix.lower() in _TEXT_SUFFIXES]
        # Beside text files, a workbook is usually a copy of one, or a list of participants.
        tables = tables or [e for e in entries if e.suffix.lower() in _FORMATS]
        if not tables:
            raise DataError(
                f"The folder {path} holds no .csv or .tsv file, nor any of a format that abcfit "
                "reads. Name the data files themselves."
            )
        # Notes are saved and shared, and a name such as a consent form's can identify a person.
        if others := len(entries) - len(tables):
            notes.append(
                f"Passed over {counted(others, 'other item')} in the folder, and read "
                f"{counted(len(tables), 'table')}. To read another file, name it."
            )
        files += sorted(tables, key=lambda table: (counting_key(table.name), table.name))
    if not files:
        raise DataError("No data file was given. Name a file or a folder.")
    return files, notes


def is_saved_result(path: Path) -> bool:
    return (path / "run.json").exists() and (path / "report.html").exists()


def file_name(path: Path) -> str:
    """A name on disk need not be valid Unicode, but a table's text must be."""
    return path.name.encode(errors="replace").decode()


def file_stem(path: Path) -> str:
    return _unzipped(Path(file_name(path))).stem


def file_format(path: Path) -> str:
    """Refuses a file that is absent, too large or of a format that is not read."""
    suffix = _unzipped(path).suffix.lower()
    if suffix in _OTHER_FORMATS or (suffix in _FORMATS and path != _unzipped(path)):
        ending = suffix if path == _unzipped(path) else f"{suffix}.gz"
        raise DataError(f"{path.name}: abcfit does not read {ending} files. {_SAVE_AS_CSV}")
    with explaining_read_errors(path):
        require_within("bytes", path.stat().st_size, path.name)
    return _FORMATS.get(suffix, "text")


@contextmanager
def explaining_read_errors(path: Path) -> Iterator[None]:
    try:
        yield
    except DataError:
        raise
    except FileNotFoundError as error:
        raise DataError(f"Cannot read {path}: there is no such file. Check the name.") from error
    except Exception as error:  # On a damaged file, each library fails in ways of its own.
        reason = str(getattr(error, "strerror", None) or error).rstrip(". ") or "it is damaged"
        raise DataError(
            f"Cannot read {path}: {reason}. Check that the file is whole, has no password "
            "and is of the format that its ending says."
        ) from error


def read_bytes(path: Path) -> bytes:
    """The content, unpacked only as far as the limit."""
    with explaining_read_errors(path), path.open("rb") as packed:
        unpack = _UNPACKERS.get(packed.peek(3)[:3])
        content: bytes = (unpack(packed) if unpack else packed).read(LIMITS["bytes"] + 1)
    require_within("bytes", len(content), f"{path.name}, unpacked")
    return content


def read_rows(path: Path) -> list[list[str]]:
    """Every row that a spreadsheet would show, empty ones included."""
    text = _read_text(path)
    delimiter = _delimiter(text, path)
    require_within("cells", text.count(delimiter), path.name)
    rows: list[list[str]] = []
    # One cell of an online study can hold a whole mouse trajectory.
    usual_limit = csv.field_size_limit(len(text))
    try:
        reader = csv.reader(
            io.StringIO(text, newline=None),
            delimiter=delimiter,
            skipinitialspace=True,
            strict=True,
        )
        rows.extend(reader)
    except csv.Error as error:
        raise DataError(
            f"{path.name}, row {len(rows) + 1}: the row cannot be split into cells ({error}). "
            "Look for a stray quotation mark."
        ) from error
    finally:
        csv.field_size_limit(usual_limit)
    return rows


def _unzipped(path: Path) -> Path:
    return path.with_suffix("") if path.suffix.lower() == ".gz" else path


def _read_text(path: Path) -> str:
    content = read_bytes(path)
    require_within("rows", max(map(content.count, (b"\n", b"\r"))) - 1, path.name)
    decoded = charset_normalizer.from_bytes(content, cp_isolation=_ENCODINGS).best()
    if decoded is None or "\0" in str(decoded):
        raise DataError(f"{path.name} is not text in a known encoding. {_SAVE_AS_CSV}")
    return str(decoded)


def _delimiter(text: str, path: Path) -> str:
    # Titles and empty lines say nothing about the delimiter.
    first = islice(io.StringIO(text, newline=None), 200)
    filled = (line.rstrip("\n") for line in first if line.strip(f'{_DELIMITERS}" \n'))
    lines = [line for line in filled if set(line) & set(_DELIMITERS)]
    if not lines:
        return ","  # A table of one column.
    try:
        return csv.Sniffer().sniff("\n".join(lines), _DELIMITERS).delimiter
    except csv.Error as error:
        raise DataError(
            f"{path.name}: no comma, semicolon or tab splits its rows into equally many cells. "
            f"{_SAVE_AS_CSV}"
        ) from error
