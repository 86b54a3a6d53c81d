"""`compare`: which model accounts best for each participant, and for all of them?"""

from collections.abc import Mapping, Sequence
from typing import Any

import pandas as pd

from abcfit.core.keywords import explaining_keywords
from abcfit.core.model import Model, as_table
from abcfit.datasets import DataError, TrialTable
from abcfit.execution import Execution, Folder, identity_of, joined, runs
from abcfit.inference.method import CrossValidating, Method
from abcfit.inference.registry import with_method

from .by_likelihood import by_likelihood
from .by_simulation import by_simulation
from .candidates import bind_all, labelled, method_for
from .ranking import POOL
from .result import COLUMNS, ComparisonResult


@explaining_keywords
def compare(
    data: TrialTable | Mapping[str, TrialTable],
    models: Sequence[Model] | Mapping[str, Model],
    method: Method | str | None = None,
    *,
    rng: Any = None,
    workers: int | None = None,
    progress: bool = True,
    scheduler: Any = None,
    out: Folder | None = None,
) -> ComparisonResult:
    """Find which model accounts best for each participant, and for the group.

    Parameters
    ----------
    data : TrialTable, or dict of them by task
        As in `fit`.
    models : list of Model, or dict of them by label
        Two or more, of one task, or all `joint` models of the same tasks.
    method : Method or str, optional
        As in `fit`. By default, maximum likelihood if every model has a likelihood of the same
        responses, and otherwise ABC.
    rng, workers, progress, scheduler, out
        As in `fit`, which also raises the same errors.

    Returns
    -------
    ComparisonResult
        A participant whom any model cannot fit is left out of all, and is in ``run["failures"]``.

    Examples
    --------
    >>> models = [abcfit.model("ddm"), abcfit.model("abs-choice")]
    >>> abcfit.compare(abcfit.read("study.csv"), models, rng=1).save("my-comparison")
    """
    data, models = as_table(data), labelled(models)
    method = method_for(models, method, data.roles)
    with Execution(workers, progress, scheduler, out) as execution:
        seed = execution.seed(rng)
        return execution.finish(compare_models(data, models, method, seed, execution))


def compare_models(
    data: TrialTable, models: dict[str, Model], method: Method, seed: int, execution: Execution
) -> ComparisonResult:
    """The whole of `compare`, or a step of another verb."""
    if POOL in data.participants:
        raise DataError(f"The id {POOL} stands for all participants together. Rename it.")
    study, problems, failures = bind_all(data, models, method)
    by_label = {label: own.values() for label, own in problems.items()}
    execution.begin(lambda: identity_of("compare", data, by_label, method))
    records = {label: runs.model_record(list(own.values())) for label, own in problems.items()}
    if isinstance(method, CrossValidating):
        parts = by_likelihood(problems, failures, method, seed, execution)
    else:
        parts = by_simulation(problems, failures, method, seed, execution)

    verdicts = []
    for participant, part in parts.items():
        bound = [own[participant].trials for own in problems.values() if participant != POOL]
        notes = dict.fromkeys(note for trials in bound for note in trials.cautions + trials.notes)
        verdicts.append({"participant": participant, **part.record, "notes": list(notes)})
        for table in part.tables.values():
            table.insert(0, "participant", participant)
    run = runs.run_record(data, study, seed, failures) | {
        "n_simulations": sum(verdict.get("n_simulations", 0) for verdict in verdicts),
        "settings": {"models": records},
        "verdicts": verdicts,
    }
    empty = {name: pd.DataFrame(columns=list(columns)) for name, columns in COLUMNS.items()}
    return ComparisonResult(with_method(run, method, "compare"), **empty | joined(parts.values()))
