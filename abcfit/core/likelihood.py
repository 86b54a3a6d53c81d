"""Likelihoods, which declare what they score so that any two can be checked for comparison."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, ClassVar

import numpy as np
import pandas as pd
from scipy import special

from abcfit.messages import listed
from abcfit.parameters import Setting

from .findings import Finding
from .trials import Trials

if TYPE_CHECKING:
    from .problem import Problem


@dataclass(frozen=True)
class Scale:
    """What a density is a density of. A task whose responses are transformed subclasses it.

    Densities on two scales differ by a Jacobian, so their likelihoods cannot be compared.
    """

    checks_sessions: ClassVar[bool] = False
    """Whether a posterior is cautioned if sessions disagree more than it allows."""

    name: str = "recorded"
    settings: tuple[Setting, ...] = ()
    """Those that change the density. Every model with a likelihood on this scale has them."""

    def values(self, trials: Trials) -> np.ndarray:
        """The scored trials' one response, on this scale."""
        [response] = trials.responses.values()
        return response[trials.scored]

    def censored(self, trials: Trials) -> np.ndarray:
        """Which `values` are only a limit that was passed: an upper one above 0, else a lower."""
        return np.zeros(trials.scored.sum(), bool)

    def findings(self, trials: Trials) -> list[Finding]:
        """What a fit on this scale should say of one participant's responses."""
        return []

    def require_new_responses(self, trials: Trials) -> None:
        """Raise FitError if so many scored responses are copies that they overstate the data."""

    def unbiased(self, trials: Trials) -> Trials:
        """The trials without any setting that is known to bias a fit; themselves if none does."""
        return trials

    def about_bias(self, estimates: pd.DataFrame, unbiased: np.ndarray) -> list[Finding]:
        """Judge `estimates` by the values that fit the `unbiased` trials; NaN if none does."""
        return []


@dataclass(frozen=True)
class Likelihood(ABC):
    """The pointwise log density of some `responses`, on a `scale`."""

    responses: tuple[str, ...]
    scale: Scale

    @abstractmethod
    def __call__(self, trials: Trials, arguments: dict[str, Any]) -> np.ndarray:
        """Take what a simulator takes, and return (rows of parameters, *scored* trials)."""

    def is_smooth(self, problem: "Problem") -> bool:
        """Whether a search should follow its gradient."""
        return False

    @staticmethod
    def per_trial(trials: Trials, parameter: np.ndarray) -> np.ndarray:
        """The parameter in a shape that broadcasts against (rows, scored trials)."""
        varies = parameter.shape[1] > 1
        return parameter[:, trials.condition[trials.scored]] if varies else parameter

    @property
    def description(self) -> str:
        return f"of {listed(self.responses)} on the {self.scale.name} scale"

    def is_comparable(self, other: "Likelihood") -> bool:
        """Whether the two are densities of the same thing, given the same `scale.settings`."""
        return set(self.responses) == set(other.responses) and self.scale == other.scale


@dataclass(frozen=True)
class NormalRegression(Likelihood):
    """target = intercept + slope × predictor + normal noise, where the target may be censored.

    Maximum likelihood solves `sd`, `intercept` and `slope` in closed form. They name parameters,
    on which the predictor must not depend. That needs independent noise: see `Parameter.serial`.
    """

    predictor: Callable[[Trials, dict[str, Any]], np.ndarray]
    sd: str
    intercept: str | None = None
    slope: str | None = None

    def target(self, trials: Trials) -> np.ndarray:
        return self.scale.values(trials)

    def mean(self, trials: Trials, arguments: dict[str, Any]) -> np.ndarray:
        mean = self.predictor(trials, arguments)
        if self.slope:
            mean = mean * self.per_trial(trials, arguments[self.slope])
        return mean + self.per_trial(trials, arguments[self.intercept]) if self.intercept else mean

    def __call__(self, trials: Trials, arguments: dict[str, Any]) -> np.ndarray:
        sd, target = self.per_trial(trials, arguments[self.sd]), self.target(trials)
        standard = (target - self.mean(trials, arguments)) / sd
        pointwise = -0.5 * standard**2 - np.log(sd * np.sqrt(2 * np.pi))
        censored = self.scale.censored(trials)
        pointwise[:, censored] = special.log_ndtr(
            -np.sign(target[censored]) * standard[:, censored]
        )
        return pointwise
