"""Which of two outcomes is the one whose probability was estimated."""

import pandas as pd

from abcfit.datasets.checks.evidence import estimates_track
from abcfit.datasets.errors import DataError, another_column
from abcfit.datasets.parse.columns import Column, label_keys
from abcfit.datasets.table import TrialTable
from abcfit.messages import option, quoted

from .trials import stated_codes

_MEANINGS = {"0": 0.0, "1": 1.0, "false": 0.0, "true": 1.0}
_SIGNS = {"-1": 0.0, "1": 1.0}


def code_outcomes(
    table: TrialTable, outcomes: pd.Series, estimates: pd.Series | None
) -> tuple[pd.Series, list[str]]:
    """Outcomes as 0 or 1, and notes. Labels decide, or else usual codes, or else the estimates."""
    column, keys = table.column("outcome"), label_keys(outcomes)
    if table.labels:
        return _as_stated(table, keys), []
    for codes in (_MEANINGS, _SIGNS):
        if keys.isin(codes).all():
            return keys.map(codes), []
    _refuse_third_outcome(column, keys)
    found = sorted(keys.unique())
    if estimates is not None and len(found) == 2:
        for key, other in (found, found[::-1]):
            if estimates_track(estimates, coded := (keys == key).astype(float)):
                return coded, [
                    f"Took the estimates to be the probability of outcome '{key}', whose "
                    f"frequency they follow. If that is wrong, use {option('label', {other: 1})}."
                ]
    raise column.error(
        keys.notna(),
        f"the data do not show which of the outcomes {quoted(found)} the estimates are the "
        f"probability of. Name it, as in {option('label', {found[-1]: 1})}.",
    )


def _as_stated(table: TrialTable, keys: pd.Series) -> pd.Series:
    column, found = table.column("outcome"), set(keys)
    remedy = "Use 1 for the outcome whose probability was estimated, and 0 for the other."
    stated = stated_codes(table, _MEANINGS, remedy)
    if not found & stated.keys():
        raise column.error(
            keys.notna(),
            f"the outcomes are {quoted(sorted(found))}, but the labels name "
            f"{quoted(table.labels)}. Name one of the outcomes.",
        )
    if found - stated.keys():
        _refuse_third_outcome(column, keys)
    if len(stated) == 1:
        (value,) = stated.values()
        stated = dict.fromkeys(found, 1 - value) | stated
    column.refuse(
        ~keys.isin(stated),
        f"the outcome {{cell}} is not among the labels {quoted(table.labels)}. "
        f"Correct it, or give it a 1 or a 0, as in {option('label', {'OUTCOME': 0})}.",
    )
    coded = keys.map(stated)
    if len(found) > 1 and coded.nunique() == 1:
        raise DataError(
            f"The outcomes {quoted(sorted(found))} would all mean the same. "
            f"Use {option('label', {'OUTCOME': 1})} only for the one whose probability was "
            "estimated."
        )
    return coded


def _refuse_third_outcome(column: Column, keys: pd.Series) -> None:
    remedy = f"Outcomes must be binary. Correct it, or {another_column('outcome')}."
    column.refuse_third(keys, "outcome", remedy)
