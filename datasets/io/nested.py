"""JSON and MATLAB files, where a table is a list of records or a set of equally long columns."""

import json
import math
import re
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from abcfit.datasets.errors import DataError

from .files import explaining_read_errors
from .frames import Frame
from .limits import require_readable_shape, require_within

_VALUE_START = re.compile(r"\S")


def read_json(text: str, path: Path) -> dict[str, Frame]:
    """One value or several in a row: records are one table, and lists are a table each."""
    values, end = [], 0
    with explaining_read_errors(path):
        while start := _VALUE_START.search(text, end):
            value, end = json.JSONDecoder().raw_decode(text, start.start())
            values.append(value)
        return dict(_tables(values[0] if len(values) == 1 else values, "", path))


def read_matlab(path: Path) -> dict[str, Frame]:
    from scipy.io import matlab

    with explaining_read_errors(path), path.open("rb") as stream:
        tables = {}
        if matlab.matfile_version(stream)[0] < 2:  # Version 7.3 is another format, HDF5.
            sizes = (math.prod(shape) for _, shape, _ in matlab.whosmat(stream))
            require_within("cells", sum(sizes), path.name)
            found = matlab.loadmat(stream, simplify_cells=True)
            variables = {name: one for name, one in found.items() if not name.startswith("__")}
            tables = dict(_tables(variables, "", path))
    if not tables:
        raise DataError(
            f"{path.name} holds no named columns that can be read outside MATLAB. Save vectors or "
            "a struct with save(..., '-v7'), or a table with writetable(T, 'trials.csv')."
        )
    return tables


def _tables(value: Any, name: str, path: Path) -> Iterator[tuple[str, Frame]]:
    """Every table in a value, under the names and positions that lead to it."""
    if isinstance(value, list) and value and all(isinstance(one, dict) for one in value):
        require_readable_shape(len(value), len(set().union(*value)), path.name)
        records = [{key: _cell(cell) for key, cell in record.items()} for record in value]
        yield name or path.stem, Frame(pd.DataFrame(records, dtype=object))
        return
    if isinstance(value, list):
        members = dict(enumerate(value, start=1))
    elif isinstance(value, dict):
        members = value
        lengths = {key: len(one) for key, one in value.items() if _is_column(one)}
        if lengths:
            # Settings, such as a list of the conditions, have other lengths than the trials.
            _, rows = max((count, length) for length, count in Counter(lengths.values()).items())
            cells = {key: _column(value[key]) for key in lengths if lengths[key] == rows}
            left_out = tuple(key for key in value if key not in cells)
            yield name or path.stem, Frame(pd.DataFrame(cells), left_out=left_out)
    else:
        return
    for key, member in members.items():
        yield from _tables(member, f"{name}.{key}" if name else str(key), path)


def _is_column(value: Any) -> bool:
    if isinstance(value, np.ndarray):
        return value.ndim == 1 and value.size > 0 and value.dtype.names is None
    return isinstance(value, list) and bool(value) and not isinstance(value[0], dict | list)


def _column(values: Any) -> Any:
    if isinstance(values, np.ndarray) and values.dtype.kind in "biuf":
        return values.astype(values.dtype.newbyteorder("="))
    return pd.Series(map(_cell, values), dtype=object)


def _cell(value: Any) -> Any:
    """Several values in a cell become one text, as in jsPsych's CSV files."""
    if isinstance(value, np.ndarray):
        value = value.tolist()
    return json.dumps(value, default=str) if isinstance(value, dict | list) else value
