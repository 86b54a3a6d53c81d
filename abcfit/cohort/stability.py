"""Whether people differ, and keep their parameter values from one session to the next.

A *grid* holds one parameter's estimates: a row for each participant, a column for each position in
the order of sessions, and NaN where there is no estimate.
"""

import numpy as np
import pandas as pd
from scipy import stats

from .association import FEWEST_PARTICIPANTS

_LEVEL = 0.05
_NOTABLE, _SMALL, _LARGE = 0.1, 0.2, 0.5
RESAMPLES = 10_000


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


def is_testable(grid: pd.DataFrame) -> bool:
    return len(grid) >= FEWEST_PARTICIPANTS and grid.var(axis=1).sum() > 0 < grid.var().sum()


def variance_components(grid: pd.DataFrame) -> dict[str, float]:
    """Variance over a person's sessions, against variance over the people in a session.

    The second includes the first, so their ratio is 1 if people do not differ. `t` compares the
    two sets of variances; `F`, a one-way ANOVA by participant, asks the same with more power.
    """
    within, between = grid.var(axis=1).dropna(), grid.var().dropna()
    t_test = stats.ttest_ind_from_stats(
        within.mean(), within.std(), len(within), between.mean(), between.std(), len(between)
    )
    return {
        "within": within.mean(),
        "between": between.mean(),
        "ratio": within.mean() / between.mean(),
        "t": t_test.statistic,
        "t_df": len(within) + len(between) - 2,
        "t_p": t_test.pvalue,
        **one_way_anova(grid.T),
    }


def bootstrap_ratios(grid: pd.DataFrame, rng: np.random.Generator) -> np.ndarray:
    """The variance ratio in cohorts drawn with replacement, each person's sessions kept whole."""
    people = len(grid)
    copies = rng.multinomial(people, np.full(people, 1 / people), RESAMPLES)
    present, centred = grid.notna().to_numpy(float), (grid - grid.mean()).fillna(0).to_numpy()
    count, total, squares = copies @ present, copies @ centred, copies @ centred**2
    usable = count > 1
    with np.errstate(divide="ignore", invalid="ignore"):
        spread = squares - total**2 / count
        # Among equal values the subtraction leaves rounding error, not zero.
        variances = np.where(usable & (spread > 1e-12 * squares), spread / (count - 1), 0)
        # Copies of one person do not differ, which shrinks a resample's variance by this factor.
        between = variances.sum(axis=1) / usable.sum(axis=1) / (1 - 1 / people)
        return copies @ grid.var(axis=1).to_numpy() / people / between


def one_way_anova(table: pd.DataFrame) -> dict[str, float]:
    """Whether the columns' means differ."""
    groups = [column.dropna() for _, column in table.items() if column.notna().any()]
    df1, df2 = len(groups) - 1, sum(map(len, groups)) - len(groups)
    defined = df1 > 0 and df2 > 0 and table.var().sum() > 0
    f, p = stats.f_oneway(*groups) if defined else (np.nan, np.nan)
    return {"F": f, "df1": df1, "df2": df2, "p": p}


def median_split(estimates: pd.Series) -> pd.Series:
    """Each participant's group. Someone at the median counts as low."""
    return (estimates > estimates.median()).map({False: "low", True: "high"})


def halves(grid: pd.DataFrame) -> pd.DataFrame:
    """Each person's mean over their early and late sessions. An odd middle one counts as late."""
    last = grid.apply(pd.Series.last_valid_index, axis=1).to_numpy()
    early = grid.columns.to_numpy() <= last[:, None] // 2
    means = {"early": grid.where(early).mean(axis=1), "late": grid.where(~early).mean(axis=1)}
    return pd.DataFrame(means).dropna()
