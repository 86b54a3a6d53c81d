"""The result of a recovery study."""

from dataclasses import dataclass

import pandas as pd

from abcfit.reports.outline import Outline
from abcfit.results.outlined import OutlinedResult


@dataclass(frozen=True, eq=False, repr=False)
class RecoveryResult(OutlinedResult):
    """docs/recovery.md lists the tables' columns."""

    kind = "recovery"

    recovery: pd.DataFrame
    estimates: pd.DataFrame
    datasets: pd.DataFrame
    trade_offs: pd.DataFrame
    trials_needed: pd.DataFrame
    confusion: pd.DataFrame

    def outline(self) -> Outline:
        from .report.page import recovery_outline

        return recovery_outline(self)
