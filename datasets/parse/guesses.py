"""The columns that seem meant for roles which nobody gave them. A guess is only ever advice."""

import re
from collections.abc import Collection, Mapping

import pandas as pd

from .cells import is_missing, to_number
from .columns import Column, label_keys

ACCURACY_NAME = re.compile(
    r"(.*\.)?((is|was|resp|response)[_ ]?)?(acc|accuracy|accurate|corr|correct|err|error)",
    re.IGNORECASE,
)
ACCURACY_CODES = ({"0", "1"}, {"-1", "1"}, {"1", "2"}, {"false", "true"})
_NAMES = {
    "stimulus": r"stim|direction|side|target|corr(ect)?(ans|answer|key|resp|response|side)",
    "intensity": r"coh|coherence|contrast",
    "response": r"resp|choice|key|keys|keypress|answer|decision",
    "rt": r"rts?|rtm?s|(resp|response|reaction)time|latency",
    "estimate": r"est|guess|judge?ment|resp|response|answer",
}
# In standard errors: how far one code must lead, as "correct" does and neither of two keys.
_PREVAILS = 3.1


def guessed_roles(
    missing: Collection[str], columns: Mapping[str, Column], or_accuracy: bool
) -> dict[str, str]:
    """Names among the `columns`, for those `missing` roles that have just one likely column."""
    guesses = {role: name for role in missing if (name := _named_like(role, columns))}
    if not or_accuracy:
        return guesses
    if "stimulus" in guesses and not _has_sides(columns[guesses["stimulus"]]):
        del guesses["stimulus"]
    has_sides = "stimulus" not in missing or "stimulus" in guesses
    response = columns.get("response") or columns.get(guesses.get("response", ""))
    if has_sides and response:
        return guesses
    scores = [column for column in columns.values() if ACCURACY_NAME.fullmatch(column.name)]
    if len(scores) == 1 or (response and _one_code_prevails(response)):
        guesses.pop("response", None)
        guesses["accuracy"] = (response if response and len(scores) != 1 else scores[0]).name
        if intensity := _named_like("intensity", columns):
            guesses["intensity"] = intensity
    return guesses


def _named_like(role: str, columns: Mapping[str, Column]) -> str | None:
    # PsychoPy and E-Prime put the component's name and a dot before the variable's.
    plain = {name: re.sub(r".*\.|[\W_]", "", name.lower()) for name in columns}
    names = [name for name in columns if re.fullmatch(_NAMES.get(role, role), plain[name])]
    return columns[names[0]].name if len(names) == 1 else None


def _keys(column: Column) -> pd.Series:
    return label_keys(column.texts(is_missing))


def _has_sides(column: Column) -> bool:
    keys = _keys(column).drop_duplicates()
    return len(keys) == 2 or bool(keys.map(to_number).notna().all())


def _one_code_prevails(column: Column) -> bool:
    counts = _keys(column).value_counts()
    if set(counts.index) not in ACCURACY_CODES:
        return False
    return bool(counts.iloc[0] - counts.iloc[1] > _PREVAILS * counts.sum() ** 0.5)
