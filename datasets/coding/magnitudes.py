"""A trial table of estimated magnitudes, as a model's numbers."""

import numpy as np
import pandas as pd

from abcfit.datasets.checks.order import order_problems
from abcfit.datasets.parse.columns import parse_scale
from abcfit.datasets.parse.estimates import is_stimulus_in_percent
from abcfit.datasets.table import TrialTable
from abcfit.messages import counted

from .trials import CodedTrials, missed_notes, problems_of, require_roles, trials_of


def code_estimates(table: TrialTable, *, need_responses: bool = True) -> CodedTrials:
    """Code `stimulus`, and with `need_responses` also `estimate` and any `rt`."""
    require_roles(table, ["stimulus"], ["estimate"], need_responses)
    frame, notes = magnitude_trials(table, ("stimulus",), ("estimate",))
    problems = problems_of(table, frame, "stimulus")
    if need_responses:
        problems |= order_problems(table, blocked_stimuli=True)
        rows = table.frame.loc[frame.index]
        estimate = rows["estimate"]
        if table.estimate_unit == "percent" and is_stimulus_in_percent(table, frame["stimulus"]):
            estimate = (estimate * 100).round(10)
            notes.append("The stimulus is in percent too, so estimates are fitted in percent.")
        if (first_taps := _first_taps(rows.assign(stimulus=frame["stimulus"]))).any():
            notes.append(f"Masked the 0 that starts {counted(first_taps.sum(), 'session')}.")
        notes += missed_notes(table, estimate, "no estimate")
        frame["estimate"] = estimate.mask(first_taps)
        if "rt" in rows:
            frame["rt"] = rows["rt"].where(frame["estimate"].notna() & (rows["rt"] > 0))
    return CodedTrials(frame, tuple(notes), problems)


def magnitude_trials(
    table: TrialTable, design: tuple[str, ...], responses: tuple[str, ...]
) -> tuple[pd.DataFrame, list[str]]:
    """The `design` roles as numbers, on the rows that are trials; and a note of the other rows."""
    trials, notes = trials_of(table, design, responses)
    return pd.DataFrame({role: numbers(table, role) for role in design}).loc[trials.index], notes


def numbers(table: TrialTable, role: str) -> pd.Series:
    """A role that other tasks let hold labels."""
    return parse_scale(table.column(role))


def resolution_of(responses: np.ndarray) -> float:
    """The largest round step, such as 5, 1 or 0.1, of which all responses are multiples; or 0."""
    values = np.unique(responses[np.isfinite(responses)])
    if len(values) < 2:
        return 0.0
    power = np.floor(np.log10(np.diff(values).min()) + 0.01)
    for step in np.outer(10.0 ** (power - np.arange(2)), [5, 2.5, 2, 1]).ravel():
        steps = values / step
        # A finer step than this changes no statistic.
        if np.abs(steps).max() < 1e5 and np.allclose(steps, steps.round(), 2e-7, 1e-4):
            return float(step)
    return 0.0


def _first_taps(rows: pd.DataFrame) -> pd.Series:
    """Timing programs log an interval of 0 for the first tap, which has none before it."""
    labels = rows.filter(["participant", "session"])
    zero_at_start = (labels != labels.shift()).any(axis=1) & (rows["estimate"] == 0)
    possible = (rows["stimulus"] <= 0) | ((rows["estimate"] <= 0) & ~zero_at_start)
    return zero_at_start & (possible.groupby(rows["participant"]).transform("mean") < 0.01)
