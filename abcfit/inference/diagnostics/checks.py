"""The posterior predictive check: which of the data's statistics does the fitted model miss?"""

import warnings
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy import special, stats

from abcfit.core.problem import Problem
from abcfit.inference import weighted
from abcfit.inference.simulations import Simulations
from abcfit.summaries.summary import Statistic

PREDICTIVE_SIMULATIONS = 1024
# The chance that a model which fits has any statistic flagged is kept near this.
_FALSE_ALARM = 0.02
_FEWEST_DEFINED = 50


class Predictions(NamedTuple):
    """Parameter values of equal weight, and the statistics that were simulated from them."""

    values: np.ndarray
    statistics: np.ndarray


def no_checks() -> pd.DataFrame:
    return _table([], *np.empty((5, 0)), flagged=np.empty(0, bool))


def predictions(
    simulations: Simulations,
    draws: np.ndarray,
    weights: np.ndarray,
    purpose: str = "predictive",
    size: int = PREDICTIVE_SIMULATIONS,
) -> Predictions:
    rng = simulations.streams.generator(purpose)
    values = draws[weighted.resample(weights, size, rng)]
    return Predictions(values, simulations(values))


def predictive_check(problem: Problem, simulated: np.ndarray) -> pd.DataFrame:
    """A row for each statistic, with the median and the central 95% of its predictions."""
    defined = np.isfinite(simulated).sum(axis=0)
    simulated = np.where(defined < _FEWEST_DEFINED, np.nan, simulated)
    observed, statistics = problem.observed, problem.summary.statistics
    with warnings.catch_warnings(action="ignore", category=RuntimeWarning):  # empty cells
        least, lower, median, upper, most = np.nanquantile(simulated, [0, 0.025, 0.5, 0.975, 1], 0)
    # Each side's own width sets its limit, since many statistics are skewed.
    reach = stats.norm.isf(_FALSE_ALARM / 2 / len(statistics)) / stats.norm.isf(0.025)
    too_low = observed < np.minimum(median - reach * (median - lower), least)
    too_high = observed > np.maximum(median + reach * (upper - median), most)
    tied = np.isclose(simulated, observed, rtol=1e-6, atol=0)
    rank = np.sum((simulated < observed) & ~tied, axis=0) + (tied.sum(axis=0) + 1) / 2
    residual = np.where(np.isnan(observed - median), np.nan, special.ndtri(rank / (defined + 1)))
    return _table(statistics, observed, median, lower, upper, residual, flagged=too_low | too_high)


def _table(
    statistics: Sequence[Statistic], *values: np.ndarray, flagged: np.ndarray
) -> pd.DataFrame:
    columns: dict[str, object] = {"statistic": [one.name for one in statistics]}
    columns |= zip(("observed", "predicted", "lower", "upper", "residual"), values, strict=True)
    columns |= {"flagged": flagged, "used": False}
    for field in ("measure", "axis", "condition", "level", "quantile"):
        columns[field] = [getattr(one, field) for one in statistics]
    return pd.DataFrame(columns)
