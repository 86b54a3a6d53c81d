"""The four effects in accuracy and response times, and the five in confidence."""

import numpy as np
import pandas as pd

from abcfit.summaries.choices import qq_line
from abcfit.summaries.metacognition import confidence_resolution, meta_d_ratio
from abcfit.summaries.summary import Responses

from .setting import PARTICIPANTS, TRIALS, Lab, average, once, pooled
from .verdicts import ONE_POINT, RATIO, RT_SHARE, Measure

DISTANCES = (0.2, 0.5, 0.7, 1.0, 2.0)
"""From the target's mean to the boundary, in SDs (Appendix A)."""
HARDEST, EASIEST = DISTANCES[0], DISTANCES[-1]
SIDE = np.resize([-1.0, 1.0], TRIALS)

# More participants where errors are rare, and where d' is small but divides meta-d'.
_LARGER = {("speed", EASIEST): 16, ("accuracy", HARDEST): 4}
_HIGH_SHARE = 0.25


@once
def decisions(lab: Lab, emphasis: str, distance: float) -> Responses:
    """A session at one difficulty, with an emphasis on "speed" or "accuracy"; adds `correct`."""
    given, hurried = lab.parameters, emphasis == "speed"
    if lab.name == "sprt":
        model = lab.model(
            "choice",
            discriminability=given.sprt_discriminability * distance,
            threshold=given.sprt_speed_threshold if hurried else given.sprt_accuracy_threshold,
        )
    else:
        model = lab.model(
            "choice",
            discriminability=2 * distance,
            threshold=given.speed_threshold if hurried else given.accuracy_threshold,
            n_samples=given.speed_n_samples if hurried else given.n_samples,
        )
    participants = PARTICIPANTS * _LARGER.get((emphasis, distance), 1)
    responses = lab.run(model, pd.DataFrame({"stimulus": SIDE}), participants, shuffled=True)
    return {**responses, "correct": responses["response"] == SIDE}


def by_difficulty(lab: Lab, emphasis: str, role: str) -> np.ndarray:
    """Means as (experiments, `DISTANCES`)."""
    return np.column_stack([average(decisions(lab, emphasis, d)[role]) for d in DISTANCES])


def gain_from_care(lab: Lab, role: str) -> np.ndarray:
    """The mean under accuracy instructions less that under speed, over all difficulties."""
    return (by_difficulty(lab, "accuracy", role) - by_difficulty(lab, "speed", role)).mean(axis=1)


def slowing_from_care(lab: Lab) -> Measure:
    share = gain_from_care(lab, "rt") / by_difficulty(lab, "speed", "rt").mean(axis=1)
    return Measure("relative rise in RT, from speed to accuracy", share, RT_SHARE)


def speed_accuracy(lab: Lab) -> list[Measure]:
    gain = Measure("rise in the share correct", gain_from_care(lab, "correct"), ONE_POINT)
    return [slowing_from_care(lab), gain]


def _error_delay(trials: Responses) -> np.ndarray:
    return average(trials["rt"], ~trials["correct"]) / average(trials["rt"], trials["correct"]) - 1


def slow_errors(lab: Lab) -> list[Measure]:
    delay = _error_delay(decisions(lab, "accuracy", HARDEST))
    return [Measure("errors' relative delay: hardest level, accuracy", delay, RT_SHARE)]


def fast_errors(lab: Lab) -> list[Measure]:
    delay = _error_delay(decisions(lab, "speed", EASIEST))
    return [Measure("errors' relative delay: easiest level, speed", delay, below=-RT_SHARE)]


def rt_quantiles(lab: Lab) -> list[Measure]:
    *harder, easiest = (pooled(decisions(lab, "accuracy", d)["rt"]) for d in DISTANCES)
    slopes, linearity = np.stack([qq_line(rt, easiest) for rt in harder], axis=1)
    return [
        Measure("Q-Q slope of the hardest level on the easiest", slopes[0], 1 + RATIO),
        Measure("the lowest R² of the four Q-Q lines", linearity.min(axis=0), 1 - RATIO),
    ]


def _rated(trials: Responses) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Side, response and confidence, as the summaries of metacognition take them."""
    response = pooled(trials["response"])
    return np.resize(SIDE, response.shape[1]), response, pooled(trials["confidence"])


def discriminability(lab: Lab) -> list[Measure]:
    means = by_difficulty(lab, "accuracy", "confidence")
    rise = means[:, -1] - means[:, 0]
    return [Measure("confidence: easiest level less hardest", rise, ONE_POINT)]


def resolution(lab: Lab) -> list[Measure]:
    gap = confidence_resolution(*_rated(decisions(lab, "accuracy", HARDEST)))
    return [Measure("confidence rank: correct less errors, hardest level", gap, ONE_POINT)]


def inefficiency(lab: Lab) -> list[Measure]:
    """meta-d'/d' is 1 at the lowest criterion, so a value below 1 at a high one is a fall."""
    side, response, confidence = _rated(decisions(lab, "accuracy", HARDEST))
    high = np.quantile(confidence, 1 - _HIGH_SHARE, method="lower")
    ratio = np.full(len(response), np.nan)
    if (lower := confidence[confidence < high]).size:
        ratio = meta_d_ratio(side, response, confidence, [lower.max()])[:, 0]
    return [Measure("meta-d′/d′ from the top quartile of confidence", ratio, below=1 - RATIO)]


def within_conditions(lab: Lab) -> list[Measure]:
    trials = decisions(lab, "accuracy", HARDEST)
    slow = trials["rt"] > np.median(trials["rt"], axis=2, keepdims=True)
    gap = average(trials["confidence"], slow) - average(trials["confidence"], ~slow)
    return [Measure("confidence: slower half less faster, hardest level", gap, below=-ONE_POINT)]


def between_conditions(lab: Lab) -> list[Measure]:
    gain = Measure("rise in confidence", gain_from_care(lab, "confidence"), ONE_POINT)
    return [slowing_from_care(lab), gain]
