"""Correlations, and tests against a reference value. Every p is two-sided."""

import numpy as np
import pandas as pd
from scipy import stats
from statsmodels.regression.linear_model import OLS

FEWEST_PARTICIPANTS = 3


def correlation(x: pd.Series, y: pd.Series) -> dict[str, float]:
    """Pearson's r over the entries that both have, or NaN where it is undefined."""
    pairs = pd.DataFrame({"x": x, "y": y}).dropna()
    if len(pairs) < FEWEST_PARTICIPANTS or (pairs.nunique() < 2).any():
        return {"n": len(pairs), "r": np.nan, "p": np.nan}
    r, p = stats.pearsonr(pairs["x"], pairs["y"])
    return {"n": len(pairs), "r": r, "p": p}


def session_correlation(x: pd.Series, y: pd.Series) -> dict[str, float]:
    """As `correlation`, but p allows for one person's sessions being alike.

    It comes from a jackknife over the participants, whom the index names.
    """
    pairs, plain = pd.DataFrame({"x": x, "y": y}).dropna(), correlation(x, y)
    people, ids = pd.factorize(pairs.index.get_level_values("participant"))
    rests_on_one = any(pairs["x"][people != person].nunique() < 2 for person in range(len(ids)))
    if np.isnan(plain["r"]) or len(ids) < FEWEST_PARTICIPANTS or rests_on_one:
        return plain | {"p": np.nan}
    design, target = np.column_stack([np.ones(len(pairs)), pairs["x"]]), pairs["y"].to_numpy()

    def slope(kept: np.ndarray) -> float:
        return OLS(target[kept], design[kept]).fit().params[1]

    # Sandwich standard errors are far too small with as few people as most studies have.
    without = [slope(people != person) for person in range(len(ids))]
    error = np.sqrt((len(ids) - 1) * np.var(without))
    t = abs(slope(people >= 0)) / error if error else np.inf
    return plain | {"p": 2 * stats.t.sf(t, len(ids) - 1)}


def signed_rank(estimates: pd.Series, unbiased: float) -> dict[str, float]:
    """Wilcoxon's test. `W` sums the ranks of the estimates above the unbiased value."""
    differences = estimates.dropna() - unbiased
    w, p = np.nan, np.nan
    if differences.any():
        w = stats.wilcoxon(differences, alternative="greater").statistic
        p = stats.wilcoxon(differences).pvalue
    median = estimates.median()
    return {"unbiased": unbiased, "n": len(differences), "median": median, "W": w, "p": p}
