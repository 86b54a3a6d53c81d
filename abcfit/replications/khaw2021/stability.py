"""Table 4, and the statistics on individual differences in the paper's text."""

from collections.abc import Iterator

import numpy as np
import pandas as pd
from scipy import stats

from abcfit.cohort.association import signed_rank
from abcfit.cohort.stability import RESAMPLES, one_way_anova, session_grid

from ..agreement import Value
from . import published

# Half a unit of the last printed digit, and as much again for the estimates' own rounding.
_TWO_DIGITS = 0.01
_F_TOLERANCE = 0.01
# Relative: the Monte Carlo error of two bootstraps' limits, and the rounding of the smallest.
_RATIO_TOLERANCE = 0.04

_SWAPPED = (
    "Exchanging the labels: the paper's low group taken as the six highest subjects, and its high "
    "group as the five lowest."
)
_ONE_SIDED = "A one-sided test; ours are two-sided."
_ONE_SIDED_SESSIONS = (
    "A one-sided test that takes the 110 sessions as independent; ours is two-sided and allows for "
    "one subject's sessions being alike."
)
_PARTITIONS = (
    "Resampling the estimates within each subject and within each session; we resample subjects."
)
_ADJUSTMENT_RT = (
    "Averaging only the response time in the row before each adjustment, not those of all trials."
)

Tables = dict[str, pd.DataFrame]


def table_4(tables: Tables, estimates: pd.DataFrame, sessions: pd.DataFrame) -> Iterator[Value]:
    ours = tables["anova"].set_index(["parameter", "group"])
    for (name, group), (f, df2, p) in published.TABLE_4.items():
        values = estimates[estimates["parameter"] == name].set_index("participant")["estimate"]
        upper = values >= values.median()
        members = values.index[upper if group == "low" else ~upper]
        swapped = one_way_anova(session_grid(sessions, name).loc[members])
        row, place = ours.loc[name, group], ("table 4", f"{group} {name}")
        for quantity, printed, decimals in [("F", f, 3), ("df2", df2, 0), ("p", p, 3)]:
            pair, candidates = (row[quantity], printed), {_SWAPPED: swapped[quantity]}
            yield Value(*place, quantity, *pair, _F_TOLERANCE, candidates, decimals=decimals)


def variances(tables: Tables, sessions: pd.DataFrame, rng: np.random.Generator) -> Iterator[Value]:
    for row in tables["variance"].itertuples():
        place = ("variances", row.parameter)
        t, p = published.VARIANCE_T[row.parameter]
        yield Value(*place, "t", row.t, t, _TWO_DIGITS * max(1, abs(t)), decimals=2)
        yield Value(
            *place, "p", row.t_p, p, _TWO_DIGITS, {_ONE_SIDED: stats.t.cdf(row.t, row.t_df)}
        )
        theirs = _partition_ratios(session_grid(sessions, row.parameter).to_numpy(), rng)
        for quantity, ours, printed, recomputed in zip(
            ["ratio", "2.5%", "97.5%"],
            [row.ratio, row.lower, row.upper],
            published.VARIANCE_RATIO[row.parameter],
            np.quantile(theirs, [0.5, 0.025, 0.975]),
            strict=True,
        ):
            tolerance, candidates = _RATIO_TOLERANCE * printed, {_PARTITIONS: recomputed}
            yield Value(*place, quantity, ours, printed, tolerance, candidates, decimals=2)


def signed_ranks(unconditional: pd.DataFrame) -> Iterator[Value]:
    for name, unbiased in [("alpha", 0), ("beta", 1)]:
        values = unconditional.loc[unconditional["parameter"] == name, "estimate"]
        ours, (w, p) = signed_rank(values, unbiased), published.SIGNED_RANK[name]
        place = ("signed ranks", f"{name} against {unbiased}")
        yield Value(*place, "W", ours["W"], w, decimals=0)
        yield Value(*place, "p", ours["p"], p, _TWO_DIGITS)


def correlations(tables: Tables) -> Iterator[Value]:
    for row in tables["halves"].itertuples():
        place = ("correlations", f"early and late {row.parameter}")
        r, p = published.EARLY_LATE[row.parameter]
        yield Value(*place, "r", row.r, r, _TWO_DIGITS, decimals=2)
        yield Value(*place, "p", row.p, p, _TWO_DIGITS, {_ONE_SIDED: _p_above(row.r, row.n)})

    table = tables["correlations"]
    table = table[(table["parameter"] == "beta") | (table["measure"] == "beta")]
    other = table["measure"].where(table["measure"] != "beta", table["parameter"])
    with_beta = table.set_index([table["level"], other]).sort_index()
    for (level, measure), (r, p) in published.BETA_CORRELATIONS.items():
        row = with_beta.loc[(level, measure)]
        place = ("correlations", f"beta and {measure.replace('_', ' ')}, by {level}")
        before = with_beta.loc[(level, "adjustment_rt"), "r"]
        candidates = {_ADJUSTMENT_RT: before} if measure == "rt" else {}
        yield Value(*place, "r", row["r"], r, _TWO_DIGITS, candidates, decimals=2)
        change = _ONE_SIDED_SESSIONS if level == "session" else _ONE_SIDED
        one_sided = _p_above(abs(row["r"]), row["n"])
        yield Value(*place, "p", row["p"], p, _TWO_DIGITS, {change: one_sided})


def _p_above(r: float, n: int) -> float:
    return stats.t.sf(r * np.sqrt((n - 2) / (1 - r**2)), n - 2)


def _partition_ratios(grid: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    def mean_variance(rows: np.ndarray) -> np.ndarray:
        picks = rng.integers(rows.shape[1], size=(RESAMPLES, *rows.shape))
        return np.take_along_axis(rows[None], picks, axis=2).var(axis=2, ddof=1).mean(axis=1)

    return mean_variance(grid) / mean_variance(grid.T)
