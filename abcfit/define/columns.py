"""The columns that a user's functions name, as numbers wherever they hold only numbers."""

import re
from collections.abc import Collection

import pandas as pd

from abcfit.datasets import DataError, TrialTable
from abcfit.datasets.parse.cells import is_missing, is_missing_number, label_key, to_number
from abcfit.datasets.parse.columns import Column, parse_labels, parse_numbers
from abcfit.datasets.parse.roles import ROLES, find_column
from abcfit.datasets.parse.rules import parse_rule
from abcfit.messages import quoted


def design_column(table: TrialTable, name: str, responses: Collection[str]) -> pd.Series:
    if name in ("participant", "session") and name in table.frame:
        return _as_numbers_if_all_are(table.frame[name])
    column = source_of(table, name, "If it is a parameter, give it a prior in `parameters`.")
    if column.name in (table.roles.get(role, role) for role in responses):
        raise DataError(
            f"The column '{column.name}' is what the participant did, so a simulator cannot read "
            f"it as {name}. Let the simulator use its own responses."
        )
    if _is_parsed(table, name):
        return table.frame[name]
    numbers = column.texts(is_missing_number).drop_duplicates().map(to_number)
    # Among many numbers a word is a fault, and should be reported as one.
    numeric = numbers.notna().all() or numbers.nunique() > 2
    return parse_numbers(column) if numeric else parse_labels(column)


def response_column(table: TrialTable, name: str) -> pd.Series:
    """Numbers; the user's labels say which number a word stands for."""
    column = source_of(table, name, "Rename one, or what the model returns.")
    if _is_parsed(table, name):
        return table.frame[name]
    meanings = {label_key(text): meaning for text, meaning in table.labels.items()}
    texts = column.texts(is_missing).map(lambda text: meanings.get(label_key(text), text))
    texts = texts[~table.masked[texts.index]]
    texts = texts[(texts != "missed") & ~texts.map(is_missing_number).astype(bool)]
    column.refuse(
        texts.map(to_number).isna(),
        "{cell} is not a number. Say which of the model's numbers it stands for, as in "
        "--label left=0 --label right=1, or that it is none with --label WORD=missed.",
    )
    return parse_numbers(Column(column.name, texts.reindex(column.cells.index), column.places))


def rules_about(table: TrialTable, name: str) -> list[str]:
    """The user's rules that pick trials by this column. `read` itself looks after the roles."""
    column = source_of(table, name).name
    given = {"--where": table.options.where, "--mask": table.options.mask}
    return [
        f"{option} '{rule}'"
        for option, rules in given.items()
        for rule in rules
        if name not in table.roles
        and any(part.name.casefold() == column.casefold() for part in parse_rule(rule, option))
    ]


def is_recorded(table: TrialTable, name: str) -> bool:
    """Whether any trial has this response, which in a user's model need not be a role."""
    if name in ROLES:
        return name in table.frame and bool(table.frame[name].notna().any())
    return bool(_header(table, name)) and not source_of(table, name).texts(is_missing).empty


def source_of(table: TrialTable, name: str, remedy: str = "") -> Column:
    if name in table.roles:
        return table.column(name)
    if (found := _header(table, name)) is None:
        raise DataError(
            f"The model needs a column '{name}', but the columns are "
            f"{quoted(table.original.columns, most=60)}. {remedy}"
        )
    return Column(found, table.original[found], table.places)


def _header(table: TrialTable, name: str) -> str | None:
    """`Reward (pts)` answers to `reward_pts`, since an argument's name can hold no such marks."""
    columns = table.original.columns
    alike = [one for one in columns if re.sub(r"\W+", "_", one).strip("_").lower() == name.lower()]
    return find_column(name, columns) or (alike[0] if len(alike) == 1 else None)


def _is_parsed(table: TrialTable, name: str) -> bool:
    """A role's numbers are already in our units, such as seconds."""
    return name in table.frame and pd.api.types.is_numeric_dtype(table.frame[name])


def _as_numbers_if_all_are(ids: pd.Series) -> pd.Series:
    numbers = ids.map(to_number, na_action="ignore").astype(float)
    return numbers if numbers.nunique() == ids.nunique() else ids
