"""When forecasters adjust: the more likely, the further their forecast is from their estimate."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from abcfit.core.trials import Trials
from abcfit.summaries.forecast.estimates import successive

from .design import answered


@dataclass(frozen=True)
class Chances:
    """The trials on which a participant could either adjust or hold."""

    trials: Trials
    """With just these scored."""
    standing: np.ndarray
    """The estimate before each."""
    adjusted: np.ndarray
    """The places of the adjustments among them."""
    scored: np.ndarray
    """The places of the trials that the fit scores."""
    starts: np.ndarray
    """Where each scored trial's share begins: the holds before it, and a session's last ones."""

    @classmethod
    def of(cls, trials: Trials) -> Self:
        estimate = trials.responses["estimate"].astype(float)
        rows, previous = successive(answered(trials), trials.session_start)
        scored = np.flatnonzero(trials.scored[rows])
        session = np.cumsum(trials.session_start)[rows]
        starts = np.maximum(scored[:-1] + 1, np.searchsorted(session, session[scored[1:]]))
        return cls(
            replace(trials, scored=np.isin(np.arange(len(trials)), rows)),
            estimate[previous],
            np.flatnonzero(estimate[rows] != estimate[previous]),
            scored,
            np.r_[0, starts],
        )

    def log_ratio(
        self, log_odds: np.ndarray, hold: np.ndarray, responsiveness: np.ndarray
    ) -> np.ndarray:
        """How much likelier their timing is than by chance, in nats, as (rows, scored trials).

        A likelihood that leaves the timing out is that of someone who holds at random, at their own
        rate. Measured from there, one with this term can be compared with it.
        """
        rate = 1 - len(self.adjusted) / len(self.standing)
        with np.errstate(over="ignore", divide="ignore", invalid="ignore"):
            gap = np.exp(-log_odds)
            gap += 1
            gap = np.abs(np.reciprocal(gap, out=gap) - self.standing, out=gap)
            held = np.log(hold) - responsiveness * gap
            moved = np.log(-np.expm1(held[:, self.adjusted]) / (1 - rate))
            held -= np.log(rate or 1)
            held[:, self.adjusted] = moved
        applies = hold.any(axis=1, keepdims=True) & responsiveness.any(axis=1, keepdims=True)
        return np.where(applies, np.add.reduceat(held, self.starts, axis=1), 0)
