"""Link scales, on which effects add up and people are normal."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
from scipy import special

from abcfit.parameters import Parameter, Range

from .priors import WIDENING, Prior

_FARTHEST = 30.0
# A prior's central 95% spans this many SDs, if it is uniform.
_SPAN = 3.3


@dataclass(frozen=True)
class Link:
    name: str
    """log, logit or identity."""
    low: float
    high: float
    """Values are held within these limits."""
    integer: bool

    @classmethod
    def of(cls, parameter: Parameter, priors: Sequence[Prior], chosen: bool) -> Self:
        """The log for a positive parameter, the logit for a share, and otherwise the identity.

        A parameter with no stated range has that of its priors. A `chosen` prior's limits hold.
        A default prior is for one person's average, so its limits are widened once.
        """
        possible = parameter.range
        integer = possible.integer or any(prior.scale == "integer" for prior in priors)
        low, high = possible.low, possible.high
        if priors:
            low, high = min(p.support[0] for p in priors), max(p.support[1] for p in priors)
        is_stated = replace(possible, integer=False) != Range()
        least, most = (possible.low, possible.high) if is_stated else (low, high)
        name = "identity" if least < 0 or (integer and least < 1) else "log"
        if (least, most) == (0, 1) and not integer:
            name = "logit"
        link = cls(name, possible.low, possible.high, integer)
        if not chosen:
            step = high - low if name == "identity" else np.log(WIDENING)
            lower, higher = link.inverse(link([low, high]) + step * np.array([-1, 1]))
            widest = parameter.widest or possible  # it costs no refit, so a nuisance moves too
            low, high = min(low, max(lower, widest.low)), max(high, min(higher, widest.high))
        return replace(link, low=float(low), high=float(high))

    def __call__(self, values: Any) -> np.ndarray:
        if self.name == "identity":
            return np.asarray(values, float)
        with np.errstate(divide="ignore"):
            linear = np.log(values) if self.name == "log" else special.logit(values)
        return np.clip(linear, -_FARTHEST, _FARTHEST)

    def inverse(self, linear: np.ndarray) -> np.ndarray:
        """Unrounded, even for an integer."""
        if self.name != "identity":
            linear = np.clip(linear, -_FARTHEST, _FARTHEST)
            linear = np.exp(linear) if self.name == "log" else special.expit(linear)
        return np.clip(linear, self.low, self.high)

    def value(self, linear: np.ndarray) -> np.ndarray:
        if not self.integer:
            return self.inverse(linear)
        return np.clip(np.rint(self.inverse(linear)), np.ceil(self.low), np.floor(self.high))

    def moments(self, priors: Sequence[Prior]) -> tuple[float, float]:
        """The mean and SD of a normal that stands for these priors, which are people's."""
        limits = [self(prior.quantile(np.array([0.025, 0.975]))) for prior in priors]
        low, high = np.median(limits, axis=0)
        return float(low + high) / 2, float(high - low) / _SPAN or 1.0
