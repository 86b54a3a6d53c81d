"""The result of a hierarchical fit."""

from dataclasses import dataclass

import pandas as pd

from ..result import FitResult


@dataclass(frozen=True, eq=False, repr=False)
class HierarchicalResult(FitResult):
    """What `fit` returns for a population. It also holds all that a `FitResult` does.

    Attributes
    ----------
    group : pandas.DataFrame
        The population's typical values, SDs, contrasts, slopes and correlations.
    group_draws : pandas.DataFrame
        After the column `chain`, the draws of each row of `group`.
    """

    kind = "hierarchical"
    run_keys = (*FitResult.run_keys, "group")

    group: pd.DataFrame
    group_draws: pd.DataFrame
