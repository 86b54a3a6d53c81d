"""The result of this replication."""

from dataclasses import dataclass

import pandas as pd

from abcfit.reports.repeating import EXACT
from abcfit.reports.result import ReportedResult


@dataclass(frozen=True, eq=False, repr=False)
class Zhu2024Result(ReportedResult):
    """`effects` is the paper's Table 2, computed. See docs/reference/replications.md."""

    kind = "zhu2024"
    page = "abcfit.replications.zhu2024.report.page:zhu2024_outline"
    run_keys = (*ReportedResult.run_keys, "parameters", "appendix_a")

    effects: pd.DataFrame
    measures: pd.DataFrame
    reruns: pd.DataFrame
    curves: pd.DataFrame

    def methods(self) -> list[str]:
        return [
            "We simulated the Autocorrelated Bayesian Sampler and its variants, and tested each "
            "for the effects that the original paper reports (Zhu et al., 2024)."
        ]

    def command(self) -> tuple[list[str], list[str]]:
        return ["replicate", self.kind], [EXACT]
