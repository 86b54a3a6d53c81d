"""From the stimulus to the signal that drives a decision: terms that all two-choice models share.

Perception is not proportional to the stimulus, it adapts to the last one, and people lean towards
or away from their last response. At their defaults the signal is the stimulus itself.
"""

from collections.abc import Callable, Sequence

import numpy as np

from abcfit.simulators.jit import kernel

# A wide prior draws exponents that would overflow. Far below this, every answer is already correct.
_MOST_LOG_GAIN = 14.0


def middle_strength(stimulus: np.ndarray) -> float:
    """The median of the distinct strengths, which is alike for everyone who saw the same set."""
    strengths = np.unique(np.abs(stimulus[stimulus != 0]))
    return float(np.median(strengths)) if len(strengths) else 1.0


def perceived(
    stimulus: np.ndarray,
    before: np.ndarray,
    middle: float,
    exponent: np.ndarray,
    adaptation: np.ndarray,
) -> np.ndarray:
    """The signal, given the stimulus `before` this one. The arrays broadcast."""
    signal = _power(stimulus, middle, exponent)
    return signal - adaptation * _power(before, middle, exponent) if adaptation.any() else signal


def _power(stimulus: np.ndarray, middle: float, exponent: np.ndarray) -> np.ndarray:
    """It leaves the middle strength as it is, so the exponent hardly trades off against a gain."""
    if np.all(exponent == 1):
        return stimulus
    log_ratio = np.log(np.where(stimulus == 0, 1, np.abs(stimulus) / middle))
    gain = np.minimum((exponent - 1) * log_ratio.astype(exponent.dtype), _MOST_LOG_GAIN)
    return stimulus.astype(exponent.dtype) * np.exp(gain)


def in_sequence(
    after: Callable[[int], dict[str, np.ndarray]], answers: Sequence[int], unanswered: float
) -> dict[str, np.ndarray]:
    """Responses that depend on the last one, from a simulator of independent trials.

    `after` simulates every trial as if it followed one of the possible `answers`. Each trial is
    then taken from the version that its predecessor calls for. No response counts as `unanswered`.
    """
    versions = [after(answer) for answer in answers]
    stacked = {role: np.stack([one[role] for one in versions]) for role in versions[0]}
    places = _follow(stacked["response"], float(unanswered))
    return {role: values.take(places) for role, values in stacked.items()}


@kernel
def _follow(responses: np.ndarray, unanswered: float) -> np.ndarray:
    """Each trial's place in the flattened versions, whose answers run evenly from -1 to 1."""
    versions, rows, trials = responses.shape
    places = np.empty((rows, trials), np.int64)
    after_none = int((unanswered + 1) * (versions - 1) / 2)
    for row in range(rows):
        version = 0
        for t in range(trials):
            places[row, t] = (version * rows + row) * trials + t
            answer = responses[version, row, t]
            version = (answer > 0) * (versions - 1) + np.isnan(answer) * after_none
    return places
