"""Setting our values beside published ones. An explanation counts only if it is computed."""

from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from itertools import count
from math import isnan, nan
from string import ascii_lowercase
from typing import Any

import pandas as pd

from abcfit.reports.outline import Cell, Table
from abcfit.reports.wording import MISSING

_TONES = {"explained": "caution", "unexplained": "poor"}
LEGEND = (
    "Each cell has our value, with the published one under it. Amber marks a difference that we "
    "explain: changing the one thing that its note names gives the published value, as shown "
    "after the arrow. Red marks a difference that we cannot explain."
)


@dataclass(frozen=True)
class Value:
    section: str
    row: str
    quantity: str
    ours: float
    published: float | None = None
    tolerance: float = 0
    candidates: Mapping[str, float] = field(default_factory=dict)
    """What ours becomes with each of these changes. The first to agree explains the difference."""
    evidence: str = ""
    """What is known about a difference that stays unexplained."""
    decimals: int = 3

    def judge(self) -> tuple[str, str, float]:
        """The status, the note on it, and the recomputed value behind an explanation."""
        if self.published is None:
            return "not published", "", nan
        if abs(self.ours - self.published) <= self.tolerance:
            return "agrees", "", nan
        for change, recomputed in self.candidates.items():
            if abs(recomputed - self.published) <= self.tolerance:
                return "explained", change, recomputed
        return "unexplained", self.evidence, nan


def value_table(values: Iterable[Value]) -> pd.DataFrame:
    kept = ["section", "row", "quantity", "ours", "published", "tolerance", "decimals"]
    rows = [[*(getattr(value, name) for name in kept), *value.judge()] for value in values]
    table = pd.DataFrame(rows, columns=[*kept, "status", "note", "recomputed"])
    return table.astype({"ours": float, "published": float, "tolerance": float})


def tally(values: pd.DataFrame) -> str:
    status = values.loc[values["status"] != "not published", "status"]
    counts = Counter(status)
    differing = [f"{counts[kind]} {kind}" for kind in _TONES if counts[kind]]
    differences = f"; differences: {', '.join(differing)}" if differing else ""
    return f"{counts['agrees']} of {len(status)} published values agree{differences}."


def agreement_table(values: pd.DataFrame, heading: str) -> Table:
    """A row for each `row` and a column for each `quantity`, with a lettered note per reason."""
    size = values.groupby("row")["quantity"].transform("size")
    # The fullest row sets the order of the columns.
    quantities = list(values.loc[(-size).sort_values(kind="stable").index, "quantity"].unique())
    noted = values.loc[values["note"] != "", ["status", "note"]].drop_duplicates()
    letters = (letter * repeats for repeats in count(1) for letter in ascii_lowercase)
    marks = dict(zip(noted["note"], letters, strict=False))
    rows = []
    for name, row in values.groupby("row", sort=False):
        cells = {value.quantity: _cell(value, marks) for value in row.itertuples()}
        rows.append([Cell(name), *(cells.get(quantity, Cell("")) for quantity in quantities)])
    notes = [
        f"{marks[note]}. {status.capitalize()}. {note}"
        for status, note in noted.itertuples(index=False)
    ]
    return Table([heading, *quantities], rows, notes=notes, aside="published")


def _cell(value: Any, marks: dict[str, str]) -> Cell:
    def shown(number: float) -> str:
        return MISSING if isnan(number) else f"{number:z,.{value.decimals}f}"

    text = shown(value.ours)
    if value.status == "explained":
        text += f" → {shown(value.recomputed)}"
    aside = "" if value.status == "not published" else shown(value.published)
    return Cell(text, aside, _TONES.get(value.status, ""), marks.get(value.note, ""))
