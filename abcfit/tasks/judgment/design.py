"""From one participant's queries to the arrays that the judgment simulators take."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import product
from typing import Any

import numpy as np
from scipy import sparse
from scipy.cluster.hierarchy import DisjointSet

from abcfit.core.errors import FitError
from abcfit.core.trials import Trials
from abcfit.datasets.parse.queries import Clause, Query, parse_queries
from abcfit.messages import option, quoted
from abcfit.simulators.design import UNPACKING, JudgmentDesign
from abcfit.simulators.judgment.beliefs import Beliefs, EventSpace

# A family of k events has 2^k cells.
MOST_LINKED_EVENTS = 12


@dataclass(frozen=True)
class Questions:
    """The distinct queries, family by family, and the one that each trial asks."""

    families: tuple[tuple[Query, ...], ...]
    queries: tuple[Query, ...]
    asked: np.ndarray


def questions_of(trials: Trials) -> Questions:
    return _questions(tuple(trials.design["query"].tolist()))


@lru_cache(maxsize=64)
def _questions(texts: tuple[str, ...]) -> Questions:
    meaning = parse_queries(dict.fromkeys(texts))
    linked = DisjointSet(name for query in meaning.values() for name in query.names)
    for query in meaning.values():
        for name in query.names:
            linked.merge(name, query.names[0])
    families: dict[str, list[Query]] = {}
    for query in sorted(set(meaning.values()), key=str):
        families.setdefault(linked[query.names[0]], []).append(query)
    queries = tuple(query for family in families.values() for query in family)
    number = {query: index for index, query in enumerate(queries)}
    asked = np.array([number[meaning[text]] for text in texts])
    return Questions(tuple(map(tuple, families.values())), queries, asked)


@lru_cache(maxsize=64)
def event_space(families: tuple[tuple[Query, ...], ...]) -> EventSpace:
    events, conditions, holding, failing = [], [], [], []
    for family in families:
        names = sorted({name for query in family for name in query.names})
        if len(names) > MOST_LINKED_EVENTS:
            raise FitError(
                f"The queries link {len(names)} events ({quoted(names, 4)}); the limit is "
                f"{MOST_LINKED_EVENTS}. Give each pair's events names of their own, or give the "
                f"true probabilities with {option('column', {'stimulus': 'NAME'})}."
            )
        cells = np.array(list(product([True, False], repeat=len(names))))
        events.append(np.array([_truth(query.event, names, cells) for query in family]))
        conditions.append(np.array([_truth(query.given, names, cells) for query in family]))
        holding.append(cells.sum(axis=1))
        failing.append((~cells).sum(axis=1))
    family, event, condition = (
        sparse.csr_array(sparse.block_diag(blocks), dtype=float)
        for blocks in ([np.ones_like(block) for block in events], events, conditions)
    )
    both = event * condition
    return EventSpace(family, event, condition, both, np.hstack(holding), np.hstack(failing))


def _truth(clause: Clause, names: Sequence[str], cells: np.ndarray) -> np.ndarray:
    met = sum(
        (cells[:, names.index(name)] == holds for name, holds in clause.literals),
        np.zeros(len(cells)),
    )
    return met > 0 if clause.either else met == len(clause.literals)


def fixed_probabilities(trials: Trials) -> dict[Query, float] | None:
    """Each query's true probability, or None if one changes from trial to trial."""
    questions = questions_of(trials)
    pairs = set(zip(questions.asked.tolist(), trials.design["stimulus"].tolist(), strict=True))
    known = {questions.queries[index]: probability for index, probability in pairs}
    return known if len(known) == len(pairs) else None


def known_beliefs(trials: Trials) -> Beliefs:
    """A conditional counts as a simple event unless the design also gives its two parts."""
    questions, probability = questions_of(trials), trials.design["stimulus"]
    known = fixed_probabilities(trials) or {}
    known = {query.complement: 1 - p for query, p in known.items()} | known
    event, condition = probability.copy(), np.ones(len(trials))
    for index, query in enumerate(questions.queries):
        if Query(query.event) in known and Query(query.given) in known:
            rows = questions.asked == index
            event[rows], condition[rows] = known[Query(query.event)], known[Query(query.given)]
    return Beliefs(probability[None], event[None], condition[None])


def design_of(trials: Trials) -> JudgmentDesign:
    questions = questions_of(trials)
    compound = np.array([query.compound for query in questions.queries])[questions.asked]
    alternatives = np.array(_by_condition(trials, "alternatives"))[trials.condition]
    unpacking = np.array([UNPACKING[one] for one in _by_condition(trials, "unpacking")])
    negations = np.array([query.negations for query in questions.queries])[questions.asked]
    wording = alternatives, unpacking[trials.condition], negations
    return JudgmentDesign(trials.session_start, trials.condition, compound, *wording)


def _by_condition(trials: Trials, setting: str) -> list[Any]:
    labels = trials.condition_label[np.unique(trials.condition, return_index=True)[1]]
    return [trials.settings.get(f"{setting}[{one}]", trials.settings[setting]) for one in labels]
