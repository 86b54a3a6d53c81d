"""Response deadlines, stated or found for each condition, or given for each trial by a column.

A model fitted to RTs whose slow tail was cut off, by the experiment or by someone cleaning the
file, looks faster and more decisive than the person. So simulations are cut off alike.
"""

import math
from dataclasses import replace

import numpy as np
import pandas as pd

from abcfit.core.errors import FitError
from abcfit.core.trials import Trials
from abcfit.messages import option

from .abrupt_end import BEYOND_DOUBT, SIGNIFICANCE, abrupt_end
from .withholding import withheld_side

FOUND = "deadline found"
"""Among the settings until they are settled: each trial's deadline, from `find_deadlines`."""
IN_COLUMN = "deadline in a column"
"""Likewise, from the table. An empty cell is a trial with no deadline."""
_IMPLAUSIBLE_SECONDS = 100
# A person's own wall this close to everyone's is the same one.
_SAME_WALL = 0.9


def find_deadlines(rt: pd.Series, conditions: np.ndarray) -> pd.Series:
    """For each trial, where everyone's RTs in its condition end abruptly; else infinity."""
    groups = rt.groupby(conditions)
    return groups.transform(lambda own: abrupt_end(own.to_numpy(), SIGNIFICANCE / len(groups)))


def settle_deadline(trials: Trials) -> Trials:
    """Give every trial a deadline, and mask the missed trials unless they are timeouts."""
    deadline, guessed = np.full(len(trials), math.inf), np.zeros(len(trials), bool)
    for label in np.unique(trials.condition_label).tolist():
        rows = trials.condition_label == label
        stated = trials.settings.get(f"deadline[{label}]", trials.settings["deadline"])
        if stated == "auto" and IN_COLUMN in trials.settings:
            deadline[rows], stated = np.fmin(trials.settings[IN_COLUMN][rows], math.inf), "column"
        elif not isinstance(stated, str):
            deadline[rows] = stated
        if not trials.responses or stated == "none" or not (rows & trials.scored).any():
            continue
        rt = trials.responses["rt"][rows & trials.scored]
        if stated == "auto":
            found = trials.settings[FOUND][rows & trials.scored][0]
            deadline[rows], guessed[rows] = found, True
            trials = _with_finding(trials, found, rt, f" in {label}" if label else "")
        else:
            _require_plausible(deadline[rows & trials.scored], rt, stated == "column")

    settings = {k: v for k, v in trials.settings.items() if not k.startswith("deadline")}
    trials = replace(trials, settings=settings | {"deadline": deadline})
    return _without_late_responses(trials, deadline, guessed) if trials.responses else trials


def _with_finding(trials: Trials, found: float, rt: np.ndarray, where: str) -> Trials:
    if math.isfinite(found):
        note = (
            f"The table's RTs{where} stop abruptly at {found:.3g} s, so simulations are cut off "
            f"there too. {option('set', {'deadline': 'SECONDS'})}, or none, overrides this."
        )
        trials = replace(trials, notes=(*trials.notes, note))
    if (own := abrupt_end(rt, BEYOND_DOUBT)) < _SAME_WALL * found:
        caution = (
            f"This participant's RTs{where} stop abruptly at {own:.3g} s, but other people's go "
            "on. If their deadline differed, this fit is biased: name the groups with "
            f"{option('column', {'condition': 'NAME'})}, or fit this person alone with "
            f"{option('participant')}."
        )
        trials = replace(trials, cautions=(*trials.cautions, caution))
    return trials


def _without_late_responses(trials: Trials, deadline: np.ndarray, guessed: np.ndarray) -> Trials:
    """Only a stated deadline can make a timeout of an answer."""
    late, notes = trials.responses["rt"] > deadline, list(trials.notes)
    if timeouts := np.count_nonzero(late & ~guessed):
        notes.append(f"Responses after the deadline count as timeouts: {timeouts} of them.")
    if stragglers := np.count_nonzero(late & guessed):
        notes.append(f"Responses long after the others stop are not scored: {stragglers} of them.")
    responses = {role: np.where(late, np.nan, v) for role, v in trials.responses.items()}
    may_be_silent = np.isfinite(deadline) | bool(withheld_side(trials))
    scored = trials.scored & (may_be_silent | ~np.isnan(responses["rt"]))
    scored &= ~(late & guessed)
    return replace(trials, responses=responses, scored=scored, notes=tuple(notes))


def _require_plausible(deadline: np.ndarray, rt: np.ndarray, is_column: bool) -> None:
    timed = np.isfinite(deadline) & ~np.isnan(rt)
    deadline, rt = deadline[timed], rt[timed]
    if len(rt) and not (
        1 <= np.median(deadline / rt) <= _IMPLAUSIBLE_SECONDS and deadline.min() > 0
    ):
        remedy = "Give the deadline in seconds, or leave it out."
        if is_column:
            remedy = (
                "Give that column in the unit of the RTs, and leave it empty where there was none. "
                f"If it holds no times, switch it off with {option('column', {'deadline': ''})}."
            )
        shown = " to ".join(f"{one:g}" for one in np.unique([deadline.min(), deadline.max()]))
        raise FitError(
            f"The deadline is {shown} s, but the median RT is {np.median(rt):.3g} s. {remedy}"
        )


def cut_off_at(seconds: float, trials: Trials) -> Trials:
    """A simulated trial that is cut off looks like a timeout, so timeouts cannot be counted."""
    note = (
        f"Simulated responses slower than {seconds:g} s are left out as the masked ones are, and "
        "no trial counts as a timeout."
    )
    return replace(
        trials,
        settings={**trials.settings, "deadline": np.minimum(trials.settings["deadline"], seconds)},
        scored=trials.scored & ~np.isnan(trials.responses["rt"]),
        notes=(*trials.notes, note),
    )
