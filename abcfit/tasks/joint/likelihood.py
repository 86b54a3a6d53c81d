"""The likelihood of several tasks, which are independent given the parameters."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any, Self

import numpy as np
import pandas as pd

from abcfit.core.findings import Finding
from abcfit.core.likelihood import Likelihood, NormalRegression, Scale
from abcfit.core.problem import Problem
from abcfit.core.trials import Trials
from abcfit.datasets.joint import qualified

from .parameters import JointParameter, arguments_of
from .problem import JointProblem
from .task import headed_findings
from .trials import JointTrials


@dataclass(frozen=True)
class JointScale(Scale):
    members: Mapping[str, Scale] = field(default_factory=dict)

    @classmethod
    def of(cls, members: Mapping[str, Scale]) -> Self:
        name = " and ".join(dict.fromkeys(scale.name for scale in members.values()))
        settings = tuple(
            replace(one, name=qualified(task, one.name))
            for task, scale in members.items()
            for one in scale.settings
        )
        return cls(name, settings, members)

    @property
    def checks_sessions(self) -> bool:  # type: ignore[override]
        return any(scale.checks_sessions for scale in self.members.values())

    def censored(self, trials: Trials) -> np.ndarray:
        return np.concatenate([self.members[k].censored(one) for k, one in trials.parts.items()])

    def findings(self, trials: Trials) -> list[Finding]:
        parts = trials.parts.items()
        return headed_findings({task: self.members[task].findings(one) for task, one in parts})

    def require_new_responses(self, trials: Trials) -> None:
        for task, part in trials.parts.items():
            self.members[task].require_new_responses(part)

    def unbiased(self, trials: Trials) -> Trials:
        assert isinstance(trials, JointTrials)
        parts = {task: self.members[task].unbiased(one) for task, one in trials.parts.items()}
        is_same = all(parts[task] is one for task, one in trials.parts.items())
        return trials if is_same else trials.with_parts(parts)

    def about_bias(self, estimates: pd.DataFrame, unbiased: np.ndarray) -> list[Finding]:
        """One task's bias can reach any parameter, through those that are common."""
        scales = dict.fromkeys(self.members.values())
        return [finding for scale in scales for finding in scale.about_bias(estimates, unbiased)]


@dataclass(frozen=True)
class JointLikelihood(Likelihood):
    members: Mapping[str, Likelihood]
    parameters: tuple[JointParameter, ...]

    @classmethod
    def of(cls, members: Mapping[str, Likelihood], parameters: tuple[JointParameter, ...]) -> Self:
        responses = tuple(
            qualified(k, role) for k, one in members.items() for role in one.responses
        )
        scale = JointScale.of({task: one.scale for task, one in members.items()})
        return cls(responses, scale, members, parameters)

    def __call__(self, trials: Trials, arguments: dict[str, Any]) -> np.ndarray:
        return np.hstack(
            [
                self.members[task](part, arguments_of(task, self.parameters, trials, arguments))
                for task, part in trials.parts.items()
            ]
        )

    def is_smooth(self, problem: Problem) -> bool:
        assert isinstance(problem, JointProblem)
        pairs = ((self.members[task], one) for task, one in problem.parts().items())
        # Alone, a regression has a closed form that needs no gradient. Here it has none.
        return all(isinstance(own, NormalRegression) or own.is_smooth(one) for own, one in pairs)
