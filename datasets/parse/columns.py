"""Parsers that turn a column of cells into ids, labels or numbers, with NaN where it is empty."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import pandas as pd

from abcfit.datasets.errors import DataError, another_column
from abcfit.messages import quoted

from .cells import (
    GROUPED,
    cell_text,
    cell_texts,
    is_blank,
    is_missing,
    is_missing_number,
    label_key,
    to_number,
    without_percent,
)

_DATE = re.compile(r"\d{4}-\d\d-\d\d.*|\d\d?:\d\d.*|\d\d?[-. ]+[A-Za-z]{3}|[A-Za-z]{3}[- ]\d\d?")


@dataclass(frozen=True, eq=False)
class Column:
    """A source column that can point at its own cells in a message."""

    name: str
    cells: pd.Series
    places: pd.Series

    def error(self, faulty: pd.Series, message: str, fix: str = "") -> DataError:
        """An error at the first faulty row, whose cell replaces `{cell}` in the message."""
        row = faulty.idxmax()
        text = cell_text(self.cells[row])
        message = message.replace("{cell}", f"'{text}'" if text else "an empty cell")
        return DataError(f"{self.places[row]}, column '{self.name}': {message}", fix)

    def refuse(self, faulty: pd.Series, message: str) -> None:
        if faulty.any():
            raise self.error(faulty, message)

    def refuse_third(
        self, labels: pd.Series, noun: str, remedy: str, expected: Sequence[str] = ()
    ) -> None:
        """Refuse any of its `labels` beside the `expected` two, by default the commonest."""
        two = expected or labels.value_counts().index[:2]
        self.refuse(~labels.isin(two), f"{{cell}} is a third {noun} beside {quoted(two)}. {remedy}")

    @cached_property
    def _tidied(self) -> pd.Series:
        return cell_texts(self.cells)

    def texts(self, is_empty: Callable[[str], bool]) -> pd.Series:
        """The tidied text of the cells that hold something."""
        texts = self._tidied
        return texts[~texts.isin([text for text in texts.unique() if is_empty(text)])]

    def converted(self, convert: Callable[[str], object]) -> pd.Series:
        """Every cell, by a function of its tidied text."""
        return _by_distinct(self._tidied, convert)

    def percent_signs(self) -> pd.Series:
        """Whether each cell that holds something is a percentage."""
        texts = self.texts(is_missing_number)
        return texts.isin([text for text in texts.unique() if text != without_percent(text)])


def parse_ids(column: Column) -> pd.Series:
    ids = column.texts(is_blank)
    distinct = ids.drop_duplicates()
    plain = distinct.str.normalize("NFKC").str.replace(r"\.0*$", "", regex=True)
    for keys, difference in (
        (distinct.map(str.casefold), "letter case"),
        (plain, "a final '.' or '.0', or in character width"),
    ):
        column.refuse(
            keys.duplicated(),
            f"{{cell}} differs from an earlier id only in {difference}. "
            "Spell the two alike if they are the same, and rename one if not.",
        )
    column.refuse(
        distinct.str.fullmatch(r"\d[.,]\d+[Ee]\+\d\d").astype(bool),
        "{cell} is what a spreadsheet leaves of a long id, so different ids may have become one. "
        "Go back to the file that the experiment saved.",
    )
    if distinct.str.fullmatch(r"\d+\.0").all():
        ids = ids.str.removesuffix(".0")  # as pandas saves whole numbers in a column with a gap
    return ids.reindex(column.cells.index)


def parse_labels(column: Column) -> pd.Series:
    return _spelled_alike(column.texts(is_blank)).reindex(column.cells.index)


def parse_numbers(column: Column) -> pd.Series:
    texts = column.texts(is_missing_number)
    numbers = _by_distinct(texts, to_number).astype(float)
    column.refuse(
        texts[numbers.isna()].map(_DATE.fullmatch).notna(),
        "{cell} is a date or a time of day, not a plain number. A spreadsheet makes these of "
        "numbers such as 1.5, and cannot undo it: go back to the file that the experiment saved.",
    )
    column.refuse(
        numbers.isna(),
        f"{{cell}} is not a plain number. Correct or empty the cell, or {another_column('ROLE')}.",
    )
    _refuse_thousands_separators(column, texts, numbers)
    return numbers.reindex(column.cells.index)


def numbers_among(column: Column) -> pd.Series:
    """The cells that are numbers or percentages, and NaN for all others."""
    texts = column.texts(is_missing_number).map(without_percent).astype(object)
    numbers = texts.map(to_number).astype(float).dropna()
    _refuse_thousands_separators(column, texts[numbers.index], numbers)
    return numbers.reindex(column.cells.index)


def parse_scale(column: Column) -> pd.Series:
    """Numbers on a scale of the experimenter's choosing."""
    if column.percent_signs().all():
        column = replace(column, cells=column.converted(without_percent))
    numbers = parse_numbers(column)
    _refuse_doubtful_commas(column)
    return numbers


def parse_estimates(column: Column) -> pd.Series:
    """Numbers, of which any may have a percent sign."""
    return parse_scale(replace(column, cells=column.converted(without_percent)))


def parse_scale_or_labels(column: Column) -> pd.Series:
    """Numbers if the column holds only numbers, and labels otherwise."""
    texts = column.texts(is_missing_number).drop_duplicates()
    all_numbers = not texts.empty and texts.map(to_number).notna().all()
    # Among many numbers a word is a fault, and should be reported as one.
    if all_numbers or texts.map(without_percent).map(to_number).nunique() > 2:
        return parse_scale(column)
    return parse_answers(column)


def parse_answers(column: Column) -> pd.Series:
    """Labels, even where they are digits: an answer names an alternative and measures nothing."""
    return _spelled_alike(column.texts(is_missing)).reindex(column.cells.index)


def label_keys(labels: pd.Series) -> pd.Series:
    return labels.map({label: label_key(label) for label in labels.dropna().unique()})


def _by_distinct(texts: pd.Series, convert: Callable[[str], object]) -> pd.Series:
    return texts.map({text: convert(text) for text in texts.unique()})


def _spelled_alike(texts: pd.Series) -> pd.Series:
    """Give each label its most common spelling."""
    spellings: dict[str, str] = {}
    common = {
        text: spellings.setdefault(label_key(text), text) for text in texts.value_counts().index
    }
    return texts.map(common).astype(object)


def _refuse_thousands_separators(column: Column, texts: pd.Series, numbers: pd.Series) -> None:
    """Beside 856 and 790, the value 1,204 is more likely a thousand than a fraction."""
    for mark in ".,":
        marked = texts.str.contains(mark, regex=False).astype(bool)
        marked &= ~texts.isin(list(filter(GROUPED.fullmatch, texts[marked].unique())))
        could_be_thousands = texts[marked].str.fullmatch(rf"[+-]?[1-9]\d?[{mark}]\d{{3}}").all()
        if could_be_thousands and numbers[~marked].abs().median() >= 100:
            column.refuse(
                marked,
                f"the '{mark}' in {{cell}} could mark decimals or thousands. "
                "Save the file without thousands separators.",
            )


def _refuse_doubtful_commas(column: Column) -> None:
    """On a scale of any size, 2,400 is settled only by another cell, such as 0,125 or 2,4."""
    texts = column.texts(is_missing_number).drop_duplicates()
    commas = texts[["," in text and not GROUPED.fullmatch(text) for text in texts]]
    doubtful = commas.str.fullmatch(r"[+-]?[1-9]\d{0,2},\d{3}")
    if doubtful.all():
        column.refuse(
            doubtful,
            "the ',' in {cell} could mark decimals or thousands. "
            "Save the file with decimal points and without thousands separators.",
        )
