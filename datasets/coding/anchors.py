"""A trial table of decisions against a boundary, of which some or all lead to an estimate."""

from dataclasses import replace

import pandas as pd

from abcfit.datasets.errors import DataError
from abcfit.datasets.table import TrialTable
from abcfit.messages import option

from .choices import ChoiceCoding, code_choices
from .trials import problems_of, require_roles, trials_of

# People misjudge magnitudes by less than this factor, and units differ by more.
_OTHER_UNIT = 8


def code_anchors(
    table: TrialTable, *, boundary: float | None, need_responses: bool = True
) -> ChoiceCoding:
    """The decisions as `code_choices` gives them, with each trial's `boundary` and `estimate`.

    A design keeps its estimates, if it has any: they show on which trials one was asked.
    """
    require_roles(table, ["stimulus"], ["response", "rt", "estimate"], need_responses)
    stimulus = table.frame["stimulus"]
    if not pd.api.types.is_float_dtype(stimulus) or "intensity" in table.frame:
        raise DataError(
            "The stimulus must be the number that people estimate, with no labels or intensity. "
            f"Use {option('column', {'stimulus': 'NAME', 'intensity': ''})} to choose its column."
        )
    if boundary is None and not stimulus.min() < 0 < stimulus.max():
        table.require("boundary")
    trials, _ = trials_of(table, ["stimulus"], ["response", "estimate"])
    coded = code_choices(table, boundary=boundary, need_responses=need_responses, withheld=0)
    frame = coded.frame.drop(columns="confidence", errors="ignore")
    frame["boundary"] = trials.get("boundary", boundary or 0.0)
    if "estimate" in trials and (need_responses or trials["estimate"].notna().any()):
        frame["estimate"] = trials["estimate"]
    problems = {}
    if need_responses:
        frame["estimate"] = frame["estimate"].where(frame["response"].notna())
        in_percent = table.estimate_unit == "percent"
        problems = problems_of(table, frame, "stimulus", lambda own: _unit_problem(own, in_percent))
    return replace(coded, frame=frame, problems=problems | coded.problems)


def _unit_problem(trials: pd.DataFrame, in_percent: bool) -> str | None:
    estimate, stimulus = trials["estimate"].abs(), (trials["stimulus"] + trials["boundary"]).abs()
    too_large = estimate.median() > _OTHER_UNIT * max(
        stimulus.max(), trials["boundary"].abs().max()
    )
    too_small = estimate.quantile(0.9) < stimulus.median() / _OTHER_UNIT
    if not (too_large or too_small):
        return None
    problem = (
        f"Estimates are typically {estimate.median():.3g} but stimuli {stimulus.median():.3g}, as "
        "if their units differed. Give the stimulus, the boundary and the estimate in one unit."
    )
    return f"{problem} Estimates in percent were divided by 100." if in_percent else problem
