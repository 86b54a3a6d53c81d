"""A design, bound once to each model. All simulated data sets follow these *templates*."""

from collections import ChainMap
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from abcfit.comparison.candidates import bind_all, conditions_of
from abcfit.core.columns import is_recorded
from abcfit.core.errors import FitError, UsageError
from abcfit.core.model import Model
from abcfit.core.priors import Prior
from abcfit.core.problem import Problem
from abcfit.core.rng import Streams
from abcfit.datasets import DataError, TrialTable, read
from abcfit.execution.runs import all_failed
from abcfit.inference.method import Method
from abcfit.messages import option
from abcfit.parameters import ScaledPrior
from abcfit.simulation import generated_design, simulate
from abcfit.tasks.joint.study import require_the_tasks
from abcfit.tasks.study import Study

Templates = dict[str, Problem]
"""By model label."""


@dataclass(frozen=True)
class Designs:
    study: Study
    """Of the user's table, or of the longest generated one."""
    templates: list[Templates]
    """For each number of trials, from the fewest."""
    notes: list[str]
    warnings: list[str]


@dataclass(frozen=True)
class Binder:
    models: Mapping[str, Model]
    method: Method
    measures: Sequence[str]
    """Optional measures to record."""
    streams: Streams

    def __post_init__(self) -> None:
        require_optional(self._first, self.measures)

    def generated(self, counts: Sequence[int]) -> Designs:
        # The world matches what any model was told about it, such as a hazard.
        told = ChainMap(*(dict(model.overrides) for model in self.models.values()))
        model, stream = replace(self._first, overrides=told), self.streams.generator
        tables = [generated_design(model, count, stream("design")) for count in counts]
        templates = [self._without_responses(table, table.participants[0]) for table in tables]
        return Designs(self._study(tables[-1], self._first), templates, [], [])

    def given(self, table: TrialTable, counts: Sequence[int]) -> Designs:
        require_the_tasks(table, self._first)
        recorded = [role for role in self._first.task.writes if is_recorded(table, role)]
        notes, candidates = [], list(table.participants)
        if answered := any(role in recorded for role in self._required):
            if lacking := [role for role in self.measures if role not in recorded]:
                raise UsageError(
                    f"The design has responses, but no {lacking[0]}. Name it with "
                    f"{option('column', {lacking[0]: 'NAME'})}, or give the design without its "
                    "responses."
                )
            study, _, failures = bind_all(table, self.models, self.method)
            candidates = [one for one in candidates if one not in failures]
            if not candidates:
                raise DataError(all_failed(failures))
        else:
            if table.masks:
                raise UsageError(
                    f"{option('mask')} needs a design with responses. Use {option('where')}, or "
                    "drop it."
                )
            study = self._study(table, self._first)
            priors = (one.prior for model in self.models.values() for one in model.parameters)
            if any(isinstance(prior, ScaledPrior) for prior in priors):
                notes.append(
                    "The design has no responses, so priors that follow the data take their "
                    "defaults."
                )
        participant = _of_median_length(study, candidates)
        rows = study.rows(participant)
        if len(table.participants) > 1:
            notes.append(
                f"The design is participant {participant}'s, who has the median number of trials "
                f"({len(rows):,}). {option('participant')} chooses another."
            )
        if counts and counts[-1] > len(rows):
            raise UsageError(
                f"Participant {participant} has {len(rows):,} trials, fewer than the "
                f"{counts[-1]:,} asked for. Ask for fewer, or drop {option('design')} to generate "
                "them."
            )
        bind = self._with_responses if answered else self._without_responses
        tables = [_without_rows(table, rows[count:]) for count in counts or [len(rows)]]
        templates = [bind(shortened, participant) for shortened in tables]
        longest = [problem.trials for problem in templates[-1].values()]
        notes += dict.fromkeys(note for one in longest for note in one.notes)
        warnings = dict.fromkeys(caution for one in longest for caution in one.cautions)
        return Designs(study, templates, notes, list(warnings))

    def _with_responses(self, table: TrialTable, participant: str) -> Templates:
        _, problems, failures = bind_all(table, self.models, self.method)
        if participant in failures:
            raise DataError(all_failed({participant: failures[participant]}))
        return {label: own[participant] for label, own in problems.items()}

    def _without_responses(self, table: TrialTable, participant: str) -> Templates:
        """A typical simulated participant stands in, so that whatever `fit` checks is checked."""
        table = table.select(participant)
        try:
            settled = {label: self._settled(table, model) for label, model in self.models.items()}
            binder = replace(self, models=settled)
            templates = binder._with_responses(binder._stand_in(table), participant)
        except (DataError, FitError) as error:
            reason = str(error).removeprefix(f"Participant {participant}: ")
            raise UsageError(
                f"`fit` would refuse data simulated on these {len(table.frame):,} trials. {reason}"
            ) from error
        for label, template in templates.items():
            template.model = self.models[label]
            template.trials = replace(template.trials, notes=(), cautions=())
        return templates

    def _settled(self, table: TrialTable, model: Model) -> Model:
        """What chance suggests in a stand-in's data, such as a deadline, is not in the design."""
        trials = self._study(table, model).problem(table.participants[0]).trials
        deadline = "auto" if "deadline" in table.roles else "none"
        without_data = {**trials.settings, "deadline": deadline, "withheld": "none"}
        automatic = [name for name, value in model.settings.items() if value == "auto"]
        return model.set(**{name: without_data.get(name, "none") for name in automatic})

    def _stand_in(self, table: TrialTable) -> TrialTable:
        model = self._first
        priors = {name: one for name, one in model.overrides.items() if isinstance(one, Prior)}
        typical = model.set(**{name: one.quantile(np.array(0.5)) for name, one in priors.items()})
        frame = simulate(typical, design=table, rng=self.streams.generator("stand-in"))
        unrecorded = set(model.task.writes) - {*self._required, *self.measures}
        conditions = {n: table.levels(n) for n in conditions_of(self.models) if n not in frame}
        return read(frame.drop(columns=list(unrecorded), errors="ignore").assign(**conditions))

    def _study(self, table: TrialTable, model: Model) -> Study:
        return Study.of(table, model, with_responses=False, conditions=conditions_of(self.models))

    @property
    def _first(self) -> Model:
        return next(iter(self.models.values()))

    @property
    def _required(self) -> list[str]:
        return [role for role in self._first.task.writes if role not in self._first.task.optional]


def require_optional(model: Model, measures: Sequence[str]) -> None:
    optional = [role for role in model.task.writes if role in model.task.optional]
    if unknown := [role for role in measures if role not in optional]:
        remedy = f"Use {' or '.join(optional)}." if optional else "It has none."
        raise UsageError(f"{unknown[0]} is no optional measure of {model.name}. {remedy}")


def _of_median_length(study: Study, participants: Sequence[str]) -> str:
    ordered = sorted(participants, key=lambda one: (len(study.rows(one)), one))
    return ordered[(len(ordered) - 1) // 2]


def _without_rows(table: TrialTable, rows: pd.Index) -> TrialTable:
    """Other participants stay, since the table as a whole settles its timing and its scale."""
    return table.only(~table.frame.index.to_series().isin(rows))
