"""`summarise`: a task's statistics of each participant's own data, with no fit."""

from dataclasses import replace

import pandas as pd

from abcfit.core.errors import FitError
from abcfit.core.keywords import explaining_keywords
from abcfit.core.model import Model, require_model, require_one_task, require_table
from abcfit.datasets import DataError, TrialTable
from abcfit.execution import runs
from abcfit.tasks.study import Study


@explaining_keywords
def summarise(data: TrialTable, model: Model) -> pd.DataFrame:
    """Compute a task's statistics of each participant's own data, with no fit.

    Parameters
    ----------
    data : TrialTable
    model : Model
        It only names the task and its settings, and adds any summaries of its own.

    Returns
    -------
    pandas.DataFrame
        A row for each `participant` and `statistic`, with its `value`. `attrs` holds the `notes`
        on how the data were read, and the participants' `failures`.

    Raises
    ------
    DataError
        If nobody's data can be summarised.

    Examples
    --------
    >>> data = abcfit.read(abcfit.simulate(abcfit.model("ddm"), trials=500, rng=1))
    >>> statistics = abcfit.summarise(data, abcfit.model("ddm"))
    """
    require_model(model)
    require_one_task(model, "summarise one table")
    require_table(data)
    study = Study.of(data, model)
    ignored = study.ignored_sentences()
    study = replace(study, ignored={})  # so that they are named once, and not for each person
    tables, failures, notes = [], {}, [*data.information, *data.notes, *study.coding.notes]
    notes += [*ignored, *study.coding.warnings]
    for participant in data.participants:
        try:
            trials = study.problem(participant).trials
            summary = model.task.summary(trials, descriptive=True)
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
