"""Sizes far above any real study's, at which reading stops before it can exhaust the machine."""

from abcfit.datasets.errors import DataError

LIMITS = {
    "bytes": 500_000_000,
    "rows": 5_000_000,
    "columns": 10_000,
    "cells": 100_000_000,
    "participants": 20_000,
    "levels": 100_000,
}
_SPLIT = "Leave out what the fit does not need, or split the study into several runs."


def require_within(what: str, count: int, source: str, remedy: str = _SPLIT) -> None:
    if count > LIMITS[what]:
        raise DataError(f"There are over {LIMITS[what]:,} {what} in {source}, the limit. {remedy}")


def require_readable_shape(rows: int, columns: int, source: str) -> None:
    for what, count in {"rows": rows, "columns": columns, "cells": rows * columns}.items():
        require_within(what, count, source)
