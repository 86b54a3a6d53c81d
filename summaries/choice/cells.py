"""The cells of a choice experiment: its scored trials, by condition and difficulty."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from abcfit.summaries.summary import Statistic, in_condition

MOST_LEVELS = 5
FEWEST_PER_CELL = 40


@dataclass(frozen=True)
class Cell:
    trials: np.ndarray
    target: np.ndarray
    """The response that counts as correct on each trial; the upper one if neither is."""
    condition: str
    level: float
    """Mean unsigned stimulus strength; 0 for neutral stimuli, and NaN for a whole condition."""
    label: str

    def name(self, statistic: str) -> str:
        return in_condition(statistic, self.label)

    def statistic(self, name: str, *, may_be_empty: bool = True, **fields: Any) -> Statistic:
        fields |= {"condition": self.condition, "level": self.level}
        return Statistic(self.name(name), may_be_empty=may_be_empty, **fields)


@dataclass(frozen=True)
class ChoiceLayout:
    stimulus: np.ndarray
    session_start: np.ndarray
    scored: np.ndarray
    condition: np.ndarray
    """Each trial's condition as text; "" if there is only one."""

    def conditions(self) -> list[Cell]:
        return [
            self._cell(np.flatnonzero(self.scored & (self.condition == name)), name, np.nan, "")
            for name in np.unique(self.condition[self.scored]).tolist()
        ]

    def cells(self) -> list[Cell]:
        strength, cells = distance_from(self.stimulus, 0), []
        for whole in self.conditions():
            neutral = strength[whole.trials] == 0
            if neutral.any():
                cells.append(self._cell(whole.trials[neutral], whole.condition, 0.0, "neutral"))
            graded = whole.trials[~neutral]
            bins = difficulty_bins(strength[graded])
            for index in np.unique(bins):
                trials = graded[bins == index]
                low, high = strength[trials].min(), strength[trials].max()
                span = f"strength {low:g}" + (f" to {high:g}" if high > low else "")
                level = float(strength[trials].mean())
                cells.append(self._cell(trials, whole.condition, level, span if bins.any() else ""))
        return cells

    def _cell(self, trials: np.ndarray, condition: str, level: float, span: str) -> Cell:
        target = np.where(self.stimulus[trials] < 0, -1, 1).astype(np.float32)
        return Cell(trials, target, condition, level, ", ".join(filter(None, [condition, span])))


def distance_from(stimulus: np.ndarray, boundary: np.ndarray | float) -> np.ndarray:
    """Unsigned, and free of the rounding errors that would split one distance into several."""
    distance = np.abs(stimulus - boundary)
    scale = distance.max() or 1
    return np.round(distance / scale, 9) * scale


def difficulty_bins(strength: np.ndarray) -> np.ndarray:
    """Number the levels from 0, merging neighbours where they are many or their trials few."""
    levels, level_of, counts = np.unique(strength, return_inverse=True, return_counts=True)
    n_bins = int(np.clip(len(strength) // FEWEST_PER_CELL, 1, MOST_LEVELS))
    if len(levels) <= n_bins:
        return level_of
    middle_rank = (np.cumsum(counts) - counts / 2) / len(strength)
    return np.unique((middle_rank * n_bins).astype(int), return_inverse=True)[1][level_of]
