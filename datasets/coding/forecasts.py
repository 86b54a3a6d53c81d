"""A trial table of binary outcomes and estimates of their probability, as a model's numbers."""

import pandas as pd

from abcfit.datasets.checks.evidence import estimates_track, reversed_participants
from abcfit.datasets.checks.order import order_problems
from abcfit.datasets.parse.estimates import probability_estimates
from abcfit.datasets.table import TrialTable
from abcfit.messages import option, quoted

from .outcomes import code_outcomes
from .trials import CodedTrials, missed_notes, problems_of, require_roles, trials_of


def code_forecasts(table: TrialTable, *, need_responses: bool = True) -> CodedTrials:
    """Code `outcome` as 0 or 1, and with `need_responses` also `estimate`, the probability of a 1.

    All participants share one coding.
    """
    require_roles(table, ["outcome"], ["estimate"], need_responses)
    trials, dropped = trials_of(table, ["outcome"], ["estimate"])
    estimates = probability_estimates(table).loc[trials.index] if need_responses else None
    outcomes, notes = code_outcomes(table, trials["outcome"], estimates)
    frame, notes = pd.DataFrame({"outcome": outcomes}), notes + dropped
    if estimates is not None:
        frame["estimate"] = estimates
        notes += missed_notes(table, estimates, "no estimate")
        distinct = estimates.groupby(trials["participant"], sort=False).nunique()
        if constant := list(distinct.index[distinct == 1]):
            notes.append(f"The estimate never changes for participant {quoted(constant)}.")
    return CodedTrials(frame, tuple(notes), _problems(table, frame))


def _problems(table: TrialTable, frame: pd.DataFrame) -> dict[str, str]:
    if "estimate" not in frame:
        return problems_of(table, frame, "outcome")
    opposed = reversed_participants(frame, table.frame["participant"], _follows)
    problems = dict.fromkeys(
        opposed,
        "The estimates follow the frequency of the outcome that counts as 0. If they are its "
        f"probability, name it with {option('label', {'OUTCOME': 1})}, and add "
        f"{option('participant', 'ID')} if others estimated the opposite outcome.",
    )
    return order_problems(table) | problems | problems_of(table, frame, "outcome", _unanswered)


def _follows(trials: pd.DataFrame, direction: int, alpha: float) -> bool:
    outcomes = trials["outcome"] if direction > 0 else 1 - trials["outcome"]
    return estimates_track(trials["estimate"], outcomes, alpha)


def _unanswered(trials: pd.DataFrame) -> str | None:
    if trials["estimate"].isna().all():
        return "There are no answered trials: none has an estimate."
    return None
