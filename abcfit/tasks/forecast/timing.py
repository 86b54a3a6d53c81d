"""Whether a row's estimate was given before or after that row's outcome.

An outcome that has not been seen can move an estimate no more than the next one does. So the
adjusted estimates are regressed on the next, the same and the previous row's outcomes, and the
timing is where the weight steps up.
"""

from dataclasses import replace

import numpy as np
import pandas as pd

from abcfit.core.errors import FitError
from abcfit.core.trials import Trials
from abcfit.datasets import TrialTable
from abcfit.messages import option
from abcfit.summaries.forecast.estimates import recent_share, successive, trials_seen

CLEAR = 3.5
"""A step of this many standard errors is not chance."""
_OLDER_LAGS = ((2, 3), (4, 7), (8, 15), (16, 31), (32, 63), (64, 127))
_FEWEST_ADJUSTMENTS = 30


def table_timing(table: TrialTable, coded: pd.DataFrame) -> pd.Series:
    """For each trial, the timing in its `timing` column, or else what all participants show.

    One program usually wrote the whole table, so this serves those whose own data are unclear.
    """
    if "timing" in table.original:
        words = table.original["timing"].loc[coded.index].astype(str).str.strip().str.lower()
        if words.isin(["before", "after"]).all():
            return words
    labels, people = table.frame.loc[coded.index].filter(["participant", "session"]), []
    for _, rows in labels.groupby("participant", sort=False):
        outcome, estimate = coded.loc[rows.index, ["outcome", "estimate"]].to_numpy().T
        people.append((outcome, estimate, (rows != rows.shift()).any(axis=1).to_numpy()))
    everyone = [np.concatenate(arrays) for arrays in zip(*people, strict=True)]
    shown = {evident_timing(*arrays) for arrays in (*people, everyone)} - {None}
    return pd.Series(shown.pop() if len(shown) == 1 else "", index=coded.index)


def settle_timing(trials: Trials) -> Trials:
    stated = trials.settings["timing"]
    if not trials.responses:
        return trials.with_settings(timing="before" if stated == "auto" else stated)
    own = evident_timing(
        trials.design["outcome"], trials.responses["estimate"], trials.session_start
    )
    of_table = str(trials.design["timing"][0])
    found = own or of_table
    source = "This participant's data show" if own else "The table as a whole shows"
    sentence = f"{source} that each estimate was given {found} its row's outcome"
    if stated != "auto":
        if found in ("", stated):
            return trials
        return _with_caution(trials, f"{sentence}, but timing is set to {stated}.")
    if not found:
        before, after = (option("set", {"timing": word}) for word in ("before", "after"))
        raise FitError(
            "The data do not show whether each estimate was given before or after the outcome in "
            f"its row. State it with {before} or {after}."
        )
    trials = trials.with_settings(timing=found)
    if of_table not in ("", found):
        return _with_caution(trials, f"{sentence}, as fitted, but the table says {of_table}.")
    return replace(trials, notes=(*trials.notes, f"{sentence} (timing={found})."))


def evident_timing(
    outcome: np.ndarray, estimate: np.ndarray, session_start: np.ndarray
) -> str | None:
    """The timing that the data show, or None if they leave it open."""
    rows, previous = successive(~np.isnan(estimate), session_start)
    usable = (estimate[rows] != estimate[previous]) & ~np.append(session_start[1:], True)[rows]
    rows, previous = rows[usable], previous[usable]
    if len(rows) < _FEWEST_ADJUSTMENTS:
        return None
    seen = trials_seen(session_start)
    # With running sums as predictors, a coefficient is the step from one row's weight to the next.
    near = np.cumsum([outcome[rows + shift] for shift in (-1, 0, 1)], axis=0, dtype=float)
    older = [recent_share(outcome, seen, *lags)[rows] for lags in _OLDER_LAGS]
    predictors = np.column_stack([*near, *older, estimate[previous], np.ones(len(rows))])
    if np.linalg.matrix_rank(predictors[:, [0, 1, 2, -1]]) < 4:
        return None
    (before, after), (before_se, after_se) = _first_two_coefficients(predictors, estimate[rows])
    if after > max(CLEAR * after_se, before):
        return "after"
    # A probability that changes often gives the unseen outcome a little weight.
    if before > CLEAR * before_se and after < max(2 * after_se, before / 3):
        return "before"
    return None


def _first_two_coefficients(
    predictors: np.ndarray, target: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Least squares, with standard errors that allow for unequal variances."""
    solver = np.linalg.pinv(predictors)
    coefficients = solver @ target
    residual = target - predictors @ coefficients
    variance = solver[:2] ** 2 @ residual**2 * len(target) / (len(target) - len(coefficients))
    return coefficients[:2], np.sqrt(variance) + 1e-9  # rounding error is no evidence


def _with_caution(trials: Trials, conflict: str) -> Trials:
    remedy = option("set", {"timing": "WORD"})
    caution = f"{conflict} The wrong timing biases every parameter: check it, and use {remedy}."
    return replace(trials, cautions=(*trials.cautions, caution))
