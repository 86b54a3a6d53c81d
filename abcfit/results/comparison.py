"""The result of comparing models."""

from dataclasses import dataclass

import pandas as pd

from abcfit.reports.outline import Outline

from .outlined import OutlinedResult

COLUMNS = {
    "folds": ("participant", "model", "fold"),
    "checks": (
        "participant",
        "model",
        "statistic",
        "observed",
        "predicted",
        "lower",
        "upper",
        "flagged",
    ),
    "confusion": ("participant", "true_model", "chosen_model", "share"),
}
"""Of the tables that one of the methods leaves empty."""


@dataclass(frozen=True, eq=False, repr=False)
class ComparisonResult(OutlinedResult):
    """Criteria, estimates and checks; docs/comparison.md lists their columns."""

    kind = "comparison"
    run_keys = (*OutlinedResult.run_keys, "verdicts")

    comparison: pd.DataFrame
    folds: pd.DataFrame
    estimates: pd.DataFrame
    checks: pd.DataFrame
    confusion: pd.DataFrame

    def outline(self) -> Outline:
        from abcfit.reports.comparison_page import comparison_outline

        return comparison_outline(self)
