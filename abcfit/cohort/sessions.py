"""Fitting each session as if it were a participant."""

from collections.abc import Mapping
from dataclasses import replace

import pandas as pd

from abcfit.core.model import Model, split_name
from abcfit.core.trials import Trials
from abcfit.datasets import TrialTable
from abcfit.tasks.study import Study

from .behaviour import session_positions


def split_sessions(study: Study, participants: list[str]) -> tuple[TrialTable, pd.DataFrame]:
    """A table with an id for each session, and whose session each id is.

    People with one session are left out: it would only repeat their overall fit.
    """
    table = study.table
    frame = table.frame.loc[study.coding.frame.index]
    position = session_positions(frame)
    kept = position.groupby(frame["participant"]).transform("max") > 1
    frame = frame[kept & frame["participant"].isin(participants)]
    owners = frame.reindex(columns=["participant", "session"]).assign(
        position=position[frame.index]
    )
    # A position at the end keeps the ids distinct whatever the participants are called.
    ids = frame["participant"] + ", session " + owners["position"].astype(str)
    split = replace(
        table,
        frame=frame.assign(participant=ids),
        original=table.original.loc[frame.index],
        places=table.places.loc[frame.index],
    )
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
    return estimates["parameter"].map(lambda name: split_name(name)[0]).isin(model.shared)
