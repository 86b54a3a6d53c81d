"""Default priors for parameters that only some experiments can identify."""

from collections.abc import Callable

from ..parameters import ScaledPrior
from ..trials import Trials


def prior_if(
    prior: str | ScaledPrior, condition: str, holds: Callable[[Trials], bool]
) -> ScaledPrior:
    """Where the condition fails, the parameter keeps its default."""
    inner = prior if isinstance(prior, ScaledPrior) else ScaledPrior(prior, lambda _: prior)
    return ScaledPrior(
        f"{inner.text}, if {condition}",
        lambda trials: inner.make(trials) if holds(trials) else None,
    )
