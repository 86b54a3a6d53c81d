"""Statistics of a predictive check, as a table."""

import pandas as pd

from abcfit.reports.outline import Cell, Table
from abcfit.reports.wording import number, with_interval


def checks_table(checks: pd.DataFrame, extra: dict[str, list[str]]) -> Table:
    """`extra` holds further columns."""
    rows = [
        [
            Cell(row.statistic),
            Cell(number(row.observed)),
            *map(Cell, with_interval(row.predicted, row.lower, row.upper)),
            *map(Cell, more),
        ]
        for row, *more in zip(checks.itertuples(), *extra.values(), strict=True)
    ]
    return Table(["statistic", "observed", "predicted", "95% interval", *extra], rows)
