"""Statistics of how the judgments of logically related queries fit together."""

from collections.abc import Iterator, Mapping
from functools import partial

import numpy as np

from abcfit.summaries import coherence
from abcfit.summaries.summary import Measure, Statistic

from .cells import Judged, JudgmentCell

INCOHERENCE = "departure from probability theory"
# Once pooled over the labellings of two events, the other identities repeat these or vanish.
_POOLED = {"Z3": "disjunction sum", "Z5": "subadditivity", "Z15": "product rule"}


def complementarity(cell: JudgmentCell) -> Iterator[Measure]:
    def excess(judged: Judged) -> np.ndarray:
        sums = coherence.subadditivity(judged.means[:, cell.complements])
        return np.column_stack([sums.mean(axis=1), np.abs(sums).mean(axis=1)])

    if len(cell.complements):
        mean = Statistic("sum of complements - 1", measure=INCOHERENCE)
        yield [mean, Statistic("mean gap between complements")], excess


def fallacies(cell: JudgmentCell) -> Iterator[Measure]:
    if len(cell.conjunctions):
        yield _fallacy("conjunction", cell, cell.conjunctions)
    if len(cell.disjunctions):
        yield _fallacy("disjunction", cell, cell.disjunctions[:, ::-1])


def _fallacy(name: str, cell: JudgmentCell, items: np.ndarray) -> Measure:
    """Single judgments are compared: the first of each query, then the second, and so on."""
    matched = (zip(*map(cell.repeats_of, row), strict=False) for row in items)
    narrower, wider = np.array([pair for pairs in matched for pair in pairs]).T
    rate = Statistic(f"{name} fallacy rate", measure="fallacy rates")
    return [rate], lambda j: coherence.fallacy_rate(j.estimates[:, narrower], j.estimates[:, wider])


def pooled_identities(cell: JudgmentCell) -> Iterator[Measure]:
    """Averages over every labelling, which therefore do not depend on which event is which."""
    for identity in (*_POOLED, "Z10"):
        terms = coherence.terms_of(identity)
        if complete := [items for items in cell.relabelled if items.keys() >= set(terms)]:
            yield from _pooled(identity, {term: [one[term] for one in complete] for term in terms})


def _pooled(identity: str, items: Mapping[str, list[int]]) -> Iterator[Measure]:
    def values(judged: Judged) -> np.ndarray:
        return coherence.identity_value(identity, judged.of(items))

    if identity in _POOLED:
        named = Statistic(f"{_POOLED[identity]} ({identity})", measure=INCOHERENCE)
        yield [named], lambda judged: values(judged).mean(axis=1)
    if identity in ("Z5", "Z10"):
        # The pull on simple events cancels in those averages, but shows in a trend with P(A).
        yield (
            [Statistic(f"trend of {identity} with P(A)", negligible=0.002)],
            lambda judged: np.mean(values(judged) * (judged.means[:, items["A"]] - 0.5), axis=1),
        )


def identities_by_pair(cell: JudgmentCell) -> Iterator[Measure]:
    """Z1 to Z18 as published, for each pair of events that has the queries for them."""

    def values(items: Mapping[str, int], judged: Judged) -> np.ndarray:
        return np.column_stack(list(coherence.identities(judged.of(items)).values()))

    for pair, items in cell.pairs:
        if names := coherence.identities(dict.fromkeys(items, np.zeros(1))):
            at = partial(Statistic, measure=pair, axis="identity")
            yield [at(f"{z} ({pair})", level=float(z[1:])) for z in names], partial(values, items)
