"""`simulate`: a model's responses to a design, as a table that `read` accepts."""

from collections.abc import Iterable
from typing import Any

import numpy as np
import pandas as pd

from abcfit.core.errors import FitError, UsageError
from abcfit.core.keywords import explaining_keywords
from abcfit.core.model import Model, require_model, require_one_task, require_table
from abcfit.core.priors import Prior
from abcfit.core.problem import Problem
from abcfit.core.rng import Streams, seed_from
from abcfit.core.trials import Trials
from abcfit.datasets import TrialTable
from abcfit.datasets.reading import read_generated
from abcfit.messages import option
from abcfit.parameters import Range
from abcfit.summaries.summary import Responses
from abcfit.tasks.study import Study

MOST_TRIALS = 5_000_000
_BEHAVIOUR = ("response", "accuracy", "rt", "confidence", "estimate", "lower", "upper")
_KEPT_AS_GIVEN = ("participant", "session", "condition", "intensity", "boundary")


@explaining_keywords
def simulate(
    model: Model, *, design: TrialTable | None = None, trials: int | None = None, rng: Any = None
) -> pd.DataFrame:
    """Simulate a model's responses.

    A parameter takes the value that was set, a draw from the prior that was given for it, or else
    its default.

    Parameters
    ----------
    model : Model
    design : TrialTable, optional
        Simulate every participant's trials. Their own responses play no part.
    trials : int, optional
        Instead, simulate one participant on this many generated trials.
    rng : int or numpy.random.Generator, optional
        The seed.

    Returns
    -------
    pandas.DataFrame
        A table that `read` accepts. `attrs` holds the `seed` and each participant's `parameters`.

    Examples
    --------
    >>> table = abcfit.simulate(abcfit.model("ddm").set(drift=2), trials=500, rng=1)
    >>> data = abcfit.read(table)
    """
    require_model(model)
    require_one_task(model, "simulate one table")
    if (design is None) == (trials is None):
        raise UsageError("Give either a design or a number of trials.")
    streams = Streams(seed_from(rng))
    if design is None:
        design = generated_design(model, trials, streams.generator("design"))
    require_table(design)
    study = Study.of(design, model, with_responses=False)

    parts, parameters = [], {}
    for participant in design.participants:
        problem = study.problem(participant).without_serial()
        model.dry_run([problem])
        generator = streams.generator(participant, model.name, "simulate")
        values = _values(problem, generator)
        parts.append((problem.trials, problem.simulate(values[None], generator)))
        drawn = zip(problem.free, values.tolist(), strict=True)
        parameters[participant] = problem.fixed | {free.name: value for free, value in drawn}

    table = simulated_table(study, parts)
    table.attrs = {"seed": streams.seed, "parameters": parameters}
    return table


def simulated_table(study: Study, people: Iterable[tuple[Trials, Responses]]) -> pd.DataFrame:
    """The study's design with one simulated data set for each participant, for `read`."""
    parts, model = [], study.model
    for trials, responses in people:
        measures = {role: responses[role][0] for role in model.task.writes if role in responses}
        if all(np.isnan(column).all() for column in measures.values()):
            raise FitError("With these parameters the simulation gives no response at all.")
        columns = _context(model, trials) | measures
        parts.append(pd.DataFrame(columns, index=study.rows(trials.participant)))
    return _with_design(study, pd.concat(parts).sort_index())


def is_simulated(data: TrialTable) -> bool:
    """Whether the table still carries the mark that `simulate` gives it."""
    marks = data.original.get("simulated")
    return marks is not None and bool(marks.astype(str).str.lower().eq("true").all())


def generated_design(model: Model, trials: Any, rng: np.random.Generator) -> TrialTable:
    return read_generated(generated_trials(model, trials, rng))


def generated_trials(model: Model, trials: Any, rng: np.random.Generator) -> pd.DataFrame:
    """A task sees the parameters that were set too, so that its world can match the model's."""
    chosen = {
        name: value for name, value in model.overrides.items() if not isinstance(value, Prior)
    }
    settings = model.settings | chosen
    count = int(Range(2, MOST_TRIALS, integer=True).check("trials", trials))
    if (total := count * (settings.get("sessions") or 1)) > MOST_TRIALS:
        raise UsageError(
            f"These sessions hold {total:,} trials; the limit is {MOST_TRIALS:,}. Ask for fewer."
        )
    design = model.task.generate(count, settings, rng)
    if lacking := [n for n in model.reads if n not in design and n not in model.task.optional]:
        raise UsageError(
            f"The model needs a column '{lacking[0]}', which generated trials lack. Give data that "
            f"have it with {option('design')}, or, if it is a parameter, give it a prior."
        )
    return design


def _context(model: Model, trials: Trials) -> dict[str, Any]:
    own = [name for name in model.columns if name not in (*model.task.reads, *_KEPT_AS_GIVEN)]
    return {name: trials.design[name] for name in own} | model.task.context(trials)


def _values(problem: Problem, rng: np.random.Generator) -> np.ndarray:
    drawn = problem.from_prior(1, rng)[0]
    defaults = [free.parameter.default_value(problem.trials) for free in problem.free]
    return np.where([free.chosen for free in problem.free], drawn, defaults)


def _with_design(study: Study, responses: pd.DataFrame) -> pd.DataFrame:
    """The design's roles under their own names, and none of the real participant's responses."""
    behaviour = [role for role in _BEHAVIOUR if role not in study.model.reads]
    dropped = [*behaviour, *study.model.task.writes, *responses]
    table = study.table.frame.drop(columns=dropped, errors="ignore")
    factors = study.factors.drop(columns=[*table.columns, *responses], errors="ignore")
    for _, formula in study.model.every_formula:
        for name in (one.column for one in formula.variables):
            if name not in (*table, *factors, *responses):
                factors[name] = study.table.source_column(name).cells
    for role, labels in study.coding.labels.items():
        responses[role] = responses[role].map(labels)
    if "accuracy" in study.table.roles and "stimulus" not in table:
        responses = responses.rename(columns={"response": "accuracy"})
    return pd.concat([table.loc[responses.index], factors, responses], axis=1).assign(
        simulated=True
    )
