"""Keeping what a model cannot produce from steering its estimates.

A regression trained on simulations reads meaning into any pattern that simulations never show.
So each statistic is predicted from all the others, in the data and in the simulations that most
resemble it, and the data must be no more surprising than they are. Three remedies, in order:

1. A few statistics that are far off are left out.
2. If misfit is spread over many, all get a *discrepancy*: independent noise, added to simulations,
   large enough to make the data ordinary. That also widens the posterior, as it should.
3. A family of secondary statistics is admitted only if it agrees with the primary ones.

For a model that fits, none of this happens, apart from a false alarm in a few fits in a hundred.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy import stats

DISCREPANCIES = (0.0, 1.0, 2.0, 3.0, 4.5, 7.0, 10.0, 15.0)
MOST_LEFT_OUT = 0.03
_FALSE_ALARM = 0.004
# Once the data have proved unusual, the discrepancy must make them typical, not barely possible.
_TYPICAL = 0.25
_SMALLEST_OUTLIER, _FAR_OUTLIER = 4.0, 1.5
_FIRST_MARGIN = 2.0


@dataclass(frozen=True)
class Screen:
    discrepancy: float = 0.0
    """The SD of the added noise, in units of each statistic's negligible difference."""
    refused_families: frozenset[str] = frozenset()


def screen(
    simulated: np.ndarray,
    observed: np.ndarray,
    negligible: np.ndarray,
    families: Sequence[str],
    earlier: Screen | None,
    rng: np.random.Generator,
) -> tuple[np.ndarray, Screen]:
    """Which of the standardised statistics to use. A family of "" marks the primary ones.

    What an `earlier` screen decided stands, or the fit would swing to and fro.
    """
    # Until a family has been used, the simulations do not resemble the data in what it measures.
    margin = 1 if earlier else _FIRST_MARGIN
    earlier = earlier or Screen()
    noise = rng.standard_normal(simulated.shape) * negligible
    family = np.array(families)
    primary = np.flatnonzero(family == "")

    alarm = _FALSE_ALARM
    for discrepancy in DISCREPANCIES[DISCREPANCIES.index(earlier.discrepancy) :]:
        reference = _Reference(simulated + discrepancy * noise, observed)
        kept = reference.without_outliers(primary, max(2, int(MOST_LEFT_OUT * len(primary))))
        if reference.ordinary(kept, alarm):
            break
        alarm = _TYPICAL
    refused = set(earlier.refused_families)
    for name in dict.fromkeys(filter(None, families)):
        members = np.flatnonzero(family == name)
        if name not in refused and reference.agrees(members, kept, margin):
            kept = np.concatenate([kept, members])
        else:
            refused.add(name)
    return np.sort(kept), Screen(discrepancy, frozenset(refused))


def is_ordinary(simulated: np.ndarray, observed: np.ndarray) -> bool:
    """Whether the data could be one more of these simulations, with nothing left out or added."""
    reference, columns = _Reference(simulated, observed), np.arange(len(observed))
    scores = reference.surprise(columns)
    limits = _FAR_OUTLIER * np.maximum(scores[:-1].max(axis=0), _SMALLEST_OUTLIER)
    return bool(np.all(scores[-1] <= limits)) and reference.ordinary(columns, alarm=0)


class _Reference:
    """Normal theory gives the scores; the simulations give their limits, as tails may be heavy.

    The data are the last row. They count toward the covariance as any simulation does, so that
    both are scored alike.
    """

    def __init__(self, simulated: np.ndarray, observed: np.ndarray) -> None:
        self._rows = np.vstack([simulated, observed])
        self._rows -= self._rows.mean(axis=0)
        self._covariance = self._rows.T @ self._rows / len(self._rows)
        self._covariance += 1e-8 * np.eye(len(observed))

    def without_outliers(self, columns: np.ndarray, most: int) -> np.ndarray:
        for _ in range(min(most, len(columns) - 1)):
            scores = self.surprise(columns)
            excess = scores[-1] / np.maximum(np.quantile(scores[:-1], 0.999, 0), _SMALLEST_OUTLIER)
            if excess.max() <= 1:
                break
            columns = np.delete(columns, excess.argmax())
        return columns

    def ordinary(self, columns: np.ndarray, alarm: float) -> bool:
        # Scores are capped, so that a lapse in a small cell does not make a whole row unusual.
        scores = np.minimum(self.surprise(columns), _SMALLEST_OUTLIER).mean(axis=1)
        return bool(scores[-1] <= np.quantile(scores[:-1], 1 - alarm))

    def agrees(self, columns: np.ndarray, given: np.ndarray, margin: float) -> bool:
        scores = self._mahalanobis(np.concatenate([given, columns])) - self._mahalanobis(given)
        limit = np.quantile(scores[:-1], 1 - _FALSE_ALARM)
        return bool(scores[-1] <= margin * max(limit, stats.chi2.isf(_FALSE_ALARM, len(columns))))

    def surprise(self, columns: np.ndarray) -> np.ndarray:
        """How many SDs each statistic is from what the others predict."""
        precision = self._precision(columns)
        return np.abs(self._rows[:, columns] @ precision) / np.sqrt(np.diag(precision))

    def _precision(self, columns: np.ndarray) -> np.ndarray:
        return np.linalg.inv(self._covariance[np.ix_(columns, columns)])

    def _mahalanobis(self, columns: np.ndarray) -> np.ndarray:
        values = self._rows[:, columns]
        return np.einsum("ij,ij->i", values @ self._precision(columns), values)
