"""Generated task designs, for simulating without a data file."""

import numpy as np
import pandas as pd

from abcfit.messages import option

from .errors import DataError

_MOST_GENERATED_PAIRS = 10
_GENERATED_REPEATS = 3


def choice_design(trials: int, rng: np.random.Generator) -> pd.DataFrame:
    """A two-choice task whose `stimulus` is -1 or +1 at random."""
    _require_trials(trials)
    return pd.DataFrame({"stimulus": rng.choice([-1, 1], size=trials)})


def ring_design(
    trials: int, sessions: int, hazard: float, rng: np.random.Generator
) -> pd.DataFrame:
    """Sessions of `trials` rings, each with an `outcome` of 1 at a hidden `probability`.

    The probability is drawn from U(0, 1) at the start of a session, and again with chance `hazard`
    after each ring.
    """
    _require_trials(trials)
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
    _require_trials(trials)
    return pd.DataFrame({"stimulus": np.full(trials, 24)})


def production_design(trials: int, rng: np.random.Generator) -> pd.DataFrame:
    """True values from 28 to 52, each with a requested `level` from 50% to 100%."""
    _require_trials(trials)
    levels = rng.permutation(np.resize([0.5, 0.6, 0.7, 0.8, 0.9, 1.0], trials))
    return pd.DataFrame({"stimulus": rng.integers(28, 53, trials), "level": levels})


def evaluation_design(trials: int, rng: np.random.Generator) -> pd.DataFrame:
    """True values from 28 to 52, each with an interval whose place says little about it."""
    _require_trials(trials)
    stimulus = rng.integers(28, 53, trials)
    middle, reach = stimulus + rng.uniform(-16, 16, trials), rng.uniform(2, 10, trials)
    bounds = {"lower": (middle - reach).round(1), "upper": (middle + reach).round(1)}
    return pd.DataFrame({"stimulus": stimulus, **bounds})


def anchor_design(trials: int, boundary: float | None, rng: np.random.Generator) -> pd.DataFrame:
    """Stimuli of 21 to 30 or 71 to 80, against 25.5 or 75.5, as in Spicer et al. (2022).

    With one `boundary`, stimuli lie as near to it or as far from it, on both sides.
    """
    _require_trials(trials)
    jitter = rng.integers(10, size=trials) - 4.5
    if boundary is not None:
        return pd.DataFrame({"stimulus": boundary + jitter + rng.choice([-50, 0, 0, 50], trials)})
    centre, anchor = rng.choice([25.5, 75.5], (2, trials))
    return pd.DataFrame({"stimulus": centre + jitter, "boundary": anchor})


def judgment_design(trials: int, rng: np.random.Generator) -> pd.DataFrame:
    """Shuffled blocks of the 20 queries about each pair of events, as in Zhu et al. (2020)."""
    _require_trials(trials)
    forms = [f"{sign}{name}" for name in ("A{0}", "B{0}") for sign in ("", "not")]
    for a in forms[:2]:
        for b in forms[2:4]:
            forms += [f"{a}and{b}", f"{a}or{b}", f"{a}g{b}", f"{b}g{a}"]
    pairs = int(np.clip(trials // (_GENERATED_REPEATS * len(forms)), 1, _MOST_GENERATED_PAIRS))
    block = [form.format(pair) for pair in range(1, pairs + 1) for form in forms]
    blocks = np.tile(block, (-(-trials // len(block)), 1))
    return pd.DataFrame({"query": rng.permuted(blocks, axis=1).ravel()[:trials]})


def _require_trials(trials: int) -> None:
    if trials < 1:
        raise DataError(f"A design cannot have {trials} trials. Use {option('trials', 1)} or more.")
