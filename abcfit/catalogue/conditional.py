"""Default priors for parameters that only some experiments can identify."""

from collections.abc import Callable

from abcfit.core.trials import Trials
from abcfit.parameters import ScaledPrior


def prior_if(
    prior: str | ScaledPrior, condition: str, holds: Callable[[Trials], bool]
) -> ScaledPrior:
    """Where the condition fails, the parameter keeps its default."""
    inner = prior if isinstance(prior, ScaledPrior) else ScaledPrior(prior, lambda _: prior)
    return ScaledPrior(
        f"{inner.text}, if {condition}",
        lambda trials: inner.make(trials) if holds(trials) else None,
    )
