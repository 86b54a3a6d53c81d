"""The logic of probability queries, where their text states it plainly."""

import re
import unicodedata
from collections.abc import Collection, Iterable
from dataclasses import dataclass

Literal = tuple[str, bool]
"""An event's name, and False if it is negated."""

_CODE = re.compile(r"(not)?[A-Z]\d*((and|or|given|g)(not)?[A-Z]\d*)*")
_CODE_PART = re.compile(r"not|and|or|given|g|[A-Z]\d*")
_LETTER = re.compile(r"[a-z]\d*")
_SIGNS = {"_": " ", "|": " given ", "&": " and ", "∧": " and ", "∨": " or "}
_SIGNS |= dict.fromkeys("¬~", " not ")
_CONNECTIVE = re.compile(r" (and|or|given) ")


@dataclass(frozen=True)
class Clause:
    """All of the literals hold, or with `either` at least one. With none it is certain."""

    literals: frozenset[Literal] = frozenset()
    either: bool = False

    def __str__(self) -> str:
        parts = (f"{'' if holds else 'not '}[{name}]" for name, holds in sorted(self.literals))
        return (" or " if self.either else " and ").join(parts)


@dataclass(frozen=True)
class Query:
    event: Clause
    given: Clause = Clause()

    @property
    def names(self) -> list[str]:
        return sorted({name for name, _ in self.event.literals | self.given.literals})

    @property
    def compound(self) -> bool:
        """Whether it asks about a conjunction or a disjunction."""
        return len(self.event.literals) > 1

    @property
    def negations(self) -> int:
        return sum(not holds for _, holds in [*self.event.literals, *self.given.literals])

    @property
    def is_plain(self) -> bool:
        """Whether it asks about one event, with no negation and no condition."""
        return list(self.event.literals) == [(self.names[0], True)] and not self.given.literals

    @property
    def complement(self) -> "Query":
        negated = frozenset((name, not holds) for name, holds in self.event.literals)
        return Query(Clause(negated, self.compound and not self.event.either), self.given)

    def __str__(self) -> str:
        return f"{self.event} given {self.given}" if self.given.literals else str(self.event)


def all_of(*literals: Literal) -> Clause:
    return Clause(frozenset(literals))


def parse_queries(texts: Iterable[str]) -> dict[str, Query]:
    """What each text asks. One that is not plain logic is an event of its own.

    A text is split only into letters, or into events that are also asked about alone. So
    "5 or more" and "rock and roll" stay whole.
    """
    worded = {text: _in_words(text) for text in texts}
    alone = {_literal(words)[0] for words in worded.values() if not _CONNECTIVE.search(words)}
    return {
        text: _query(words, alone) or Query(all_of((words, True))) for text, words in worded.items()
    }


def _in_words(text: str) -> str:
    text = re.sub(r"^(?:[Pp]|Pr) ?\((.*)\)$", r"\1", unicodedata.normalize("NFKC", text))
    if _CODE.fullmatch(text):
        text = " ".join("given" if part == "g" else part for part in _CODE_PART.findall(text))
    return " ".join(text.translate(str.maketrans(_SIGNS)).casefold().split())


def _literal(words: str) -> Literal:
    return words.removeprefix("not "), not words.startswith("not ")


def _query(words: str, alone: Collection[str]) -> Query | None:
    sides = words.split(" given ")
    clauses = [clause for side in sides if (clause := _clause(side, alone))]
    return Query(*clauses) if len(clauses) == len(sides) <= 2 and _possible(clauses) else None


def _clause(words: str, alone: Collection[str]) -> Clause | None:
    parts = _CONNECTIVE.split(words)
    literals, connectives = frozenset(map(_literal, parts[::2])), set(parts[1::2])
    if len(connectives) > 1 or not all(n in alone or _LETTER.fullmatch(n) for n, _ in literals):
        return None
    return Clause(literals, "or" in connectives and len(literals) > 1)


def _possible(clauses: list[Clause]) -> bool:
    """Nothing has a probability given "A and not A"."""
    return all(len(dict(given.literals)) == len(given.literals) for given in clauses[1:])
