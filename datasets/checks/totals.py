"""Rows of totals or means, which a spreadsheet puts below the trials."""

import re

import numpy as np
import pandas as pd

from abcfit.datasets.errors import DataError
from abcfit.datasets.parse.cells import cell_text, is_missing, to_number
from abcfit.datasets.parse.roles import ID_ROLES
from abcfit.datasets.table import TrialTable
from abcfit.messages import option

from .counters import numbers_of

_TOTALS = re.compile(
    r"((grand )?totals?|sum|mean|average|avg|median|sd|std|stdev|min|max"
    r"|summe|gesamt|mittelwert)\b.{0,12}|(m|n|se|sem|count):?",
    re.IGNORECASE,
)
_KEPT_BY_TOTALS = (*ID_ROLES, "condition")
_LAST_ROWS, _FEWEST_ABOVE = 6, 5
# The chance that a trial's numbers match the aggregates, and that of a row which is odd already.
_BY_CHANCE, _ODD_BY_CHANCE = 1e-7, 1e-3


def refuse_totals(table: TrialTable) -> None:
    """They equal aggregates of the rows above, or differ in kind and say what they are."""
    groups = [table.files]
    if "participant" in table.roles:
        groups.append(table.column("participant").converted(str))
    foot = table.original.groupby(groups).tail(_LAST_ROWS).astype(object).map(cell_text)
    odd, labels = _odd(table, foot), foot.map(_TOTALS.fullmatch).notna()
    totals = odd & (labels & ~_recurring(table, foot, labels, groups)).any(axis=1)
    for within in (groups[:1], groups)[: len(groups)]:
        totals |= _chance(table, foot, within) < np.where(odd, _ODD_BY_CHANCE, _BY_CHANCE)
    if not (totals := totals & table.trial_rows()[foot.index]).any():
        return
    rows = foot.index[totals]
    message = f"{table.places[rows[0]]} is a row of totals or means, not a trial. Delete such rows"
    for name in sorted(foot, key=lambda name: not labels[name][rows].all()):
        marks = foot[name][rows].unique()
        is_marked = table.source_column(name, exactly=True).converted(str).isin(marks)
        is_response = name in map(table.roles.get, table.response_roles)
        if is_marked.sum() == len(rows) and not is_response and not set(name) & set("<>=!"):
            rule = f"{name}!={'|'.join(marks)}"
            remedy = option("where", *table.options.where, rule)
            raise DataError(f"{message}, or use {remedy}.", option("where", rule))
    raise DataError(f"{message}.")


def _odd(table: TrialTable, foot: pd.DataFrame) -> pd.Series:
    """Rows with a word or a gap where most have a number, or a gap where most have a word."""
    design = foot.drop(columns=[table.roles[role] for role in table.response_roles])
    kinds = design.map(
        lambda text: 0 if is_missing(text) else 1 if np.isnan(to_number(text)) else 2
    )
    return (kinds.astype(int) < kinds.astype(int).median()).any(axis=1)


def _recurring(
    table: TrialTable, foot: pd.DataFrame, labels: pd.DataFrame, groups: list[pd.Series]
) -> pd.DataFrame:
    """A label of real trials, such as the key M, comes more than once for a participant."""
    recurs = labels.copy()
    for name in labels.columns[labels.any()]:
        texts = table.source_column(name, exactly=True).converted(str)
        recurs[name] = texts.groupby([texts, *groups]).transform("size")[foot.index] > 1
    return recurs


def _chance(table: TrialTable, foot: pd.DataFrame, within: list[pd.Series]) -> pd.Series:
    """That a trial would match the means or the sums above it so well; 1 if this row does not."""
    chances = []
    for name in {name for role, name in table.roles.items() if role not in _KEPT_BY_TOTALS}:
        numbers, values = numbers_of(table, name), foot[name].map(to_number)
        above = numbers.notna().groupby(within).cumsum()[foot.index] - 1
        total = numbers.groupby(within).cumsum()[foot.index] - values
        width = 10.0 ** -foot[name].str.extract(r"[.,](\d{0,9})")[0].fillna("").str.len()
        spread = numbers.groupby(within).transform("std")[foot.index]
        chance = (width / np.maximum(spread, (values - total / above).abs())).clip(upper=1)
        is_finer = width < width.groupby(within).shift().groupby(within).cummin()
        chance = chance.mask(is_finer, chance * _ODD_BY_CHANCE).fillna(1).to_numpy()
        gaps = np.abs([total / above - values, total - values])
        matches = (gaps <= 0.501 * width.to_numpy()) & (above >= _FEWEST_ABOVE).to_numpy()
        # A gap or a word of its own says nothing, but another trial's label makes this a trial.
        is_label = foot[name].duplicated(keep=False) & ~foot[name].map(is_missing)
        says_nothing = (values.isna() & ~is_label).to_numpy()
        chances.append(np.where(says_nothing, 1, np.where(matches, chance, np.inf)).T)
    product = np.prod([np.ones((len(foot), 2)), *chances], axis=0)
    return pd.Series(product.min(axis=1).clip(max=1), foot.index)
