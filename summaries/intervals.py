"""The calibration of confidence intervals, and other statistics of producing or judging them."""

from functools import partial

import numpy as np

from .choice.cells import difficulty_bins
from .magnitude.errors import CLIP, MagnitudeLayout, accuracy_by_stimulus, trend
from .quantiles import row_quantiles
from .summary import Responses, Summary, combine, in_condition, statistic_in

HIT_RATE, WIDTH = "share of intervals that hold the truth", "median width"
JUDGED = "mean judged probability"
# No edge is a round number, so rounding error cannot move a judgment across one.
PROBABILITY_EDGES = (0.0, 0.101, 0.301, 0.499, 0.699, 0.899, 1.0)
_QUANTILES = (0.05, 0.25, 0.75, 0.95)
_FEWEST_PER_BIN = 5


def hit_rates(
    lower: np.ndarray, upper: np.ndarray, truth: np.ndarray, groups: np.ndarray
) -> np.ndarray:
    """The share of produced intervals that hold the truth, bounds included.

    Parameters
    ----------
    lower, upper : ndarray, (data sets, trials)
        Intervals with a NaN are left out.
    truth, groups : ndarray, (trials,)
        The true value, and what to group the trials by, such as the requested level.

    Returns
    -------
    ndarray, (data sets, groups)
        The groups are in sorted order.
    """
    members = (groups[:, None] == np.unique(groups)).astype(np.float32)
    truth = truth.astype(lower.dtype)
    with np.errstate(invalid="ignore"):
        return ((lower <= truth) & (truth <= upper)) @ members / ((lower <= upper) @ members)


def calibration_curve(
    judged: np.ndarray, hit: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """How often intervals held the truth, in six bins of their judged probability.

    Parameters
    ----------
    judged : ndarray, (data sets, trials)
        Judgments of NaN are left out.
    hit : ndarray of bool, (trials,)
        Whether the interval held the truth.

    Returns
    -------
    mean_judged, hit_rate, count : ndarray, (data sets, bins)
    """
    known, ones = np.nan_to_num(judged), np.ones(len(hit), judged.dtype)
    sums = []
    for edge in PROBABILITY_EDGES[:-1]:
        above = (judged >= edge).astype(judged.dtype)
        sums.append([(above * known) @ ones, above @ hit.astype(judged.dtype), above @ ones])
    total, hits, count = -np.diff(np.moveaxis(np.array(sums, float), 0, -1), append=0)
    divisor = np.where(count > 0, count, np.nan)
    return total / divisor, hits / divisor, count


def production_summary(layout: MagnitudeLayout, level: np.ndarray) -> Summary:
    parts = []
    for label, inside in layout.conditions().items():
        parts.append(_of_produced(layout, label, inside, level[inside]))
        parts.append(accuracy_by_stimulus(layout, label, ("lower", "upper")))
    return combine(*parts)


def _of_produced(
    layout: MagnitudeLayout, label: str, inside: np.ndarray, level: np.ndarray
) -> Summary:
    few = len(np.unique(level)) <= 8
    bins = np.unique(level, return_inverse=True)[1] if few else difficulty_bins(level)
    members = [np.flatnonzero(bins == index) for index in np.unique(bins)]
    statistic = partial(statistic_in, label, may_be_empty=True)
    by_level = partial(statistic, axis="requested level")
    statistics = [
        by_level(name, f"level {at:.4g}", positive=name == WIDTH, measure=measure, level=at)
        for name, measure in [("hit rate", HIT_RATE), (WIDTH, WIDTH)]
        for at in (float(level[trials].mean()) for trials in members)
    ]
    shape = partial(statistic, measure="width over its level's median", axis="quantile")
    outlying = "share of outlying midpoints"
    statistics += [
        *(shape(f"relative width q{100 * q:.0f}", negligible=0.02, level=q) for q in _QUANTILES),
        statistic("overconfidence"),
        statistic("spread of midpoints about their line", positive=True),
        statistic("slope on the stimulus", negligible=np.nan),
        statistic(outlying, family=in_condition(outlying, label)),
    ]

    def compute(responses: Responses) -> np.ndarray:
        lower, upper = (responses[role].compress(inside, axis=1) for role in ("lower", "upper"))
        hits = hit_rates(lower, upper, layout.stimulus[inside], bins)
        lower, upper, truth = map(layout.scaled, (lower, upper, layout.stimulus[inside]))
        widths = [(upper - lower).take(trials, axis=1) for trials in members]
        medians = [row_quantiles(width, (0.5,)).astype(lower.dtype) for width in widths]
        relative = np.hstack([w / m for w, m in zip(widths, medians, strict=True)])
        relative[np.isinf(relative)] = np.nan
        line = trend(truth, (lower + upper) / 2 - truth.astype(lower.dtype))
        return np.column_stack(
            [
                hits,
                *medians,
                row_quantiles(relative, _QUANTILES),
                level.mean() - hits @ np.array([len(trials) for trials in members]) / len(level),
                line.spread,
                line.slope + (1 if np.ptp(truth) else np.nan),
                (np.abs(line.residual) > CLIP * line.spread).mean(axis=1),
            ]
        )

    return Summary(tuple(statistics), compute)


def evaluation_summary(layout: MagnitudeLayout, lower: np.ndarray, upper: np.ndarray) -> Summary:
    cells = layout.conditions().items()
    return combine(*(_of_judged(layout, label, at, lower[at], upper[at]) for label, at in cells))


def _of_judged(
    layout: MagnitudeLayout, label: str, inside: np.ndarray, lower: np.ndarray, upper: np.ndarray
) -> Summary:
    hit = (lower <= layout.stimulus[inside]) & (layout.stimulus[inside] <= upper)
    truth = layout.scaled(layout.stimulus[inside])
    # A bound of 0 is infinitely far on the log scale, so it is put just below all the others.
    lower, upper = layout.scaled(lower), layout.scaled(upper)
    lower = np.maximum(lower, np.min(lower, where=np.isfinite(lower), initial=truth.min()) - 1)
    offset = (lower + upper) / 2 - truth
    features = {
        "interval's width": upper - lower,
        "midpoint's error": offset,
        "truth's depth inside": np.minimum(truth - lower, upper - truth),
    }
    statistic = partial(statistic_in, label, may_be_empty=True)
    middles = np.convolve(PROBABILITY_EDGES, [0.5, 0.5], "valid").round(2)
    statistics = [
        statistic(name, f"judged near {at:g}", measure=measure, level=at, axis="judged probability")
        for name, measure in [("hit rate", HIT_RATE), ("share of trials", "share of judgments")]
        for at in middles
    ]
    weights = []
    for name, values in features.items():
        axis = f"{name}, in log units" if layout.log_scale else name
        in_bin = partial(statistic, JUDGED, measure=f"{JUDGED}\nby the {name}", axis=axis)
        bins = difficulty_bins(values)
        for number, members in enumerate((bins == index for index in np.unique(bins)), 1):
            weights.append(members / members.sum())
            level = float(np.median(values[members]))
            statistics.append(in_bin(f"{name}, bin {number}", level=level))
    matrix = np.array(weights, np.float32).T
    statistics += map(statistic, ("overconfidence", "Brier score", "share of 0", "share of 1"))
    statistics += [
        statistic(f"{name} of the believed midpoints", positive=name == "SD", negligible=np.nan)
        for name in ("mean error", "SD", "excess slope")
    ]

    def compute(responses: Responses) -> np.ndarray:
        judged = responses["estimate"].compress(inside, axis=1)
        _, hits, count = calibration_curve(judged, hit)
        hits[count < _FEWEST_PER_BIN] = np.nan
        miss = judged - hit
        means = [v.mean(axis=1) for v in (miss, miss * miss, judged < 1e-6, judged > 1 - 1e-6)]
        columns = np.column_stack(
            [hits, count / len(hit), judged @ matrix, *means, *_believed(judged, truth, offset)]
        )
        return np.where(np.isnan(miss[:, :1]), np.nan, columns)

    return Summary(tuple(statistics), compute)


def _believed(judged: np.ndarray, truth: np.ndarray, offset: np.ndarray) -> list[np.ndarray]:
    """Where belief lies about the truth: the intervals' offsets, weighted by their judgments."""
    x = truth - np.median(truth)
    terms = np.column_stack([x, offset, x * x, x * offset, offset * offset])
    mean_x, mean, xx, xy, yy = (judged @ terms / judged.sum(axis=1, keepdims=True)).T
    return [mean, np.sqrt(yy - mean**2), (xy - mean_x * mean) / (xx - mean_x**2)]
