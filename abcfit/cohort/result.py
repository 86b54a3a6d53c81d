"""The result of an analysis of individual differences."""

from dataclasses import dataclass
from typing import Any, Self

import pandas as pd

from abcfit.reports.outline import Outline
from abcfit.results.outlined import OutlinedResult

from .reliability import with_intraclass


@dataclass(frozen=True, eq=False, repr=False)
class DifferencesResult(OutlinedResult):
    """docs/individual-differences.md lists the tables' columns."""

    kind = "differences"

    estimates: pd.DataFrame
    sessions: pd.DataFrame
    behaviour: pd.DataFrame
    variance: pd.DataFrame
    ratios: pd.DataFrame
    groups: pd.DataFrame
    anova: pd.DataFrame
    halves: pd.DataFrame
    bias: pd.DataFrame
    correlations: pd.DataFrame

    @classmethod
    def from_format_1(cls, run: dict[str, Any], tables: dict[str, pd.DataFrame]) -> Self:
        variance = with_intraclass(tables["variance"], tables["sessions"])
        return super().from_format_1(run, tables | {"variance": variance})

    def outline(self) -> Outline:
        from .report.page import differences_outline

        return differences_outline(self)
