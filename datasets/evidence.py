"""What participants' answers show about how the data were coded."""

from statistics import NormalDist

import pandas as pd

_MAJORITY_ALPHA = 0.05
# Strict, because a false alarm costs a participant, and reversed keys are seldom subtle.
_BELOW_CHANCE_ALPHA = 0.001
_TRACKING_Z = NormalDist().inv_cdf(0.999)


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


def is_below_chance(responses: pd.Series, sides: pd.Series) -> bool:
    """Whether -1/+1 responses oppose the stimulus. Fisher's test is not fooled by a mere bias."""
    from scipy import stats

    counts = [
        [int(((sides == side) & (responses == response)).sum()) for response in (-1, 1)]
        for side in (-1, 1)
    ]
    return bool(stats.fisher_exact(counts, alternative="less").pvalue < _BELOW_CHANCE_ALPHA)


def estimates_track(estimates: pd.Series, outcomes: pd.Series) -> bool:
    """Whether estimates clearly rise with 0/1 outcomes, and forecast them better than 0.5 does.

    Either alone is too weak: slow drifts correlate by chance, and a constant guess can be lucky.
    """
    estimates = estimates.dropna()
    outcomes = outcomes.loc[estimates.index]
    if estimates.nunique() < 2:
        return False
    products = (estimates - estimates.mean()) * (outcomes - outcomes.mean())
    brier_gains = 0.25 - (estimates - outcomes) ** 2
    return all(terms.mean() > _TRACKING_Z * terms.sem() for terms in (products, brier_gains))
