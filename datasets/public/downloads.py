"""Getting a public data set: from the folder ABCFIT_DATA, or else from its origin, via a cache."""

import os
import zlib
from pathlib import Path

import pandas as pd

from abcfit.datasets.errors import DataError
from abcfit.datasets.io.sheets import Sheet

from .sources import PublicData, from_csv

HOST = "https://raw.githubusercontent.com"


def sheet_from_public(data: PublicData) -> Sheet:
    cells = _load(data).reset_index(drop=True)
    # Numbered as in a CSV file, whose first row is the header.
    places = [f"{data.name}, row {number}" for number in range(2, len(cells) + 2)]
    return Sheet(data.name, data.name, cells, places)


def _load(data: PublicData) -> pd.DataFrame:
    if setting := os.environ.get("ABCFIT_DATA"):
        folder = Path(setting).expanduser()
        if (table := folder / f"{data.stem}.csv.gz").is_file():
            return _read_table(table)
        if all((folder / file).is_file() for file in data.checksums):
            return data.parse([_verified(data, file, folder) for file in data.checksums])
    return data.parse([_fetched(data, file) for file in data.checksums])


def _read_table(path: Path) -> pd.DataFrame:
    try:
        return from_csv([path])
    except (OSError, EOFError, ValueError, zlib.error) as error:
        raise DataError(f"Cannot read {path}: {error}. Replace or remove the file.") from error


def _verified(data: PublicData, file: str, folder: Path) -> Path:
    import pooch  # Slow to import, and seldom needed.

    path = folder / file
    if pooch.file_hash(str(path)) != data.checksums[file]:
        raise DataError(
            f"{path} is not the published file: its checksum differs. "
            f"Replace it with an unchanged copy of {_url(data, file)}"
        )
    return path


def _fetched(data: PublicData, file: str) -> Path:
    import pooch

    cached = pooch.os_cache("abcfit") / file
    try:
        pooch.retrieve(_url(data, file), data.checksums[file], cached.name, cached.parent)
    except OSError as error:
        raise DataError(
            f"Cannot download {data.name} into {cached.parent} ({type(error).__name__}). "
            f"Check the network and that folder. {_manual_steps(data)}"
        ) from error
    except ValueError as error:
        raise DataError(
            f"The download of {file} has the wrong checksum, and was discarded. "
            f"Try again. {_manual_steps(data)}"
        ) from error
    return cached


def _url(data: PublicData, file: str) -> str:
    return f"{HOST}/{data.origin}/{Path(file).name}"


def _manual_steps(data: PublicData) -> str:
    files = "".join(f"\n  {file} from {_url(data, file)}" for file in data.checksums)
    current = f" (now {folder})" if (folder := os.environ.get("ABCFIT_DATA")) else ""
    return (
        "Or save these files in a folder, under these names, and set the environment variable "
        f"ABCFIT_DATA{current} to it:{files}"
    )
