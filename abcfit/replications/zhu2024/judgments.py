"""The seven effects in probability judgments."""

from collections.abc import Mapping
from itertools import product
from typing import Any

import numpy as np
import pandas as pd

from abcfit.summaries.coherence import fallacy_rate, identities, subadditivity
from abcfit.summaries.mean_variance import item_moments

from .setting import Lab, average, once, pooled
from .verdicts import LITTLE, ONE_POINT, RATIO, Measure

PROBABILITIES = np.linspace(0, 1, 11)
PARTS = np.arange(2, 9)
_UNCERTAIN = slice(1, -1)
_JUDGES = 256


def judge(lab: Lab, queries: Mapping[str, float], **changes: Any) -> np.ndarray:
    """Judgments as (experiments, participants, queries), given each query's true probability."""
    design = pd.DataFrame({"query": list(queries), "stimulus": list(queries.values())})
    return lab.run(lab.model("judgment", **changes), design, _JUDGES)["estimate"]


def across_the_scale(lab: Lab, **changes: Any) -> np.ndarray:
    return judge(lab, {f"event {n}": p for n, p in enumerate(PROBABILITIES)}, **changes)


@once
def _plain(lab: Lab) -> np.ndarray:
    return across_the_scale(lab)


def moments(judgments: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The mean and variance of each query, as (experiments, queries)."""
    _, participants, queries = judgments.shape
    return item_moments(pooled(judgments), np.tile(np.arange(queries), participants))


@once
def excess_of_parts(lab: Lab) -> np.ndarray:
    """As (experiments, `PARTS`), when an event of probability 0.5 is divided equally."""
    parts = {f"part {n} of {count}": 0.5 / count for count in PARTS for n in range(count)}
    means = judge(lab, parts | {"whole": 0.5}).mean(axis=1, dtype=float)
    *divisions, whole = np.split(means, PARTS.cumsum(), axis=1)
    return np.column_stack([subadditivity(division, whole[:, 0]) for division in divisions])


def conservatism(lab: Lab) -> list[Measure]:
    slope = np.polyfit(PROBABILITIES, moments(_plain(lab))[0].T, 1)[0]
    sums = []
    for a, b in product((0.2, 0.7), (0.4, 0.9)):
        truth = {"A": a, "B": b, "AandB": a * b, "AandnotB": a * (1 - b), "AorB": a + b - a * b}
        means = judge(lab, truth).mean(axis=1, dtype=float)
        sums.append(identities(dict(zip(truth, means.T, strict=True))))
    z1, z5 = (np.mean([one[name] for one in sums], axis=0) for name in ("Z1", "Z5"))
    return [
        Measure("slope of judgments on probabilities", slope, below=1 - RATIO),
        Measure("identity Z1, which people obey", z1, -LITTLE, LITTLE),
        Measure("identity Z5, which people violate", z5, ONE_POINT),
    ]


def mean_variance(lab: Lab) -> list[Measure]:
    means, variances = moments(_plain(lab))
    sd = np.sqrt(variances)
    hump = sd[:, len(PROBABILITIES) // 2] - sd[:, [1, -2]].mean(axis=1)
    steadiest = np.take_along_axis(means, variances.argmin(axis=1)[:, None], axis=1)[:, 0]
    margin = np.minimum(steadiest, 1 - steadiest)
    return [
        Measure("SD at a probability of 0.5, less that at 0.1 and 0.9", hump, ONE_POINT),
        Measure("distance from the scale's end at which variance vanishes", margin, ONE_POINT),
    ]


def explicit_subadditivity(lab: Lab) -> list[Measure]:
    excess = excess_of_parts(lab)
    growth = np.polyfit(PARTS, excess.T, 1)[0]
    return [
        Measure("sum of the parts less the whole", excess.mean(axis=1), ONE_POINT),
        Measure("its growth with each further part", growth, ONE_POINT),
    ]


def conjunction_fallacy(lab: Lab) -> list[Measure]:
    # The paper predicts rates above chance only where both events are unlikely.
    judgments = judge(lab, {"AandB": 0.05, "A": 0.1, "B": 0.5})
    rate = fallacy_rate(judgments[..., 0], judgments[..., 1])
    return [Measure("fallacy rate, for probabilities of 0.05 and 0.1", rate, 0.5 + ONE_POINT)]


def _reworded(lab: Lab, **wording: Any) -> np.ndarray:
    return average((across_the_scale(lab, **wording) - _plain(lab))[..., _UNCERTAIN])


def typical_unpacking(lab: Lab) -> list[Measure]:
    return [Measure("unpacked less packed", _reworded(lab, unpacking="typical"), ONE_POINT)]


def atypical_unpacking(lab: Lab) -> list[Measure]:
    return [Measure("unpacked less packed", _reworded(lab, unpacking="atypical"), below=-ONE_POINT)]


def partition_dependence(lab: Lab) -> list[Measure]:
    shift = _reworded(lab, alternatives=7)
    return [Measure("judged among 7 alternatives, less among 2", shift, below=-ONE_POINT)]
