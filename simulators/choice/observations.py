"""One participant's choices and RTs, laid out once for all evaluations of a likelihood."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from .responding import LAPSE_RT

LOWER, UPPER, UNANSWERED, UNSCORED = range(4)
"""A trial's outcome."""

LONGEST = 300.0  # seconds; stands for no deadline
# Past this many stimuli of one kind, densities are interpolated between some of them.
_MOST_STIMULI, _NODES = 40, 25
# This share of lapses can come at any time, or one wild RT would drag the whole fit towards it.
_WILD = 0.01


@dataclass(frozen=True)
class Cells:
    """Trials that share a density."""

    example: np.ndarray
    """A trial of each cell."""
    first: np.ndarray
    blend: np.ndarray
    """Each trial's density is this blend of the cells from its `first`, as (trials, 1 or 4)."""


@dataclass(frozen=True)
class Observations:
    outcome: np.ndarray
    rt: np.ndarray
    deadline: np.ndarray
    truncated: np.ndarray
    """True where a trial that passed its deadline would not be in the data."""
    session_start: np.ndarray
    stimulus: np.ndarray
    kind: np.ndarray
    """Equal for trials that the model tells apart only by their stimulus."""
    recorded: tuple[float, float] = (1.0, 1.0)
    """Whether the lower and the upper answer leave an RT. In go/no-go, one does not."""

    @cached_property
    def time(self) -> np.ndarray:
        """When each outcome was known."""
        return np.where(self.outcome < UNANSWERED, self.rt, np.minimum(self.deadline, LONGEST))

    @cached_property
    def under_a_lapse(self) -> tuple[np.ndarray, np.ndarray]:
        """Each outcome's density in log time or its probability, and the chance of no answer."""
        (low, high), rt, deadline = LAPSE_RT, self.time, np.minimum(self.deadline, 1e12)
        density = (1 - _WILD) * ((low <= rt) & (rt <= high)) / (high - low)
        density += _WILD * high / (high + rt) ** 2
        in_time = (1 - _WILD) * np.clip((deadline - low) / (high - low), 0, 1)
        in_time += _WILD * deadline / (high + deadline)
        unanswered = 1 - in_time * np.mean(self.recorded)
        return np.where(self.outcome < UNANSWERED, density * rt / 2, unanswered), unanswered

    @cached_property
    def log_times(self) -> np.ndarray:
        """The shortest, a typical and the longest time at which a density is needed."""
        cut = np.minimum(self.deadline[self.truncated], LONGEST)
        times = np.concatenate([self.time[self.outcome != UNSCORED], cut])
        answered = self.rt[self.outcome < UNANSWERED]
        return np.log([times.min(), np.median(answered if len(answered) else times), times.max()])

    @cached_property
    def cells(self) -> Cells:
        examples: list[int] = []
        first, blend = np.zeros(len(self.kind), int), np.zeros((len(self.kind), 4))
        for kind in np.unique(self.kind):
            rows = np.flatnonzero(self.kind == kind)
            values, where, which = np.unique(self.stimulus[rows], True, True)
            if len(values) <= _MOST_STIMULI:
                first[rows], blend[rows, 0] = len(examples) + which, 1
            else:
                chosen = _nodes(values)
                start, blend[rows] = _cubic(values[chosen], self.stimulus[rows])
                first[rows], where = len(examples) + start, where[chosen]
            examples += rows[where].tolist()
        return Cells(
            np.array(examples), first, blend if blend[:, 1:].any() else blend[:, :1].copy()
        )


def _nodes(values: np.ndarray) -> np.ndarray:
    """Spread half by rank and half by value, so that neither a crowd nor a tail is neglected."""
    along = np.linspace(0, 1, len(values)) + (values - values[0]) / np.ptp(values)
    return np.unique(np.abs(along - np.linspace(0, 2, _NODES)[:, None]).argmin(axis=1))


def _cubic(nodes: np.ndarray, at: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The first of the four nodes around each value, and their Lagrange weights."""
    start = np.clip(np.searchsorted(nodes, at) - 2, 0, len(nodes) - 4)
    near, weights = nodes[start[:, None] + np.arange(4)], np.ones((len(at), 4))
    for own, other in np.argwhere(~np.eye(4, dtype=bool)):
        weights[:, own] *= (at - near[:, other]) / (near[:, own] - near[:, other])
    return start, weights
