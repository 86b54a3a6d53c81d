"""The templates of joint models: each task's design is bound on its own, and then joined."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

from abcfit.datasets import TrialTable
from abcfit.datasets.joint import JointTable, headed, of_task
from abcfit.tasks.joint.blame import in_task
from abcfit.tasks.joint.problem import JointProblem
from abcfit.tasks.joint.study import JointStudy, require_the_tasks

from .designs import Binder, Designs, Templates

_EACH = "Each task has the number of trials that was asked for. The results count them together."


@dataclass(frozen=True)
class JointBinder(Binder):
    def generated(self, counts: Sequence[int]) -> Designs:
        return self._joined(lambda task, binder: binder.generated(counts), counts)

    def given(self, table: TrialTable, counts: Sequence[int]) -> Designs:
        require_the_tasks(table, self._first)
        return self._joined(lambda task, binder: binder.given(table.parts[task], counts), counts)

    def _joined(self, bind: Callable[[str, Binder], Designs], counts: Sequence[int]) -> Designs:
        parts = {}
        for task in self._first.parts:
            models = {label: model.parts[task] for label, model in self.models.items()}
            binder = Binder(
                models, self.method, of_task(task, self.measures), self.streams.branch(task)
            )
            with in_task(task):
                parts[task] = bind(task, binder)
        table = JointTable.of({task: one.study.table for task, one in parts.items()})
        study = JointStudy.over(table, self._first, {k: one.study for k, one in parts.items()})
        by_size = zip(*(one.templates for one in parts.values()), strict=True)
        templates = [self._templates(dict(zip(parts, own, strict=True))) for own in by_size]
        notes = list(headed({task: one.notes for task, one in parts.items()}))
        warnings = list(headed({task: one.warnings for task, one in parts.items()}))
        return Designs(study, templates, [*notes, _EACH] if counts else notes, warnings)

    def _templates(self, by_task: Mapping[str, Templates]) -> Templates:
        return {
            label: JointProblem(model, {task: own[label] for task, own in by_task.items()})
            for label, model in self.models.items()
        }
