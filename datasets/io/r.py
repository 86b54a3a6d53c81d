"""R's files. Only data frames are converted, so whatever else a workspace holds does not matter."""

import io
import re
import warnings
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from .files import explaining_read_errors, read_bytes
from .frames import Frame

# Types that rdata cannot parse, each with one that is stored alike: an unbound value as NULL, the
# base namespace as its environment, an attached package as a namespace, and raw bytes as a string.
_STAND_INS = {252: 254, 250: 241, 248: 249, 24: 9}
_PLAIN_TYPES = ("LGL", "INT", "REAL", "STR")
_MISSING_INTEGER64 = -(2**63)

_Convert = Callable[[Any], Any]


def read_r(path: Path) -> dict[str, Frame]:
    """The data frames in a file, or in a list that is all of an .rds file, by name."""
    import rdata

    content = read_bytes(path)
    with explaining_read_errors(path), warnings.catch_warnings():
        warnings.simplefilter("ignore", UserWarning)  # It guesses aloud at the kind of file.
        parsed = _parse(content)
        encoding = parsed.extra.encoding or "utf_8"
        convert = partial(rdata.conversion.convert, default_encoding=encoding)
        whole = parsed.object
        objects = {path.stem: whole} if _is_frame(whole, convert) else _members(whole, convert)
        return {
            name: _frame(one, convert) for name, one in objects.items() if _is_frame(one, convert)
        }


def _parse(content: bytes) -> Any:
    from rdata.parser import DEFAULT_ALTREP_MAP, parse_data
    from rdata.parser._xdr import ParserXDR

    class Parser(ParserXDR):
        def parse_R_object(self, *lists: Any, info_int: int | None = None, **named: Any) -> Any:
            stream: io.BytesIO = self.file
            with stream.getbuffer() as view:
                code = stream.tell() + 3
                if info_int is None and code < len(view):
                    view[code] = _STAND_INS.get(view[code], view[code])
            return super().parse_R_object(*lists, info_int=info_int, **named)

    if usual := re.match(rb"(RDX\d\n)?X\n", content):
        data = memoryview(content)[usual.end() :]
        return Parser(
            data, expand_altrep=True, altrep_constructor_dict=DEFAULT_ALTREP_MAP
        ).parse_all()
    return parse_data(content)


def _members(whole: Any, convert: _Convert) -> dict[str, Any]:
    """The named members of a list or a pairlist, not yet converted."""
    if whole is not None and whole.info.type.name == "VEC":
        names = _attribute(whole, "names", convert)
        return dict(zip(map(str, names), whole.value, strict=False))
    members = {}
    while whole is not None and whole.info.type.name == "LIST":
        members[str(convert(whole.tag))], whole = whole.value
    return members


def _attribute(one: Any, name: str, convert: _Convert) -> Any:
    found = _members(one.attributes, convert).get(name)
    return [] if found is None else convert(found)


def _is_frame(one: Any, convert: _Convert) -> bool:
    return one.info.type.name == "VEC" and "data.frame" in _attribute(one, "class", convert)


def _frame(frame: Any, convert: _Convert) -> Frame:
    names, columns, labels, left_out = [], [], {}, []
    for name, one in zip(map(str, _attribute(frame, "names", convert)), frame.value, strict=True):
        attribute = partial(_attribute, one, convert=convert)
        # scale() makes a matrix of one column, which is as good as a vector.
        if one.info.type.name not in _PLAIN_TYPES or np.prod(attribute("dim")[1:]) != 1:
            left_out.append(name)
            continue
        names.append(name)
        columns.append(_column(one, convert))
        if "haven_labelled" in attribute("class"):
            coded = _members(one.attributes, convert).get("labels")
            if coded is not None:
                texts = map(str, _attribute(coded, "names", convert))
                labels[name] = dict(zip(_column(coded, convert), texts, strict=True))
    cells = pd.DataFrame(dict(enumerate(columns))).set_axis(names, axis=1)
    return Frame(cells, labels, tuple(left_out))


def _column(one: Any, convert: _Convert) -> pd.Series:
    attribute = partial(_attribute, one, convert=convert)
    if one.info.type.name == "STR":
        column = pd.Series([convert(text) for text in one.value], dtype=object)
    elif "integer64" in attribute("class"):
        whole = pd.Series(np.asarray(one.value, float).view(np.int64), dtype="Int64")
        column = whole.mask(whole == _MISSING_INTEGER64)
    elif one.info.type.name == "REAL":
        column = pd.Series(one.value, dtype=float)
    else:
        column = pd.Series(pd.array(np.ma.getdata(one.value))).mask(np.ma.getmaskarray(one.value))
    if "factor" in attribute("class"):
        return column.map(dict(enumerate(np.asarray(attribute("levels")).tolist(), start=1)))
    # haven keeps SPSS's user-missing values in the data, and lists them.
    if len(limits := attribute("na_range")):
        column = column.mask(column.between(*limits))
    return column.mask(column.isin(list(attribute("na_values"))))
