"""The trials, reduced to what Figures 1, 2, 3 and 5 draw."""

import numpy as np
import pandas as pd
from scipy.special import expit

from abcfit.comparison.ranking import POOL

_BINS = 20
# One subject meets few true probabilities, so finer bins would hold single episodes.
_MEDIAN_BINS = 10


def distribution_tables(trials: pd.DataFrame, estimates: pd.DataFrame) -> dict[str, pd.DataFrame]:
    trials = trials.assign(observer=expit(trials["observer"]))
    return {
        "histograms": _histograms(trials),
        "medians": _medians(trials),
        "densities": _densities(trials[trials["adjusted"]], estimates),
    }


def _centres(probability: pd.Series, bins: int = _BINS) -> pd.Series:
    return (np.floor(probability * bins + 1e-9).clip(upper=bins - 1) + 0.5) / bins


def _histograms(trials: pd.DataFrame) -> pd.DataFrame:
    long = trials.melt("participant", ["estimate", "truth"], var_name="of")
    bins = long.assign(centre=_centres(long["value"])).groupby(["participant", "of"])["centre"]
    return bins.value_counts(normalize=True, sort=False).rename("share").reset_index()


def _medians(trials: pd.DataFrame) -> pd.DataFrame:
    """Quartiles of one probability in bins of another, for each subject and for all together."""
    both = pd.concat([trials, trials.assign(participant=POOL)], ignore_index=True)
    parts = []
    for of, given in [("estimate", "truth"), ("observer", "truth"), ("estimate", "observer")]:
        centres = _centres(both[given], _MEDIAN_BINS).rename("centre")
        quartiles = both.groupby(["participant", centres])[of].quantile([0.25, 0.5, 0.75]).unstack()
        quartiles.columns = ["lower", "median", "upper"]
        parts.append(quartiles.reset_index().assign(of=of, given=given))
    return pd.concat(parts)


def _densities(adjusted: pd.DataFrame, estimates: pd.DataFrame) -> pd.DataFrame:
    """Counts of adjusted estimates against the observer's, in each tercile of beta."""
    people = estimates.pivot(index="participant", columns="parameter", values="estimate")
    tercile = (pd.qcut(people["beta"], 3, labels=False) + 1).rename("tercile")
    cells = adjusted[["observer", "estimate"]].apply(_centres)
    counts = cells.assign(tercile=adjusted["participant"].map(tercile)).value_counts(sort=False)
    return counts.reset_index().join(people.groupby(tercile)[["alpha", "beta"]].median(), "tercile")
