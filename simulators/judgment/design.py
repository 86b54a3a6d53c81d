"""What a simulator is told about an experiment on probability judgments."""

from dataclasses import dataclass

import numpy as np

from abcfit.simulators.design import Design

UNPACKING = {"atypical": -1, "none": 0, "typical": 1}


@dataclass(frozen=True)
class JudgmentDesign(Design):
    compound: np.ndarray
    """True where the query is a conjunction or a disjunction."""
    alternatives: np.ndarray
    """How many outcomes the query's wording suggests: 2 for an event and its complement."""
    unpacking: np.ndarray
    """Which examples of the event the query lists: a value of `UNPACKING`."""
