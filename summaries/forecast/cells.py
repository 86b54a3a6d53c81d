"""A batch of estimates in one condition, as every statistic of forecasting needs it."""

from dataclasses import dataclass, replace

import numpy as np

from abcfit.summaries.summary import Measure, Responses, Summary, from_measures

from .estimates import log_odds

FEWEST_COUNTED = 5


@dataclass(frozen=True)
class Batch:
    """Arrays of (data sets, the condition's trials). Each data set has its own adjustments."""

    estimate: np.ndarray
    change: np.ndarray
    """From the previous estimate."""
    counted: np.ndarray
    """1 where the estimate counts, and 0 elsewhere."""
    log_odds: np.ndarray
    """0 where the estimate does not count."""
    count: np.ndarray
    """The sum of `counted` in each data set; NaN if too few."""
    squares: np.ndarray
    """The sum of squared `log_odds` in each data set."""


def cell_summary(
    condition: str, trials: np.ndarray, previous: np.ndarray, only_adjusted: bool, *parts: Measure
) -> Summary:
    """`previous` gives, for each of the condition's `trials`, the trial of the estimate before."""

    def prepare(responses: Responses) -> Batch:
        estimate = responses["estimate"].take(trials, axis=1)
        change = estimate - responses["estimate"].take(previous, axis=1)
        counted = (change != 0).astype(np.float32) if only_adjusted else np.ones_like(estimate)
        target = log_odds(estimate)
        target *= counted
        count = counted.sum(axis=1).astype(float)
        count[count < FEWEST_COUNTED] = np.nan
        squares = np.einsum("ij,ij->i", target, target).astype(float)
        return Batch(estimate, change, counted, target, count, squares)

    summary, prefix = from_measures(parts, prepare), f"{condition}: " if condition else ""
    statistics = tuple(
        replace(
            statistic,
            name=prefix + statistic.name,
            family=statistic.family and prefix + statistic.family,
            condition=condition,
            may_be_empty=True,
        )
        for statistic in summary.statistics
    )
    return Summary(statistics, summary.compute)
