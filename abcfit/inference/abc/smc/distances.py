"""How far a simulation is from the data. A distance is fitted afresh before each generation."""

import numpy as np

from abcfit.inference.abc.regression import Regression, error_whitening

from .features import Features


class AdaptiveDistance:
    """The plain distance: absolute differences, each over its spread in recent simulations."""

    def __init__(
        self,
        features: Features,
        latent: np.ndarray,
        simulated: np.ndarray,
        rng: np.random.Generator,
    ) -> None:
        self.features = features

    def deviations(self, simulated: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        """Signed differences from the data, a row for each simulation."""
        return self.features(simulated, rng) - self.features.observed

    def norm(self, deviations: np.ndarray) -> np.ndarray:
        return np.abs(deviations).mean(axis=1)


class LearnedDistance:
    """The distance between predicted parameters, in units of the prediction's error."""

    def __init__(
        self,
        features: Features,
        latent: np.ndarray,
        simulated: np.ndarray,
        rng: np.random.Generator,
    ) -> None:
        self.features, inputs = features, features(simulated, rng)
        self._regression = Regression(inputs, latent, rng)
        self._whitening = error_whitening(latent - self._regression(inputs))
        self._target = self._regression(features.observed[None])

    def deviations(self, simulated: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        return (self._regression(self.features(simulated, rng)) - self._target) @ self._whitening

    def norm(self, deviations: np.ndarray) -> np.ndarray:
        return np.linalg.norm(deviations, axis=1)


Distance = AdaptiveDistance | LearnedDistance
