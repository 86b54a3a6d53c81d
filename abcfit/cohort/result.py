"""The result of an analysis of individual differences."""

from dataclasses import dataclass
from typing import Any, Self

import pandas as pd

from abcfit.fitting.methods import fit_methods
from abcfit.reports.repeating import analysis_command, assignments
from abcfit.reports.result import ReportedResult


@dataclass(frozen=True, eq=False, repr=False)
class CohortResult(ReportedResult):
    """The tables from which the figures of any cohort are drawn."""

    estimates: pd.DataFrame
    sessions: pd.DataFrame
    behaviour: pd.DataFrame
    variance: pd.DataFrame
    ratios: pd.DataFrame
    groups: pd.DataFrame

    @classmethod
    def from_format_1(cls, run: dict[str, Any], tables: dict[str, pd.DataFrame]) -> Self:
        from .stability import with_intraclass  # it loads scipy, which a report does not need

        variance = with_intraclass(tables["variance"], tables["sessions"])
        return cls(run, **tables | {"variance": variance})


@dataclass(frozen=True, eq=False, repr=False)
class DifferencesResult(CohortResult):
    """What `differences` returns. docs/reference/results.md lists the keys and columns.

    Attributes
    ----------
    run : dict
        As a fit's, with the `session_failures`.
    estimates, sessions, behaviour : pandas.DataFrame
        Each person's estimates, those of each session alone, and measures of their timing.
    variance, ratios, groups, anova, halves : pandas.DataFrame
        Whether people differ, and keep their values over sessions.
    bias, correlations : pandas.DataFrame
        Tests against unbiased values, and of what goes with each parameter.
    """

    kind = "differences"
    page = "abcfit.cohort.report.page:differences_outline"

    anova: pd.DataFrame
    halves: pd.DataFrame
    bias: pd.DataFrame
    correlations: pd.DataFrame

    def methods(self) -> list[str]:
        tests = []
        if len(self.variance):
            tests.append(
                "Each session was also fitted alone. Differences between people were measured by "
                "the intraclass correlation, ICC(1,1), with its 95% interval, and analyses of "
                "variance tested change over sessions (after Khaw et al., 2021)."
            )
        if len(self.bias):
            tests.append("Signed-rank tests compared the estimates with their unbiased values.")
        if len(self.correlations):
            tests.append("Associations were measured by Pearson's r.")
        if tests:
            tests.append("Tests were two-sided, and corrected within each table (Holm, 1979).")
        return [*fit_methods(self.run, self.estimates), *tests]

    def command(self) -> tuple[list[str], list[str]]:
        words, notes = analysis_command("differences", self.run)
        unbiased = dict(zip(self.bias["parameter"], self.bias["unbiased"], strict=True))
        return [*words, *assignments("unbiased", unbiased)], notes
