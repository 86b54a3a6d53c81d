"""What participants' answers show about how the data were coded."""

from collections.abc import Callable
from statistics import NormalDist

import numpy as np
import pandas as pd

_MAJORITY_ALPHA = 0.05
# Strict, because a false alarm costs a participant, and reversed keys are seldom subtle.
BEYOND_CHANCE = 0.001
# Where most others plainly do the task, reversed keys are likelier than bad luck.
_COHORT_ALPHA = 0.05


def clear_majorities(answers: pd.Series, sides: pd.Series) -> tuple[str, str] | None:
    """The answers that the lower and the upper side draw, if both do so beyond chance."""
    from scipy import stats  # it takes a second, which opening a result need not wait for

    favourites = []
    for side in (-1, 1):
        counts = answers[sides == side].value_counts()
        if counts.empty or stats.binom.sf(counts.iloc[0] - 1, counts.sum(), 0.5) > _MAJORITY_ALPHA:
            return None
        favourites.append(counts.index[0])
    return favourites[0], favourites[1]


def prevails_on_both_sides(answers: pd.Series, sides: pd.Series) -> bool:
    """Whether one answer leads whatever the stimulus, as "correct" does in a column of accuracy."""
    answers = answers.dropna()
    is_commonest = answers == answers.mode()[0]
    shares = is_commonest.groupby(sides[sides != 0]).mean()
    return bool(is_commonest.mean() > 0.5 and len(shares) == 2 and shares.min() >= 0.5)


def reversed_participants(
    trials: pd.DataFrame,
    participant: pd.Series,
    follows: Callable[[pd.DataFrame, int, float], bool],
) -> dict[str, pd.DataFrame]:
    """The trials of those whose answers run against the task, judged with the others' help.

    `follows(trials, direction, alpha)` tests whether answers go with (+1) or against (-1) it.
    """
    people = {str(name): own for name, own in trials.groupby(participant, sort=False)}
    suspects = {name: own for name, own in people.items() if follows(own, -1, _COHORT_ALPHA)}
    if not suspects:
        return {}
    able = sum(follows(own, 1, _COHORT_ALPHA) for own in people.values())
    if able and 2 * (able + len(suspects) - 1) >= len(people) - 1:
        return suspects
    return {name: own for name, own in suspects.items() if follows(own, -1, BEYOND_CHANCE)}


def choices_track(responses: pd.Series, sides: pd.Series, alpha: float) -> bool:
    """Whether -1/+1 responses follow the stimulus. Fisher's test is not fooled by a mere bias."""
    from scipy import stats

    side, response = (one.to_numpy() for one in sides.align(responses, join="inner"))
    counts = [[np.sum((side == a) & (response == b)) for b in (-1, 1)] for a in (-1, 1)]
    return bool(stats.fisher_exact(counts, alternative="greater").pvalue < alpha)


def mirrored(count: int) -> np.ndarray:
    """Signs that give every other trial the lower side, so that a test of sides suits accuracy."""
    return np.resize([1, -1], count)


def estimates_track(
    estimates: pd.Series, outcomes: pd.Series, alpha: float = BEYOND_CHANCE
) -> bool:
    """Whether estimates clearly rise with 0/1 outcomes, and forecast them better than 0.5 does.

    Either alone is too weak: slow drifts correlate by chance, and a constant guess can be lucky.
    """
    estimates = estimates.dropna()
    outcomes = outcomes.loc[estimates.index]
    if estimates.nunique() < 2:
        return False
    products = (estimates - estimates.mean()) * (outcomes - outcomes.mean())
    brier_gains = 0.25 - (estimates - outcomes) ** 2
    z = NormalDist().inv_cdf(1 - alpha)
    return all(terms.mean() > z * terms.sem() for terms in (products, brier_gains))
