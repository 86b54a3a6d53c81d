"""Priors, from text such as `loguniform(5, 100)` or from a frozen scipy distribution.

Inference works on *latent* values: every prior is the image of a standard normal. Latent space
has no edges and no integers, so one kind of proposal serves every model.
"""

import math
import re
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from typing import Any

import numpy as np
import scipy  # which loads `stats` on first use
from scipy import special

from .errors import UsageError

_MOST_INTEGERS = 10_000


def _log_integers(low: float, high: float) -> Any:
    if not 1 <= low < high <= _MOST_INTEGERS:
        raise UsageError("logintegers(low, high) needs 1 <= low < high <= 10000.")
    values = np.arange(int(low), int(high) + 1)
    return scipy.stats.rv_discrete(values=(values, (1 / values) / np.sum(1 / values)))()


_FAMILIES: dict[str, Callable[[float, float], Any]] = {
    "uniform": lambda low, high: scipy.stats.uniform(low, high - low),
    "loguniform": lambda low, high: scipy.stats.loguniform(low, high),
    "integers": lambda low, high: scipy.stats.randint(low, high + 1),
    "logintegers": _log_integers,
    "normal": lambda mean, sd: scipy.stats.norm(mean, sd),
    "lognormal": lambda median, log_sd: scipy.stats.lognorm(log_sd, scale=median),
    "beta": lambda a, b: scipy.stats.beta(a, b),
}
_FORMS = (
    "uniform(low, high), loguniform(low, high), integers(low, high), logintegers(low, high), "
    "normal(mean, sd), lognormal(median, log_sd) or beta(a, b)"
)
WIDENING = 4.0
"""One widening moves a limit on the log scale by this factor."""
_LATENT_LIMIT = 7.0  # keeps probabilities off 0 and 1


@dataclass(frozen=True)
class Prior:
    text: str
    distribution: Any = field(compare=False, repr=False)

    @property
    def scale(self) -> str:
        family = self.distribution.dist
        if isinstance(family, scipy.stats.rv_discrete):
            return "integer"
        return "log" if family.name in ("loguniform", "reciprocal", "lognorm") else "linear"

    @cached_property
    def support(self) -> tuple[float, float]:
        low, high = self.distribution.support()
        return float(low), float(high)

    def quantile(self, probability: np.ndarray) -> np.ndarray:
        # scipy's checks would cost 50 times as much as these.
        (low, high), family = self.support, self.distribution.dist.name
        if family == "uniform":
            return low + probability * (high - low)
        if self.text.startswith("loguniform"):  # one from scipy may be shifted
            return np.clip(low * (high / low) ** probability, low, high)
        if self._table:
            values, cumulative = self._table
            return values[np.searchsorted(cumulative[:-1], probability)]
        return self.distribution.ppf(probability)

    @cached_property
    def _table(self) -> tuple[np.ndarray, np.ndarray] | None:
        """The values of a prior over few integers, and their cumulative probabilities."""
        low, high = self.support
        if self.scale != "integer" or high - low > _MOST_INTEGERS:
            return None
        values = np.arange(low, high + 1)
        return values, self.distribution.cdf(values)

    def rank(self, value: np.ndarray) -> np.ndarray:
        """The inverse of `quantile`. An integer gets the middle of its share."""
        below = self.distribution.cdf(value)
        return (below + self.distribution.cdf(value - 1)) / 2 if self.scale == "integer" else below

    def from_latent(self, latent: np.ndarray) -> np.ndarray:
        latent = np.clip(latent, -_LATENT_LIMIT, _LATENT_LIMIT)
        if self._normal:
            return self._normal[0] + self._normal[1] * latent
        return self.quantile(special.ndtr(latent))

    @cached_property
    def _normal(self) -> tuple[float, float] | None:
        law = self.distribution
        return (float(law.mean()), float(law.std())) if law.dist.name == "norm" else None

    def widened(self, side: float, least: float, most: float) -> "Prior":
        """With its upper limit (`side` 1) or its lower one moved out, but not beyond these.

        A linear range doubles, and so does a spread. Any other prior stays as it is.
        """
        family, (low, high) = self.text.partition("(")[0], self.support
        if family in ("normal", "lognormal") and least <= low and high <= most:
            centre, spread = self.text.removesuffix(")").split(",")
            return as_prior(f"{centre}, {2 * float(spread)})")
        if family in ("uniform", "integers"):
            lower, higher = 2 * low - high, 2 * high - low
        elif family == "loguniform":
            lower, higher = low / WIDENING, high * WIDENING
        elif family == "logintegers":
            lower, higher = max(low // WIDENING, 1), min(high * WIDENING, _MOST_INTEGERS)
        else:
            return self
        if self.scale == "integer":
            least, most = np.ceil(least), np.floor(most)
        if side > 0:
            return as_prior(f"{family}({low}, {max(high, min(higher, most))})")
        return as_prior(f"{family}({min(low, max(lower, least))}, {high})")

    def latent_centre(self, latent: np.ndarray) -> np.ndarray:
        """One latent value for all those that mean the same integer."""
        if self.scale != "integer":
            return latent
        values, index = np.unique(self.from_latent(latent), return_inverse=True)
        return special.ndtri(self.rank(values))[index]


def as_prior(given: Any, integer: bool = False) -> Prior:
    """For an `integer` parameter, `uniform(2, 8)` means the whole numbers from 2 to 8."""
    if isinstance(given, Prior):
        return given
    if isinstance(given, str):
        prior = _parse(given, integer)
    elif isinstance(
        getattr(given, "dist", None), scipy.stats.rv_continuous | scipy.stats.rv_discrete
    ):
        arguments = [*map(str, given.args), *(f"{k}={v}" for k, v in given.kwds.items())]
        prior = Prior(f"scipy.stats.{given.dist.name}({', '.join(arguments)})", given)
    else:
        raise UsageError(f"{given!r} is not a prior. Give a frozen scipy distribution or {_FORMS}.")
    low, high = prior.support
    if not low < high:
        raise UsageError(
            f"The prior {prior.text} is impossible. A lower limit must be below the upper one, and "
            "a spread or a limit on the log scale must be above 0."
        )
    return prior


@lru_cache(1024)  # scipy takes half a millisecond to make a distribution
def _parse(text: str, integer: bool) -> Prior:
    unreadable = UsageError(f"Cannot read the prior {text!r}. Write one of {_FORMS}.")
    match = re.fullmatch(r"\s*(\w+)\s*\(([^,]+),([^,]+)\)\s*", text.lower())
    if not match or match[1] not in _FAMILIES:
        raise unreadable
    try:
        first, second = float(match[2]), float(match[3])
    except ValueError:
        raise unreadable from None
    if not (math.isfinite(first) and math.isfinite(second)):
        raise unreadable
    family = match[1].replace("uniform", "integers") if integer else match[1]
    if family.endswith("integers") and not (first.is_integer() and second.is_integer()):
        raise UsageError(f"The prior {text!r} is over whole numbers, so its limits must be whole.")
    return Prior(f"{family}({first:.10g}, {second:.10g})", _FAMILIES[family](first, second))
