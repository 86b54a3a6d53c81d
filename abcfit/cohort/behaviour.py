"""Measures of how people behave that no model is fitted to."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from abcfit.core.trials import Trials
from abcfit.tasks.forecast.task import FORECAST, adjustments
from abcfit.tasks.study import Study

_COLUMNS = ["participant", "position", "measure", "value"]


def session_positions(frame: pd.DataFrame) -> pd.Series:
    """For each trial, its session's place among the participant's own, counted from 1."""
    if "session" not in frame:
        return pd.Series(1, index=frame.index)
    sessions = frame.groupby("participant", sort=False)["session"]
    return sessions.transform(lambda labels: pd.factorize(labels)[0] + 1).astype(int)


def trial_measures(study: Study, people: Mapping[str, Trials]) -> pd.DataFrame:
    """A row for each of these people's trials, and a column for each measure that the data have."""
    frame = study.table.frame.loc[study.coding.frame.index]
    measures = frame[["participant"]].assign(position=session_positions(frame))
    if "rt" in frame:
        # Missed trials often carry a code in place of a time.
        measures["rt"] = study.coding.frame.get("rt", frame["rt"]).where(lambda rt: rt > 0)
    if study.model.task.name == FORECAST.name:
        measures["adjustment_lag"] = pd.concat(
            pd.Series(adjustment_lags(trials), index=study.rows(participant))
            for participant, trials in people.items()
        )
    return measures[measures["participant"].isin(list(people))]


def adjustment_lags(trials: Trials) -> np.ndarray:
    """At each adjustment, the trials since the last one or the session's start; NaN elsewhere."""
    rows, adjusted = adjustments(trials)
    events = np.union1d(rows[adjusted], np.flatnonzero(trials.session_start))
    lags = np.full(len(trials), np.nan)
    lags[events[1:]] = np.diff(events)
    lags[trials.session_start] = np.nan
    return lags


def behaviour_table(measures: pd.DataFrame) -> pd.DataFrame:
    """Each measure's mean by session, and at position 0 over all of a participant's trials."""
    keys = ["participant", "position"]
    means = pd.concat([measures.assign(position=0), measures]).groupby(keys, sort=False).mean()
    table = means.reset_index().melt(keys, var_name="measure").dropna()
    return table[_COLUMNS]
