"""What a forecaster is shown, and which of their forecasts are wanted."""

from dataclasses import dataclass

import numpy as np

from abcfit.simulators.design import Design


@dataclass(frozen=True)
class ForecastDesign(Design):
    outcome: np.ndarray
    """True where the event happened."""
    after: bool
    """A trial's forecast follows its outcome. Otherwise it comes before."""
    wanted: np.ndarray
    """The indices of the trials to forecast, in order. Every trial is learned from."""

    @property
    def session_first(self) -> np.ndarray:
        """For each wanted trial, the index of its session's first trial."""
        starts = np.flatnonzero(self.session_start)
        return starts[np.searchsorted(starts, self.wanted, "right") - 1]

    @property
    def sequence(self) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray, bool]:
        """The first arguments of a kernel that steps through the trials."""
        return self.outcome, self.session_start, self.condition, self.wanted, self.after

    def per_wanted(self, parameter: np.ndarray) -> np.ndarray:
        """The parameter in a shape that broadcasts against (simulations, wanted trials)."""
        return parameter if parameter.shape[1] == 1 else parameter[:, self.condition[self.wanted]]

    def per_condition(self, *parameters: np.ndarray) -> list[np.ndarray]:
        """Each parameter as (simulations, conditions), which is how kernels take them."""
        zeros = np.zeros((max(map(len, parameters)), self.condition.max() + 1))
        return [parameter + zeros for parameter in parameters]
