"""What a likelihood says of a model: information criteria, and scores on held-out data."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Self

import numpy as np
import pandas as pd

from abcfit.messages import counted


@dataclass(frozen=True)
class Score:
    """One model's account of one participant."""

    participant: str
    estimates: dict[str, float]
    criteria: dict[str, float]
    folds: pd.DataFrame
    held_out: np.ndarray
    """Each cluster's log-likelihood, from the fit that did not see it."""
    cluster: str
    edges: dict[str, bool]
    """Parameters whose maximum is on an edge of the search, and whether each is a main one."""
    sides: dict[str, float] = field(default_factory=dict)
    """For each of those, 1 if the edge is the upper one, and otherwise -1."""

    def plain(self) -> dict[str, Any]:
        """In the types of JSON."""
        arrays = {"folds": self.folds.to_dict("list"), "held_out": self.held_out.tolist()}
        return vars(self) | arrays

    @classmethod
    def from_plain(cls, plain: dict[str, Any]) -> Self:
        arrays = {"folds": pd.DataFrame(plain["folds"]), "held_out": np.array(plain["held_out"])}
        return cls(**plain | arrays)


def composite_score(folds: pd.DataFrame) -> np.ndarray:
    """For each fold. Two models' difference is log K = log K1 + log K2 (Khaw et al., Eqs. 2, 3).

    The printed Eq. 2 has its sign reversed and lacks the half that BIC's penalty has.
    """
    penalty = folds["n_parameters"] / 2 * np.log(folds["n_calibration"])
    total = folds["calibration_log_likelihood"] - penalty + folds["validation_log_likelihood"]
    return total.to_numpy()


def information_criteria(log_likelihood: float, parameters: float, trials: int) -> dict[str, float]:
    return {
        "log_likelihood": log_likelihood,
        "n_parameters": parameters,
        "n_scored": trials,
        "aic": 2 * parameters - 2 * log_likelihood,
        "bic": parameters * np.log(trials) - 2 * log_likelihood,
    }


def pooled_criteria(records: Sequence[Mapping[str, float]]) -> dict[str, float]:
    """Of all the data as one sample, so BIC's penalty uses the total number of trials."""
    totals = [
        sum(r[key] for r in records) for key in ("log_likelihood", "n_parameters", "n_scored")
    ]
    return information_criteria(totals[0], round(totals[1], 6), int(totals[2]))


def in_words(record: Mapping[str, Any]) -> str:
    return (
        f"log-likelihood is {record['log_likelihood']:.1f} on "
        f"{counted(record['n_scored'], 'trial')}, with {record['n_parameters']:.4g} parameters; "
        f"AIC {record['aic']:.1f}, BIC {record['bic']:.1f}."
    )
