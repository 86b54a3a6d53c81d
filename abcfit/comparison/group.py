"""The group's verdict, by random effects: people may differ in which model describes them.

Frequencies follow Stephan et al. (2009), by variational Bayes with a flat Dirichlet prior.
Protected exceedance probabilities follow Rigoux et al. (2014).
"""

from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from scipy import special, stats

from abcfit.core.findings import CAUTION, GOOD, Finding
from abcfit.execution import Part

from .doubts import about_fits, concluded, group_sentence
from .ranking import ranked

_MOST_ITERATIONS, _QUADRATURE_POINTS = 10_000, 4000
# Keeps a hopeless model's infinities out of the free energy.
_LOWEST_EVIDENCE = -700.0
_CLEAR = 0.95
_ABOUT_FITS = {
    "all_miss": "for whom every model misses the data",
    "prior_edge": "for whom a parameter lies at the edge of its prior",
    "out_of_range": "whose data lie outside what the leading model simulated",
    "unfinished": "for whom a fit stopped before it converged",
}


@dataclass(frozen=True)
class RandomEffects:
    frequency: np.ndarray
    """The expected share of the population that each model describes."""
    frequency_sd: np.ndarray
    protected_exceedance: np.ndarray
    """The probability that each is the most frequent, allowing that none may be."""
    omnibus_risk: float
    """The probability that all are equally frequent."""


def random_effects(log_evidence: np.ndarray) -> RandomEffects:
    """`log_evidence` is (participants, models); a constant added to a row changes nothing.

    Someone whose data every model finds impossible favours none.
    """
    evidence = np.where(np.isfinite(log_evidence), log_evidence, np.finfo(float).min / 2)
    evidence = (evidence - evidence.max(axis=1, keepdims=True)).clip(_LOWEST_EVIDENCE)
    models = evidence.shape[1]
    counts = np.ones(models)
    for _ in range(_MOST_ITERATIONS):
        assigned = special.softmax(evidence + special.digamma(counts), axis=1)
        counts, before = 1 + assigned.sum(axis=0), counts
        if np.allclose(counts, before, rtol=0, atol=1e-8):
            break
    log_beta = special.gammaln(counts).sum() - special.gammaln(counts.sum())
    free_energy = np.sum(assigned * evidence + special.entr(assigned))
    free_energy += log_beta + special.gammaln(models)
    if_equal = special.logsumexp(evidence, axis=1, b=1 / models).sum()
    risk = float(special.expit(if_equal - free_energy))
    posterior = stats.dirichlet(counts)
    protected = (1 - risk) * _exceedance(counts) + risk / models
    return RandomEffects(posterior.mean(), np.sqrt(posterior.var()), protected, risk)


def _exceedance(counts: np.ndarray) -> np.ndarray:
    """A Dirichlet's largest part is that of the largest of independent gamma variates."""
    quantiles = (np.arange(_QUADRATURE_POINTS) + 0.5) / _QUADRATURE_POINTS
    chances = np.empty(len(counts))
    for model, count in enumerate(counts):
        own, others = stats.gamma.ppf(quantiles, count)[:, None], np.delete(counts, model)
        chances[model] = stats.gamma.cdf(own, others).prod(axis=1).mean()
    return chances / chances.sum()


class Group:
    """A lead is clear if it stays so on every score, and when doubtful fits count for nothing."""

    def __init__(self, people: Mapping[str, Part], evidence: str) -> None:
        """`evidence` names the criterion that is each participant's log evidence."""
        self.records = [part.record for part in people.values()]
        self._rows = pd.concat([part.tables["comparison"] for part in people.values()])
        self.labels = list(dict.fromkeys(self._rows["model"]))
        self.criterion, self._evidence = evidence, self.scores(evidence)
        self._found = random_effects(self._evidence)
        self.leader = int(self._found.frequency.argmax())
        self.leads = self.holds_on(self._evidence)

    def scores(self, criterion: str, column: str = "value") -> np.ndarray:
        """As (participants, models)."""
        rows = self._rows[self._rows["criterion"] == criterion]
        return rows[column].to_numpy().reshape(-1, len(self.labels))

    def holds_on(self, scores: np.ndarray) -> bool:
        return bool(random_effects(scores).protected_exceedance[self.leader] > _CLEAR)

    def part(self, pool: Part, doubts: Iterable[Finding], scores: Iterable[np.ndarray]) -> Part:
        """The pool with this verdict. `doubts` arose on the method's other `scores`."""
        found, best = self._found, self.labels[self.leader]
        doubts = list(doubts)
        if self.leads:
            doubts += self._about_fits([self._evidence, *scores])
        else:
            template = "A clear lead needs a protected exceedance probability over {needed}."
            doubts.append(Finding("small_lead", GOOD, template, numbers={"needed": _CLEAR}))
        frequency, exceedance = found.frequency, found.protected_exceedance
        verdict = group_sentence(best, not doubts, frequency[self.leader], exceedance[self.leader])
        record: dict[str, Any] = concluded(best, verdict, doubts) | pool.record
        record["omnibus_risk"] = found.omnibus_risk
        values = {"model_frequency": frequency, "protected_exceedance": exceedance}
        table = ranked(self.labels, values, {"model_frequency": found.frequency_sd})
        comparison = pd.concat([pool.tables["comparison"], table])
        return Part(record, pool.tables | {"comparison": comparison})

    def _about_fits(self, scores: list[np.ndarray]) -> list[Finding]:
        """A doubtful pair of fits may count against the leader, but not for it."""
        best, counts = self.labels[self.leader], Counter[str]()
        doubtful = {code: np.zeros(self._evidence.shape, bool) for code in _ABOUT_FITS}
        for person, record in enumerate(self.records):
            by_rival = [about_fits(record, best, k) if k != best else [] for k in self.labels]
            for rival, doubts in enumerate(by_rival):
                for doubt in doubts:
                    doubtful[doubt.code][person, rival] = True
            counts.update({doubt.code for doubts in by_rival for doubt in doubts})
        held = list(filter(self.holds_on, scores))

        def is_lost_without(*codes: str) -> bool:
            pairs = np.any([doubtful[code] for code in codes], axis=0)
            conceded = (np.where(pairs, np.fmax(own, own[:, [self.leader]]), own) for own in held)
            return not all(map(self.holds_on, conceded))

        if not is_lost_without(*doubtful):
            return []
        # One kind of doubt may suffice, and then the lead does not rest on the others.
        decisive = list(filter(is_lost_without, counts)) or list(counts)
        return [
            Finding(
                code,
                CAUTION,
                f"The lead rests on participants {words} ({{count}} of {{total}}).",
                numbers={"count": counts[code], "total": len(self.records)},
            )
            for code, words in _ABOUT_FITS.items()
            if code in decisive
        ]
