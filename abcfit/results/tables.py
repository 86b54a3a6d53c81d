"""Tables that read back exactly: as typed columns, and as CSV that runs no formula."""

import csv
import hashlib
import io
import json
from collections.abc import Callable, Mapping
from typing import Any, TypedDict

import numpy as np
import pandas as pd

from abcfit.datasets.io.formulas import escape, unescape

_TYPE_OF_KIND = {"b": "boolean", "i": "integer", "u": "integer", "f": "number"}
_DTYPES = {"boolean": bool, "integer": np.int64, "number": np.float64, "text": str}


class Schema(TypedDict):
    """What CSV cannot say about itself: whether 007 is text, and whether rows are missing."""

    rows: int
    columns: dict[str, str]


def schema_of(table: pd.DataFrame) -> Schema:
    types = {name: _TYPE_OF_KIND.get(dtype.kind, "text") for name, dtype in table.dtypes.items()}
    return {"rows": len(table), "columns": types}


def to_columns(table: pd.DataFrame) -> dict[str, tuple[str, np.ndarray]]:
    """Only what a file keeps: each column's type and values, with no index and no missing text."""
    table = table.infer_objects()
    columns = {}
    for name, kind in schema_of(table)["columns"].items():
        text = {"dtype": object, "na_value": ""} if kind == "text" else {}
        columns[name] = kind, table[name].to_numpy(**text)
    return columns


def from_columns(columns: Mapping[str, tuple[str, Any]]) -> pd.DataFrame:
    return pd.DataFrame(
        {name: pd.Series(values, dtype=_DTYPES[kind]) for name, (kind, values) in columns.items()}
    )


def normalised(table: pd.DataFrame) -> pd.DataFrame:
    return from_columns(to_columns(table))


def to_csv(table: pd.DataFrame) -> bytes:
    types = schema_of(table)["columns"]
    escaped = table.copy()
    for name in (name for name in types if types[name] == "text"):
        escaped[name] = table[name].map(lambda cell: escape(str(cell)), na_action="ignore")
    # With CRLF line ends (RFC 4180), text that holds either character is quoted.
    return escaped.rename(columns=escape).to_csv(index=False, lineterminator="\r\n").encode()


def digest_of(table: pd.DataFrame) -> str:
    """Of the values, so a program may write the same ones in its own way."""
    return hashlib.sha256(json.dumps(table.to_dict("list")).encode()).hexdigest()


def rows_to_csv(rows: list[list[str]]) -> bytes:
    """For people, not for reading back. Without a byte order mark, Excel would garble a ≤."""
    text = io.StringIO(newline="")
    csv.writer(text).writerows(map(escape, row) for row in rows)
    return text.getvalue().encode("utf-8-sig", errors="replace")


def from_csv(content: bytes, schema: Schema) -> pd.DataFrame:
    """Raises ValueError if the content does not match the schema."""
    header, *rows = csv.reader(io.StringIO(content.decode("utf-8-sig"), newline=""))
    types = schema["columns"]
    if [unescape(name) for name in header] != list(types):
        raise ValueError(f"its columns should be {', '.join(types)}")
    if len(rows) != schema["rows"]:
        raise ValueError(f"it has {len(rows)} rows and should have {schema['rows']}")
    if not content.endswith(b"\n") or any(len(row) != len(types) for row in rows):
        raise ValueError("a row is incomplete")
    return from_columns(
        {
            name: (kind, [_PARSERS[kind](row[position]) for row in rows])
            for position, (name, kind) in enumerate(types.items())
        }
    )


def _parse_boolean(text: str) -> bool:
    if text.lower() not in ("true", "false"):
        raise ValueError(f"{text!r} should be True or False")
    return text.lower() == "true"


_PARSERS: dict[str, Callable[[str], Any]] = {
    "boolean": _parse_boolean,
    "integer": int,
    "number": lambda text: float(text or "nan"),
    "text": unescape,
}
