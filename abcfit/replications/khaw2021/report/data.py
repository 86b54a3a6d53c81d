"""What this report reads from a result."""

from typing import Protocol

import pandas as pd

from abcfit.cohort.report.data import CohortData


class Khaw2021Data(CohortData, Protocol):
    @property
    def values(self) -> pd.DataFrame: ...
    @property
    def alternatives(self) -> pd.DataFrame: ...
    @property
    def histograms(self) -> pd.DataFrame: ...
    @property
    def medians(self) -> pd.DataFrame: ...
    @property
    def densities(self) -> pd.DataFrame: ...
