"""The rules that select and mask rows, such as `block!=practice`. They are parsed, never run."""

import math
import operator
import re
from collections.abc import Callable
from dataclasses import dataclass

import pandas as pd

from abcfit.datasets.errors import DataError
from abcfit.messages import option, quoted

from .cells import cell_text, is_blank, label_key, to_number, without_percent
from .columns import Column, numbers_among

_COMPARISON = re.compile(r"""([^<>=!]+)(<=|>=|!=|==|=|<|>)((?:"[^"]*"|[^<>="])*)""")
_QUOTED = re.compile(r"""(["'])(.*)\1""")
_ORDERS: dict[str, Callable[[pd.Series, float], pd.Series]] = {
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
}


@dataclass(frozen=True)
class Comparison:
    name: str
    sign: str
    values: tuple[str, ...]
    """Any one may match, and "" is an empty cell. An order, such as <, has one number."""

    @property
    def threshold(self) -> float | None:
        return to_number(without_percent(self.values[0])) if self.sign in _ORDERS else None

    def holds(self, column: Column, *, is_id: bool) -> pd.Series:
        """A cell that holds no number is neither below nor above a threshold."""
        if (threshold := self.threshold) is not None:
            return _ORDERS[self.sign](numbers_among(column), threshold)
        equal = _keys(column, is_id).isin([_key(value, is_id) for value in self.values])
        return ~equal if self.sign == "!=" else equal

    def require_known_values(self, column: Column, *, is_id: bool) -> None:
        """A misspelt `block!=practise` would keep the very rows that it was meant to drop."""
        if self.threshold is not None:
            if numbers_among(column).isna().all():
                raise DataError(
                    f"Column '{column.name}' holds no numbers, so {self.sign} cannot compare it. "
                    "Use = or !=."
                )
            return
        known = {"", *_keys(column, is_id).unique()}
        if unknown := [value for value in self.values if _key(value, is_id) not in known]:
            raise DataError(
                f"No cell of column '{column.name}' is {quoted(unknown)}. Check the spelling: "
                f"it holds {quoted(column.texts(is_blank).unique(), most=12)}."
            )


def parse_rule(rule: str, given_to: str) -> list[Comparison]:
    """The comparisons, all of which must hold. The rule was `given_to` "where" or "mask"."""
    comparisons = []
    for part in re.split(r"\s&\s", rule):
        if match := _COMPARISON.fullmatch(part):
            name, sign, value = match.groups()
            one = Comparison(_unquoted(name), sign, tuple(map(_unquoted, value.split("|"))))
            if one.threshold is None or (len(one.values) == 1 and not math.isnan(one.threshold)):
                comparisons.append(one)
                continue
        raise DataError(
            f"Cannot read the rule '{rule}'. Write a column, then = or != and a value, or < <= > "
            f">= and a number, as in {option(given_to, 'trial>10')}. Separate several values with "
            "| and several comparisons with ' & '."
        )
    return comparisons


def _unquoted(text: str) -> str:
    text = cell_text(text)
    return match[2] if (match := _QUOTED.fullmatch(text)) else text


def _key(text: str, is_id: bool) -> str:
    if is_blank(text):
        return ""
    return text.casefold().removesuffix(".0") if is_id else label_key(text)


def _keys(column: Column, is_id: bool) -> pd.Series:
    return column.converted(lambda text: _key(text, is_id))
