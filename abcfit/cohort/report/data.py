"""What the figures of individual differences read from a result."""

from typing import Any, Protocol

import pandas as pd

MEASURES = {
    "rt": "mean RT (s)",
    "adjustment_lag": "adjustment lag (trials)",
    "adjustment_rt": "RT before an adjustment (s)",
}


class CohortData(Protocol):
    @property
    def run(self) -> dict[str, Any]: ...
    @property
    def estimates(self) -> pd.DataFrame: ...
    @property
    def sessions(self) -> pd.DataFrame: ...
    @property
    def behaviour(self) -> pd.DataFrame: ...
    @property
    def variance(self) -> pd.DataFrame: ...
    @property
    def ratios(self) -> pd.DataFrame: ...
    @property
    def groups(self) -> pd.DataFrame: ...


class DifferencesData(CohortData, Protocol):
    @property
    def anova(self) -> pd.DataFrame: ...
    @property
    def halves(self) -> pd.DataFrame: ...
    @property
    def bias(self) -> pd.DataFrame: ...
    @property
    def correlations(self) -> pd.DataFrame: ...
