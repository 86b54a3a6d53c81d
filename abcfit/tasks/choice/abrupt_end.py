"""Whether response times end at a wall, as under a deadline, or thin out in a natural tail.

In an exponential tail, rank times the gap to the next slowest time is exponential with one mean at
every rank. Against a wall the gaps themselves are alike, so that product starts far smaller.
"""

import math

import numpy as np
import scipy

from abcfit.simulators.choice.responding import LAPSE_RT

SIGNIFICANCE = 1e-3
BEYOND_DOUBT = 1e-6
_TAIL_SIZE, _FEWEST_IN_TAIL = 60, 15
# A few responses may be logged far past a deadline, as when the experiment was paused.
_STRAGGLERS, _STRAGGLERS_SHARE = 3, 1 / 2000
_STRAGGLERS_GAP, _STRAGGLERS_DELAY = 30, 1.03
_MOST_LAPSES, _LAST_SECONDS = 0.1, 0.5


def abrupt_end(rt: np.ndarray, significance: float = SIGNIFICANCE) -> float:
    """The time of the wall, or infinity if there is none. A missed trial's `rt` is NaN."""
    answered = rt[~np.isnan(rt)]
    if len(answered) < 3 * _FEWEST_IN_TAIL or not np.ptp(answered):
        return math.inf
    slowest = np.sort(answered)[::-1]
    spread = _without_ties(answered)[::-1]
    if first := _count_stragglers(spread):
        significance = min(significance, BEYOND_DOUBT)  # this wall would cost answers
    # Among very many times the last few show only a clock's jitter, so look at coarser steps too.
    step, missed = 1, len(rt) - len(answered)
    while not _is_wall(spread[first::step], first / step, missed // step, significance):
        step *= 4
        if len(spread) < step * 6 * _TAIL_SIZE:
            return math.inf
    wall = float(slowest[first])
    return math.inf if _is_end_of_lapses(wall, answered) else wall


def _without_ties(rt: np.ndarray) -> np.ndarray:
    """In ascending order, with equal times spread evenly over the clock's tick."""
    values, counts = np.unique(rt, return_counts=True)
    place = np.arange(len(rt)) - np.repeat(counts.cumsum() - counts, counts) + 0.5
    offset = place / np.repeat(counts, counts) - 0.5
    return np.repeat(values, counts) + offset * np.diff(values).min()


def _count_stragglers(slowest: np.ndarray) -> int:
    most = _STRAGGLERS + int(_STRAGGLERS_SHARE * len(slowest))
    later, earlier = slowest[:most], slowest[1 : most + 1]
    usual = (slowest[most] - slowest[most + _FEWEST_IN_TAIL]) / _FEWEST_IN_TAIL
    apart = (later - earlier > _STRAGGLERS_GAP * usual) & (later > _STRAGGLERS_DELAY * earlier)
    return int(np.flatnonzero(apart).max(initial=-1)) + 1


def _is_wall(slowest: np.ndarray, skipped: float, missed: int, significance: float) -> bool:
    size = min(max(_TAIL_SIZE, missed), len(slowest) // 3)
    gaps = -np.diff(slowest[: 2 * size + 1])
    scaled = gaps * (skipped + np.arange(1, 2 * size + 1))
    top, rest = scaled[: size // 3], scaled[size // 3 :]
    critical = min(scipy.stats.f.ppf(significance, 2 * len(top), 2 * len(rest)), 0.5)
    # One slow person's times also stand apart from the rest, but they thin out towards their end:
    # the first 5 gaps then span 1.3 times the next 25, where at a wall they span a fifth.
    thins_out = gaps[:5].sum() > 0.7 * gaps[5:30].sum()
    return bool(top.mean() < critical * rest.mean() and not thins_out)


def _is_end_of_lapses(wall: float, rt: np.ndarray) -> bool:
    """Every choice model's lapses end at a wall too, which needs no deadline to explain it."""
    earliest, latest = LAPSE_RT
    if wall < latest - _LAST_SECONDS:
        return False
    share = _MOST_LAPSES * _LAST_SECONDS / (latest - earliest)
    last = np.count_nonzero(rt > min(wall, latest) - _LAST_SECONDS)
    return bool(last <= scipy.stats.binom.isf(SIGNIFICANCE, len(rt), share))
