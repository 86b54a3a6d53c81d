"""Leaving rows out and masking trials, by the user's rules, before any value is validated."""

from dataclasses import replace

import pandas as pd

from abcfit.datasets.errors import DataError
from abcfit.datasets.table import Mask, TrialTable
from abcfit.messages import counted, option

from .cells import is_missing, to_number
from .columns import Column, numbers_among
from .guesses import ACCURACY_NAME
from .response_times import UNIT_DIVIDE
from .roles import ID_ROLES, RESPONSE_ROLES
from .rules import Comparison, parse_rule

# Leaving out whole blocks makes few false neighbours, and an interleaved condition many.
_MANY_GAPS, _GAP_SHARE = 10, 0.1


def with_selected_rows(table: TrialTable) -> TrialTable:
    if not table.options.where:
        return table
    kept, information = pd.Series(True, table.frame.index), []
    for rule in table.options.where:
        holds, columns = _evaluate(table, rule, "where")
        if judged := _behaviour_in(table, columns):
            raise DataError(
                f"{option('where', rule)} selects by what the participant did ({judged[0]}), which "
                "would take trials out of their sequence. Name the unwanted trials with "
                f"{option('mask', 'RULE')}."
            )
        others = counted((kept & ~holds).sum(), "row")
        information.append(f"Left out {others}, keeping those that meet the rule '{rule}'.")
        kept &= holds
        if not kept.any():
            raise DataError(f"No row is left after {option('where', rule)}. Check the rules.")
    return _with_gaps_noted(table, kept).informing(*information).only(kept)


def with_masks(table: TrialTable) -> TrialTable:
    masks = []
    for rule in table.options.mask:
        holds, columns = _evaluate(table, rule, "mask")
        behaviour = _behaviour_in(table, columns)
        longest = _longest_rt(table, rule) if columns == [table.roles.get("rt")] else None
        masks.append(Mask(rule, holds.index[holds], behaviour, longest))
    table = replace(table, masks=tuple(masks))
    if masks and table.masked[table.trial_rows()].all():
        raise DataError(
            f"{option('mask', *table.options.mask)} masks every trial. A mask names the trials "
            "that should not count, in the file's own units."
        )
    return table.noting(*(f"No trial meets the mask '{m.rule}'." for m in masks if m.rows.empty))


def _evaluate(table: TrialTable, rule: str, given_to: str) -> tuple[pd.Series, list[str]]:
    """The rows that meet a rule, and the columns that it reads."""
    holds, columns = pd.Series(True, table.frame.index), []
    for comparison in parse_rule(rule, given_to):
        column = _column(table, comparison.name)
        is_id = column.name in (table.roles.get(role, role) for role in ID_ROLES)
        # One study has no timeouts and the next has some, and the same mask should serve both.
        if given_to == "where" or column.name not in map(table.roles.get, RESPONSE_ROLES):
            comparison.require_known_values(column, is_id=is_id)
        _require_the_files_unit(table, comparison, column)
        if column.name == table.roles.get("rt") and comparison.threshold is not None:
            column = _unsigned(column)
        holds &= comparison.holds(column, is_id=is_id)
        columns.append(column.name)
    return holds, columns


def _column(table: TrialTable, name: str) -> Column:
    if name.casefold() == "participant" and "participant" not in table.roles:
        return Column("participant", table.frame["participant"], table.places)
    return table.source_column(name)


def _unsigned(column: Column) -> Column:
    """Where a sign marks the errors, `rt<0.15` must not mask them all. Anticipations are short."""
    rt = numbers_among(column)
    is_signed = rt[rt < 0].nunique() > 1 and -rt[rt < 0].median() > rt[rt > 0].median() / 2
    return replace(column, cells=rt.abs()) if is_signed else column


def _require_the_files_unit(table: TrialTable, comparison: Comparison, column: Column) -> None:
    threshold = comparison.threshold or 0
    in_milliseconds = column.name == table.roles.get("rt") and table.options.rt_unit == "ms"
    if in_milliseconds and 0 < threshold <= UNIT_DIVIDE:
        raise DataError(
            f"Rules compare the file's own values, which are milliseconds, but {threshold:g} "
            f"looks like seconds. Write '{comparison.name}{comparison.sign}{1000 * threshold:g}'."
        )


def _longest_rt(table: TrialTable, rule: str) -> float | None:
    [comparison] = parse_rule(rule, "mask")
    if comparison.threshold is None or not comparison.sign.startswith(">"):
        return None
    return comparison.threshold / (1000 if table.options.rt_unit == "ms" else 1)


def _behaviour_in(table: TrialTable, columns: list[str]) -> tuple[str, ...]:
    """The responses that these columns hold, or are by their names computed from."""
    roles = [role for role in table.response_roles if table.roles[role] in columns]
    roles = ["response" if role == "accuracy" else role for role in roles]
    for name in set(columns) - set(table.roles.values()):
        if ACCURACY_NAME.fullmatch(name):
            roles.append("response")
        elif "outlier" in name.casefold():
            roles += table.response_roles
    return tuple(dict.fromkeys(roles))


def _with_gaps_noted(table: TrialTable, kept: pd.Series) -> TrialTable:
    """A model that learns or remembers would take the trials around a gap for neighbours."""
    ids = [table.frame["participant"]]
    ids += [table.column(role).converted(str) for role in ID_ROLES if role in table.roles]
    trials = table.trial_rows() & ~_other_screens(table, kept)
    runs = (kept & trials).groupby(ids)
    so_far = runs.cumsum()
    inside = trials & ~kept & (so_far > 0) & (so_far < runs.transform("sum"))
    if not inside.any():
        return table
    person = ids[1] if "participant" in table.roles else ids[0]
    follows_gap = inside[trials].groupby(person).shift(fill_value=False)[kept]
    gaps = follows_gap.groupby(person).agg(["sum", "mean"])
    broken_up = gaps.index[(gaps["sum"] >= _MANY_GAPS) & (gaps["mean"] > _GAP_SHARE)]
    return replace(table, broken_up=tuple(broken_up)).noting(
        f"The selection left out {counted(inside.sum(), 'trial')} in mid-session (the first is "
        f"{table.places[inside.idxmax()]}), so models take the trials around them as successive. "
        f"If the participant saw them, use {option('mask', 'RULE')} to keep them in the sequence."
    )


def _other_screens(table: TrialTable, kept: pd.Series) -> pd.Series:
    """Rows such as jsPsych's fixation crosses: no response, to a text that no kept trial shows."""
    if "stimulus" not in table.roles or not table.response_roles:
        return pd.Series(False, kept.index)
    stimulus = table.column("stimulus")
    shown = stimulus.converted(str)
    screens = ~shown.isin(shown[kept]) & stimulus.converted(to_number).isna()
    for role in table.response_roles:
        screens &= table.column(role).converted(is_missing)
    return screens
