"""Anchoring and repulsion, confidence intervals, and dependence between trials."""

import numpy as np
import pandas as pd
from scipy import stats

from abcfit.summaries.anchoring import pull
from abcfit.summaries.intervals import hit_rates
from abcfit.summaries.series import spectral_slope

from .choices import HARDEST, decisions
from .setting import PARTICIPANTS, TRIALS, Lab, once, pooled
from .verdicts import LITTLE, SMALL, Measure

DOTS = np.tile(np.arange(21.0, 31.0), 20)
NEAR, FAR = 25.5, 75.5
LEVELS = np.array([0.5, 0.6, 0.7, 0.8, 0.9, 0.99])

_TRUTH = 24.0
_REPEATS = 40
_STRONG = 0.1
_ONE_OVER_F = (-1.5, -0.5)


@once
def anchored(lab: Lab) -> dict[float, np.ndarray]:
    """By boundary: estimates of `DOTS`, each after a decision. The two boundaries are mixed."""
    boundary = np.repeat([NEAR, FAR], len(DOTS))
    design = pd.DataFrame({"stimulus": np.tile(DOTS, 2), "boundary": boundary})
    estimates = lab.run(lab.model("anchor"), design, shuffled=True)["estimate"]
    return {value: estimates[..., boundary == value] for value in (NEAR, FAR)}


def _pull(lab: Lab, boundary: float) -> np.ndarray:
    dots = np.tile(DOTS, PARTICIPANTS)
    distance = pull(pooled(anchored(lab)[boundary]), dots, np.full(len(dots), boundary))
    return distance / lab.parameters.target_sd


def anchoring(lab: Lab) -> list[Measure]:
    return [Measure("pull toward a far boundary, in target SDs", _pull(lab, FAR), SMALL)]


def repulsion(lab: Lab) -> list[Measure]:
    return [Measure("pull toward a near boundary, in target SDs", _pull(lab, NEAR), below=-SMALL)]


@once
def produced_coverage(lab: Lab) -> np.ndarray:
    """How often the intervals hold the truth, as (experiments, `LEVELS`)."""
    design = pd.DataFrame({"stimulus": _TRUTH, "level": np.tile(LEVELS, _REPEATS)})
    bounds = lab.run(lab.model("production"), design)
    level = np.tile(design["level"], PARTICIPANTS)
    truth = np.full(len(level), _TRUTH)
    return hit_rates(pooled(bounds["lower"]), pooled(bounds["upper"]), truth, level)


@once
def judged_coverage(lab: Lab) -> np.ndarray:
    """Mean judgments of the intervals that hold `LEVELS` of the belief, likewise."""
    lower, upper = stats.norm.interval(np.tile(LEVELS, _REPEATS), _TRUTH, lab.parameters.target_sd)
    design = pd.DataFrame({"stimulus": _TRUTH, "lower": lower, "upper": upper})
    # The stimulus here is the belief's centre, so that each interval's coverage is known.
    judged = lab.run(lab.model("evaluation", error_ratio=0), design)["estimate"]
    return judged.reshape(len(judged), -1, len(LEVELS)).mean(axis=1, dtype=float)


def production(lab: Lab) -> list[Measure]:
    excess = (LEVELS - produced_coverage(lab)).mean(axis=1)
    return [Measure("requested level less the hit rate", excess, _STRONG)]


def evaluation(lab: Lab) -> list[Measure]:
    excess = (judged_coverage(lab) - LEVELS).mean(axis=1)
    return [Measure("mean judgment less the true coverage", excess, -LITTLE, LITTLE)]


@once
def series(lab: Lab, role: str) -> np.ndarray:
    """Estimates of one stimulus, or log RTs of the hardest choices, in the order of trials."""
    if role == "estimate":
        design = pd.DataFrame({"stimulus": np.full(TRIALS, _TRUTH)})
        model = lab.model("estimate", proposal_sd=lab.parameters.series_step)
        return lab.run(model, design)["estimate"]
    trials = decisions(lab, "accuracy", HARDEST)
    return np.log(np.take_along_axis(trials["rt"], trials["order"], axis=2))


def _slope(lab: Lab, role: str) -> np.ndarray:
    return np.array([spectral_slope(experiment).mean() for experiment in series(lab, role)])


def estimate_spectrum(lab: Lab) -> list[Measure]:
    return [Measure("spectral slope of estimates", _slope(lab, "estimate"), *_ONE_OVER_F)]


def rt_spectrum(lab: Lab) -> list[Measure]:
    slope = _slope(lab, "rt")
    measures = [Measure("spectral slope of log RT", slope, below=-SMALL)]
    if lab.does("estimate"):
        flatter = slope - _slope(lab, "estimate")
        measures.append(Measure("slope of log RT less that of estimates", flatter, SMALL))
    return measures
