"""How much of the variance in session estimates lies between people: the intraclass correlation.

It follows from a result's `variance` and `sessions` tables alone.
"""

import numpy as np
import pandas as pd
from scipy import stats

_LEVEL = 0.05
_NOTABLE, _SMALL, _LARGE = 0.1, 0.2, 0.5


def session_grid(sessions: pd.DataFrame, parameter: str) -> pd.DataFrame:
    """Leaves out people with one session, and positions that only one person reached."""
    rows = sessions[sessions["parameter"] == parameter]
    grid = rows.pivot(index="participant", columns="position", values="estimate")
    grid = grid.loc[:, grid.count() > 1]
    return grid[grid.count(axis=1) > 1]


def with_intraclass(variance: pd.DataFrame, sessions: pd.DataFrame) -> pd.DataFrame:
    """Adds each parameter's intraclass correlation, its 95% interval and its `size`."""
    rows = []
    for row in variance.itertuples():
        counts = session_grid(sessions, row.parameter).count(axis=1).to_numpy()
        icc, lower, upper = intraclass(row.F, counts)
        rows.append((icc, lower, upper, size_of(lower, upper, row.p_holm)))
    columns = ["icc", "icc_lower", "icc_upper", "icc_size"]
    return variance.join(pd.DataFrame(rows, variance.index, columns))


def intraclass(f: float, counts: np.ndarray) -> np.ndarray:
    """ICC(1,1) and its limits, from the F of an ANOVA by person and each one's count of sessions.

    The limits are exact for normal estimates and equal counts.
    """
    people, total = len(counts), counts.sum()
    # With unequal counts, this many take their place in the expected mean square between people.
    typical = (total - np.sum(counts**2) / total) / (people - 1)
    quantiles = stats.f.ppf([1 - _LEVEL / 2, _LEVEL / 2], people - 1, total - people)
    return 1 - typical / (f / np.array([1, *quantiles]) + typical - 1)


def size_of(lower: float, upper: float, p: float) -> str:
    """A size is named only if the whole interval has it, and a difference only if `p` shows one."""
    if upper < _SMALL:
        return "small"
    if p < _LEVEL and lower >= _NOTABLE:
        return "large" if lower >= _LARGE else "notable"
    return "uncertain"
