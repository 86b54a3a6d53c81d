"""A trial table of confidence intervals, produced or evaluated, as a model's numbers."""

import pandas as pd

from abcfit.datasets.checks.order import order_problems
from abcfit.datasets.errors import DataError, another_column
from abcfit.datasets.parse.cells import to_number, without_percent
from abcfit.datasets.parse.estimates import probability_estimates
from abcfit.datasets.table import TrialTable
from abcfit.messages import counted, option

from .magnitudes import magnitude_trials, numbers
from .trials import CodedTrials, missed_notes, problems_of, require_roles

BOUNDS = ("lower", "upper")
# Nobody is asked for a narrower interval: such a column numbers the levels, or is something else.
_LOWEST_LEVEL = 0.05


def code_production(table: TrialTable, *, need_responses: bool = True) -> CodedTrials:
    """Code `stimulus` and `level`, and with `need_responses` also `lower` and `upper`."""
    if "level" not in table.roles and {"estimate", *BOUNDS} <= table.roles.keys():
        raise DataError(
            "No column is the requested level of the intervals. Name it with "
            f"{option('column', {'level': 'NAME'})}, or use abs-interval:evaluation if the "
            "intervals were given and the estimates judge them."
        )
    require_roles(table, ["stimulus", "level"], BOUNDS, need_responses)
    frame, notes = magnitude_trials(table, ("stimulus",), BOUNDS)
    frame["level"] = _levels(table, frame.index)
    if need_responses:
        bounds = pd.DataFrame({role: numbers(table, role) for role in BOUNDS}).loc[frame.index]
        frame = frame.join(bounds.dropna())
        notes += missed_notes(table, frame["lower"], "a bound or both empty")
    return CodedTrials(frame, tuple(notes), _problems(table, frame, need_responses))


def code_evaluation(table: TrialTable, *, need_responses: bool = True) -> CodedTrials:
    """Code `stimulus`, `lower` and `upper`, and with `need_responses` the judged probability."""
    require_roles(table, ["stimulus", *BOUNDS], ["estimate"], need_responses)
    frame, notes = magnitude_trials(table, ("stimulus", *BOUNDS), ("estimate",))
    if need_responses:
        frame["estimate"] = probability_estimates(table)
        notes += missed_notes(table, frame["estimate"], "no judged probability")
    return CodedTrials(frame, tuple(notes), _problems(table, frame, need_responses))


def _levels(table: TrialTable, trials: pd.Index) -> pd.Series:
    texts = table.frame["level"].loc[trials].fillna("").astype(str)
    values = texts.map(without_percent).map(to_number).astype(float)
    levels = values.where((values <= 1) & ~texts.str.endswith("%"), (values / 100).round(12))
    table.column("level").refuse(
        ~levels.between(_LOWEST_LEVEL, 1),
        "{cell} is not a level from 5% to 100%. Write the requested coverage as 0.9, 90 or 90%, "
        f"or {another_column('level')}.",
    )
    return levels


def _problems(table: TrialTable, frame: pd.DataFrame, need_responses: bool) -> dict[str, str]:
    def reversed_bounds(trials: pd.DataFrame) -> str | None:
        if "lower" not in trials or (rows := trials[trials["lower"] > trials["upper"]]).empty:
            return None
        lower, upper = rows.iloc[0][list(BOUNDS)]
        others = f", as in {counted(len(rows) - 1, 'more row')}" if len(rows) > 1 else ""
        return (
            f"{table.places[rows.index[0]]}: the bounds are reversed, with lower {lower:g} above "
            f"upper {upper:g}{others}. Swap them, or empty the response to mask the trial."
        )

    problems = order_problems(table, blocked_stimuli=True) if need_responses else {}
    return problems | problems_of(table, frame, "stimulus", reversed_bounds)
