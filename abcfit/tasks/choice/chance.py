"""Whether someone's choices can be told from guessing."""

import numpy as np

from abcfit.core.findings import CAUTION, Finding

# The one-sided 5% point of the normal distribution.
_ABOVE_CHANCE = 1.645


def about_chance(stimulus: np.ndarray, response: np.ndarray) -> list[Finding]:
    """Any model of choice reproduces a guesser, so a good fit would mean nothing."""
    answered = ~np.isnan(response)
    stimulus, response = stimulus[answered], response[answered]
    if not np.ptp(stimulus):
        return []
    z = np.corrcoef(stimulus, response)[0, 1] * len(response) ** 0.5 if np.ptp(response) else 0.0
    if z > _ABOVE_CHANCE:
        return []
    template = (
        "The choices cannot be told from guessing, which any model can imitate. The estimates may "
        "describe no decision at all."
    )
    return [Finding("at_chance", CAUTION, template, numbers={"z": z})]
