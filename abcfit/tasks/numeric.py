"""The task of a model whose responses fit no other: any numbers, a row for each trial."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Self

import numpy as np

from abcfit.core.errors import FitError
from abcfit.core.outcomes import Outcome, previous
from abcfit.core.task import Summariser, Task
from abcfit.core.trials import Trials
from abcfit.summaries.forecast.estimates import trials_seen
from abcfit.summaries.summary import Responses, Summary, combine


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

    def outcomes(self, trials: Trials, responses: Responses) -> list[Outcome]:
        """Each response, given the trial's earlier ones and the last two trials'.

        A model that brings its own statistics need not claim to predict single trials.
        """
        if self.summarisers:
            return []
        last = {name: previous(v, trials.session_start) for name, v in responses.items()}
        before = [previous(values, trials.session_start) for values in last.values()]
        # Learning is fastest at first.
        design = [(np.log1p(trials_seen(trials.session_start)) // 1, 12)]
        outcomes: list[Outcome] = []
        for name, values in responses.items():
            others = [own for other, own in last.items() if other != name]
            history = [(last[name], 4), *((own, 2) for own in [*others, *before][:3])]
            given = [(earlier.values, 3) for earlier in outcomes[-2:]]
            outcomes.append(Outcome(values, design, given, history))
        return outcomes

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
