"""Tables that read back exactly: as typed columns, and as CSV that runs no formula."""

import csv
import hashlib
import io
import json
from collections.abc import Callable, Iterator, Mapping
from typing import Any, TypedDict

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from abcfit.datasets.io.formulas import escape, unescape

_TYPE_OF_KIND = {"b": "boolean", "i": "integer", "u": "integer", "f": "number"}
_DTYPES: dict[str, Any] = {"boolean": bool, "integer": "<i8", "number": "<f8", "text": str}
_ROWS_AT_ONCE, _BYTES_AT_ONCE = 2**16, 2**24
_LINE_END = "\r\n"  # as in RFC 4180, so that text with either character is quoted


class Schema(TypedDict):
    """What CSV cannot say about itself: whether 007 is text, and whether rows are missing."""

    rows: int
    columns: dict[str, str]


def schema_of(table: pd.DataFrame) -> Schema:
    types = {name: _TYPE_OF_KIND.get(dtype.kind, "text") for name, dtype in table.dtypes.items()}
    return {"rows": len(table), "columns": types}


def _typed(table: pd.DataFrame) -> Iterator[tuple[str, str, Any]]:
    """Only what a file keeps: each column's name, type and values, with no missing text."""
    for name, column in table.infer_objects().items():
        kind = _TYPE_OF_KIND.get(column.dtype.kind, "text")
        if kind != "text":
            yield name, kind, column.to_numpy(_DTYPES[kind])
        elif column.hasnans:
            yield name, kind, column.to_numpy(object, na_value="")
        else:  # in one piece, or every selection of rows would first join the parts again
            yield name, kind, column.array.take(np.arange(len(column)))


def normalised(table: pd.DataFrame) -> pd.DataFrame:
    return pd.DataFrame({name: _column(kind, values) for name, kind, values in _typed(table)})


def to_columns(table: pd.DataFrame) -> dict[str, tuple[str, Any]]:
    """For JSON. Numbers go as their bytes, since writing a million in decimal takes a second."""
    return {
        name: (kind, values.tobytes().hex() if kind == "number" else np.asarray(values).tolist())
        for name, kind, values in _typed(table)
    }


def from_columns(columns: Mapping[str, tuple[str, Any]]) -> pd.DataFrame:
    return pd.DataFrame({name: _column(*entry) for name, entry in columns.items()})


def _column(kind: str, values: Any) -> Any:
    if isinstance(values, str):
        return np.frombuffer(bytes.fromhex(values), _DTYPES[kind])
    return pd.Series(values, dtype=str) if kind == "text" else np.asarray(values, _DTYPES[kind])


def to_csv(table: pd.DataFrame) -> bytes:
    """Arrow formats the numbers, ten times as fast as pandas. Its own writer quotes all text."""
    kinds, content = schema_of(table)["columns"], io.BytesIO()
    content.write((",".join(map(_cell, table.columns)) + _LINE_END).encode())
    for start in range(0, len(table), _ROWS_AT_ONCE):
        rows = table.iloc[start : start + _ROWS_AT_ONCE]
        cells = [_cells(rows[name], kind) for name, kind in kinds.items()]
        lines = pc.binary_join_element_wise(*cells, ",", null_handling="replace")
        content.write((_LINE_END.join(lines.to_pylist()) + _LINE_END).encode())
    return content.getvalue()


def _cells(column: pd.Series, kind: str) -> pa.Array:
    if kind == "number":
        texts = pa.array(column.to_numpy(), from_pandas=True).cast(pa.string())
        # With a point, other programs also take a column of whole numbers for real ones.
        is_whole = pc.ascii_is_decimal(pc.ascii_ltrim(texts, "-"))
        return pc.if_else(is_whole, pc.binary_join_element_wise(texts, ".0", ""), texts)
    codes, distinct = pd.factorize(column)
    return pa.array(map(_cell, distinct), pa.string()).take(pa.array(codes, mask=codes < 0))


def _cell(value: Any) -> str:
    text = escape(str(value))
    return '"' + text.replace('"', '""') + '"' if set(text) & set('",\r\n') else text


def digest_of(table: pd.DataFrame) -> str:
    """Of the values, so a program may write the same ones in its own way."""
    digest = hashlib.sha256()
    for name, kind in schema_of(table)["columns"].items():
        if kind == "number":  # a NaN has many forms, and a zero has two
            values, labels = np.where(table[name].isna(), np.nan, table[name] + 0.0), pd.Index([])
        else:
            values, labels = pd.factorize(table[name])
        digest.update(json.dumps([name, labels.tolist()]).encode())
        digest.update(values.astype(_DTYPES["number"]).data)
    return digest.hexdigest()


def rows_to_csv(rows: list[list[str]]) -> bytes:
    """For people, not for reading back. Without a byte order mark, Excel would garble a ≤."""
    text = io.StringIO(newline="")
    csv.writer(text).writerows(map(escape, row) for row in rows)
    return text.getvalue().encode("utf-8-sig", errors="replace")


def from_csv(content: bytes, schema: Schema) -> pd.DataFrame:
    """Raises ValueError if the content does not match the schema."""
    kinds = schema["columns"]
    header = next(csv.reader(io.TextIOWrapper(io.BytesIO(content), "utf-8-sig", newline="")), [])
    if [unescape(name) for name in header] != list(kinds):
        raise ValueError(f"its columns should be {', '.join(kinds)}")
    if not content.endswith(b"\n"):
        raise ValueError("a row is incomplete")
    cells = pyarrow.csv.read_csv(
        pa.BufferReader(content),
        pyarrow.csv.ReadOptions(use_threads=False, block_size=_BYTES_AT_ONCE, column_names=kinds),
        pyarrow.csv.ParseOptions(newlines_in_values=True),
        pyarrow.csv.ConvertOptions(column_types=dict.fromkeys(kinds, pa.string())),
    )[1:]
    if len(cells) != schema["rows"]:
        raise ValueError(f"it has {len(cells)} rows and should have {schema['rows']}")
    return pd.DataFrame({name: _parsed(cells[name], kind) for name, kind in kinds.items()})


def _parsed(cells: pa.ChunkedArray, kind: str) -> pd.Series:
    if kind == "number":
        return pc.if_else(pc.equal(cells, ""), None, cells).cast(pa.float64()).to_pandas()
    coded = cells.combine_chunks().dictionary_encode()
    distinct = pd.Series(map(_PARSERS[kind], coded.dictionary.to_pylist()), dtype=_DTYPES[kind])
    return distinct.take(coded.indices.to_numpy()).reset_index(drop=True)


def _parse_boolean(text: str) -> bool:
    if text.lower() not in ("true", "false"):
        raise ValueError(f"{text!r} should be True or False")
    return text.lower() == "true"


_PARSERS: dict[str, Callable[[str], Any]] = {
    "boolean": _parse_boolean,
    "integer": int,
    "text": unescape,
}
