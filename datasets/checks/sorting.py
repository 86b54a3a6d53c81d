"""Columns whose own values show that the rows were sorted by them."""

import math
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd

from abcfit.datasets.parse.guesses import ACCURACY_NAME
from abcfit.datasets.table import TrialTable

from .counters import sequences

_LOG_CHANCE = math.log(1e-7)
_MOST_SORT_KEYS = 4
# Real RTs rise about as often as they fall, so a few exceptions do not clear them.
_RT_EXCEPTIONS = 0.05
_MOST_BLOCKED_MAGNITUDES = 6
_LONGEST_STAIR = 4


@dataclass(frozen=True)
class Sorted:
    name: str
    is_design: bool
    """Whether the experiment set the column, and so could have presented it in this order."""
    participants: tuple[str, ...]


def sorted_columns(table: TrialTable, *, blocked_stimuli: bool) -> Iterator[Sorted]:
    """Those in an order that chance would not give, overall or within the ties of other columns.

    `blocked_stimuli` says that the task can be run with one stimulus after another.
    """
    sequence = sequences(table).sort_values(kind="stable")
    if sequence.empty:
        return
    rows = sequence.index
    person, people = pd.factorize(table.frame["participant"].loc[rows])
    roles = [role for role in ("stimulus", "outcome") if role in table.roles]
    columns = {role: table.frame[role].loc[rows] for role in (*roles, *table.response_roles)}
    for name in filter(ACCURACY_NAME.fullmatch, table.original):
        columns[name] = table.original[name].loc[rows].astype(str)
    for stretch in _ties(table, sequence, person):
        led = np.zeros(len(people), bool)
        for role, values in columns.items():
            known = values.notna().to_numpy()
            runs = _Runs.of(values[known], stretch[known], person[known], len(people))
            ordered, chance = runs.ordered(role), runs.log_chance(role)
            if role == "stimulus":
                led = ordered & (chance < 0)
                ordered = ordered & ~runs.is_planned(blocked_stimuli)
            elif role == "outcome":
                led = ordered.copy()
            elif role != "rt":
                ordered &= ~led  # answers follow stimuli or outcomes that are in order
            # Series that are each too short to tell can tell together.
            together = ordered.all() and chance.sum() < _LOG_CHANCE
            if (found := ordered & (together | (chance < _LOG_CHANCE))).any():
                yield Sorted(table.roles.get(role, role), role in roles, tuple(people[found]))


def _ties(table: TrialTable, sequence: pd.Series, person: np.ndarray) -> Iterator[np.ndarray]:
    """Each row's stretch: its session, and then its ties in each further possible key of a sort."""
    stretch, sizes = sequence.to_numpy(), np.bincount(person)
    keys = [pd.factorize(cells.loc[sequence.index])[0] for cells in _as_labels(table)]
    keys = [key for key in keys if 0 < np.count_nonzero(np.diff(key)) < len(key) / 2]
    for _ in range(_MOST_SORT_KEYS):
        yield stretch
        starts = old = _changes(stretch)
        for key in keys:
            own = old | _changes(key)
            returns = pd.DataFrame({"stretch": stretch[own], "key": key[own]}).duplicated()
            is_key = np.bincount(person[own], returns, len(sizes)) == 0
            is_key &= np.bincount(person, own) <= sizes / 2
            starts = starts | (own & is_key[person])
        if (starts == old).all():
            return
        stretch = starts.cumsum()


def _as_labels(table: TrialTable) -> Iterator[pd.Series]:
    """A DataFrame's cells may be lists, which cannot be hashed."""
    for _, cells in table.original.items():
        yield cells.astype(str) if cells.dtype == object else cells


def _changes(values: np.ndarray) -> np.ndarray:
    return np.append(True, values[1:] != values[:-1])[: len(values)]


@dataclass(frozen=True, eq=False)
class _Runs:
    """A column's runs of equal values. The methods give a result for each participant."""

    value: np.ndarray
    length: np.ndarray
    stretch: np.ndarray
    person: np.ndarray
    n_people: int
    is_numeric: bool

    @classmethod
    def of(cls, cells: pd.Series, stretch: np.ndarray, person: np.ndarray, people: int) -> "_Runs":
        is_numeric = pd.api.types.is_float_dtype(cells)
        values = cells.to_numpy() if is_numeric else pd.factorize(cells)[0]
        first = np.flatnonzero(_changes(values) | _changes(stretch))
        length = np.diff(first, append=len(values))
        return cls(values[first], length, stretch[first], person[first], people, is_numeric)

    def ordered(self, role: str) -> np.ndarray:
        """Whether numbers go one way only, or each label comes in one piece."""
        if not self.is_numeric:
            return self._sum(pd.DataFrame({0: self.stretch, 1: self.value}).duplicated()) == 0
        up, down = self._sum(self._steps > 0), self._sum(self._steps < 0)
        return np.minimum(up, down) <= (_RT_EXCEPTIONS * (up + down) if role == "rt" else 0)

    def log_chance(self, role: str) -> np.ndarray:
        """That a shuffle of each stretch would be ordered."""
        from scipy.special import gammaln

        starts = _changes(self.stretch)
        levels = np.bincount(self.stretch)[self.stretch]
        size = np.bincount(self.stretch, self.length)[self.stretch]
        arrangements = self._sum(starts * gammaln(levels + 1))
        if role == "estimate":  # people hold an estimate, so its repeats are no evidence
            return -arrangements
        chance = self._sum(gammaln(self.length + 1) - starts * gammaln(size + 1))
        return chance if self.is_numeric else chance + arrangements

    def is_planned(self, blocked: bool) -> np.ndarray:
        """Whether ordered stimuli are a staircase of even steps, or blocks where those can be."""
        inside, sizes = ~_changes(self.stretch), np.abs(self._steps)
        uneven = inside & (_changes(self.length) | _changes(sizes.round(6)) & np.roll(inside, 1))
        is_even = self._sum(uneven) == 0
        if not blocked:
            return is_even & (self._sum(self.length > _LONGEST_STAIR) == 0)
        levels = np.bincount(self.stretch)[self.stretch]
        is_balanced = self._sum((inside & _changes(self.length)) | (self.length == 1)) == 0
        return is_even | is_balanced | (self._sum(levels > _MOST_BLOCKED_MAGNITUDES) == 0)

    @property
    def _steps(self) -> np.ndarray:
        return np.where(_changes(self.stretch), 0, np.diff(self.value, prepend=0))

    def _sum(self, values: np.ndarray | pd.Series) -> np.ndarray:
        return np.bincount(self.person, values, self.n_people)
