"""What a model lets its user choose: parameters can be fitted, and settings cannot."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from abcfit.core.errors import UsageError
from abcfit.core.priors import Prior, as_prior
from abcfit.core.trials import Trials

_SWITCH = {"1": True, "true": True, "yes": True, "on": True}
_SWITCH |= {"0": False, "false": False, "no": False, "off": False}


@dataclass(frozen=True)
class Range:
    """The values that make sense for a `Parameter` or a `Setting`.

    Parameters
    ----------
    low, high : float
        The limits, which are allowed.
    integer : bool
        Allow only whole numbers.
    open_low : bool
        Exclude `low` itself.
    """

    low: float = -math.inf
    high: float = math.inf
    integer: bool = False
    open_low: bool = False

    def __str__(self) -> str:
        limits = []
        if math.isfinite(self.low):
            limits.append(f"{'above' if self.open_low else 'of at least'} {self.low:g}")
        if math.isfinite(self.high):
            limits.append(f"{'' if limits else 'of '}at most {self.high:g}")
        kind = "a whole number" if self.integer else "a number"
        return f"{kind} {' and '.join(limits)}".strip()

    def check(self, name: str, given: Any) -> float:
        try:
            value = float(given)
        except (TypeError, ValueError):
            value = math.nan
        above = value > self.low if self.open_low else value >= self.low
        whole = value.is_integer() or not self.integer
        if not (math.isfinite(value) and above and value <= self.high and whole):
            raise UsageError(f"{name} must be {self}, not {given!r}.")
        return int(value) if self.integer else value


POSITIVE = Range(0, open_low=True)
NON_NEGATIVE = Range(0)
PROBABILITY = Range(0, 1)
NEVER_WIDER = Range(math.inf, -math.inf)
"""As a `Parameter`'s `widest`: the prior stays as it is."""


@dataclass(frozen=True)
class ScaledPrior:
    """A default prior that follows the experiment's units. `make` returns None to fix the value."""

    text: str
    make: Callable[[Trials], str | None]
    default_factor: Callable[[Trials], float] = lambda trials: 1.0
    """Puts the parameter's default into the same units."""


def prior_if(
    prior: str | ScaledPrior, condition: str, holds: Callable[[Trials], bool]
) -> ScaledPrior:
    """Where the condition fails, the parameter keeps its default."""
    inner = prior if isinstance(prior, ScaledPrior) else ScaledPrior(prior, lambda _: prior)
    return ScaledPrior(
        f"{inner.text}, if {condition}",
        lambda trials: inner.make(trials) if holds(trials) else None,
    )


def doubled_to(ratio: float) -> float:
    """1, doubled until it covers the ratio. In such steps, similar people get the same prior."""
    return 2.0 ** math.ceil(math.log2(max(ratio, 1)))


@dataclass(frozen=True)
class Parameter:
    """A quantity that a fit can estimate.

    Parameters
    ----------
    name, description : str
    default : float
        Used to simulate, and in fits if there is no prior.
    prior : str, frozen scipy distribution or ScaledPrior, optional
    range : Range
        Its natural limits. A value or a prior beyond them is refused.
    unit : str
    nuisance : bool
        It is fitted only so that it does not bias the others.
    in_likelihood : bool
        If False, only simulations use it, and maximum likelihood leaves it at its default.
    answers : (str, str), optional
        For a parameter that says no or yes: what 0 and 1 mean.
    serial : bool
        Unless it is 0, a trial depends on the responses before it. A bootstrap of whole sessions
        allows for that without it, and so fits it only if the user gives it a prior.
    widest : Range, optional
        How far a fit may widen `prior`, if an estimate presses on its limit. Without it, a
        nuisance and a parameter of your own keep their priors, and others may fill their `range`.
    enters_with : str, optional
        For one that is not `in_likelihood`: the name of another parameter. Where that one is not
        fixed at 0, the likelihood needs this one too.
    needs : (str, callable), optional
        A condition in words, and its test of one person's trials. Where it fails, the parameter has
        no meaning, so a prior or any value but its default is refused.

    Examples
    --------
    >>> delay = abcfit.Parameter("delay", "time to move", 0.3, "uniform(0, 1)", unit="s")
    """

    name: str
    description: str
    default: float
    prior: Any = None
    range: Range = Range()
    unit: str = ""
    nuisance: bool = False
    in_likelihood: bool = True
    answers: tuple[str, str] | None = None
    serial: bool = False
    widest: Range | None = None
    enters_with: str = ""
    needs: tuple[str, Callable[[Trials], bool]] | None = None

    def is_brought_in_by(self, other: "Parameter") -> bool:
        """Whether the likelihood needs it wherever the `other` is not 0."""
        return self.enters_with == other.name

    @property
    def room(self) -> tuple[float, float]:
        """The lowest and the highest value to which a limit of its default prior may move."""
        widest = self.widest or (NEVER_WIDER if self.nuisance else self.range)
        above = self.range.low + (self.range.open_low and self.range.integer)
        return max(widest.low, above), min(widest.high, self.range.high)

    def check(self, name: str, given: Any) -> float:
        return self.range.check(name, given)

    def check_prior(self, name: str, given: Any) -> Prior:
        prior = as_prior(given, self.range.integer)
        low, high = prior.support
        fractional = self.range.integer and prior.scale != "integer"
        touches = self.range.open_low and prior.scale == "integer" and low == self.range.low
        if low < self.range.low or high > self.range.high or fractional or touches:
            example = ", such as integers(2, 8)" if fractional else ""
            raise UsageError(
                f"The prior {prior.text} allows impossible values: {name} must be {self.range}. "
                f"Give a prior inside that range{example}."
            )
        return prior

    def default_value(self, trials: Trials) -> float:
        scaled = isinstance(self.prior, ScaledPrior)
        return self.default * self.prior.default_factor(trials) if scaled else self.default

    def default_prior(self, trials: Trials) -> Prior | None:
        given = self.prior.make(trials) if isinstance(self.prior, ScaledPrior) else self.prior
        return None if given is None else self.check_prior(self.name, given)


def nuisance(name: str, description: str, prior: Any, range: Range = NON_NEGATIVE) -> Parameter:
    """Noise or lapses, which are absent unless they are fitted or set."""
    return Parameter(name, description, 0.0, prior, range, nuisance=True)


@dataclass(frozen=True)
class Setting:
    """Something that `Model.set` can choose, but that is never fitted.

    Parameters
    ----------
    name, description : str
    default : object
        If it is a bool, the setting is a switch.
    range : Range, optional
        The numbers that it may be.
    words : tuple of str
        The words that it may be, in lower case.
    by_condition : bool
        It may also be set for one condition, as in ``deadline[speed]``.
    """

    name: str
    description: str
    default: Any
    range: Range | None = None
    words: tuple[str, ...] = ()
    by_condition: bool = False

    def check(self, name: str, given: Any) -> Any:
        word = str(given).strip().lower()
        words = _SWITCH if isinstance(self.default, bool) else {w: w for w in self.words}
        if word in words:
            return words[word]
        if self.range is None:
            raise UsageError(f"{name} must be one of {', '.join(words)}, not {given!r}.")
        return self.range.check(name, given)
