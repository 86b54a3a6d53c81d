"""Columns that a task or a model names, as numbers wherever they hold only numbers."""

import re
from collections.abc import Collection, Iterable

import pandas as pd

from abcfit.datasets import DataError, TrialTable
from abcfit.datasets.checks.missing import refuse_codes_in_covariate
from abcfit.datasets.parse.cells import is_missing, is_missing_number, label_key, to_number
from abcfit.datasets.parse.columns import Column, parse_labels, parse_numbers
from abcfit.datasets.parse.roles import ROLES, find_column
from abcfit.datasets.parse.rules import parse_rule
from abcfit.messages import counted, option, quoted

from .errors import UsageError


def with_design(
    frame: pd.DataFrame, table: TrialTable, names: Iterable[str], responses: Collection[str]
) -> pd.DataFrame:
    """Add the columns that the coded `frame` lacks. None may be blank, or one of `responses`."""
    added = {name: _design_column(table, name, responses) for name in names if name not in frame}
    if not added:
        return frame
    frame = frame.assign(**added).dropna(how="all")
    for name in (name for name in added if frame[name].isna().any()):
        _source_of(table, name).refuse(
            frame[name].isna(),
            f"{{cell}} leaves this trial with no {name}. Fill it in, or delete the row if it is "
            "no trial.",
        )
    return frame


def _design_column(table: TrialTable, name: str, responses: Collection[str]) -> pd.Series:
    if name in ("participant", "session") and name in table.frame:
        return _as_numbers_if_all_are(table.frame[name])
    column = _source_of(table, name, "If it is a parameter, give it a prior in `parameters`.")
    if column.name in (table.roles.get(role, role) for role in responses):
        raise DataError(
            f"The column '{column.name}' is what the participant did, so a simulator cannot read "
            f"it as {name}. Let the simulator use its own responses."
        )
    return table.frame[name] if _is_parsed(table, name) else _numbers_or_labels(column)


def _numbers_or_labels(column: Column) -> pd.Series:
    numbers = column.texts(is_missing_number).drop_duplicates().map(to_number)
    # Among many numbers a word is a fault, and should be reported as one.
    numeric = numbers.notna().all() or numbers.nunique() > 2
    return parse_numbers(column) if numeric else parse_labels(column)


def covariate_column(
    table: TrialTable, name: str, responses: Collection[str], as_labels: bool
) -> pd.Series:
    """A column of a formula: numbers if it holds numbers, unless they are wanted `as_labels`."""
    if table.is_covariate(name):
        return table.levels(name) if as_labels else _of_people(table.source_column(name))
    column = table.source_column(name) if name.casefold() not in table.frame else None
    header = column.name if column else table.roles.get(name.casefold(), name)
    if header in (table.roles.get(role, role) for role in (*responses, *table.response_roles)):
        raise DataError(
            f"The column '{header}' is what the participant did, so a parameter cannot depend on "
            "it. Use a column that was known before the response."
        )
    if as_labels:
        return table.levels(name)
    values = _design_column(table, name if column is None or name in table.roles else header, ())
    return values.astype(float) if pd.api.types.is_numeric_dtype(values) else values


def _of_people(column: Column) -> pd.Series:
    if (values := _numbers_or_labels(column)).dtype.kind == "f":
        refuse_codes_in_covariate(column, values)
    return values


def require_filled(values: pd.Series, name: str, people: pd.Series) -> None:
    """A column that conditions or a formula follow. `people` has each trial's participant."""
    if not (blank := values.isna() | (values == "")).any():
        return
    whose = people[blank].unique()
    if blank[people.isin(whose)].all():
        rules = option("where", *(f"participant!={one}" for one in whose[:3]))
        raise UsageError(
            f"The column {name!r} is empty for {counted(len(whose), 'participant')}: "
            f"{quoted(whose)}. Fill it in, or leave them out, as with {rules}."
        )
    raise UsageError(
        f"The column {name!r} is empty on {counted(blank.sum(), 'trial')}, of {quoted(whose)}. "
        f"Give every trial a value, or leave those out with {option('where', 'RULE')}."
    )


def response_column(table: TrialTable, name: str) -> pd.Series:
    """Numbers; the user's labels say which number a word stands for."""
    column = _source_of(table, name, "Rename one, or what the model returns.")
    if _is_parsed(table, name):
        return table.frame[name]
    meanings = {label_key(text): meaning for text, meaning in table.labels.items()}
    texts = column.texts(is_missing).map(lambda text: meanings.get(label_key(text), text))
    texts = texts[~table.masked[texts.index]]
    texts = texts[(texts != "missed") & ~texts.map(is_missing_number).astype(bool)]
    coded, missed = option("label", {"left": 0, "right": 1}), option("label", {"WORD": "missed"})
    column.refuse(
        texts.map(to_number).isna(),
        f"{{cell}} is not a number. Say which of the model's numbers it stands for, as in {coded}, "
        f"or that it is none with {missed}.",
    )
    return parse_numbers(Column(column.name, texts.reindex(column.cells.index), column.places))


def rules_about(table: TrialTable, name: str) -> list[str]:
    """The user's rules that pick trials by this column. `read` itself looks after the roles."""
    column = _source_of(table, name).name
    given = {"where": table.options.where, "mask": table.options.mask}
    return [
        option(kind, rule)
        for kind, rules in given.items()
        for rule in rules
        if name not in table.roles
        and any(part.name.casefold() == column.casefold() for part in parse_rule(rule, kind))
    ]


def is_recorded(table: TrialTable, name: str) -> bool:
    """Whether any trial has this column, which need not be a role."""
    if name in ROLES:
        return name in table.frame and bool(table.frame[name].notna().any())
    return bool(_header(table, name)) and not _source_of(table, name).texts(is_missing).empty


def _source_of(table: TrialTable, name: str, remedy: str = "") -> Column:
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
