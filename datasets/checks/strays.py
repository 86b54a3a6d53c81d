"""Rows that pass for trials of the experiment but are not: practice, and a spreadsheet's totals."""

import re
import shlex
from collections.abc import Iterator
from dataclasses import dataclass

import pandas as pd

from abcfit.datasets.errors import DataError
from abcfit.datasets.parse.cells import cell_text, is_missing, label_key, to_number
from abcfit.datasets.parse.columns import Column
from abcfit.datasets.table import TrialTable
from abcfit.messages import counted

_PRACTICE_WORD = r"(practi[cs]e|pract?|warm[-_ ]?up|übung|uebung)"
# Between letters it is part of another word, unless capitals mark it off, as in PracticeList.
_PRACTICE = re.compile(rf"(?<![^\W\d_])(?i:(is_?)?{_PRACTICE_WORD}(trials?|block|loop)?)(?![a-z])")
_PRACTICE_FLAG = re.compile(rf"(is[_ .]?)?{_PRACTICE_WORD}[_ .]?(trial|block)?", re.IGNORECASE)
_TRAINING = re.compile(r"train(ing)?[-_ ]?(trials?|block|phase)?[-_ ]?\d*$", re.IGNORECASE)
_YES = ("1", "true", "yes", "y")
_LONGEST_LABEL = 30
_TOTALS = re.compile(
    r"((grand )?totals?|sum|mean|average|avg|median|sd|std|stdev|min|max"
    r"|summe|gesamt|mittelwert):?",
    re.IGNORECASE,
)
# These also stand for a key or a gender, so they are totals only beside one of the above.
_LESSER_TOTALS = re.compile(r"(m|n|se|sem|count):?", re.IGNORECASE)
_LAST_ROWS = 10


@dataclass(frozen=True, eq=False)
class _Suspects:
    column: Column
    rows: pd.Series
    others: str
    """The rule that selects the other rows."""

    def remedy(self) -> str:
        return f"--where {shlex.quote(self.column.name + self.others)}"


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
            found = _Suspects(column, texts.isin(totals), "!=" + "|".join(totals))
            raise column.error(
                found.rows,
                "{cell} marks a row of totals, not a trial. "
                f"Delete such rows, or give {found.remedy()}.",
            )


def _names_totals(word: str) -> bool:
    return bool(_TOTALS.fullmatch(word) or _LESSER_TOTALS.fullmatch(word))


def _are_items(words: pd.Series) -> bool:
    """In a list of words to judge, "mean" and "sum" are words like any other."""
    counts = words.value_counts()
    totals = counts.index.map(_names_totals).to_numpy(bool)
    return bool((counts[~totals] <= counts[totals].max()).sum() >= _LAST_ROWS)


def with_practice_checked(table: TrialTable) -> TrialTable:
    if table.options.keep_practice:
        return table
    scored = table.trial_rows() & ~table.masked
    keep = "To fit them with the rest, give --keep-practice."
    names = table.files[scored].unique()
    if 0 < len(practice := list(filter(_PRACTICE.search, names))) < len(names):
        raise DataError(f"By its name, {practice[0]} holds practice trials. Leave it out. {keep}")
    for name in table.original:
        column = table.source_column(name, exactly=True)
        for found in _practice_in(column, scored):
            if (rows := found.rows & scored).any():
                raise column.error(
                    rows,
                    f"{{cell}} here seems to mark practice, on {counted(rows.sum(), 'trial')}. "
                    f"Leave them out with {found.remedy()}. {keep}",
                )
        # Training is as often the experiment itself.
        found = _labelled(column, _TRAINING)
        if count := (found.rows & scored).sum():
            table = table.noting(
                f"Column '{name}' marks {counted(count, 'trial')} as training, and they are "
                f"fitted. If they are practice, give {found.remedy()}."
            )
    return table


def _practice_in(column: Column, scored: pd.Series) -> Iterator[_Suspects]:
    yield _labelled(column, _PRACTICE)
    if not _PRACTICE.search(column.name):
        return
    texts = column.texts(is_missing).reindex(scored.index)
    if _PRACTICE_FLAG.fullmatch(column.name):
        rows = texts.map(label_key).isin(_YES)
        yield _Suspects(column, rows, "!=" + "|".join(texts[rows].unique()))
    # PsychoPy and E-Prime fill a loop's columns only on the trials of that loop.
    if column.name.endswith(".thisN") or texts[scored].notna().mean() < 0.5:
        rows = texts.notna() & ~texts.map(label_key).isin(["false", "no"])
        yield _Suspects(column, rows, "=")


def _labelled(column: Column, words: re.Pattern[str]) -> _Suspects:
    if pd.api.types.is_numeric_dtype(column.cells):
        return _Suspects(column, pd.Series(False, column.cells.index), "")
    texts = column.cells.astype(str)
    # Longer texts are instructions or comments, which may well mention the practice.
    short = (text for text in texts.dropna().unique() if len(text) <= _LONGEST_LABEL)
    labels = [text for text in short if words.match(text.strip())]
    return _Suspects(column, texts.isin(labels), "!=" + "|".join(map(cell_text, labels)))
