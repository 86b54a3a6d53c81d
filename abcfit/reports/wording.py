"""Numbers and users' text, as people read them."""

import math
from collections.abc import Sequence
from typing import Any

from abcfit.core.errors import UsageError
from abcfit.messages import counted

MISSING = "n/a"

Names = str | Sequence[str] | None


def number(value: float | None, scale: str = "linear", digits: int = 3) -> str:
    """So many significant digits, or every digit before the point."""
    if value is None or math.isnan(value):
        return MISSING
    whole = abs(value) >= 10 ** (digits - 1) - 0.05
    if value == 0 or whole or (scale == "integer" and value % 1 == 0):
        return f"{value + 0.0:.0f}"
    return f"{value:#.{digits}g}"


def estimated(value: float, lower: float, upper: float, scale: str = "linear") -> list[str]:
    """An estimate and its limits, with digits enough that an interval never passes for a point."""
    limits = lower, upper
    apart = (n for n in range(3, 9) if len({number(limit, scale, n) for limit in limits}) > 1)
    digits = next(apart, 3)
    return [number(one, scale, digits) for one in (value, *limits)]


def with_interval(value: float, lower: float, upper: float, scale: str = "linear") -> list[str]:
    """The estimate, then its interval in brackets, or "" if it has none."""
    shown, *limits = estimated(value, lower, upper, scale)
    return [shown, "" if set(limits) == {MISSING} else f"[{', '.join(limits)}]"]


def two_decimals(value: float) -> str:
    return MISSING if math.isnan(value) else f"{value:z.2f}"


def percent(share: float) -> str:
    """0% and 100% mean never and always."""
    if math.isnan(share):
        return MISSING
    return "< 1%" if 0 < share <= 0.005 else "> 99%" if 0.995 <= share < 1 else f"{share:.0%}"


def chance(value: float) -> str:
    """A probability, which is never rounded to a certainty."""
    if math.isnan(value):
        return MISSING
    return "< 0.001" if value < 0.001 else "> 0.999" if value > 0.999 else f"{value:.3f}"


def participants(count: int, run: dict[str, Any]) -> str:
    return counted(count, "simulated participant" if run["simulated"] else "participant")


def chosen(names: Sequence[str], wanted: Names) -> list[str]:
    """`threshold` also stands for each of its levels, such as `threshold[speed]`."""
    found = []
    for name in names if wanted is None else [wanted] if isinstance(wanted, str) else wanted:
        if not (meant := [one for one in names if name in (one, one.partition("[")[0])]):
            raise UsageError(f"There is no {name!r} to draw. There are {', '.join(names)}.")
        found += meant
    if not found:
        raise UsageError("There is nothing to draw in that plot.")
    return list(dict.fromkeys(found))


def remarks(run: dict[str, Any]) -> list[str]:
    """What a summary says last: how the data were read, what deserves a check, and who failed."""
    lines = [f"Note: {note}" for note in run["data"].get("information", ())]
    lines += [f"Warning: {warning}" for warning in run["warnings"]]
    if run["failures"]:
        lines.append(f"Not fitted: {', '.join(run['failures'])}")
    return lines


def aligned(rows: list[list[str]]) -> list[str]:
    """A table's lines, for a terminal."""
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return [("  " + "  ".join(map(str.ljust, row, widths))).rstrip() for row in rows]
