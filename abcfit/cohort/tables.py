"""Every test of individual differences, from plain tables of estimates and behaviour."""

from collections.abc import Mapping
from itertools import combinations, product
from typing import Any

import numpy as np
import pandas as pd
from statsmodels.stats.multitest import multipletests

from abcfit.core.rng import Streams

from . import stability
from .association import correlation, session_correlation, signed_rank

_RATIO, _ANOVA = ["within", "between", "ratio", "lower", "upper"], ["F", "df1", "df2", "p"]
_COLUMNS = {
    "variance": ["parameter", *_RATIO, "t", "t_df", "t_p", *_ANOVA],
    "ratios": ["parameter", "probability", "ratio"],
    "groups": ["participant", "parameter", "group", "early", "late"],
    "anova": ["parameter", "group", *_ANOVA],
    "halves": ["parameter", "n", "r", "p"],
    "bias": ["parameter", "unbiased", "n", "median", "W", "p"],
    "correlations": ["level", "parameter", "measure", "n", "r", "p"],
}
_PROBABILITIES = np.arange(1, 200) / 200

Rows = list[dict[str, Any]]


def cohort_tables(
    estimates: pd.DataFrame,
    sessions: pd.DataFrame,
    behaviour: pd.DataFrame,
    unbiased: Mapping[str, float],
    streams: Streams,
) -> dict[str, pd.DataFrame]:
    """docs/reference/results.md lists the columns of the tables that come out."""
    names = list(estimates["parameter"].unique())
    people = estimates.pivot(index="participant", columns="parameter", values="estimate")[names]
    rows: dict[str, Rows] = {name: [] for name in _COLUMNS}
    for name in names:
        grid = stability.session_grid(sessions, name)
        found = _stability(people[name], grid, streams) if stability.is_testable(grid) else {}
        if name in unbiased:
            found["bias"] = [signed_rank(people[name], unbiased[name])]
        for table, more in found.items():
            rows[table] += [{"parameter": name, **row} for row in more]
    rows["correlations"] = _correlations(people, sessions, behaviour)
    tables = {name: _with_holm(pd.DataFrame(rows[name], columns=_COLUMNS[name])) for name in rows}
    return tables | {"variance": stability.with_intraclass(tables["variance"], sessions)}


def _stability(estimates: pd.Series, grid: pd.DataFrame, streams: Streams) -> dict[str, Rows]:
    ratios = stability.bootstrap_ratios(grid, streams.generator("ratio", str(estimates.name)))
    quantiles = np.nanquantile(ratios, _PROBABILITIES, method="inverted_cdf")
    curve = pd.DataFrame({"probability": _PROBABILITIES, "ratio": quantiles})
    lower, upper = np.nanquantile(ratios, [0.025, 0.975], method="inverted_cdf")
    group = stability.median_split(estimates.dropna()).reindex(grid.index)
    means = stability.halves(grid)
    return {
        "variance": [{**stability.variance_components(grid), "lower": lower, "upper": upper}],
        "ratios": curve.to_dict("records"),
        "groups": group.rename("group").to_frame().join(means).reset_index().to_dict("records"),
        "anova": [
            {"group": half, **stability.one_way_anova(grid[group == half])}
            for half in ("low", "high")
            if (group == half).any()
        ],
        "halves": [correlation(means["early"], means["late"])],
    }


def _correlations(people: pd.DataFrame, sessions: pd.DataFrame, behaviour: pd.DataFrame) -> Rows:
    keys = ["participant", "position"]
    measures = list(behaviour["measure"].unique())
    overall = behaviour[behaviour["position"] == 0].set_index("participant")
    by_session = behaviour[behaviour["position"] > 0].set_index(keys)
    fitted = sessions.set_index(keys)

    def row(level: str, name: str, measure: str, test: dict[str, float]) -> dict[str, Any]:
        return {"level": level, "parameter": name, "measure": measure, **test}

    rows = [
        row("participant", first, second, correlation(people[first], people[second]))
        for first, second in combinations(people, 2)
    ]
    for name, measure in product(people, measures):
        values = overall.loc[overall["measure"] == measure, "value"]
        rows.append(row("participant", name, measure, correlation(people[name], values)))
    for name, measure in product(sessions["parameter"].unique(), measures):
        x = fitted.loc[fitted["parameter"] == name, "estimate"]
        y = by_session.loc[by_session["measure"] == measure, "value"]
        rows.append(row("session", name, measure, session_correlation(x, y)))
    return rows


def _with_holm(table: pd.DataFrame) -> pd.DataFrame:
    """Adds p adjusted for all of the table's tests."""
    if "p" in table:
        tested = table["p"].notna()
        table["p_holm"] = np.nan
        if tested.any():
            table.loc[tested, "p_holm"] = multipletests(table.loc[tested, "p"], method="holm")[1]
    return table
