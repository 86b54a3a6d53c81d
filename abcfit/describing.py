"""`summarise`: a task's statistics of each participant's own data, with no fit."""

import pandas as pd

from . import runs
from .datasets import DataError, TrialTable
from .errors import FitError
from .modelling import Model, require_model, require_table
from .study import Study


def summarise(data: TrialTable, model: Model) -> pd.DataFrame:
    """A row for each participant and statistic. The model only names the task and its settings.

    `attrs` holds the `notes` on how the data were read, and the participants' `failures`.
    """
    require_table(data)
    require_model(model)
    study = Study.of(data, model)
    tables, failures, notes = [], {}, [*data.information, *data.notes, *study.coding.notes]
    notes += study.coding.warnings
    for participant in data.participants:
        try:
            trials = study.problem(participant).trials
            summary = model.task.descriptives(trials)
        except FitError as error:
            failures[participant] = str(error)
            continue
        batch = trials.as_batch()
        names = [statistic.name for statistic in summary.statistics]
        columns = {"participant": participant, "statistic": names, "value": summary(batch)[0]}
        tables.append(pd.DataFrame(columns))
        notes += [f"Participant {participant}: {note}" for note in trials.cautions + trials.notes]
    if not tables:
        raise DataError(runs.all_failed(failures))
    table = pd.concat(tables, ignore_index=True)
    table.attrs = {"notes": notes, "failures": failures}
    return table
