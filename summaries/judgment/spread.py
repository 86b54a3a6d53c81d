"""Statistics of where probability judgments fall, and of how much their repeats differ."""

import math
from collections.abc import Iterator

import numpy as np

from abcfit.summaries.mean_variance import implied_sampler, mean_variance_curve
from abcfit.summaries.summary import Measure, Statistic

from .cells import Judged, JudgmentCell

REPEAT_SD, SHARES, CALIBRATION = "SD of repeats", "share of estimates", "mean estimate"
_BINS = 5
_MIDDLES = (np.arange(_BINS) + 0.5) / _BINS


def scale_use(cell: JudgmentCell) -> Iterator[Measure]:
    """Which numbers are given. The scale is folded, so that an event and its negation are alike."""

    def shares(judged: Judged) -> np.ndarray:
        percent = np.rint(judged.estimates * 100).astype(np.int16)
        tens = (np.abs(percent - 50) + 4) // 10
        # The shares add up to 1, so the one at 0.3 would be redundant.
        found = [tens == step for step in (0, 1, 2, 4, 5)]
        found += [percent == 50, percent % 10 == 0, percent % 10 == 5]
        return np.column_stack([one.mean(axis=1) for one in found])

    axis = "distance from 0.5"
    statistics = [
        Statistic(f"share about {level} from 0.5", measure=SHARES, axis=axis, level=level)
        for level in (0.0, 0.1, 0.2, 0.4, 0.5)
    ]
    names = ("share at 50%", "share ending in 0", "share ending in 5")
    yield statistics + [Statistic(name, measure="rounding") for name in names], shares
    if cell.complements.size < len(cell.kind):  # or else the sum of complements says the same
        yield [Statistic("mean estimate")], lambda judged: judged.estimates.mean(axis=1)


def variability(cell: JudgmentCell) -> Iterator[Measure]:
    order = np.argsort(cell.item, kind="stable")
    again = np.diff(cell.item[order]) == 0
    earlier, later = order[:-1][again], order[1:][again]
    if not again.any():
        return

    def changes(judged: Judged) -> np.ndarray:
        change = np.abs(judged.estimates[:, later] - judged.estimates[:, earlier])
        found = (change, change < 0.005, change < 0.125, change > 0.525)
        return np.column_stack([one.mean(axis=1) for one in found])

    names = ("mean change on a repeat", "share of repeats unchanged")
    names_of_sizes = ("share of repeats within 0.12", "share of repeats over 0.52 apart")
    yield [Statistic(name) for name in names + names_of_sizes], changes
    curve = [
        Statistic(
            f"variance at a mean near {level:g}",
            may_be_empty=True,
            negligible=math.nan,
            measure="variance of repeats",
            axis="mean estimate",
            level=level,
        )
        for level in _MIDDLES.tolist()
    ]
    yield curve, lambda judged: mean_variance_curve(judged.means, judged.variances, _BINS)


def by_kind(cell: JudgmentCell) -> Iterator[Measure]:
    for kind in ("simple", "compound", "conditional"):
        if (cell.kind == kind).any():
            yield from _of_kind(cell, kind)


def _of_kind(cell: JudgmentCell, kind: str) -> Iterator[Measure]:
    items = np.flatnonzero(cell.kind == kind)
    repeated = items[np.bincount(cell.item)[items] > 1]
    if len(repeated):
        yield (
            [Statistic(f"SD of {kind} queries", negligible=0.005, measure=REPEAT_SD)],
            lambda judged: np.sqrt(judged.variances[:, repeated].mean(axis=1)),
        )
    yield (
        [Statistic(f"extremity of {kind} queries", negligible=0.005)],
        lambda judged: np.sqrt(np.mean((judged.means[:, items] - 0.5) ** 2, axis=1)),
    )
    if cell.probability is not None and np.ptp(truth := cell.probability[items]) > 0:
        centred = truth - truth.mean()
        yield (
            [Statistic(f"slope on the true probability, {kind} queries")],
            lambda judged: judged.means[:, items] @ centred / (centred @ centred),
        )


def by_negations(cell: JudgmentCell) -> Iterator[Measure]:
    """What each "not" adds, among repeated queries of one kind."""
    items = np.flatnonzero(np.bincount(cell.item) > 1)
    counts, same = cell.negations[items], cell.kind[items] == cell.kind[items, None]
    centred = counts - same @ counts / same.sum(axis=1)

    def slopes(judged: Judged) -> np.ndarray:
        measured = judged.variances[:, items], np.abs(judged.means[:, items] - 0.5)
        return np.column_stack([one @ centred / (centred @ centred) for one in measured])

    if centred.any():
        names = ("variance added by a negation", "extremity added by a negation")
        yield [Statistic(name, negligible=0.001) for name in names], slopes


def calibration(cell: JudgmentCell) -> Iterator[Measure]:
    """Mean estimates against the true probabilities, where those are known."""
    if (truth := cell.probability) is None:
        return
    position = np.minimum(truth * _BINS, _BINS - 1).astype(int)
    weights = (position[:, None] == np.unique(position)).astype(float)
    weights /= weights.sum(axis=0)
    statistics = [
        Statistic(f"mean at {p:.3g}", measure=CALIBRATION, axis="true probability", level=p)
        for p in (truth @ weights).tolist()
    ]
    yield statistics, lambda judged: judged.means @ weights


def implied_parameters(cell: JudgmentCell) -> Iterator[Measure]:
    names = ("sample size implied by the variances", "prior β implied by the variances")
    yield (
        [Statistic(name, may_be_empty=True) for name in names],
        lambda judged: np.column_stack(implied_sampler(judged.means, judged.variances)),
    )
