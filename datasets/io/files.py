"""Finding data files, and reading their bytes."""

import bz2
import gzip
import lzma
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from abcfit.datasets.errors import DataError
from abcfit.datasets.parse.cells import counting_key
from abcfit.messages import counted

from .limits import LIMITS, require_within

_FORMATS = {
    **dict.fromkeys((".xlsx", ".xlsm", ".xlsb", ".xls", ".ods"), "workbook"),
    **dict.fromkeys((".sav", ".zsav"), "SPSS"),
    **dict.fromkeys((".rds", ".rda", ".rdata"), "R"),
    ".parquet": "Parquet",
    ".mat": "MATLAB",
}
# A folder gives the first of these kinds that it holds. Beside text files, a workbook is usually
# a copy of one, or a list of participants; and beside either, the last kinds hold settings.
_FOLDER_KINDS = (
    {".csv", ".tsv"},
    _FORMATS.keys() - {".mat"},
    {".mat"},
    {".dat"},
    {".json", ".jsonl"},
)
_OTHER_FORMATS = (
    *(".numbers", ".dta", ".jasp", ".omv", ".feather", ".pkl", ".psydat", ".edat2"),
    *(".edat3", ".zip"),
)
# By a file's first bytes, since R compresses without saying so in the name.
_UNPACKERS: dict[bytes, Callable[..., Any]] = {
    b"\x1f\x8b\x08": gzip.open,
    b"BZh": bz2.open,
    b"\xfd7z": lzma.open,
}
SAVE_AS_CSV = "Save the table as CSV in UTF-8, with one row a trial."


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
        kinds = ([e for e in entries if file_suffix(e) in kind] for kind in _FOLDER_KINDS)
        tables: list[Path] = next(filter(None, kinds), [])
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


def file_suffix(path: Path) -> str:
    return _unzipped(path).suffix.lower()


def file_format(path: Path) -> str:
    """Refuses a file that is absent, too large or of a format that is not read."""
    suffix = file_suffix(path)
    if suffix in _OTHER_FORMATS or (suffix in _FORMATS and path != _unzipped(path)):
        ending = suffix if path == _unzipped(path) else f"{suffix}.gz"
        raise DataError(f"{path.name}: abcfit does not read {ending} files. {SAVE_AS_CSV}")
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


def _unzipped(path: Path) -> Path:
    return path.with_suffix("") if path.suffix.lower() == ".gz" else path
