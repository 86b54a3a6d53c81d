"""Estimates as a table, with a plain note wherever the prior has the last word."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import special

from abcfit.core.findings import CAUTION, GOOD, Finding
from abcfit.core.problem import Free
from abcfit.inference import weighted
from abcfit.messages import option

# A pile: this much of the posterior, in an outer strip that holds this much of the prior.
_PILE, _STRIP = 0.3, 0.03
# A posterior stands clear of an edge if its nearer 95% limit is this far from it, as a share of
# the farther one's distance. A normal posterior's centre is then 4.6 SDs away.
_CLEARANCE = 0.4
_SMALLEST_CONTRACTION = 0.3
_SURE = 0.95


@dataclass(frozen=True)
class Caveat:
    """What a table says beside an estimate, and what follows for the verdict."""

    note: str = ""
    findings: tuple[Finding, ...] = ()


def at_prior_edge(free: Free, side: str) -> Caveat:
    note = f"piles up at the prior's {side} edge, so the true value may lie beyond it"
    template = f"{{subject}} {note}. Widen it with {option('prior')}."
    numbers = {"side": 1 if side == "upper" else -1}
    return Caveat(note, (Finding("prior_edge", CAUTION, template, free.name, numbers),))


def at_possible_limit(side: str) -> Caveat:
    return Caveat(f"at the {side} limit of what is possible")


def uninformed(free: Free, sign: str) -> Caveat:
    finding = Finding("uninformed", CAUTION, "The data say little about {subject}.", free.name)
    findings = () if free.parameter.nuisance else (finding,)
    return Caveat(f"the data say little about it: {sign}", findings)


def posterior_caveats(
    free: Sequence[Free], latent: np.ndarray, weights: np.ndarray
) -> list[Caveat]:
    return [_caveat(one, column, weights) for one, column in zip(free, latent.T, strict=True)]


def estimate_table(
    free: Sequence[Free],
    estimate: np.ndarray,
    lower: np.ndarray,
    upper: np.ndarray,
    caveats: Sequence[Caveat],
) -> pd.DataFrame:
    return pd.DataFrame(
        {
            "parameter": [one.name for one in free],
            "estimate": estimate,
            "lower": lower,
            "upper": upper,
            "unit": [one.parameter.unit for one in free],
            "prior": [one.prior.text for one in free],
            "scale": [one.prior.scale for one in free],
            "note": [caveat.note for caveat in caveats],
        }
    )


def _caveat(free: Free, latent: np.ndarray, weights: np.ndarray) -> Caveat:
    prior, possible = free.prior, free.parameter.range
    values = prior.from_latent(latent)
    if free.parameter.answers:
        return _answer(free, float(weights @ values))
    low, high = prior.quantile(np.array([_STRIP, 1 - _STRIP]))
    # An integer prior's outer value can hold far more than the strip.
    sides = [
        ("lower", values <= low, prior.distribution.cdf(low), prior.support[0], possible.low),
        ("upper", values >= high, prior.distribution.sf(np.nextafter(high, -np.inf)),
         prior.support[1], possible.high),
    ]  # fmt: skip
    for side, inside, expected, limit, possible_limit in sides:
        pile = _PILE + (1 - _PILE) * expected if prior.scale == "integer" else _PILE
        if weights @ inside > pile and _reaches_edge(latent, weights, side):
            # A prior that only approaches a limit, as a lognormal does 0, is never at it.
            reaches = min(abs(limit - low), abs(limit - high)) <= 2 * _STRIP * (high - low)
            if limit == possible_limit and reaches and prior.scale != "log":
                return at_possible_limit(side)
            if prior.scale != "integer" or np.isinf(limit) or weights @ (values == limit) > 0.025:
                return at_prior_edge(free, side)
    rank = special.ndtr(latent)
    mean = weights @ rank
    if 1 - 12 * weights @ (rank - mean) ** 2 < _SMALLEST_CONTRACTION:
        return uninformed(free, "the posterior is close to the prior")
    return Caveat()


def _reaches_edge(latent: np.ndarray, weights: np.ndarray, side: str) -> bool:
    """Under a very wide prior, a posterior can lie in the outer strip yet far from the edge."""
    beyond = special.ndtr(latent if side == "lower" else -latent)
    nearer, farther = weighted.quantiles(beyond, weights, [0.025, 0.975])
    return bool(nearer < _CLEARANCE * farther or farther < 1e-9)


def _answer(free: Free, probability: float) -> Caveat:
    """For a parameter that stands for a yes or a no."""
    assert free.parameter.answers
    no, yes = free.parameter.answers
    answer, chance = (yes, probability) if probability >= 0.5 else (no, 1 - probability)
    shown = "over 99%" if chance > 0.99 else f"{chance:.0%}"
    note = f"the chance is {shown} that {answer}"
    task = free.parameter.name.rpartition(".")[0]  # of a joint fit
    source = f"the data of the task {task}" if task else "the data"
    template = f"Inferred from {source}: {note}.".replace("{", "{{").replace("}", "}}")
    if chance < _SURE:
        template += f" The intervals allow for either case. If you know, use {option('set')}."
    finding = Finding("inferred", GOOD, template, free.name, {"probability": probability})
    return Caveat(note, (finding,))
