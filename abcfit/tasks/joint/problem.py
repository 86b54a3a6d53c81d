"""A joint model bound to one participant, from each task's own problem."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from abcfit.core.dry_run import DryRun
from abcfit.core.errors import UsageError
from abcfit.core.model import Model, split_name
from abcfit.core.predictors import Slopes
from abcfit.core.problem import Free, Problem
from abcfit.datasets.joint import flattened, qualified
from abcfit.messages import option

from .blame import in_task
from .common import base_of
from .parameters import JointParameter
from .trials import JointTrials


class JointProblem(Problem):
    """It has only the parameters of the tasks that this person did."""

    def __init__(
        self,
        model: Model,
        members: Mapping[str, Problem],
        common_slopes: Mapping[str, Slopes] | None = None,
    ) -> None:
        """A common parameter's slopes are centred over its tasks, so no one of them has them."""
        self.members = members
        trials = JointTrials.of({task: one.trials for task, one in members.items()})
        every = (one for one in model.parameters if isinstance(one, JointParameter))
        self._parameters = {one.name: one for one in every if one.tasks_in(trials)}
        levels, slopes = dict[str, list[str]](), dict(common_slopes or {})
        for name, parameter in self._parameters.items():
            for task in parameter.tasks_in(trials) if name not in slopes else ():
                own, part = parameter.sources[task].name, members[task]
                if own in part.predictors:
                    _require_one_task(parameter)
                    slopes[name] = part.predictors[own].slopes
                elif name in model.varied:
                    found = (split_name(column)[1] or "" for column in part.columns[own])
                    levels.setdefault(name, []).extend(found)
        present = replace(model, parameters=tuple(self._parameters.values()))
        super().__init__(present, trials, levels, slopes)
        self.model = model

    def parts(self) -> dict[str, Problem]:
        """Each task's problem, with no free parameter that this one has since fixed."""
        free, parts = {one.name for one in self.free}, {}
        for task, trials in self.trials.parts.items():
            part = self.members[task].with_trials(trials)
            left = [f for f in part.free if free.isdisjoint([f.name, qualified(task, f.name)])]
            parts[task] = part._without(left)
        return parts

    def scope(self, free: Free) -> np.ndarray | None:
        parameter = self._parameters[base_of(free.name)]
        columns, inside = np.array(self.columns[parameter.name]), []
        for task, part in self.trials.parts.items():
            inside.append(np.full(part.scored.sum(), task in parameter.sources))
            if task in parameter.sources and parameter.name in self.model.varied:
                own = columns[parameter.columns_of(task, self.trials)]
                inside[-1] = own[part.condition[part.scored]] == free.name
        return np.concatenate(inside)


def _require_one_task(parameter: JointParameter) -> None:
    if len(parameter.sources) > 1:
        raise UsageError(
            f"{parameter.name} is common, so it can have a formula only in a fit with "
            f"{option('hierarchical')}. Otherwise use {option('vary')}, or keep it separate."
        )


@dataclass(frozen=True)
class JointDryRun(DryRun):
    def __call__(self, problems: Sequence[Problem]) -> None:
        for task, model in problems[0].model.parts.items():
            if own := [_members(one)[task] for one in problems if task in _members(one)]:
                with in_task(task):
                    model.dry_run(own)

    def outputs(self, problem: Problem) -> dict[str, np.ndarray]:
        parts = _members(problem).items()
        return flattened({task: one.model.dry_run.outputs(one) for task, one in parts})


def _members(problem: Problem) -> Mapping[str, Problem]:
    assert isinstance(problem, JointProblem)
    return problem.members
