"""A task as a user's model extends it: with more columns, more statistics, and a dry run."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from abcfit.core.errors import UsageError
from abcfit.core.findings import Finding
from abcfit.core.task import Coding, Gap, Task
from abcfit.core.trials import Trials
from abcfit.datasets import TrialTable
from abcfit.summaries.summary import Responses, Summary, combine

from .columns import design_column, source_of
from .functions import UserFunction
from .numeric import NumericTask
from .statistics import own_summaries


class OwnTask(Task):
    def __init__(
        self,
        base: Task,
        returns: Sequence[str],
        columns: Sequence[str] = (),
        summaries: Sequence[UserFunction] = (),
        dry_run: Callable[[Trials], None] | None = None,
    ) -> None:
        """Only the responses in `returns` are fitted."""
        self.base, self.returns, self.columns = base, tuple(returns), tuple(columns)
        self.summaries, self.dry_run = tuple(summaries), dry_run
        self.name, self.writes, self.settings = base.name, base.writes, base.settings
        self.reads = tuple(dict.fromkeys([*base.reads, *columns]))
        self.optional = tuple(role for role in base.optional if role not in columns)

    def generate(self, trials: int, settings: Mapping[str, Any], rng: np.random.Generator) -> Any:
        design = self.base.generate(trials, settings, rng)
        if lacking := [n for n in self.columns if n not in design and n not in self.base.reads]:
            raise UsageError(
                f"The model needs a column '{lacking[0]}', which generated trials lack. Give a "
                "file that has it with --design, or, if it is a parameter, give it a prior."
            )
        return design

    def code(self, table: TrialTable, settings: Mapping[str, Any], with_responses: bool) -> Coding:
        coding = self.base.code(table, settings, with_responses)
        unused = [role for role in self.writes if role in coding.frame and role not in self.returns]
        frame = coding.frame.drop(columns=unused)
        if added := [name for name in self.columns if name not in frame]:
            frame = frame.assign(**{n: design_column(table, n, self.writes) for n in added})
            frame = frame.dropna(how="all")
        for name in (name for name in added if frame[name].isna().any()):
            source_of(table, name).refuse(
                frame[name].isna(),
                f"{{cell}} leaves this trial with no {name}. Fill it in, or delete the row if it "
                "is no trial.",
            )
        return replace(coding, frame=frame)

    def prepare(self, trials: Trials) -> Trials:
        trials = self.base.prepare(trials)
        if self.dry_run:
            self.dry_run(trials)
        if trials.responses:
            self.own_summaries(trials)
        return trials

    def with_responses(self, trials: Trials, simulated: Responses) -> Trials:
        return self.base.with_responses(trials, simulated)

    def context(self, trials: Trials) -> dict[str, Any]:
        known = (*self.base.reads, "participant", "session", "condition", "intensity", "boundary")
        own = {name: trials.design[name] for name in self.columns if name not in known}
        return own | self.base.context(trials)

    def summary(self, trials: Trials) -> Summary:
        return self._extended(self.base.summary, trials)

    def descriptives(self, trials: Trials) -> Summary:
        return self._extended(self.base.descriptives, trials)

    def findings(self, trials: Trials) -> list[Finding]:
        return self.base.findings(trials)

    def gaps(self, checks: pd.DataFrame) -> list[Gap]:
        return self.base.gaps(checks)

    def own_summaries(self, trials: Trials) -> list[Summary]:
        return own_summaries(self.summaries, trials, self.writes, drawn=self._is_numeric)

    def _extended(self, usual: Callable[[Trials], Summary], trials: Trials) -> Summary:
        own = self.own_summaries(trials)
        return combine(*own) if own and self._is_numeric else combine(usual(trials), *own)

    @property
    def _is_numeric(self) -> bool:
        return isinstance(self.base, NumericTask)


def shared_tasks(tasks: Sequence[Task]) -> list[Task]:
    """The tasks of one comparison, each with all their summaries and their common responses."""
    own = [task for task in tasks if isinstance(task, OwnTask)]
    if not own:
        return list(tasks)
    returns = [role for role in own[0].returns if all(role in task.returns for task in own)]
    if not returns:
        raise UsageError("These models return no response in common, so they cannot be compared.")
    columns = list(dict.fromkeys(name for task in own for name in task.columns))
    summaries = list(dict.fromkeys(one for task in own for one in task.summaries))
    rated = [one.name for one in summaries if "confidence" in one.arguments]
    if rated and len(own) < len(tasks):
        raise UsageError(
            f"{rated[0]} summarises confidence, but a built-in model predicts only the order of "
            "ratings, not their values. Drop that summary in order to compare them."
        )
    base = NumericTask(tuple(returns)) if isinstance(own[0].base, NumericTask) else own[0].base
    return [
        OwnTask(base, returns, columns, summaries, getattr(task, "dry_run", None)) for task in tasks
    ]
