"""The unit of estimates, and the check that they are probabilities."""

import pandas as pd

from abcfit.datasets.errors import another_column
from abcfit.datasets.table import TrialTable
from abcfit.messages import option, quoted

from .columns import Column
from .response_times import are_many
from .roles import ID_ROLES


def estimate_unit_of(column: Column, stated: str | None) -> str | None:
    """The stated unit, or percent where the cells say so themselves."""
    if stated == "percent":
        return stated
    signed = column.percent_signs()
    if stated is None and signed.any() and signed.all():
        return "percent"
    column.refuse(
        signed,
        f"{{cell}} is in percent. Use {option('estimate-unit', 'percent')} if all estimates are, "
        "or else convert them to one unit.",
    )
    return stated


def is_stimulus_in_percent(table: TrialTable, stimulus: pd.Series) -> bool:
    """By its own signs, or by its size beside estimates in percent."""
    signed = table.column("stimulus").percent_signs().any()
    return bool(signed or (table.estimate_unit == "percent" and stimulus.abs().max() > 1))


def probability_estimates(table: TrialTable) -> pd.Series:
    """The table's estimates in [0, 1], NaN where missed. Refuses any other scale."""
    table.require("estimate")
    estimates, column = table.frame["estimate"], table.column("estimate")
    in_percent = table.estimate_unit == "percent"
    if in_percent:
        _refuse_probabilities_as_percent(table)
    else:
        _refuse_undeclared_percent(table)
    column.refuse(
        (estimates < 0) | (estimates > 1),
        f"the estimate {{cell}} is outside 0 to {100 if in_percent else 1}. Correct it, empty the "
        f"cell if the trial was missed, or {another_column('estimate')}.",
    )
    return estimates


def _refuse_undeclared_percent(table: TrialTable) -> None:
    answered = table.frame[table.frame["estimate"].between(0, 100)]
    above_one = answered["estimate"] > 1
    # A few large values are slips, or codes for a missed trial.
    in_percent = above_one.groupby(answered["participant"]).transform("mean") >= 0.5
    if not in_percent.any():
        return
    as_percent = option("estimate-unit", "percent")
    if in_percent.all():
        remedy = f"Use {as_percent}, or rescale them if they are on another scale."
    else:
        remedy = (
            f"Only those of participant {quoted(answered['participant'][in_percent].unique())} "
            "do. Convert them to probabilities, or put them in a file of their own, and use "
            f"{as_percent} for it."
        )
    raise table.column("estimate").error(
        in_percent & above_one,
        f"estimates such as {{cell}} look like percent. {remedy}",
        as_percent if in_percent.all() else "",
    )


def stray_fractions(table: TrialTable) -> pd.Series:
    """Among a session's percentages, those like 0.6, if no larger one has decimals."""
    answered = table.frame.dropna(subset="estimate")
    percent = (100 * answered["estimate"]).round(9)
    sessions = [answered[role].fillna("") for role in answered.filter(ID_ROLES)]
    has_decimals = ((percent > 1) & (percent % 1 > 0)).groupby(sessions).transform("any")
    is_signed = table.column("estimate").percent_signs()[answered.index]
    return percent.between(0, 1, inclusive="neither") & ~has_decimals & ~is_signed


def _refuse_probabilities_as_percent(table: TrialTable) -> None:
    stray, person = stray_fractions(table), table.frame["participant"]
    suspect = stray & stray.groupby(person).transform(lambda own: own.all() or are_many(own))
    remedy = "Convert all estimates to one unit, or write % after those that are percent."
    if table.frame["estimate"].max() <= 0.01:
        remedy = f"Use {option('estimate-unit', 'probability')}, or write % after each."
    table.column("estimate").refuse(
        suspect,
        "estimates such as {cell} look like probabilities, not percent, for participant "
        f"{quoted(person[suspect.index[suspect]].unique())}. {remedy}",
    )
