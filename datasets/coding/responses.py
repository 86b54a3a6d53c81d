"""Which response means which side of the stimulus."""

import math
import re
from dataclasses import dataclass

import pandas as pd

from abcfit.datasets.checks.evidence import clear_majorities, prevails_on_both_sides
from abcfit.datasets.errors import DataError
from abcfit.datasets.parse.columns import Column, label_keys
from abcfit.datasets.table import TrialTable
from abcfit.messages import option, quoted

from .stimuli import Stimuli
from .trials import stated_codes

SIGNS = {"-1": -1, "1": 1}
_SIDE_NAMES = {"lower": -1, "upper": 1}
_ACCURACY_WORDS = frozenset({"correct", "incorrect", "error", "wrong", "hit", "miss"})
_ACCURACY_CODES = ({"0", "1"}, {"1", "2"}, {"false", "true"})
ACCURACY_NAME = re.compile(
    r"(.*\.)?((is|was|resp|response)[_ ]?)?(acc|accuracy|accurate|corr|correct|err|error)",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class ResponseKey:
    """`sides` gives -1, +1 or NaN (missed) for the `label_key` of each response."""

    sides: dict[str, float]
    notes: tuple[str, ...] = ()


def response_key(table: TrialTable, responses: pd.Series, stimuli: Stimuli) -> ResponseKey:
    """Take the user's labels, or else the stimulus's own, or else what the data make clear."""
    column = table.column("response")
    stated = stated_sides(table, stimuli)
    missed = {key: side for key, side in stated.items() if math.isnan(side)}
    keys = label_keys(responses)
    keys = keys[keys.notna() & ~keys.isin(missed)]
    if keys.empty:
        return ResponseKey(stated)
    found = set(keys)
    _refuse_named_accuracy(column, keys, stimuli)
    if len(found) == 1:
        _refuse_unnamed_response(table, responses)
    if len(stated) > len(missed):
        return ResponseKey(_completed(stated, keys, column, stimuli))
    if stimuli.labels is None and found <= SIGNS.keys():
        return ResponseKey({**SIGNS, **missed})
    for own in (stimuli.label_sides, _SIDE_NAMES):
        if found <= own.keys():
            _refuse_coded_accuracy(column, keys, stimuli)
            return ResponseKey({**own, **missed})
    _refuse_third_response(column, keys, stimuli)
    _refuse_coded_accuracy(column, keys, stimuli)
    lower, upper = _inferred(column, keys, stimuli)
    names = side_names(stimuli)
    note = (
        f"Took response '{lower}' to mean {names[0]} and '{upper}' to mean {names[1]}, as most "
        f"answers to each side suggest. If that is wrong, use {_label(stimuli)}."
    )
    return ResponseKey({lower: -1, upper: 1, **missed}, (note,))


def side_names(stimuli: Stimuli) -> tuple[str, str]:
    return stimuli.labels or ("lower", "upper")


def _label(stimuli: Stimuli, *further: str) -> str:
    """The option that says what a response means."""
    meanings = quoted([*side_names(stimuli), *further])
    return f"{option('label', {'RESPONSE': 'MEANING'})}, with the meanings {meanings}"


def _name_the_choice() -> str:
    return f"Name the column of chosen alternatives with {option('column', {'response': 'NAME'})}"


def stated_sides(table: TrialTable, stimuli: Stimuli) -> dict[str, float]:
    """The side of each label that the user explained."""
    sides = {**SIGNS, "+1": 1, **_SIDE_NAMES, "missed": math.nan, **stimuli.label_sides}
    meanings = dict.fromkeys([*side_names(stimuli), *_SIDE_NAMES, "missed"])
    return stated_codes(table, sides, f"Use one of {quoted(meanings)}.")


def _completed(
    stated: dict[str, float], keys: pd.Series, column: Column, stimuli: Stimuli
) -> dict[str, float]:
    """Add the responses that the user's labels leave no doubt about."""
    found = set(keys)
    # Digits may be keys that merely resemble the stimulus's codes; its words are meant as they are.
    words = {key: side for key, side in stimuli.label_sides.items() if not key[-1].isdigit()}
    sides = {**words, **stated}
    known, unknown = found & sides.keys(), found - sides.keys()
    if len(known) == len(unknown) == 1 and sum(side in (-1, 1) for side in stated.values()) == 1:
        sides[unknown.pop()] = -sides[known.pop()]
    column.refuse(
        ~keys.isin(sides),
        f"the response {{cell}} is not among the labels {quoted(stated)}. "
        f"Add it to {_label(stimuli, 'missed')}.",
    )
    if len(found) > 1 and len({sides[key] for key in found}) == 1:
        raise DataError(
            f"The responses {quoted(sorted(found))} would all mean the same. "
            f"Tell them apart in {_label(stimuli)}."
        )
    return sides


def _refuse_named_accuracy(column: Column, keys: pd.Series, stimuli: Stimuli) -> None:
    column.refuse(
        keys.isin(_ACCURACY_WORDS - stimuli.label_sides.keys()) & (keys.nunique() <= 2),
        f"{{cell}} gives the accuracy, not the choice. {_name_the_choice()}.",
    )
    if ACCURACY_NAME.fullmatch(column.name):
        raise DataError(
            f"By its name, column '{column.name}' gives the accuracy, not the choice. "
            f"{_name_the_choice()}, or rename this one if it holds them."
        )


def _refuse_unnamed_response(table: TrialTable, responses: pd.Series) -> None:
    """Where only one response has a name, timely trials without one are the other, not missed."""
    rt = table.frame["rt"][responses.index]
    unnamed = responses.isna() & (rt > 0) & (rt < rt[responses.notna()].quantile(0.9))
    if rt[unnamed].nunique() > 2:
        raise table.column("response").error(
            unnamed,
            "{cell} counts as missed, but such trials have ordinary response times, and there is "
            "only one other response. If it stands for a key, such as the space bar, give that "
            "key a name in the data.",
        )


def _refuse_coded_accuracy(column: Column, keys: pd.Series, stimuli: Stimuli) -> None:
    is_coded = any(set(keys) <= codes for codes in _ACCURACY_CODES)
    if is_coded and prevails_on_both_sides(keys, stimuli.sides):
        raise column.error(
            keys == keys.mode()[0],
            "{cell} is the usual response to both sides of the stimulus, so the column looks like "
            f"accuracy. {_name_the_choice()}. If these are choices, confirm it with "
            f"{_label(stimuli)}.",
        )


def _refuse_third_response(column: Column, keys: pd.Series, stimuli: Stimuli) -> None:
    expected: list[str] = []
    for own in (SIGNS, stimuli.label_sides):
        if len(own) == 2 and own.keys() <= set(keys):
            expected = list(own)
    remedy = f"Correct it, or explain it in {_label(stimuli, 'missed')}."
    column.refuse_third(keys, "response", remedy, expected)


def _inferred(column: Column, keys: pd.Series, stimuli: Stimuli) -> tuple[str, str]:
    favourites = clear_majorities(keys, stimuli.sides)
    if favourites is None or favourites[0] == favourites[1]:
        raise column.error(
            keys.notna(),
            f"the data do not show which side each of the responses {quoted(sorted(set(keys)))} "
            f"means. Use {_label(stimuli)}. "
            "If the keys were counterbalanced, recode them or fit each group on its own.",
        )
    return favourites
