"""How reported magnitudes follow the true ones, in ways that a few wild responses cannot move."""

from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

import numpy as np

from abcfit.summaries.choice.cells import difficulty_bins
from abcfit.summaries.quantiles import row_quantiles
from abcfit.summaries.summary import Responses, Summary, statistic_in

CLIP = 3.0
"""Errors are pulled in to this many spreads."""
MEDIAN_ERROR, SPREAD = "median error", "spread of errors"
_DECILE_RANGE = 2.5631  # of a standard normal


@dataclass(frozen=True)
class MagnitudeLayout:
    stimulus: np.ndarray
    session_start: np.ndarray
    scored: np.ndarray
    condition: np.ndarray
    """Each trial's condition as text; "" if there is only one."""
    log_scale: bool

    def scaled(self, values: np.ndarray) -> np.ndarray:
        if not self.log_scale:
            return values
        with np.errstate(divide="ignore"):
            return np.log(np.maximum(values, 0))

    def conditions(self) -> dict[str, np.ndarray]:
        """Each condition's scored trials, as a mask."""
        labels = np.unique(self.condition[self.scored]).tolist()
        return {label: self.scored & (self.condition == label) for label in labels}

    def errors(self, reported: np.ndarray, inside: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The stimulus on the trials `inside`, and how far values on its scale lie above it."""
        stimulus = self.scaled(self.stimulus[inside])
        return stimulus, reported.compress(inside, axis=1) - stimulus.astype(reported.dtype)


class Trend(NamedTuple):
    """A line through each data set's errors. `residual` has a column a trial, and the rest one."""

    centre: np.ndarray
    """The error at the median stimulus."""
    slope: np.ndarray
    spread: np.ndarray
    """Of the residuals; their SD if they are normal."""
    residual: np.ndarray


def centre_and_spread(values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each row's median, and the SD that its deciles imply, as columns."""
    low, middle, high = row_quantiles(values, (0.1, 0.5, 0.9)).astype(values.dtype).T[:, :, None]
    spread = (high - low) / _DECILE_RANGE
    if (tied := spread[:, 0] == 0).any():  # coarse responses
        spread[tied] = values[tied].std(axis=1, keepdims=True)
    return middle, spread


def trend(stimulus: np.ndarray, errors: np.ndarray) -> Trend:
    """A line through the medians of the outer thirds, refined on the clipped residuals."""
    x = (stimulus - np.median(stimulus)).astype(errors.dtype)
    slope = np.zeros((len(errors), 1), errors.dtype)
    if x.any():
        low, high = np.quantile(x, [1 / 3, 2 / 3])
        left = x <= low if low < x.max() else x < low
        right = (x >= high) & ~left if low < x.max() and high < x.max() else x == x.max()
        rise = centre_and_spread(errors[:, right])[0] - centre_and_spread(errors[:, left])[0]
        slope = rise / (np.median(x[right]) - np.median(x[left]))
        residual, about_mean = errors - slope * x, x - x.mean()
        centre, spread = centre_and_spread(residual)
        clipped = np.clip(residual - centre, -CLIP * spread, CLIP * spread)
        slope = slope + clipped @ about_mean[:, None] / (about_mean @ about_mean)
        errors = errors - slope * x
    centre, spread = centre_and_spread(errors)
    return Trend(centre, slope, spread, errors - centre)


def accuracy_by_stimulus(layout: MagnitudeLayout, label: str, roles: tuple[str, ...]) -> Summary:
    """The median and spread of errors in up to five ranges of the stimulus.

    The reported value is the mean of `roles`, on the layout's scale.
    """
    inside = layout.conditions()[label]
    stimulus = layout.stimulus[inside]
    bins = difficulty_bins(stimulus)
    members = [np.flatnonzero(bins == index) for index in np.unique(bins)]
    axis = "stimulus (log scale)" if layout.log_scale and len(members) > 1 else "stimulus"
    statistics = []
    for trials in members:
        level = float(np.median(stimulus[trials]))
        span = f"stimulus near {level:g}" if len(members) > 1 else ""
        at = partial(statistic_in, label, place=span, axis=axis, level=level)
        statistics += [
            at(MEDIAN_ERROR, measure=MEDIAN_ERROR, negligible=np.nan),
            at(SPREAD, measure=SPREAD, negligible=0.02, positive=True, may_be_empty=True),
        ]

    def compute(responses: Responses) -> np.ndarray:
        reported = np.mean([layout.scaled(responses[role]) for role in roles], axis=0)
        errors = layout.errors(reported, inside)[1]
        return np.hstack([v for some in members for v in centre_and_spread(errors.take(some, 1))])

    return Summary(tuple(statistics), compute)
