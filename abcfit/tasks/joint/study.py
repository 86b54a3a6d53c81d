"""Several tasks' tables, each validated for its own model, and split into participants."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Self

import numpy as np
import pandas as pd

from abcfit.core.errors import FitError, UsageError
from abcfit.core.formulas import Formula
from abcfit.core.model import Model
from abcfit.core.predictors import Slopes
from abcfit.core.problem import Problem
from abcfit.core.task import Coding
from abcfit.datasets import DataError, TrialTable
from abcfit.datasets.joint import JointTable, flattened, headed, of_task
from abcfit.messages import listed

from ..regressors import Regressors
from ..study import Study
from .blame import in_task
from .parameters import JointParameter
from .problem import JointProblem


@dataclass(frozen=True)
class JointStudy(Study):
    members: Mapping[str, Study] = field(default_factory=dict)

    @classmethod
    def of_tasks(
        cls,
        table: TrialTable,
        model: Model,
        conditions: Sequence[str],
        study_of: Callable[[TrialTable, Model, Sequence[str]], Study],
    ) -> Self:
        """`conditions` are qualified by their tasks."""
        require_the_tasks(table, model)
        assert isinstance(table, JointTable)
        table.require_matching_ids()
        members = {}
        for task, part in model.parts.items():
            with in_task(task):
                members[task] = study_of(table.parts[task], part, of_task(task, conditions))
                _require_somebody(members[task])
        return cls.over(table.noting(*table.absences()), model, members)

    @classmethod
    def over(cls, table: TrialTable, model: Model, members: Mapping[str, Study]) -> Self:
        rows = pd.concat(one.coding.frame[[]] for one in members.values())
        notes = headed({task: one.coding.notes for task, one in members.items()})
        warnings = headed({task: one.coding.warnings for task, one in members.items()})
        ignored = flattened({task: one.ignored for task, one in members.items()})
        pooled = any(one.hierarchical for one in members.values())
        coding = Coding(rows, notes, warnings=warnings)
        return cls(model, table, coding, rows, ignored, pooled, members)

    @cached_property
    def regressors(self) -> dict[str, Regressors]:
        found = {}
        for name, parameter in self._parameters.items():
            task, own = next(iter(parameter.sources.items()))
            if regressors := self.members[task].regressors.get(own.name):
                is_common = len(parameter.sources) > 1
                found[name] = self._over_tasks(parameter) if is_common else regressors
        return found

    def overview(self) -> str:
        assert isinstance(self.table, JointTable)
        lines = headed({task: [one.overview()] for task, one in self.members.items()})
        return "\n".join([*lines, *(f"Warning: {one}" for one in self.table.absences())])

    def problem(self, participant: str) -> Problem:
        members, failures = {}, {}
        for task, study in self.members.items():
            try:
                if participant in study.table.participants:
                    with in_task(task):
                        members[task] = study.problem(participant)
            except FitError as error:
                failures[task] = str(error)
        if not members:
            raise FitError(" ".join(headed({task: [why] for task, why in failures.items()})))
        slopes = {
            name: self._slopes(regressors, self._parameters[name], members)
            for name, regressors in (self.regressors if self.hierarchical else {}).items()
            if not members.keys().isdisjoint(self._parameters[name].sources)
        }
        problem = JointProblem(self.model, members, slopes)
        absent = [task for task in self.members if task not in members | failures]
        notes = [f"This participant has no trials of the task {task}." for task in absent]
        cautions = [f"The task {task} is left out. {why}" for task, why in failures.items()]
        trials = problem.trials
        return problem.with_trials(
            replace(trials, notes=(*notes, *trials.notes), cautions=(*cautions, *trials.cautions))
        )

    @cached_property
    def _parameters(self) -> dict[str, JointParameter]:
        return {one.name: one for one in self.model.parameters if isinstance(one, JointParameter)}

    def _over_tasks(self, parameter: JointParameter) -> Regressors:
        name, studies = parameter.name, {task: self.members[task] for task in parameter.sources}
        formula = self.model.formulas.get(name) or Formula.by_levels(self.model.varied[name])
        rows = pd.concat(one.coding.frame[[]] for one in studies.values()).index
        assert isinstance(self.table, JointTable)
        table = replace(self.table, members={task: one.table for task, one in studies.items()})
        return Regressors.of(name, formula, table, rows, ())

    def _slopes(
        self, regressors: Regressors, parameter: JointParameter, members: Mapping[str, Problem]
    ) -> Slopes:
        """On the first trial of each condition of each of the parameter's tasks."""
        firsts = []
        for task in (task for task in members if task in parameter.sources):
            trials = members[task].trials
            first = np.unique(trials.condition, return_index=True)[1]
            firsts.append(self.members[task].rows(trials.participant)[first])
        return regressors.slopes(firsts[0].append(firsts[1:]), standard=True)


def _require_somebody(study: Study) -> None:
    """Or the task would be left out for everyone, and the fit be joint only in name."""
    reasons = []
    for participant in study.table.participants:
        try:
            study.problem(participant)
        except FitError as error:
            reasons.append(f"Participant {participant}: {error}")
        else:
            return
    raise DataError(f"Nobody's trials can be fitted. {reasons[0]}")


def require_the_tasks(table: TrialTable, model: Model) -> None:
    if table.parts.keys() == model.parts.keys():
        return
    if len(model.parts) == 1:
        raise UsageError(
            f"{model.name} is the model of one task, so give it one table. For several tasks, "
            "join their models with abcfit.joint."
        )
    given = listed(table.parts) or "one table"
    raise UsageError(
        f"This joint model needs a dict with a table for each of {listed(model.parts)}, and was "
        f"given {given}."
    )
