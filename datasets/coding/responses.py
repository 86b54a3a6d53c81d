"""Which response means which side of the stimulus."""

import math
from dataclasses import dataclass, replace

import pandas as pd

from abcfit.datasets.checks.evidence import (
    BEYOND_CHANCE,
    choices_track,
    clear_majorities,
    prevails_on_both_sides,
)
from abcfit.datasets.errors import DataError
from abcfit.datasets.parse.columns import Column, label_keys
from abcfit.datasets.parse.guesses import ACCURACY_CODES, ACCURACY_NAME
from abcfit.datasets.table import TrialTable
from abcfit.messages import option, quoted

from .stimuli import Stimuli
from .trials import stated_codes

SIGNS = {"-1": -1, "1": 1}
_SIDE_NAMES = {"lower": -1, "upper": 1}
_ACCURACY_WORDS = frozenset({"correct", "incorrect", "error", "wrong", "hit", "miss"})
_ACCURACY = {
    **dict.fromkeys(["1", "true", "yes", "correct", "hit"], 1),
    **dict.fromkeys(["0", "-1", "false", "no", "incorrect", "error", "wrong"], -1),
}


@dataclass(frozen=True)
class ResponseKey:
    """`sides` gives -1, +1 or NaN (missed) for the `label_key` of each response."""

    sides: dict[str, float]
    notes: tuple[str, ...] = ()


def accuracy_key(table: TrialTable, scores: pd.Series, stimuli: Stimuli) -> ResponseKey:
    """+1 for correct and -1 for an error, by the user's labels or else by the usual codes."""
    named = replace(stimuli, labels=("error", "correct"), label_sides={"error": -1, "correct": 1})
    column, stated = table.column("accuracy"), stated_sides(table, named)
    missed = {key: side for key, side in stated.items() if math.isnan(side)}
    keys = label_keys(scores).dropna()
    keys = keys[~keys.isin(missed)]
    if len(stated) > len(missed):
        return ResponseKey(_completed(stated, keys, column, named) | missed)
    column.refuse_third(keys, "code", f"Correct it, or explain it in {_label(named, 'missed')}.")
    if keys.map(_ACCURACY).nunique() < keys.nunique():
        fix = option("label", {keys.mode()[0]: "correct"})
        raise column.error(
            keys == keys.mode()[0],
            f"{quoted(sorted(set(keys)))} are not the usual codes of accuracy. If {{cell}}, the "
            f"commonest, means correct or the upper boundary, use {fix}.",
            fix,
        )
    return ResponseKey({**_ACCURACY, **missed})


def response_key(
    table: TrialTable, responses: pd.Series, stimuli: Stimuli, withheld: float | None = None
) -> ResponseKey:
    """Take the user's labels, or else the stimulus's own, or else what the data make clear."""
    column = table.column("response")
    stated = stated_sides(table, stimuli)
    missed = {key: side for key, side in stated.items() if math.isnan(side)}
    keys = label_keys(responses)
    keys = keys[keys.notna() & ~keys.isin(missed)]
    if keys.empty:
        return ResponseKey(stated)
    found = set(keys)
    _refuse_accuracy(column, keys, stimuli, is_explained=len(stated) > len(missed))
    if len(found) == 1:
        _refuse_unnamed_response(table, responses)
    if len(stated) > len(missed):
        return ResponseKey(_completed(stated, keys, column, stimuli))
    if len(found) == 1 and withheld:
        return ResponseKey({found.pop(): -withheld, **missed})
    if stimuli.labels is None and found <= SIGNS.keys():
        return ResponseKey({**SIGNS, **missed})
    for own in (stimuli.label_sides, _SIDE_NAMES):
        if found <= own.keys():
            return ResponseKey({**own, **missed})
    _refuse_third_response(column, keys, stimuli)
    sides = _inferred(column, keys, stimuli)
    meanings = (f"'{key}' to mean {side_names(stimuli)[side > 0]}" for key, side in sides.items())
    note = (
        f"Took response {' and '.join(meanings)}, as the answers to each side suggest. "
        f"If that is wrong, use {_label(stimuli)}."
    )
    return ResponseKey({**sides, **missed}, (note,))


def side_names(stimuli: Stimuli) -> tuple[str, str]:
    return stimuli.labels or ("lower", "upper")


def _label(stimuli: Stimuli, *further: str) -> str:
    """The option that says what a response means."""
    meanings = quoted([*side_names(stimuli), *further])
    return f"{option('label', {'RESPONSE': 'MEANING'})}, with the meanings {meanings}"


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


def _refuse_accuracy(column: Column, keys: pd.Series, stimuli: Stimuli, is_explained: bool) -> None:
    """By its words, by its name, or by one code that leads whatever the stimulus."""
    found, fix, otherwise = set(keys), option("column", {"accuracy": column.name}), ""
    is_signed = stimuli.labels is None and found <= SIGNS.keys()
    is_coded = any(found <= codes for codes in ACCURACY_CODES) and not (is_explained or is_signed)
    if len(found) <= 2 and found & (_ACCURACY_WORDS - stimuli.label_sides.keys()):
        sign = "By its words, the column gives the accuracy, not the choice"
    elif ACCURACY_NAME.fullmatch(column.name):
        sign = "By its name, the column gives the accuracy, not the choice"
        otherwise = " If it holds the choices, rename it."
    elif is_coded and prevails_on_both_sides(keys, stimuli.sides):
        sign = "One code leads whatever the stimulus, so the column looks like accuracy"
        otherwise = (
            " Only if the codes name two keys, and people favoured one even when it was wrong, "
            f"use {_label(stimuli)}."
        )
    else:
        return
    raise DataError(f"Column '{column.name}': {sign}. Use {fix}.{otherwise}", fix)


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


def _refuse_third_response(column: Column, keys: pd.Series, stimuli: Stimuli) -> None:
    expected: list[str] = []
    for own in (SIGNS, stimuli.label_sides):
        if len(own) == 2 and own.keys() <= set(keys):
            expected = list(own)
    remedy = f"Correct it, or explain it in {_label(stimuli, 'missed')}."
    column.refuse_third(keys, "response", remedy, expected)


def _inferred(column: Column, keys: pd.Series, stimuli: Stimuli) -> dict[str, int]:
    if keys.nunique() == 1:  # in go/no-go, the only key belongs to the side that draws it
        pressed = pd.Series(stimuli.sides.index.isin(keys.index), stimuli.sides.index)
        for side in (-1, 1):
            if choices_track(side * (2 * pressed - 1), stimuli.sides, BEYOND_CHANCE):
                return {keys.iloc[0]: side}
    favourites = clear_majorities(keys, stimuli.sides)
    if favourites is None or favourites[0] == favourites[1]:
        raise column.error(
            keys.notna(),
            f"the data do not show which side each of the responses {quoted(sorted(set(keys)))} "
            f"means. Use {_label(stimuli)}. "
            "If the keys were counterbalanced, recode them or fit each group on its own.",
        )
    return {favourites[0]: -1, favourites[1]: 1}
