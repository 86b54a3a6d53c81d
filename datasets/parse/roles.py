"""The roles that a column can play, and which column plays each."""

from collections.abc import Callable, Collection, Iterable, Mapping

import pandas as pd

from abcfit.datasets.errors import DataError
from abcfit.messages import option, quoted

from .cells import cell_text
from .columns import (
    Column,
    parse_answers,
    parse_estimates,
    parse_ids,
    parse_labels,
    parse_numbers,
    parse_scale,
    parse_scale_or_labels,
)

ROLES: dict[str, Callable[[Column], pd.Series]] = {
    "participant": parse_ids,
    "session": parse_ids,
    "condition": parse_labels,
    "stimulus": parse_scale_or_labels,
    "intensity": parse_scale,
    "boundary": parse_scale,
    "feedback": parse_answers,
    "response": parse_answers,
    "accuracy": parse_answers,
    "rt": parse_numbers,
    # As often the name of a condition, such as short or long.
    "deadline": parse_scale_or_labels,
    "confidence": parse_scale,
    "outcome": parse_answers,
    "estimate": parse_estimates,
    "query": parse_labels,
    # Other tasks' files use these names for labels, so only the interval task insists on numbers.
    "lower": parse_scale_or_labels,
    "upper": parse_scale_or_labels,
    "level": parse_labels,
}
ID_ROLES = ("participant", "session")
CHOICE_ROLES = ("response", "accuracy")
RESPONSE_ROLES = (*CHOICE_ROLES, "rt", "confidence", "estimate")
NUMERIC_ROLES = ("intensity", "boundary", "rt", "confidence", "estimate", "lower", "upper", "level")


def wanted_columns(requested: Mapping[str, str], roles: Iterable[str] = ROLES) -> set[str]:
    """The case-folded names of the columns that may be given these roles."""
    return {cell_text(requested.get(role, role)).casefold() for role in roles} - {""}


def find_column(name: str, columns: Collection[str]) -> str | None:
    """The column of exactly this name, or else the only one of this name in another letter case."""
    name = cell_text(name)
    return name if name in columns else _column_in_any_case(name, columns)


def assign_roles(
    columns: Collection[str], requested: Mapping[str, str], source: str
) -> dict[str, str]:
    """Map roles to columns: as requested, or else to the column named after the role."""
    if unknown := [role for role in requested if role not in ROLES]:
        if (meant := requested[unknown[0]]) in ROLES and unknown[0] in columns:
            raise DataError(f"The role comes first: use {option('column', {meant: unknown[0]})}.")
        raise DataError(
            f"There is no role {quoted(unknown)}. "
            f"In {option('column', {'ROLE': 'NAME'})}, the role is one of {', '.join(ROLES)}."
        )
    assigned = {}
    for role, name in requested.items():
        if not name:
            continue
        if (column := find_column(name, columns)) is None:
            raise DataError(
                f"There is no column '{name}' in {source}. "
                f"Use {option('column', {role: 'NAME'})} with one of {quoted(columns, most=60)}."
            )
        assigned[role] = column
    # An RT whose sign gives the choice is still the RT.
    used = [
        name
        for role, name in assigned.items()
        if role not in CHOICE_ROLES or name.casefold() != "rt"
    ]
    spare = [column for column in columns if column not in used]
    if "accuracy" in assigned and assigned.pop("response", None) not in (
        None,
        assigned["accuracy"],
    ):
        raise DataError("The accuracy stands in for the response, so name only one of the two.")
    for role in ROLES:
        if role in CHOICE_ROLES and assigned.keys() & CHOICE_ROLES:
            continue
        if role not in requested and (column := _column_in_any_case(role, spare)):
            assigned[role] = column
    return {role: assigned[role] for role in ROLES if role in assigned}


def _column_in_any_case(name: str, columns: Collection[str]) -> str | None:
    matches = [column for column in columns if column.casefold() == name.casefold()]
    if len(matches) > 1:
        raise DataError(
            f"The columns {quoted(matches)} could each be '{name}'. "
            f"Name one exactly, as in {option('column', {'ROLE': matches[0]})}."
        )
    return matches[0] if matches else None
