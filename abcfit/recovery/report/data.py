"""What the report on recovery reads from a result, and the terms that both use."""

from typing import Any, Protocol

import pandas as pd

LEVELS = (50, 90, 95)
FEWEST_DATASETS = 20
HIGH, LOW = 0.8, 0.5
"""Correlations, and shares of correct choices, that a confidence limit must pass."""

GOOD, ROUGH, WEAK, NOT_RECOVERED = "recovered", "roughly recovered", "weak", "not recovered"
BIASED, OVERCONFIDENT, UNCLEAR, NOT_VARIED = "biased", "overconfident", "unclear", "not varied"
FAULTS = (BIASED, OVERCONFIDENT)


class RecoveryData(Protocol):
    @property
    def run(self) -> dict[str, Any]: ...
    @property
    def recovery(self) -> pd.DataFrame: ...
    @property
    def estimates(self) -> pd.DataFrame: ...
    @property
    def datasets(self) -> pd.DataFrame: ...
    @property
    def trade_offs(self) -> pd.DataFrame: ...
    @property
    def trials_needed(self) -> pd.DataFrame: ...
    @property
    def confusion(self) -> pd.DataFrame: ...


def labels(result: RecoveryData) -> list[str]:
    return list(result.datasets["model"].unique())


def sizes(result: RecoveryData) -> list[int]:
    return sorted(result.datasets["trials"].unique().tolist())


def longest(result: RecoveryData, table: pd.DataFrame, model: str | None = None) -> pd.DataFrame:
    """The rows for the most trials, of one model or of all."""
    rows = table[table["trials"] == sizes(result)[-1]]
    return rows if model is None else rows[rows["model"] == model]


def ranks_are_a_test(result: RecoveryData) -> bool:
    return bool(result.recovery["rank_p"].notna().any())
