"""A job and its outcome, which is stored and sent as JSON."""

import json
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any

import pandas as pd

from abcfit.core.errors import FitError
from abcfit.inference.method import Context
from abcfit.results.tables import from_columns, to_columns


@dataclass(frozen=True)
class Part:
    """What a job adds to a result: plain JSON values, and rows of the result's tables."""

    record: dict[str, Any]
    tables: dict[str, pd.DataFrame]


Outcome = Part | FitError


@dataclass(frozen=True)
class Job:
    name: str
    work: Callable[[Context], Part]
    """Its result follows from the context's streams alone. It raises FitError to fail alone."""

    def attempt(self, context: Context) -> bytes:
        """Every outcome is encoded, so that one that was stored or sent cannot differ."""
        try:
            return encode(self.work(context))
        except FitError as error:
            return encode(error)


def encode(outcome: Outcome) -> bytes:
    """Every float is kept exactly, and also NaN and the infinities."""
    if isinstance(outcome, FitError):
        return json.dumps({"failure": str(outcome)}).encode()
    tables = {name: to_columns(table) for name, table in outcome.tables.items()}
    plain = {"record": outcome.record, "tables": tables}
    return json.dumps(plain, default=lambda numbers: numbers.tolist()).encode()


def decode(content: bytes) -> Outcome:
    plain = json.loads(content)
    if "failure" in plain:
        return FitError(plain["failure"])
    tables = {name: from_columns(columns) for name, columns in plain["tables"].items()}
    return Part(plain["record"], tables)


def joined(parts: Iterable[Part]) -> dict[str, pd.DataFrame]:
    """Each table, with the rows of all the parts."""
    rows: dict[str, list[pd.DataFrame]] = {}
    for part in parts:
        for name, table in part.tables.items():
            rows.setdefault(name, []).append(table)
    return {name: pd.concat(tables, ignore_index=True) for name, tables in rows.items()}
