"""Integers in latent space, where each whole number owns a stretch of the axis.

Data say nothing about the position inside a stretch. So wherever other parameters trade off
against an integer, as a rate does against a threshold, they must follow the stretch's centre.
"""

from collections.abc import Sequence
from typing import Self

import numpy as np

from abcfit.core.priors import Prior
from abcfit.core.problem import Problem


class LatentSpace:
    def __init__(self, priors: Sequence[Prior]) -> None:
        self.dimensions = len(priors)
        self.integer = np.array([prior.scale == "integer" for prior in priors])
        self.integer_priors = [prior for prior in priors if prior.scale == "integer"]

    @classmethod
    def of(cls, problem: Problem) -> Self:
        return cls([free.prior for free in problem.free])

    def centres(self, latent: np.ndarray) -> np.ndarray:
        """The integer parameters' centres, as (draws, integer parameters)."""
        centres = latent[:, self.integer]
        for column, prior in enumerate(self.integer_priors):
            centres[:, column] = prior.latent_centre(centres[:, column])
        return centres

    def targets(self, latent: np.ndarray) -> np.ndarray:
        """What a regression should predict. A little spread is left, so no error is ever zero."""
        targets = latent.copy()
        targets[:, self.integer] = 0.25 * latent[:, self.integer] + 0.75 * self.centres(latent)
        return targets
