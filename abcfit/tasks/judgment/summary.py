"""The statistics of probability judgments."""

from collections.abc import Callable, Iterator, Mapping
from itertools import chain, product

import numpy as np

from abcfit.core.trials import Trials
from abcfit.datasets.parse.queries import Clause, Literal, Query, all_of
from abcfit.summaries.judgment import logic, spread
from abcfit.summaries.judgment.cells import JudgmentCell, judgment_summary
from abcfit.summaries.summary import Measure, Summary, combine

from .design import fixed_probabilities, questions_of

Part = Callable[[JudgmentCell], Iterator[Measure]]
FITTED: tuple[Part, ...] = (
    spread.variability,
    spread.by_kind,
    spread.by_negations,
    spread.calibration,
    logic.complementarity,
    logic.pooled_identities,
    logic.fallacies,
    spread.scale_use,
)
DESCRIBED = (spread.implied_parameters, *FITTED, logic.identities_by_pair)


def summarise_judgments(trials: Trials, parts: tuple[Part, ...]) -> Summary:
    cells = cells_of(trials)
    return combine(*(judgment_summary(c, chain(*(part(c) for part in parts))) for c in cells))


def cells_of(trials: Trials) -> list[JudgmentCell]:
    return [_cell(trials, label) for label in np.unique(trials.condition_label[trials.scored])]


def _cell(trials: Trials, label: str) -> JudgmentCell:
    rows = np.flatnonzero(trials.scored & (trials.condition_label == label))
    questions, known = questions_of(trials), "stimulus" in trials.design
    truth = trials.design["stimulus"] if known else np.zeros(len(trials))
    distinct, item = np.unique(np.c_[questions.asked, truth][rows], axis=0, return_inverse=True)
    queries = [questions.queries[int(index)] for index in distinct[:, 0]]
    # Where a query's probability changes, nothing says which of the trials belong together.
    related = not known or fixed_probabilities(trials)
    number = {query: index for index, query in enumerate(queries)} if related else {}

    complements = [
        (index, number[query.complement])
        for query, index in number.items()
        if number.get(query.complement, -1) > index
    ]
    pairs = sorted({tuple(query.names) for query in number if len(query.names) == 2})
    return JudgmentCell(
        str(label),
        rows,
        item.ravel(),
        np.array([_kind(query) for query in queries]),
        np.array([query.negations for query in queries]),
        distinct[:, 1] if known else None,
        np.array(complements),
        _constituents(number, either=False),
        _constituents(number, either=True),
        [(f"A = {a}, B = {b}", _terms(number, (a, True), (b, True))) for a, b in pairs],
        [
            _terms(number, (a, a_holds), (b, b_holds))
            for pair in pairs
            for a, b in (pair, pair[::-1])
            for a_holds, b_holds in product((True, False), repeat=2)
        ],
    )


def _kind(query: Query) -> str:
    return "compound" if query.compound else "conditional" if query.given.literals else "simple"


def _constituents(number: Mapping[Query, int], either: bool) -> np.ndarray:
    return np.array(
        [
            (index, number[part])
            for query, index in number.items()
            if query.compound and query.event.either == either
            for literal in sorted(query.event.literals)
            if (part := Query(all_of(literal), query.given)) in number
        ]
    )


def _terms(number: Mapping[Query, int], a: Literal, b: Literal) -> dict[str, int]:
    of_a, of_b = {"A": a, "notA": (a[0], not a[1])}, {"B": b, "notB": (b[0], not b[1])}
    terms = {name: Query(all_of(literal)) for name, literal in (of_a | of_b).items()}
    terms["AorB"] = Query(Clause(frozenset([a, b]), either=True))
    for (first, one), (second, other) in product(of_a.items(), of_b.items()):
        terms[f"{first}and{second}"] = Query(all_of(one, other))
        terms[f"{first}g{second}"] = Query(all_of(one), all_of(other))
        terms[f"{second}g{first}"] = Query(all_of(other), all_of(one))
    return {name: number[query] for name, query in terms.items() if query in number}
