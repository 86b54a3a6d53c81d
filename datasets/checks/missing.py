"""Codes for a missing value, such as 999: emptied where declared, and otherwise refused."""

from dataclasses import replace

import numpy as np
import pandas as pd

from abcfit.datasets.parse.cells import cell_text, label_key
from abcfit.datasets.parse.columns import Column
from abcfit.datasets.parse.roles import CHOICE_ROLES
from abcfit.datasets.table import TrialTable
from abcfit.messages import counted, option

_NINES = (99, 999, 9999, 99999, 999999)
# How many times the size of all other values. A design's levels may lie far apart on purpose.
_FAR_RESPONSE, _FAR_DESIGN = 3, 10
# A spike is this many times as common as any of its neighbours among the values.
_SPIKE, _NEIGHBOURS = 5, 10


def with_codes_emptied(table: TrialTable) -> TrialTable:
    """A bare code spares the choices and the design, among which -1 or 9 is often a real value."""
    measured = [role for role in table.response_roles if role not in CHOICE_ROLES]
    for declared in table.options.missing:
        name, _, code = declared.rpartition("=")
        if not code:
            continue
        cells, count = table.original.copy(), 0
        for column in map(table.source_column, [name] if name else measured):
            is_code = column.converted(label_key) == label_key(code)
            cells[column.name] = column.cells.astype(object).mask(is_code)
            count += is_code.sum()
        emptied = f"Took {counted(count, 'cell')} as missing, by the code '{declared}'."
        table = replace(table, original=cells).informing(emptied)
    return table


def refuse_undeclared_codes(table: TrialTable) -> None:
    exempt = [
        table.source_column(one[:-1]).name for one in table.options.missing if one[-1:] == "="
    ]
    for role, name in table.roles.items():
        values = table.frame[role]
        if name in exempt or not pd.api.types.is_float_dtype(values):
            continue
        if role == "rt":  # no model sees the time of a missed trial
            values = values[table.answered & (values > 0)]
        for code in _codes(values.dropna(), role, role in table.response_roles):
            fix = option("missing", f"{role}={cell_text(code)}")
            raise table.column(role).error(
                values == code,
                f"{{cell}}, on {counted((values == code).sum(), 'row')}, stands out from all other "
                f"values, like a code for a missing value. If it is one, use {fix}. If it was "
                f"measured or meant, use {option('missing', f'{role}=')}.",
                fix,
            )


def refuse_codes_in_covariate(column: Column, values: pd.Series) -> None:
    """One age of 999 would decide a slope."""
    distinct = values.dropna().drop_duplicates()
    is_nines = distinct.abs().isin(_NINES)
    if len(rest := distinct[~is_nines]) > 1:
        reach = _FAR_RESPONSE * (rest.max() - rest.min())
        far = distinct[is_nines & ~distinct.between(rest.min() - reach, rest.max() + reach)]
        negative = distinct[is_nines & (distinct < 0) & (rest.min() >= 0)]
        column.refuse(
            values.isin([*far, *negative]),
            "{cell} stands out from all other values, like a code for a missing value. Fill it in, "
            f"or leave that participant out with {option('where', 'participant!=ID')}.",
        )


def _codes(values: pd.Series, role: str, is_response: bool) -> list[float]:
    """Those with the look of a code, which also lie far from the rest or pile up among them."""
    counts = values.value_counts().sort_index()
    levels = counts.index.to_numpy()
    is_nines = np.isin(np.abs(levels), _NINES)
    if (~is_nines).sum() < 2:
        return []
    far = (_FAR_RESPONSE if is_response else _FAR_DESIGN) * np.abs(levels[~is_nines]).max()
    is_code = is_nines & (np.abs(levels) > far)
    if is_response and len(levels) > 3 and levels[0] in (-1, -9) and levels[1] > 0:
        is_code[0] = counts.iloc[0] > 1 and levels[1] - levels[0] > np.median(np.diff(levels[1:]))
    # People favour 99 on a scale, and programs log the deadline in place of a time.
    may_pile_up = is_response & is_nines & (np.abs(levels) > 99)
    may_pile_up[-1] |= role == "rt"
    for at in np.flatnonzero(may_pile_up & (len(levels) > 2 * _NEIGHBOURS)):
        near = counts.iloc[max(0, at - _NEIGHBOURS) : at + _NEIGHBOURS + 1].drop(levels[at])
        is_code[at] |= counts.iloc[at] > _SPIKE * near.max()
    return levels[is_code].tolist()
