"""The density of each observed trial, from a histogram of the simulated trials that are like it.

The data alone fix the bins, so every model is scored on the same events, whether it rounds, has
atoms or is smooth. A model that never comes near a trial pays a floor, and needs no bound.
"""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from abcfit.core.outcomes import Outcome, Split

FLOOR = 1e-3
"""The share of each prediction that is spread evenly over the bins."""
# History splits the simulations so finely that it can only say which group of bins is likely.
_GROUPS = 12
# As a share of the range. Closer values are one value, computed in two ways.
_ROUNDING = 1e-5


def cuts(observed: np.ndarray, most: int, by_value: float = 0.0) -> np.ndarray:
    """The inner edges of at most `most` bins, each midway between two observed values.

    Few values get a bin each. Otherwise bins hold equal shares of the values or, for the share
    `by_value`, of their range, which keeps a sparse tail from becoming one bin.
    """
    values, counts = _distinct(observed)
    middles = (values[1:] + values[:-1]) / 2
    if len(values) <= most:
        return middles
    rank = (np.cumsum(counts) - counts / 2) / counts.sum()
    along = (1 - by_value) * rank + by_value * (values - values[0]) / np.ptp(values)
    return middles[np.diff(np.minimum(along * most, most - 1).astype(int)) > 0]


def _distinct(observed: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    values = np.sort(observed[np.isfinite(observed)]).astype(float)
    if not len(values):
        return values, values
    first = np.flatnonzero(np.diff(values, prepend=-np.inf) > _ROUNDING * np.ptp(values))
    return values[first], np.diff(first, append=len(values))


class Histogram:
    """Of one outcome. It keeps counts only for the cells in which a `wanted` trial lies."""

    def __init__(self, observed: Outcome, wanted: np.ndarray) -> None:
        values = observed.values[0]
        self._asked = np.isfinite(values)
        self.trials = np.flatnonzero(self._asked & wanted)
        self._cuts = [cuts(*split) for split in _splits(observed)]
        self._edges, self._is_discrete = _edges(values[self._asked], observed.bins)
        self._size = len(self._edges) + 1
        self._group = np.arange(self._size) // -(-self._size // _GROUPS)
        self._bin = np.searchsorted(self._edges, values[self.trials])
        keys = self._keys(observed, self.trials[None], np.zeros((1, 1), int))
        (self._cell, cells), (self._past, pasts) = (pd.factorize(one[0]) for one in keys)
        self._known = pd.Index(cells), pd.Index(pasts)
        self._by_cell = np.zeros((len(cells), self._size))
        self._by_past = np.zeros((len(pasts), _GROUPS))

    def add(self, simulated: Outcome) -> None:
        sets, trials = np.nonzero(~np.isnan(simulated.values) & self._asked)
        bins = np.searchsorted(self._edges, simulated.values[sets, trials])
        tables = (self._by_cell, bins), (self._by_past, self._group[bins])
        keys = self._keys(simulated, trials, sets)
        for (counts, column), known, key in zip(tables, self._known, keys, strict=True):
            place = known.get_indexer(key) * counts.shape[1] + column  # below 0 if unknown
            counts += np.bincount(place[place >= 0], minlength=counts.size).reshape(counts.shape)

    @property
    def is_empty(self) -> bool:
        return bool(len(self.trials)) and not self._by_cell.any()

    def noise(self) -> float:
        """About the Monte Carlo variance of a typical trial's log density."""
        variances = [
            np.count_nonzero(counts, axis=1)[rows] / counts.sum(axis=1)[rows].clip(1)
            for counts, rows in [(self._by_cell, self._cell), (self._by_past, self._past)]
        ]
        return float(np.median(np.maximum(*variances))) if len(self.trials) else 0.0

    def log_density(self) -> np.ndarray:
        """Of each of `trials`: a probability if the data hold few values, and else a density."""
        # Half a count removes the bias of its logarithm. With next to none, all bins are alike.
        totals = np.maximum(self._by_cell.sum(axis=1, keepdims=True) + 0.5, self._size / 2)
        shares = (self._by_cell + 0.5) / totals
        group = self._group[self._bin]
        usual = (shares @ (self._group[:, None] == np.arange(_GROUPS)))[self._cell, group]
        # A history that the model seldom has leaves the prediction as it was.
        count, total = self._by_past[self._past, group], self._by_past.sum(axis=1)[self._past]
        change = (count / usual + _GROUPS) / (total + _GROUPS)
        chance = (1 - FLOOR) * shares[self._cell, self._bin] * change + FLOOR / self._size
        return np.log(chance if self._is_discrete else chance / np.diff(self._edges)[self._bin - 1])

    def _keys(
        self, outcome: Outcome, trials: np.ndarray, sets: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        """Numbers for the cells of these trials, without their history and with it."""
        keys = [np.zeros(trials.shape, np.int64)]
        for (values, _), edges in zip(_splits(outcome), self._cuts, strict=True):
            of_trials = values.ndim == 1
            values = values if of_trials else values[sets, trials]
            levels = np.where(np.isnan(values), len(edges) + 1, np.searchsorted(edges, values))
            keys.append(keys[-1] * (len(edges) + 2) + (levels[trials] if of_trials else levels))
        return keys[-1 - len(outcome.history)], keys[-1]


def _splits(outcome: Outcome) -> Sequence[Split]:
    return [*outcome.design, *outcome.given, *outcome.history]


def _edges(observed: np.ndarray, bins: int) -> tuple[np.ndarray, bool]:
    """With outer ones, beyond which a simulation matches nothing; and whether values are few."""
    values, bins = _distinct(observed)[0], min(bins, max(len(observed) // 3, 3))
    below, above = np.diff(values)[[0, -1]] / 2 if len(values) > 1 else (0.5, 0.5)
    edges = [values[:1] - below, cuts(observed, bins, by_value=0.5), values[-1:] + above]
    return np.concatenate(edges), len(values) <= bins
