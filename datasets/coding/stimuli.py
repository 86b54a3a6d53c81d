"""The stimulus of a choice task as a signed strength, measured from the boundary."""

import math
from dataclasses import dataclass

import numpy as np
import pandas as pd

from abcfit.datasets.errors import DataError, another_column
from abcfit.datasets.parse.cells import cell_text, label_key
from abcfit.datasets.table import TrialTable
from abcfit.messages import option, quoted


@dataclass(frozen=True, eq=False)
class Stimuli:
    """`sides` is -1, 0 or +1 for each trial, and `label_sides` the side of each of two values.

    `labels` names the two sides, unless the stimulus is a signed number.
    """

    strengths: pd.Series
    sides: pd.Series
    label_sides: dict[str, int]
    labels: tuple[str, str] | None


def code_stimuli(table: TrialTable, trials: pd.DataFrame, boundary: float | None) -> Stimuli:
    values = trials["stimulus"]
    stated = _stated_boundary(table, trials, boundary)
    labels = _two_labels(table, values, stated)
    if labels:
        strengths = values.map(dict(zip(labels, (-1.0, 1.0), strict=True))).astype(float)
    else:
        strengths = values - (0.0 if stated is None else stated)
        _require_both_sides(table, values, strengths, is_boundary_stated=stated is not None)
    sides = np.sign(strengths)
    pairs = pd.DataFrame({"value": values, "side": sides}).drop_duplicates()
    is_two_valued = len(pairs) == values.nunique() <= 2
    if "intensity" in trials:
        if values.nunique() > 2:
            raise DataError(
                f"The stimulus '{table.roles['stimulus']}' has many levels, so it is a strength "
                f"already and cannot be multiplied by the intensity '{table.roles['intensity']}'. "
                f"Give a stimulus of two labels, or use {option('column', {'intensity': ''})} to "
                "switch the intensity off."
            )
        strengths = _times_intensity(table, trials, sides)
    return Stimuli(
        strengths=strengths,
        sides=sides,
        label_sides={label_key(v): int(side) for v, side in pairs.to_numpy() if is_two_valued},
        labels=(cell_text(labels[0]), cell_text(labels[1])) if labels else None,
    )


def without_sides(table: TrialTable, trials: pd.DataFrame) -> Stimuli:
    """With accuracy alone, the upper answer is the correct one on every trial."""
    sides = pd.Series(1.0, trials.index)
    return Stimuli(_times_intensity(table, trials, sides), sides, {}, ("error", "correct"))


def _times_intensity(table: TrialTable, trials: pd.DataFrame, sides: pd.Series) -> pd.Series:
    if "intensity" not in trials:
        return sides
    table.column("intensity").refuse(
        trials["intensity"] < 0,
        "{cell} is negative, but an intensity has no sign. "
        f"Make a signed strength the stimulus, with {option('column', {'stimulus': 'NAME'})}.",
    )
    return sides * trials["intensity"]


def _stated_boundary(
    table: TrialTable, trials: pd.DataFrame, boundary: float | None
) -> pd.Series | None:
    if boundary is None:
        return trials.get("boundary")
    if not math.isfinite(boundary):
        example = option("set", {"boundary": 16})
        raise DataError(f"The boundary cannot be {boundary}. Give a number, as in {example}.")
    if "boundary" in trials and (trials["boundary"] != boundary).any():
        raise DataError(
            f"The boundary is given twice: by column '{table.roles['boundary']}' and by "
            f"{option('set', {'boundary': boundary})}. Leave the setting out, or use "
            f"{option('column', {'boundary': ''})} to switch the column off."
        )
    return pd.Series(float(boundary), index=trials.index)


def _two_labels(
    table: TrialTable, values: pd.Series, boundary: pd.Series | None
) -> list[str] | list[float] | None:
    """The two labels in sorted order, or None if the values are strengths."""
    if pd.api.types.is_float_dtype(values):
        numbers = sorted(values.unique())
        are_labels = boundary is None and len(numbers) == 2 and not numbers[0] < 0 < numbers[1]
        return numbers if are_labels else None
    column, choose = table.column("stimulus"), another_column("stimulus")
    words = list(values.value_counts().index)
    if len(words) == 1:
        raise column.error(
            values.notna(),
            f"every stimulus is {{cell}}, but a choice needs two labels: {choose}.",
        )
    remedy = if_no_side(table) if "accuracy" in table.roles else ""
    remedy = f"Correct it or delete such rows, or {choose}. {remedy}".strip()
    column.refuse_third(values, "stimulus", remedy)
    if boundary is not None and boundary.any():
        raise DataError(
            f"The stimulus '{column.name}' holds the labels {quoted(words)}, which a boundary "
            "cannot divide. Leave the model's boundary unset, or use "
            f"{option('column', {'boundary': ''})} to switch its column off."
        )
    return sorted(words, key=str.casefold)


def if_no_side(table: TrialTable) -> str:
    name = table.roles["stimulus"]
    role = "intensity" if pd.api.types.is_float_dtype(table.frame["stimulus"]) else "condition"
    remedy = option("column", {"stimulus": "", role: name})
    return f"If '{name}' is a difficulty, and no column gives the side, use {remedy}."


def _require_both_sides(
    table: TrialTable, values: pd.Series, strengths: pd.Series, *, is_boundary_stated: bool
) -> None:
    if strengths.min() < 0 < strengths.max():
        return
    counts = values.value_counts()
    # A short generated design can draw the same side every time.
    if len(counts) == 1 and (is_boundary_stated or abs(values.iloc[0]) == 1):
        return
    # The rarest value is the likely typo if two labels were meant.
    raise table.column("stimulus").error(
        values == counts.index[-1],
        f"{{cell}} is one of {len(counts)} values from {values.min():g} to {values.max():g}, all "
        f"on one side of the boundary{'' if is_boundary_stated else ' 0'}. Give the value that "
        f"divides the two answers with {option('set', {'boundary': 'VALUE'})}. If this column is a "
        "strength without a sign, and another holds the two labels, use "
        f"{option('column', {'intensity': table.roles['stimulus'], 'stimulus': 'NAME'})}."
        + (f" {if_no_side(table)}" if "accuracy" in table.roles else ""),
    )
