"""What a held-out score predicts of a timed decision: the answer, its time, and confidence."""

import numpy as np

from abcfit.core.outcomes import Outcome, Split, previous, recent_mean
from abcfit.core.trials import Trials
from abcfit.summaries.summary import Responses

_TIMEOUT = 0
"""Or a withheld response. No alternative has this code."""
_PACE_TRIALS, _RATINGS, _DEADLINES = 5, 5, 4


def decision_outcomes(
    trials: Trials, responses: Responses, stimulus: Split, correct: np.ndarray
) -> list[Outcome]:
    """`correct` is each trial's right answer, in the code of the responses."""
    response, log_rt, start = responses["response"], np.log(responses["rt"]), trials.session_start
    alternatives = len(trials.settings.get("boundaries", [0])) + 1
    design = [stimulus, (correct, alternatives), (1 / trials.settings["deadline"], _DEADLINES)]
    side = response, alternatives
    slowness = log_rt - _usual_log_rt(trials)
    history = [
        (np.abs(np.sign(previous(response, start) - correct.astype(np.float32))), 2),
        (previous(trials.design["feedback"], start) == correct, 2),
        (recent_mean(slowness, start, _PACE_TRIALS), 3),
    ]
    # With no timeout on record, any that there were may have been deleted.
    answer = np.nan_to_num(response, nan=_TIMEOUT) if trials.timed_out.any() else response
    outcomes = [
        Outcome(np.where(trials.scored, answer, np.nan), design, history=history),
        Outcome(log_rt, design, [side], history),
    ]
    if "confidence" in responses:
        ratings = _as_ratings(responses["confidence"], trials.responses["confidence"])
        outcomes.append(Outcome(ratings, design, [side, (slowness, 3)], bins=_RATINGS))
    return outcomes


def _usual_log_rt(trials: Trials) -> np.ndarray:
    """The participant's mean in each trial's condition."""
    log_rt = np.log(trials.responses["rt"])
    counts = np.bincount(trials.condition, ~np.isnan(log_rt)).clip(1)
    means = np.bincount(trials.condition, np.nan_to_num(log_rt)) / counts
    return means[trials.condition].astype(np.float32)


def _as_ratings(confidence: np.ndarray, observed: np.ndarray) -> np.ndarray:
    """Each data set's confidence, mapped in order onto the ranks of the participant's ratings."""
    rated = np.flatnonzero(~np.isnan(observed))
    scale = np.sort(observed[rated].astype(np.float32))
    ranks = (np.searchsorted(scale, scale) + np.searchsorted(scale, scale, "right")) / 2
    # Left in order, ties would rank by trial number. A model does not say how they fall.
    rated = np.random.default_rng(0).permutation(rated)
    own = confidence[:, rated]
    count = np.count_nonzero(~np.isnan(own), axis=1, keepdims=True).clip(1)
    place = (np.argsort(np.argsort(own, axis=1), axis=1) + 0.5) * (len(scale) / count)
    ratings = np.full(confidence.shape, np.nan, np.float32)
    ratings[:, rated] = np.where(np.isnan(own), np.nan, ranks.take(place.astype(int), mode="clip"))
    return ratings
