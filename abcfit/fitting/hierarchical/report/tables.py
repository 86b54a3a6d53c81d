"""The tables of a hierarchical fit's report."""

from collections.abc import Iterable, Mapping
from typing import Any

from abcfit.datasets.parse.cells import counting_key
from abcfit.reports.outline import Cell, Table
from abcfit.reports.wording import chance, two_decimals, with_interval

from ..curves import cell_name
from ..result import HierarchicalResult
from .rows import Row, change, rounded, signed, step_of

_INTERVAL, _MOST_ACROSS = "95% interval", 7
_POSITIVE = "P(> 0)"
_AVERAGED = "Other labels count equally, and other numbers are at their means."
_LINKS = (
    "SDs are on the link scale. On the log scale, an SD of 0.2 means that people differ by about "
    "20%."
)


def effect_tables(rows: list[Row]) -> list[Table]:
    """The contrasts, and the slopes."""
    contrasts = [row for row in rows if row.quantity == "contrast"]
    slopes = [row for row in rows if row.quantity == "slope" and not row.is_coefficient]
    averaged = any(len(row.parameter["columns"]) > 1 for row in contrasts)
    tables = [
        _table(
            "Contrasts, on each parameter's own scale",
            {
                "parameter": map(_with_unit, contrasts),
                "contrast": map(_term, contrasts),
                "where": (cell_name(row.where) for row in contrasts),
            },
            _estimates(contrasts) | _positive(contrasts),
            [_AVERAGED] if averaged else [],
        ),
        _table(
            "Slopes, for one unit of the column",
            {
                "parameter": (row.name for row in slopes),
                "column": (row.columns[0] for row in slopes),
                "where": (
                    cell_name(row.where or dict.fromkeys(row.interacts_with, "0")) for row in slopes
                ),
                "scale": (row.parameter["link"] for row in slopes),
            },
            _estimates(slopes) | _positive(slopes) | {"change": map(_in_percent, slopes)},
        ),
    ]
    return [table for table in tables if table.rows]


def further_effect_tables(rows: list[Row]) -> list[Table]:
    """The interactions' coefficients, and how far people's own effects differ."""
    terms = [row for row in rows if row.is_coefficient]
    sds = [row for row in rows if row.quantity == "sd" and row.term]

    def labels(own: list[Row]) -> dict[str, Iterable[str]]:
        return {
            "parameter": [row.name for row in own],
            "term": map(_term, own),
            "scale": [row.parameter["link"] for row in own],
        }

    coding = (
        "As in R, a level in brackets is set against its column's first. A term holds at the first "
        "level of any label that it interacts with, and at 0 of any number."
    )
    tables = [
        _table("Interactions", labels(terms), _estimates(terms) | _positive(terms), [coding]),
        _table("SDs of the effects between people", labels(sds), _estimates(sds)),
    ]
    return [table for table in tables if table.rows]


def population_table(rows: list[Row], main: bool) -> Table:
    typical = [row for row in rows if row.quantity == "typical" and row.parameter["main"] == main]
    spreads = [row for row in rows if row.quantity == "sd" and not row.term]

    def sd(row: Row) -> list[str]:
        own = (one for one in spreads if one.name == row.name)
        found = next((one for one in own if one.where.items() <= row.where.items()), None)
        return _shown(found) if found else ["shared", ""]

    return _table(
        "Typical values, and SDs between people" if main else "Nuisance parameters",
        {"parameter": map(_with_unit, typical), "where": (cell_name(one.where) for one in typical)},
        {
            "typical": (_shown(row)[0] for row in typical),
            _INTERVAL: (_shown(row)[1] for row in typical),
            "SD": (sd(row)[0] for row in typical),
            f"SD's {_INTERVAL}": (sd(row)[1] for row in typical),
            "link": (row.parameter["link"] for row in typical),
        },
        [_LINKS] if main else [],
    )


def correlation_table(rows: list[Row]) -> Table:
    """The lower triangle."""
    pairs = {(row.term, row.name): row for row in rows if row.quantity == "correlation"}
    down, across = (list(dict.fromkeys(pair[side] for pair in pairs)) for side in (0, 1))

    def cell(row: Row | None) -> Cell:
        if row is None:
            return Cell("")
        estimate, *limits = map(two_decimals, row.values)
        return Cell(estimate, f"[{', '.join(limits)}]")

    cells = [[Cell(name), *(cell(pairs.get((name, other))) for other in across)] for name in down]
    title = "Correlations between people, on the link scales"
    look: dict[str, Any] = {"aside": _INTERVAL, "most_across": _MOST_ACROSS}
    return Table.of(["parameter", *across], cells, title=title, **look)


def people_table(result: HierarchicalResult) -> Table:
    """The main parameters' pooled estimates, with each person's trust."""
    parameters, cells = result.run["group"]["parameters"], dict[str, dict[str, Cell]]()
    shown = {name for name, one in parameters.items() if one["main"]} or parameters.keys()
    for row in result.estimates.itertuples():
        if row.parameter.partition("[")[0].partition(":")[0] in shown:
            estimate, interval = with_interval(row.estimate, row.lower, row.upper, row.scale)
            cell = Cell(estimate, interval, mark="*" if row.note else "")
            cells.setdefault(row.participant, {})[row.parameter] = cell
    trust = {
        fit["participant"]: Cell(fit["trust"], tone=fit["trust"]) for fit in result.run["fits"]
    }
    fullest_first = sorted(cells.values(), key=len, reverse=True)  # a person may lack a task
    names = list(dict.fromkeys(name for own in fullest_first for name in own))
    rows = [
        [Cell(who), trust[who], *(cells.get(who, {}).get(name, Cell("")) for name in names)]
        for who in sorted(trust, key=counting_key)
    ]
    noted = any(cell.mark for own in cells.values() for cell in own.values())
    notes = ["* Before using this estimate, read its note in estimates.csv."] if noted else []
    header = ["participant", "trust", *names]
    return Table.of(header, rows, notes=notes, aside=_INTERVAL, most_across=_MOST_ACROSS + 1)


def _table(
    title: str,
    labels: Mapping[str, Iterable[str]],
    values: Mapping[str, Iterable[str]],
    notes: Iterable[str] = (),
) -> Table:
    """Without the columns that are empty."""
    every = {name: list(cells) for name, cells in {**labels, **values}.items()}
    filled = {name: cells for name, cells in every.items() if any(cells)}
    return Table.by_column(filled, title=title, notes=list(notes))


def _term(row: Row) -> str:
    return f"{row.columns[0]}: {' − '.join(row.levels)}" if row.levels else row.term


def _shown(row: Row) -> list[str]:
    estimate, lower, upper = rounded(*row.values)
    return [estimate, f"[{lower}, {upper}]"]


def _estimates(rows: list[Row]) -> dict[str, Iterable[str]]:
    shown = list(map(_shown, rows))
    return {"estimate": [one[0] for one in shown], _INTERVAL: [one[1] for one in shown]}


def _positive(rows: list[Row]) -> dict[str, Iterable[str]]:
    return {_POSITIVE: [chance(row.p_positive) for row in rows]}


def _in_percent(row: Row) -> str:
    if row.parameter["link"] == "identity":
        return ""
    step = step_of(row)
    size = rounded(*change(row, step))[0]
    odds = " in odds" if row.parameter["link"] == "logit" else ""
    return f"{signed(size)}%{odds}" + ("" if step == 1 else f" for {step:g}")


def _with_unit(row: Row) -> str:
    return f"{row.name} ({unit})" if (unit := row.parameter["unit"]) else row.name
