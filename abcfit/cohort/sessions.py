"""People's trials by session: split for fitting, and measured with no model."""

from collections.abc import Mapping
from dataclasses import replace

import pandas as pd

from abcfit.core.model import Model, split_name
from abcfit.core.trials import Trials
from abcfit.datasets import TrialTable
from abcfit.tasks.study import Study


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
    own = pd.concat(
        pd.DataFrame(study.model.task.behaviour(trials), index=study.rows(participant))
        for participant, trials in people.items()
    )
    return measures.join(own)[measures["participant"].isin(list(people))]


def behaviour_table(measures: pd.DataFrame) -> pd.DataFrame:
    """Each measure's mean by session, and at position 0 over all of a participant's trials."""
    keys = ["participant", "position"]
    means = pd.concat([measures.assign(position=0), measures]).groupby(keys, sort=False).mean()
    return means.reset_index().melt(keys, var_name="measure").dropna()


def split_sessions(study: Study, participants: list[str]) -> tuple[TrialTable, pd.DataFrame]:
    """A table with an id for each session, and whose session each id is.

    People with one session are left out: it would only repeat their overall fit.
    """
    table = study.table
    frame = table.frame.loc[study.coding.frame.index]
    position = session_positions(frame)
    kept = position.groupby(frame["participant"]).transform("max") > 1
    frame = frame[kept & frame["participant"].isin(participants)]
    owners = frame.reindex(columns=["participant", "session"])
    owners["position"] = position[frame.index]
    # A position at the end keeps the ids distinct whatever the participants are called.
    ids = frame["participant"] + ", session " + owners["position"].astype(str)
    original, places = table.original.loc[frame.index], table.places.loc[frame.index]
    split = replace(table, frame=frame.assign(participant=ids), original=original, places=places)
    return split, owners.set_index(ids.rename("id")).drop_duplicates()


def session_model(model: Model, people: Mapping[str, Trials], estimates: pd.DataFrame) -> Model:
    """Fixes what the whole data settled and one session could not, such as the timing."""
    settled = {}
    for name, given in model.settings.items():
        found = [trials.settings[name] for trials in people.values()]
        # A deadline settles as an array, which no setting takes: each session finds its own.
        if given == "auto" and all(isinstance(one, str) and one == found[0] for one in found):
            settled[name] = found[0]
    shared = estimates[is_shared(estimates, model)]
    settled |= dict(zip(shared["parameter"], shared["estimate"], strict=True))
    return replace(model, shared=()).set(**settled)


def is_shared(estimates: pd.DataFrame, model: Model) -> pd.Series:
    bases = estimates["parameter"].map(lambda name: split_name(name)[0].partition(":")[0])
    return bases.isin(model.shared)
