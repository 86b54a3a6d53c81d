"""People who are so unlike the rest that a normal population would be dragged towards them."""

import numpy as np
from scipy import special

from abcfit.messages import option

from .hierarchy import FEWEST_PEOPLE, Hierarchy
from .population import GroupDraws, settled
from .sites import Sites, times

# The chance that anyone in a normal population is set aside.
_FALSE_ALARM = 0.002
# Past this share, they are no outliers but a part of the population.
MOST_SET_ASIDE = 0.15
_SUSPECT = 2.0


def reason(how: str) -> str:
    return (
        f"{how}, so they are left out of the group, which they would drag. Check their data, or "
        f"fit them alone with {option('participant')}."
    )


def find_outliers(
    hierarchy: Hierarchy, sites: Sites, known: dict[int, str], rng: np.random.Generator
) -> tuple[dict[int, str], GroupDraws]:
    """Them, by index, and rough draws for the rest. Suspects are judged by a fit without them."""
    aside, everyone = dict(known), np.arange(len(hierarchy))
    most = min(max(MOST_SET_ASIDE * len(hierarchy), 1), len(hierarchy) - FEWEST_PEOPLE) // 1
    tested = hierarchy.is_main & hierarchy.personal

    def fitted(left_out: dict[int, str]) -> GroupDraws:
        kept = sites[np.delete(everyone, list(left_out))]
        return GroupDraws.from_sweeps(settled(hierarchy.without(left_out), kept, 4, rng), 50)

    draws = fitted(aside)
    if not hierarchy.pools or not tested.any() or len(aside) >= most:
        return aside, draws
    sizes = np.abs(_scores(hierarchy, sites, draws).mean(axis=0))[:, tested].max(axis=1)
    order = [int(n) for n in np.argsort(-sizes) if sizes[n] > _SUSPECT and n not in aside]
    suspects, limit = order[: int(most) - len(aside)], _FALSE_ALARM / len(hierarchy) / tested.sum()
    # Together at first, since two outliers hide each other. Whoever is cleared then rejoins.
    while suspects:
        others = fitted(aside | dict.fromkeys(suspects, ""))
        scores = _scores(hierarchy, sites, others)[:, suspects]
        chances = np.where(tested, 2 * special.ndtr(-np.abs(scores)).mean(axis=0), 1)
        if (unlike := chances.min(axis=1) < limit).all():
            for place, (person, worst) in enumerate(zip(suspects, chances.argmin(1), strict=True)):
                name, score = hierarchy.free[worst].name, np.median(scores[:, place, worst])
                side = "above" if score > 0 else "below"
                aside[person] = reason(f"Their {name} is {abs(score):.0f} SDs {side} the others'")
            return aside, others
        suspects = [person for person, is_unlike in zip(suspects, unlike, strict=True) if is_unlike]
    return aside, draws


def _scores(hierarchy: Hierarchy, sites: Sites, draws: GroupDraws) -> np.ndarray:
    """How far each person's data pull them from the population, in SDs of such a pull."""
    draws, own = draws.thinned(1, 100), np.flatnonzero(hierarchy.personal)
    slopes = sites.shift - times(
        sites.precision, times(hierarchy.loadings, draws.effects[0, :, None])
    )
    prior = draws.covariance[0, :, None]
    posterior = np.linalg.inv(np.linalg.inv(prior) + sites.precision[:, own[:, None], own])
    variances = np.diagonal(prior - posterior, axis1=2, axis2=3)
    scores = np.zeros_like(slopes)
    scores[..., own] = times(posterior, slopes[..., own]) / np.sqrt(variances.clip(1e-12))
    return scores
