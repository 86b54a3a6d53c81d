"""Tables of our values beside published ones, and the tally of how they agree."""

import math
from collections import Counter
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
    marks = {note: _letter(position) for position, note in enumerate(noted["note"])}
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
        return MISSING if math.isnan(number) else f"{number:z,.{value.decimals}f}"

    text = shown(value.ours)
    if value.status == "explained":
        text += f" → {shown(value.recomputed)}"
    aside = "" if value.status == "not published" else shown(value.published)
    return Cell(text, aside, _TONES.get(value.status, ""), marks.get(value.note, ""))


def _letter(position: int) -> str:
    repeats, letter = divmod(position, len(ascii_lowercase))
    return ascii_lowercase[letter] * (repeats + 1)
