"""Default priors that follow the experiment."""

import math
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


def doubled_to(ratio: float) -> float:
    """1, doubled until it covers the ratio. In such steps, similar people get the same prior."""
    return 2.0 ** math.ceil(math.log2(max(ratio, 1)))
