"""Where a model comes nearest to data that lie outside its reference table.

This is never an estimate. It tells a model that misses from one that its prior holds back.
"""

import numpy as np

from abcfit.inference.abc.adjustment import adjust
from abcfit.inference.simulations import Simulations

from .method import Amortized, ReferenceTable


class _Table(ReferenceTable):
    def nearest(self, observed: np.ndarray, count: int) -> np.ndarray:
        target = self._regression(self._scaling(observed[None])) @ self._whitening
        deviations = self._summaries - target
        near = np.argsort(np.sum(deviations**2, axis=1))[:count]
        return adjust(self._latent[near], deviations[near], self._space)


def nearest_latent(simulations: Simulations, method: Amortized) -> np.ndarray:
    count = simulations.count
    table = simulations.once_for_design(
        ("extrapolation", method.simulations), lambda: _Table(simulations, method.simulations)
    )
    simulations.count = count  # these are the simulations that the fit has counted
    return table.nearest(simulations.problem.observed, method.particles)
