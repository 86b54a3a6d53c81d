"""Rows of totals or means, which a spreadsheet puts below the trials."""

import re

import pandas as pd

from abcfit.datasets.parse.cells import cell_text, is_missing, to_number
from abcfit.datasets.table import TrialTable
from abcfit.messages import option

_TOTALS = re.compile(
    r"((grand )?totals?|sum|mean|average|avg|median|sd|std|stdev|min|max"
    r"|summe|gesamt|mittelwert):?",
    re.IGNORECASE,
)
# These also stand for a key or a gender, so they are totals only beside one of the above.
_LESSER_TOTALS = re.compile(r"(m|n|se|sem|count):?", re.IGNORECASE)
_LAST_ROWS = 10


def refuse_totals(table: TrialTable) -> None:
    last = table.original.groupby(table.files).tail(_LAST_ROWS)
    for name in last:
        if not (signs := set(filter(_TOTALS.fullmatch, map(cell_text, last[name])))):
            continue
        column = table.source_column(name, exactly=True)
        texts = column.texts(is_missing)
        words = texts[texts.map(to_number).isna()]
        if _are_items(words):
            continue
        # A label of real trials would recur. Among numbers, each participant may have one.
        units = [table.files]
        if "participant" in table.roles and 2 * len(words) < len(texts):
            units.append(table.column("participant").converted(str))
        most = words.groupby([words, *units]).size().groupby(level=0).max()
        lone = [word for word in words.unique() if most[word] == 1]
        if signs.intersection(lone):
            totals = list(filter(_names_totals, lone))
            remedy = option("where", *table.options.where, f"{name}!={'|'.join(totals)}")
            raise column.error(
                texts.isin(totals),
                f"{{cell}} marks a row of totals, not a trial. Delete such rows, or use {remedy}.",
            )


def _names_totals(word: str) -> bool:
    return bool(_TOTALS.fullmatch(word) or _LESSER_TOTALS.fullmatch(word))


def _are_items(words: pd.Series) -> bool:
    """In a list of words to judge, "mean" and "sum" are words like any other."""
    counts = words.value_counts()
    totals = counts.index.map(_names_totals).to_numpy(bool)
    return bool((counts[~totals] <= counts[totals].max()).sum() >= _LAST_ROWS)
