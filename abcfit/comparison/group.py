"""The group's verdict, by random effects: people may differ in which model describes them.

A lead is clear if it stays so on every score, and when each doubtful fit counts for nothing.
"""

from collections import Counter
from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np
import pandas as pd

from abcfit.core.findings import CAUTION, GOOD, Finding
from abcfit.execution import Part

from .doubts import about_fits, concluded, group_sentence
from .random_effects import random_effects
from .ranking import ranked

_CLEAR = 0.95
_ABOUT_FITS = {
    "all_miss": "for whom every model misses the data",
    "prior_edge": "for whom a parameter lies at the edge of its prior",
    "out_of_range": "whose data lie outside what the leading model simulated",
    "unfinished": "for whom a fit stopped before it converged",
}


class Group:
    def __init__(self, people: Mapping[str, Part], evidence: str) -> None:
        """`evidence` names the criterion that is each participant's log evidence."""
        self.records = [part.record for part in people.values()]
        self._rows = pd.concat([part.tables["comparison"] for part in people.values()])
        self.labels = list(dict.fromkeys(self._rows["model"]))
        self._evidence = self.scores(evidence)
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
        table = ranked(
            self.labels,
            {"model_frequency": frequency, "protected_exceedance": exceedance},
            spreads={"model_frequency": found.frequency_sd},
        )
        comparison = pd.concat([pool.tables["comparison"], table])
        return Part(record, pool.tables | {"comparison": comparison})

    def _about_fits(self, scores: list[np.ndarray]) -> list[Finding]:
        """A doubtful pair of fits may count against the leader, but not for it."""
        best, counts = self.labels[self.leader], Counter[str]()
        doubtful = np.zeros(self._evidence.shape, bool)
        for person, record in enumerate(self.records):
            by_rival = [about_fits(record, best, k) if k != best else [] for k in self.labels]
            doubtful[person] = list(map(bool, by_rival))
            counts.update({doubt.code for doubts in by_rival for doubt in doubts})
        conceded = (
            np.where(doubtful, np.fmax(own, own[:, [self.leader]]), own)
            for own in filter(self.holds_on, scores)
        )
        if all(map(self.holds_on, conceded)):
            return []
        return [
            Finding(
                code,
                CAUTION,
                f"The lead rests on participants {words} ({{count}} of {{total}}).",
                numbers={"count": counts[code], "total": len(self.records)},
            )
            for code, words in _ABOUT_FITS.items()
            if counts[code]
        ]
