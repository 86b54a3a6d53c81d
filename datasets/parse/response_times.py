"""The unit of response times, which is checked for each participant and never guessed."""

import pandas as pd

from abcfit.datasets.table import TrialTable
from abcfit.messages import option

from .columns import Column

# Few decisions take this many seconds, and none as few milliseconds.
UNIT_DIVIDE = 30


def in_seconds(table: TrialTable, unit: str | None) -> pd.DataFrame:
    """The table's frame, with `rt` and `deadline` in seconds. Stated seconds are believed."""
    frame, column = table.frame, table.column("rt")
    if unit != "s":
        # Missed trials often carry a code in place of a time.
        timed = table.answered & (frame["rt"] > 0)
        for participant, times in frame["rt"][timed].groupby(frame["participant"], sort=False):
            _check_unit(times, participant, column, unit)
    times = frame.filter(["rt", "deadline"]).select_dtypes(float)
    return frame.assign(**times / 1000) if unit == "ms" else frame


def are_many(in_other_unit: pd.Series) -> bool:
    """Of one participant's values. A few wild ones are pauses or slips, and not a second unit."""
    return bool(in_other_unit.sum() >= max(3, 0.03 * len(in_other_unit)))


def _check_unit(times: pd.Series, participant: str, column: Column, unit: str | None) -> None:
    median = times.median()
    if_seconds = f"{option('rt-unit', 's')} if all are seconds"
    typical = f"participant {participant} has a median response time of {median:g}"
    if unit is None and median > UNIT_DIVIDE:
        raise column.error(
            times > UNIT_DIVIDE,
            f"{typical}, which looks like milliseconds. Use {option('rt-unit', 'ms')}, "
            f"or {if_seconds}. All participants need the same unit.",
            option("rt-unit", "ms"),
        )
    if unit == "ms" and median <= UNIT_DIVIDE:
        raise column.error(
            times <= UNIT_DIVIDE,
            f"{typical}, which looks like seconds. Do not use {option('rt-unit', 'ms')}. "
            "All participants need the same unit.",
        )
    outliers = times < median / 300 if unit == "ms" else times > median * 300
    if are_many(outliers):
        raise column.error(
            outliers,
            f"{typical}, but {outliers.sum()} times are like {{cell}}, as if seconds and "
            f"milliseconds were mixed. Convert them to one unit, or use {if_seconds}.",
        )
