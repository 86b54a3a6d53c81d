"""The task of a model whose responses fit no other: any numbers, a row for each trial."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Self

from abcfit.core.errors import FitError
from abcfit.core.task import Summariser, Task
from abcfit.core.trials import Trials
from abcfit.summaries.summary import Summary, combine


class NumericTask(Task):
    """Its responses are whatever its models predict, and their statistics replace the defaults."""

    name = "numeric"
    writes: tuple[str, ...] = ()

    def for_models(self, responses: tuple[str, ...], summarisers: Sequence[Summariser]) -> Self:
        task = super().for_models(responses, summarisers)
        task.writes = responses
        return task

    def prepare(self, trials: Trials) -> Trials:
        trials = super().prepare(trials)
        if trials.responses and self.summarisers and not self.added(trials):
            raise FitError(f"{self.summarisers[0].name} gives no statistic for these data.")
        return trials

    def summary(self, trials: Trials, descriptive: bool = False) -> Summary:
        if not self.summarisers:
            return super().summary(trials)
        # A model's own statistics know nothing of a formula, to which some must respond.
        splits = tuple(labels for labels in trials.splits if len(set(labels)) > 1)
        return (
            super().summary(replace(trials, splits=splits))
            if splits
            else combine(*self.added(trials))
        )


NUMERIC = NumericTask()
