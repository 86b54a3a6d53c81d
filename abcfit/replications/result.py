"""The results of replications: one class for each paper, with that paper's tables."""

from dataclasses import dataclass
from typing import Any, Self

import pandas as pd

from abcfit.cohort.reliability import with_intraclass
from abcfit.reports.outline import Outline
from abcfit.results.outlined import OutlinedResult


@dataclass(frozen=True, eq=False, repr=False)
class Khaw2021Result(OutlinedResult):
    """`values` sets ours beside the published; docs/replications.md lists the other tables."""

    kind = "khaw2021"

    values: pd.DataFrame
    estimates: pd.DataFrame
    alternatives: pd.DataFrame
    sessions: pd.DataFrame
    behaviour: pd.DataFrame
    variance: pd.DataFrame
    ratios: pd.DataFrame
    groups: pd.DataFrame
    histograms: pd.DataFrame
    medians: pd.DataFrame
    densities: pd.DataFrame

    @classmethod
    def from_format_1(cls, run: dict[str, Any], tables: dict[str, pd.DataFrame]) -> Self:
        variance = with_intraclass(tables["variance"], tables["sessions"])
        return super().from_format_1(run, tables | {"variance": variance})

    def outline(self) -> Outline:
        from .khaw2021.report.page import khaw2021_outline

        return khaw2021_outline(self)


@dataclass(frozen=True, eq=False, repr=False)
class Zhu2024Result(OutlinedResult):
    """`effects` is the paper's Table 2, computed; docs/replications.md lists the other tables."""

    kind = "zhu2024"
    run_keys = (*OutlinedResult.run_keys, "parameters", "appendix_a")

    effects: pd.DataFrame
    measures: pd.DataFrame
    reruns: pd.DataFrame
    curves: pd.DataFrame

    def outline(self) -> Outline:
        from .zhu2024.report.page import zhu2024_outline

        return zhu2024_outline(self)
