"""Each participant's part of a fit's result."""

from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
import pandas as pd

from abcfit.reports.wording import Names, chosen


@dataclass(frozen=True)
class ParticipantFit:
    """One participant's entry in the run's `fits`, and their rows of each table."""

    record: dict[str, Any]
    simulated: bool
    estimates: pd.DataFrame
    checks: pd.DataFrame
    draws: pd.DataFrame
    priors: pd.DataFrame
    pooled: bool = False
    """Whether the prior is a population, of which `priors` holds nothing."""

    def only(self, parameters: Names) -> Self:
        """With the estimates of these parameters, in this order."""
        names = chosen(list(self.estimates["parameter"]), parameters)
        estimates = self.estimates.set_index("parameter").loc[names].reset_index()
        return replace(self, estimates=estimates)

    @property
    def is_bootstrap(self) -> bool:
        """The draws are replicates of a point estimate, which no prior enters."""
        return self.priors.empty and not self.pooled

    @property
    def weights(self) -> np.ndarray:
        return self.draws["weight"].to_numpy()
