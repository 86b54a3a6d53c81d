"""One participant's trials of several tasks, one task after the other."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Self

import numpy as np
import pandas as pd

from abcfit.core.trials import Trials
from abcfit.datasets.joint import flattened, headed, qualified
from abcfit.summaries.summary import Responses


@dataclass(frozen=True)
class JointTrials(Trials):
    """Roles are qualified, as in `choices.rt`, and are NaN on the other tasks' trials."""

    members: Mapping[str, Trials] = field(default_factory=dict)
    """Of the tasks that this person did, as they were joined. `parts` follows later changes."""

    @classmethod
    def of(cls, parts: Mapping[str, Trials]) -> Self:
        spans, every = _spans(parts), parts.values()
        rows = np.arange(sum(map(len, every)))

        def padded(task: str, columns: Mapping[str, np.ndarray]) -> dict[str, np.ndarray]:
            own = {name: pd.Series(one, rows[spans[task]]) for name, one in columns.items()}
            return {name: one.reindex(rows).to_numpy(copy=True) for name, one in own.items()}

        firsts = np.cumsum([0, *map(conditions_in, every)])
        labels = [within(task, one) for task, own in parts.items() for one in own.condition_label]
        return cls(
            next(iter(every)).participant,
            design=flattened({task: padded(task, one.design) for task, one in parts.items()}),
            responses=flattened({task: padded(task, one.responses) for task, one in parts.items()}),
            session_start=np.concatenate([one.session_start for one in every]),
            scored=np.concatenate([one.scored for one in every]),
            condition=np.concatenate([one.condition + firsts[n] for n, one in enumerate(every)]),
            condition_label=np.array(labels),
            settings=flattened({task: one.settings for task, one in parts.items()}),
            n_masked=sum(one.n_masked for one in every),
            notes=headed({task: one.notes for task, one in parts.items()}),
            cautions=headed({task: one.cautions for task, one in parts.items()}),
            recorded=tuple(qualified(k, role) for k, one in parts.items() for role in one.recorded),
            in_group=any(one.in_group for one in every),
            members={task: replace(one, notes=(), cautions=()) for task, one in parts.items()},
        )

    @cached_property
    def parts(self) -> Mapping[str, Trials]:
        return {
            task: replace(
                one,
                participant=self.participant,
                responses=self.cut(task, self.responses),
                scored=self.scored[self.spans[task]],
            )
            for task, one in self.members.items()
        }

    def with_parts(self, parts: Mapping[str, Trials]) -> Self:
        return replace(self.of(parts), notes=self.notes, cautions=self.cautions)

    @cached_property
    def spans(self) -> dict[str, slice]:
        return _spans(self.members)

    def cut(self, task: str, responses: Responses) -> dict[str, np.ndarray]:
        """One task's responses, by its own roles and on its own trials."""
        roles = {role: qualified(task, role) for role in self.members[task].responses}
        return {
            role: np.ascontiguousarray(responses[name][..., self.spans[task]])
            for role, name in roles.items()
            if name in responses
        }

    def padded(self, task: str, values: np.ndarray) -> np.ndarray:
        """One task's values, along the last axis, on all the trials."""
        whole = np.full((*values.shape[:-1], len(self)), np.nan, np.result_type(values, np.float32))
        whole[..., self.spans[task]] = values
        return whole


def within(task: str, condition: str) -> str:
    """A task's condition, among those of several tasks."""
    return f"{task}, {condition}" if condition else task


def conditions_in(trials: Trials) -> int:
    return int(trials.condition.max()) + 1


def _spans(parts: Mapping[str, Trials]) -> dict[str, slice]:
    ends = np.cumsum([0, *map(len, parts.values())]).tolist()
    return {task: slice(ends[n], ends[n + 1]) for n, task in enumerate(parts)}
