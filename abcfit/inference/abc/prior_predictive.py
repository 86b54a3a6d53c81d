"""Simulations from the priors, which know nothing of the data and so serve a whole design."""

from collections.abc import Sequence

import numpy as np

from abcfit.core.errors import FitError
from abcfit.inference.simulations import Simulations

from .classifier import Classifier
from .scaling import Scaling, failed, typical

FOR_CONFUSION = 8192


def usable_prior_rows(simulations: Simulations, size: int) -> tuple[np.ndarray, np.ndarray]:
    """The first rows of the design's table, without the simulations that failed."""
    latent, simulated = simulations.from_prior(0, size)
    good = ~failed(simulated, typical(simulated), simulations.problem.summary.statistics)
    if good.mean() < 0.25:
        raise FitError.from_failed_prior(size - good.sum(), size)
    return latent[good], simulated[good]


def prior_classifier(simulators: Sequence[Simulations], size: int) -> tuple[Scaling, Classifier]:
    def make() -> tuple[Scaling, Classifier]:
        latent, simulated = zip(*(usable_prior_rows(s, size) for s in simulators), strict=True)
        pooled = np.vstack([rows[:FOR_CONFUSION] for rows in simulated])
        scaling = Scaling(pooled, typical(pooled), first.problem.summary.statistics)
        rng = first.design_streams.generator("classifier")
        return scaling, Classifier(list(map(scaling, simulated)), latent, rng)

    first, *others = simulators
    return first.once_for_design((size, *(other.design for other in others)), make)
