"""Generated task designs, for simulating without a data file."""

import numpy as np
import pandas as pd

from .errors import DataError


def choice_design(trials: int, rng: np.random.Generator) -> pd.DataFrame:
    """A two-choice task whose `stimulus` is -1 or +1 at random."""
    require_trials(trials)
    return pd.DataFrame({"stimulus": rng.choice([-1, 1], size=trials)})


def ring_design(
    trials: int, sessions: int, hazard: float, rng: np.random.Generator
) -> pd.DataFrame:
    """Sessions of `trials` rings, each with an `outcome` of 1 at a hidden `probability`.

    The probability is drawn from U(0, 1) at the start of a session, and again with chance `hazard`
    after each ring.
    """
    require_trials(trials)
    if sessions < 1:
        raise DataError(f"A design cannot have {sessions} sessions. Give 1 or more.")
    if not 0 <= hazard <= 1:
        raise DataError(f"A hazard of {hazard} is no probability. Give one from 0 to 1.")
    redrawn = rng.random(sessions * trials) < hazard
    redrawn[::trials] = True
    probability = rng.random(redrawn.sum())[redrawn.cumsum() - 1]
    return pd.DataFrame(
        {
            "session": np.repeat(np.arange(1, sessions + 1), trials),
            "probability": probability,
            "outcome": rng.binomial(1, probability),
        }
    )


def repeated_design(trials: int) -> pd.DataFrame:
    """One magnitude, estimated again and again: the 24 dots of Zhu et al.'s running example."""
    require_trials(trials)
    return pd.DataFrame({"stimulus": np.full(trials, 24)})


def production_design(trials: int, rng: np.random.Generator) -> pd.DataFrame:
    """True values from 28 to 52, each with a requested `level` from 50% to 100%."""
    require_trials(trials)
    levels = rng.permutation(np.resize([0.5, 0.6, 0.7, 0.8, 0.9, 1.0], trials))
    return pd.DataFrame({"stimulus": rng.integers(28, 53, trials), "level": levels})


def evaluation_design(trials: int, rng: np.random.Generator) -> pd.DataFrame:
    """True values from 28 to 52, each with an interval whose place says little about it."""
    require_trials(trials)
    stimulus = rng.integers(28, 53, trials)
    middle, reach = stimulus + rng.uniform(-16, 16, trials), rng.uniform(2, 10, trials)
    bounds = {"lower": (middle - reach).round(1), "upper": (middle + reach).round(1)}
    return pd.DataFrame({"stimulus": stimulus, **bounds})


def require_trials(trials: int) -> None:
    if trials < 1:
        raise DataError(f"A design cannot have {trials} trials. Give --trials 1 or more.")
