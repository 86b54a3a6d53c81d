"""The study's answer in plain words, on each parameter's own scale."""

import itertools
from collections.abc import Iterator, Sequence

from abcfit.messages import listed

from .rows import Row, change, rounded, signed, step_of

_MOST_SENTENCES, _MOST_FOR_A_TERM = 12, 6
_UNSETTLED = "includes 0, so the direction is not settled."


def answers(rows: list[Row]) -> list[str]:
    """The effects in the order of their formulas or, if there are none, the typical values."""
    sentences = list(_effects(rows))
    if len(sentences) > _MOST_SENTENCES:
        sentences[_MOST_SENTENCES - 1 :] = ["The tables have the other effects."]
    typical = [row for row in rows if row.quantity == "typical"]
    main = [row for row in typical if row.parameter["main"]] or typical
    return sentences or list(map(_typical, main))


def _effects(rows: list[Row]) -> Iterator[str]:
    for name, group in itertools.groupby(rows, lambda row: row.name):
        stated = [row for row in group if _is_stated(row)]
        terms = sorted({tuple(row.columns): 0 for row in stated}, key=len)
        for columns in terms:
            own = [row for row in stated if tuple(row.columns) == columns]
            word = _contrast if own[0].levels else _slope if len(columns) == 1 else _interaction
            if len(own) <= _MOST_FOR_A_TERM:
                yield from map(word, own)
                continue
            # Naming only the largest would overstate it.
            clear = sum(not row.includes_zero for row in own)
            yield (
                f"Of the {len(own)} effects of {':'.join(columns)} on the {name} in the tables, "
                f"{clear or 'none'} {'has' if clear < 2 else 'have'} a 95% interval that "
                "excludes 0."
            )


def _is_stated(row: Row) -> bool:
    """Main contrasts, slopes in each cell, and the interactions that no wider one holds."""
    if row.quantity == "contrast":
        return not row.where
    if row.is_coefficient:
        return not row.interacts_with
    return row.quantity == "slope"


def _typical(row: Row) -> str:
    estimate, lower, upper = rounded(*row.values)
    return f"The typical {row.name} is {estimate}{_unit(row)} (95% interval {lower} to {upper})."


def _contrast(row: Row) -> str:
    [column], (one, other), values = row.columns, row.levels, row.values
    if values[0] < 0:
        one, other, values = other, one, _negated(values)
    sides = f"where {column} is {one} than where it is {other}"
    if not row.parameter["columns"][column]["between"] and one.isalpha() and other.isalpha():
        sides = f"under {one} than under {other}"
    estimate, lower, upper = rounded(*values)
    start = f"Averaged over {listed(row.interacts_with)}, the" if row.interacts_with else "The"
    claim = f"{estimate}{_unit(row)} higher {sides}"
    if row.includes_zero:
        return f"{start} {row.name} is an estimated {claim}, but {_open(lower, upper)}"
    return f"{start} {row.name} is {claim} (95% interval {lower} to {upper})."


def _slope(row: Row) -> str:
    [column], link, step = row.columns, row.parameter["link"], step_of(row)
    each = f"each unit of {column}" if step == 1 else f"each {step:g} of {column}"
    if step == 1 and column.startswith("scale("):
        each = f"each SD of {column[6:-1]}"
    values: Sequence[float] = change(row, step)
    verb = "change" if row.includes_zero else "fall" if values[0] < 0 else "rise"
    estimate, lower, upper = rounded(*(_negated(values) if verb == "fall" else values))
    if row.includes_zero:
        estimate, upper = signed(estimate), signed(upper)
    if link == "identity":
        estimate += _unit(row)
    else:
        estimate, lower, upper = (f"{one}%" for one in (estimate, lower, upper))
    # With no label to interact with, R's slope holds where the other numbers are 0.
    where = row.where or dict.fromkeys(row.interacts_with, "0")
    places = [f"{name} is {level}" for name, level in where.items()]
    start = f"Where {listed(places)}, the" if places else "The"
    start += f" odds of the {row.name} {verb}" if link == "logit" else f" {row.name} {verb}s"
    if row.includes_zero:
        return f"{start} by an estimated {estimate} for {each}, but {_open(lower, upper)}"
    return f"{start} by {estimate} for {each} (95% interval {lower} to {upper})."


def _interaction(row: Row) -> str:
    # A slope depends on a label, and a person's own effect on their group.
    about = row.parameter["columns"]
    first, *others = sorted(row.columns, key=lambda one: (row.is_label(one), about[one]["between"]))
    estimate, lower, upper = rounded(*row.values)
    effect = f"effect of {first} on the {row.name} depends on {listed(others)}"
    effect += " together" if len(others) > 1 else ""
    scale = "" if row.parameter["link"] == "identity" else f" on the {row.parameter['link']} scale"
    size = f"{row.term} is {estimate}{scale}"
    if row.includes_zero:
        return (
            f"It is not settled whether the {effect}: {size}, and its 95% interval ({lower} to "
            f"{upper}) includes 0."
        )
    return f"The {effect}: {size} (95% interval {lower} to {upper})."


def _open(lower: str, upper: str) -> str:
    return f"the 95% interval ({lower} to {upper}) {_UNSETTLED}"


def _negated(values: Sequence[float]) -> tuple[float, float, float]:
    return -values[0], -values[2], -values[1]


def _unit(row: Row) -> str:
    return f" {unit}" if (unit := row.parameter["unit"]) else ""
