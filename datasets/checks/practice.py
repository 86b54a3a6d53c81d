"""Practice trials, which would pass for trials of the experiment."""

import re
from collections.abc import Iterator

import pandas as pd

from abcfit.datasets.errors import DataError
from abcfit.datasets.parse.cells import cell_text, is_missing, label_key
from abcfit.datasets.parse.columns import Column
from abcfit.datasets.table import TrialTable
from abcfit.messages import counted, option

_PRACTICE_WORD = r"(practi[cs]e|pract?|warm[-_ ]?up|übung|uebung)"
# Between letters it is part of another word, unless capitals mark it off, as in PracticeList.
_PRACTICE = re.compile(rf"(?<![^\W\d_])(?i:(is_?)?{_PRACTICE_WORD}(trials?|block|loop)?)(?![a-z])")
_PRACTICE_FLAG = re.compile(rf"(is[_ .]?)?{_PRACTICE_WORD}[_ .]?(trial|block)?", re.IGNORECASE)
_TRAINING = re.compile(r"train(ing)?[-_ ]?(trials?|block|phase)?[-_ ]?\d*$", re.IGNORECASE)
_YES = ("1", "true", "yes", "y")
_LONGEST_LABEL = 30

Marked = tuple[pd.Series, str]
"""The rows that a column marks, and the rule that selects the others."""


def with_practice_checked(table: TrialTable) -> TrialTable:
    if table.options.keep_practice:
        return table
    scored = table.trial_rows() & ~table.masked
    keep = f"To fit them with the rest, use {option('keep-practice')}."
    names = table.files[scored].unique()
    if 0 < len(practice := list(filter(_PRACTICE.search, names))) < len(names):
        raise DataError(f"By its name, {practice[0]} holds practice trials. Leave it out. {keep}")
    person = table.frame["participant"]
    if "participant" in table.roles:
        person = table.column("participant").converted(str)
    last = person[scored].drop_duplicates(keep="last").index
    for name in table.original:
        column = table.source_column(name, exactly=True)
        for marked, rule in _practice_in(column, scored, last):
            if (rows := marked & scored).any():
                raise column.error(
                    rows,
                    f"{{cell}} here seems to mark practice, on {counted(rows.sum(), 'trial')}. "
                    f"Leave them out with {option('where', *table.options.where, rule)}. {keep}",
                    option("where", rule),
                )
        # Training is as often the experiment itself.
        marked, rule = _labelled(column, _TRAINING)
        if count := (marked & scored).sum():
            table = table.noting(
                f"Column '{name}' marks {counted(count, 'trial')} as training, and they are "
                f"fitted. If they are practice, use {option('where', *table.options.where, rule)}."
            )
    return table


def _practice_in(column: Column, scored: pd.Series, last: pd.Index) -> Iterator[Marked]:
    yield _labelled(column, _PRACTICE)
    if not _PRACTICE.search(column.name):
        return
    texts = column.texts(is_missing).reindex(scored.index)
    if _PRACTICE_FLAG.fullmatch(column.name):
        rows = texts.map(label_key).isin(_YES)
        yield rows, f"{column.name}!={'|'.join(texts[rows].unique())}"
    # PsychoPy and E-Prime fill a loop's columns only on the trials of that loop. OpenSesame keeps
    # a variable's value to the end, so one that lasts to someone's last trial marks nothing.
    is_sparse = texts[scored].notna().mean() < 0.5 and texts[last].isna().all()
    if column.name.endswith(".thisN") or is_sparse:
        rows = texts.notna() & ~texts.map(label_key).isin(["false", "no"])
        yield rows, f"{column.name}="


def _labelled(column: Column, words: re.Pattern[str]) -> Marked:
    if pd.api.types.is_numeric_dtype(column.cells):
        return pd.Series(False, column.cells.index), ""
    texts = column.cells.astype(str)
    # Longer texts are instructions or comments, which may well mention the practice.
    short = (text for text in texts.dropna().unique() if len(text) <= _LONGEST_LABEL)
    labels = [text for text in short if words.match(text.strip())]
    return texts.isin(labels), f"{column.name}!={'|'.join(map(cell_text, labels))}"
