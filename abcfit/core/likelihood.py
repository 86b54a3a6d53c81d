"""A common form of likelihood, which maximum likelihood can partly solve in closed form."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from scipy import special

from .findings import GOOD, Finding
from .trials import Trials

LogLikelihood = Callable[[Trials, dict[str, Any]], np.ndarray]
"""Takes what a simulator takes, and returns (rows of parameters, *scored* trials)."""

CENSORED, FACE_VALUE = "censored", "face-value"
"""The values of the setting `clipping`."""


@dataclass(frozen=True)
class NormalRegression:
    """target = intercept + slope × predictor + normal noise, on the scored trials.

    `sd`, `intercept` and `slope` name parameters. The predictor must not depend on those.
    A `clipped` target stands at an upper limit above 0, or a lower one below. The setting
    `clipping` says whether it is taken at face value, or as censored: known only to have passed it.
    """

    target: Callable[[Trials], np.ndarray]
    clipped: Callable[[Trials], np.ndarray]
    predictor: Callable[[Trials, dict[str, Any]], np.ndarray]
    sd: str
    intercept: str | None = None
    slope: str | None = None

    def censored(self, trials: Trials) -> np.ndarray:
        return self.clipped(trials) & (trials.settings["clipping"] == CENSORED)

    def findings(self, trials: Trials) -> list[Finding]:
        """What a fit by this likelihood should say of the clipped targets."""
        if not (share := float(self.clipped(trials).mean())):
            return []
        clipping = trials.settings["clipping"]
        template = (
            "In these data, {share:.2%} of the scored estimates are at the ends of the scale. The "
            f"likelihood takes them {'as censored' if clipping == CENSORED else 'at face value'}."
        )
        return [Finding("clipped", GOOD, template, clipping, {"share": share})]

    def __call__(self, trials: Trials, arguments: dict[str, Any]) -> np.ndarray:
        def per_trial(name: str | None, otherwise: float) -> np.ndarray:
            values = arguments[name] if name else np.full((1, 1), otherwise)
            return values if values.shape[1] == 1 else values[:, trials.condition[trials.scored]]

        mean = per_trial(self.slope, 1) * self.predictor(trials, arguments)
        sd, target, censored = per_trial(self.sd, 1), self.target(trials), self.censored(trials)
        standard = (target - per_trial(self.intercept, 0) - mean) / sd
        pointwise = -0.5 * standard**2 - np.log(sd * np.sqrt(2 * np.pi))
        pointwise[:, censored] = special.log_ndtr(
            -np.sign(target[censored]) * standard[:, censored]
        )
        return pointwise


def with_clipping(trials: Trials, clipping: str) -> Trials:
    return replace(trials, settings={**trials.settings, "clipping": clipping})


def inverse_mills(z: np.ndarray) -> np.ndarray:
    """φ(z) / Φ(z), the slope of log Φ, accurate in both tails."""
    return np.sqrt(2 / np.pi) / special.erfcx(-z / np.sqrt(2))
