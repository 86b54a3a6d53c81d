"""Several tasks as one, whose statistics are those of its parts side by side."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from abcfit.core.findings import Finding
from abcfit.core.outcomes import Outcome, Split
from abcfit.core.task import Gap, Task
from abcfit.core.trials import Trials
from abcfit.datasets.joint import qualified
from abcfit.summaries.summary import Responses, Summary, combine

from .trials import JointTrials, within


class JointTask(Task):
    def __init__(self, members: Mapping[str, Task], predicts: bool = True) -> None:
        """Unless it `predicts`, a comparison has no held-out score."""
        self.members, self.predicts = members, predicts
        self.name = " + ".join(f"{name} ({task.name})" for name, task in members.items())
        self.reads, self.writes, self.optional = (
            tuple(qualified(k, role) for k, task in members.items() for role in getattr(task, kind))
            for kind in ("reads", "writes", "optional")
        )

    def with_responses(self, trials: Trials, simulated: Responses) -> Trials:
        assert isinstance(trials, JointTrials)
        return trials.with_parts(
            {
                name: self.members[name].with_responses(part, trials.cut(name, simulated))
                for name, part in trials.parts.items()
            }
        )

    def summary(self, trials: Trials, descriptive: bool = False) -> Summary:
        assert isinstance(trials, JointTrials)
        return combine(*(self._summary(name, trials, descriptive) for name in trials.parts))

    def outcomes(self, trials: Trials, responses: Responses) -> list[Outcome]:
        assert isinstance(trials, JointTrials)
        by_task = {
            name: self.members[name].outcomes(part, trials.cut(name, responses))
            for name, part in trials.parts.items()
        }
        if not (self.predicts and all(by_task.values())):
            return []
        return [_padded(one, name, trials) for name, own in by_task.items() for one in own]

    def findings(self, trials: Trials) -> list[Finding]:
        parts = trials.parts.items()
        return headed_findings({name: self.members[name].findings(part) for name, part in parts})

    def about_dependence(self, checks: pd.DataFrame) -> list[Finding]:
        return headed_findings(
            {name: self.members[name].about_dependence(own) for name, own in self._split(checks)}
        )

    def gaps(self, checks: pd.DataFrame) -> list[Gap]:
        return [
            replace(gap, task=name)
            for name, own in self._split(checks)
            for gap in self.members[name].gaps(own)
        ]

    def _summary(self, name: str, trials: JointTrials, descriptive: bool) -> Summary:
        own = self.members[name].summary(trials.parts[name], descriptive)
        statistics = tuple(
            replace(
                one,
                name=f"{name}: {one.name}",
                family=one.family and f"{one.family} in the task {name}",
                condition=within(name, one.condition),
            )
            for one in own.statistics
        )
        return Summary(statistics, lambda responses: own(trials.cut(name, responses)))

    def _split(self, checks: pd.DataFrame) -> Iterator[tuple[str, pd.DataFrame]]:
        """Each task's rows, as a fit of that task alone would name them."""
        for name in self.members:
            own = checks[[one.startswith(f"{name}: ") for one in checks["statistic"]]]
            if len(own):
                labels = {k: own[k].str[len(name) + 2 :] for k in ("statistic", "condition")}
                yield name, own.assign(**labels).reset_index(drop=True)


def headed_findings(by_task: Mapping[str, Iterable[Finding]]) -> list[Finding]:
    """A task's name is one plain word, so it is safe in a template."""
    return [
        replace(finding, template=f"{task}: {finding.template}")
        for task, findings in by_task.items()
        for finding in findings
    ]


def _padded(outcome: Outcome, task: str, trials: JointTrials) -> Outcome:
    def splits(own: Sequence[Split]) -> list[Split]:
        return [(trials.padded(task, np.asarray(values)), most) for values, most in own]

    return Outcome(
        trials.padded(task, outcome.values),
        splits(outcome.design),
        splits(outcome.given),
        splits(outcome.history),
        outcome.bins,
    )
