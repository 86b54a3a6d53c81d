"""Whether Markov chains have converged, after Vehtari et al. (2021)."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import compress
from typing import Self

import numpy as np

from abcfit.core.findings import CAUTION, GOOD, POOR, Finding
from abcfit.messages import listed, option

GOOD_R_HAT, POOR_R_HAT = 1.01, 1.05
_TOO_FEW_DRAWS = 50
_STUCK = 99.0


def r_hat(draws: np.ndarray) -> np.ndarray:
    """For each parameter, from (chains, draws, parameters)."""
    from arviz_stats.base import array_stats  # slow to import

    with np.errstate(invalid="ignore", divide="ignore"):  # a chain that has never moved
        return np.fmin(array_stats.rhat(draws, 0, 1), _STUCK)


@dataclass(frozen=True)
class Convergence:
    """Each parameter's rank-normalised split R-hat, and its effective sample sizes."""

    r_hat: np.ndarray
    bulk: np.ndarray
    tail: np.ndarray
    shares: np.ndarray | float = 1.0
    """Of the precision that is asked for, how much each parameter needs."""

    @classmethod
    def of(cls, draws: np.ndarray) -> Self:
        """`draws` is (chains, draws, parameters)."""
        from arviz_stats.base import array_stats  # slow to import

        with np.errstate(invalid="ignore", divide="ignore"):
            return cls(
                r_hat(draws),
                array_stats.ess(draws, 0, 1, method="bulk"),
                array_stats.ess(draws, 0, 1, method="tail", prob=(0.05, 0.95)),
            )

    def is_reached(self, draws: float) -> bool:
        return not self._lagging(draws).any()

    def findings(self, names: Sequence[str], draws: float) -> list[Finding]:
        numbers = {"r_hat": self.r_hat.max(), "bulk": self.bulk.min(), "tail": self.tail.min()}
        figures = (
            "R-hat is at most {r_hat:.3f}, and the effective sample size at least {bulk:.0f} "
            "({tail:.0f} in the tails)."
        )
        if self.is_reached(draws):
            return [Finding("converged", GOOD, f"The chains agree: {figures}", numbers=numbers)]
        is_poor = self.r_hat.max() > POOR_R_HAT or self.bulk.min() < _TOO_FEW_DRAWS
        template = (
            f"The chains did not converge for {{subject}}: {figures} The posterior may have "
            f"several peaks, or parameters may trade off: fix one with {option('set')}."
        )
        lagging = listed(dict.fromkeys(compress(names, self._lagging(draws))))
        return [Finding("not_converged", POOR if is_poor else CAUTION, template, lagging, numbers)]

    def _lagging(self, draws: float) -> np.ndarray:
        agree = (self.r_hat - 1) * self.shares <= GOOD_R_HAT - 1
        return ~agree | (np.minimum(self.bulk, 2 * self.tail) < draws * self.shares)
