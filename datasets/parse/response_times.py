"""The unit of response times, which is checked for each participant and never guessed."""

import pandas as pd

from abcfit.messages import option

from .columns import Column

# Few decisions take this many seconds, and none as few milliseconds.
UNIT_DIVIDE = 30


def in_seconds(frame: pd.DataFrame, column: Column, unit: str | None) -> pd.Series:
    """The frame's `rt` in seconds. A stated unit of seconds is believed."""
    if unit != "s":
        # Missed trials often carry a code in place of a time.
        timed = frame["rt"] > 0
        if "response" in frame:
            timed &= frame["response"].notna()
        for participant, times in frame["rt"][timed].groupby(frame["participant"], sort=False):
            _check_unit(times, participant, column, unit)
    return frame["rt"] / 1000 if unit == "ms" else frame["rt"]


def _check_unit(times: pd.Series, participant: str, column: Column, unit: str | None) -> None:
    median = times.median()
    if_seconds = f"{option('rt-unit', 's')} if all are seconds"
    typical = f"participant {participant} has a median response time of {median:g}"
    if unit is None and median > UNIT_DIVIDE:
        raise column.error(
            times > UNIT_DIVIDE,
            f"{typical}, which looks like milliseconds. Use {option('rt-unit', 'ms')}, "
            f"or {if_seconds}. All participants need the same unit.",
        )
    if unit == "ms" and median <= UNIT_DIVIDE:
        raise column.error(
            times <= UNIT_DIVIDE,
            f"{typical}, which looks like seconds. Do not use {option('rt-unit', 'ms')}. "
            "All participants need the same unit.",
        )
    # A few wild times are pauses. Many that are off by about 1000 were saved in the other unit.
    outliers = times < median / 300 if unit == "ms" else times > median * 300
    if outliers.sum() >= max(3, 0.03 * len(times)):
        raise column.error(
            outliers,
            f"{typical}, but {outliers.sum()} times are like {{cell}}, as if seconds and "
            f"milliseconds were mixed. Convert them to one unit, or use {if_seconds}.",
        )
