"""The result of this replication."""

from dataclasses import dataclass

import pandas as pd

from abcfit.cohort.result import CohortResult
from abcfit.reports.repeating import EXACT


@dataclass(frozen=True, eq=False, repr=False)
class Khaw2021Result(CohortResult):
    """`values` sets ours beside the published. See docs/reference/replications.md."""

    kind = "khaw2021"
    page = "abcfit.replications.khaw2021.report.page:khaw2021_outline"

    values: pd.DataFrame
    alternatives: pd.DataFrame
    histograms: pd.DataFrame
    medians: pd.DataFrame
    densities: pd.DataFrame

    def methods(self) -> list[str]:
        return [
            "We computed the tables and figures of the original paper (Khaw et al., 2021) again "
            "from its data (Khaw et al., 2017). Models were fitted by maximum likelihood, and each "
            "value was set beside the published one."
        ]

    def command(self) -> tuple[list[str], list[str]]:
        return ["replicate", self.kind], [EXACT]
