"""What a simulator is told about an experiment: arrays with one entry a trial."""

from dataclasses import dataclass

import numpy as np

UNPACKING = {"atypical": -1, "none": 0, "typical": 1}


@dataclass(frozen=True)
class Design:
    """A parameter has shape (simulations, 1), or (simulations, conditions) if it varies."""

    session_start: np.ndarray
    """True where the participant's state restarts, as on the first trial."""
    condition: np.ndarray
    """Which column of a varying parameter applies."""

    def __len__(self) -> int:
        return len(self.condition)

    def previous(self, values: np.ndarray) -> np.ndarray:
        """The last trial's, and 0 at the start of a session."""
        return np.where(self.session_start, 0, np.roll(values, 1))

    def per_trial(self, parameter: np.ndarray) -> np.ndarray:
        """The parameter in a shape that broadcasts against (simulations, trials)."""
        parameter = parameter.astype(np.float32)
        return parameter if parameter.shape[1] == 1 else parameter.take(self.condition, axis=1)


@dataclass(frozen=True)
class ChoiceDesign(Design):
    stimulus: np.ndarray
    """Signed strength, measured from the decision boundary. It may have a row a simulation."""
    feedback: np.ndarray
    """The answer shown as correct: -1, +1, or 0 for none."""

    @property
    def previous_feedback(self) -> np.ndarray:
        return self.previous(self.feedback)


@dataclass(frozen=True)
class JudgmentDesign(Design):
    compound: np.ndarray
    """True where the query is a conjunction or a disjunction."""
    alternatives: np.ndarray
    """How many outcomes the query's wording suggests: 2 for an event and its complement."""
    unpacking: np.ndarray
    """Which examples of the event the query lists: a value of `UNPACKING`."""
    negations: np.ndarray
    """How many times the query says "not"."""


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
        """The first argument of a kernel that steps through the trials."""
        return self.outcome, self.session_start, self.condition, self.wanted, self.after

    def per_wanted(self, parameter: np.ndarray) -> np.ndarray:
        """The parameter in a shape that broadcasts against (simulations, wanted trials)."""
        return parameter if parameter.shape[1] == 1 else parameter[:, self.condition[self.wanted]]

    def per_condition(self, *parameters: np.ndarray) -> list[np.ndarray]:
        """Each parameter as (simulations, conditions), which is how kernels take them."""
        zeros = np.zeros((max(map(len, parameters)), self.condition.max() + 1))
        return [parameter + zeros for parameter in parameters]
