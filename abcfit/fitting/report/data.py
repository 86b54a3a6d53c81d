"""What reports need from a fit."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, Protocol, Self

import numpy as np
import pandas as pd

from abcfit.core.errors import UsageError

Names = str | Sequence[str] | None


class FitData(Protocol):
    @property
    def run(self) -> dict[str, Any]: ...
    @property
    def estimates(self) -> pd.DataFrame: ...
    @property
    def checks(self) -> pd.DataFrame: ...
    @property
    def draws(self) -> pd.DataFrame: ...
    @property
    def priors(self) -> pd.DataFrame: ...


@dataclass(frozen=True)
class ParticipantFit:
    """One participant's entry in the run's `fits`, and their rows of each table."""

    record: dict[str, Any]
    simulated: bool
    estimates: pd.DataFrame
    checks: pd.DataFrame
    draws: pd.DataFrame
    priors: pd.DataFrame
    model: str = ""
    """Its label, where several are compared."""

    @classmethod
    def of(cls, fit: FitData, participant: str) -> Self:
        record = next(entry for entry in fit.run["fits"] if entry["participant"] == participant)
        tables = (fit.estimates, fit.checks, fit.draws, fit.priors)
        rows = (table[table["participant"] == participant] for table in tables)
        return cls(record, fit.run["simulated"], *rows)

    def only(self, parameters: Names) -> Self:
        """With the estimates of these parameters, in this order."""
        names = chosen(list(self.estimates["parameter"]), parameters)
        estimates = self.estimates.set_index("parameter").loc[names].reset_index()
        return replace(self, estimates=estimates)

    @property
    def is_bootstrap(self) -> bool:
        """The draws are replicates of a point estimate, which no prior enters."""
        return self.priors.empty

    @property
    def weights(self) -> np.ndarray:
        return self.draws["weight"].to_numpy()


def chosen(names: Sequence[str], wanted: Names) -> list[str]:
    """`threshold` also stands for each of its levels, such as `threshold[speed]`."""
    found = []
    for name in names if wanted is None else [wanted] if isinstance(wanted, str) else wanted:
        if not (meant := [one for one in names if name in (one, one.partition("[")[0])]):
            raise UsageError(f"There is no {name!r} to draw. There are {', '.join(names)}.")
        found += meant
    if not found:
        raise UsageError("There is nothing to draw in that plot.")
    return list(dict.fromkeys(found))


def participant_fits(fit: FitData) -> list[ParticipantFit]:
    return [ParticipantFit.of(fit, record["participant"]) for record in fit.run["fits"]]
