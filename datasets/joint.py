"""Several tasks' tables of the same people, as one table."""

import hashlib
import itertools
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Self, TypeVar

import pandas as pd

from abcfit.messages import counted, option, quoted

from .errors import DataError
from .options import ReadOptions
from .table import TrialTable

T = TypeVar("T")


def qualified(task: str, name: str) -> str:
    """A task's own name for something, among those of several tasks. A lone task has no name."""
    return f"{task}.{name}" if task else name


def flattened(by_task: Mapping[str, Mapping[str, T]]) -> dict[str, T]:
    return {qualified(task, k): v for task, own in by_task.items() for k, v in own.items()}


def of_task(task: str, names: Iterable[str]) -> list[str]:
    """Those of these qualified `names` that are the task's, as it knows them."""
    prefix = qualified(task, "")
    return [name.removeprefix(prefix) for name in names if name.startswith(prefix)]


def headed(by_task: Mapping[str, Iterable[str]]) -> tuple[str, ...]:
    """Each task's sentences, after its name."""
    return tuple(f"{task}: {sentence}" for task, own in by_task.items() for sentence in own)


@dataclass(frozen=True, eq=False, repr=False)
class JointTable(TrialTable):
    """Its own columns only tell whose each row is. No two of its parts share a label of a row."""

    members: Mapping[str, TrialTable] = field(default_factory=dict)

    @classmethod
    def of(cls, tables: Mapping[str, TrialTable]) -> Self:
        members, first = {}, 0
        for task, table in tables.items():
            members[task] = _shifted(table, first - table.frame.index.min())
            first = members[task].frame.index.max() + 1
        every = members.values()
        return cls(
            pd.concat(one.frame[["participant"]] for one in every),
            pd.concat(one.original.filter(["simulated"]) for one in every),
            pd.concat(one.places for one in every),
            pd.concat(one.files for one in every),
            roles=flattened({task: one.roles for task, one in members.items()}),
            options=ReadOptions(labels=flattened({k: one.labels for k, one in members.items()})),
            sources=tuple(dict.fromkeys(name for one in every for name in one.sources)),
            notes=headed({task: one.notes for task, one in members.items()}),
            information=headed({task: one.information for task, one in members.items()}),
            members=members,
        )

    @property
    def parts(self) -> Mapping[str, TrialTable]:
        return self.members

    @cached_property
    def digest(self) -> str:
        """The parts' digests ignore the ids, which here decide who is joined with whom."""
        place = {participant: n for n, participant in enumerate(self.participants)}
        content = [
            (task, one.digest, [place[participant] for participant in one.participants])
            for task, one in self.members.items()
        ]
        return hashlib.sha256(repr(content).encode()).hexdigest()

    def select(self, participants: str | Iterable[str]) -> Self:
        """The rows of some participants, in each task that they did."""
        ids = super().select(participants).options.participants
        own = {k: [p for p in ids if p in one.participants] for k, one in self.members.items()}
        if empty := [task for task in own if not own[task]]:
            raise DataError(
                f"The task {empty[0]} has none of {quoted(ids)}. Add a participant who did it, or "
                "fit the other task alone."
            )
        return self.of({task: one.select(own[task]) for task, one in self.members.items()})

    def require_matching_ids(self) -> None:
        """Or one person would be fitted as two, who each lack a task."""
        pairs = itertools.permutations(self.members.items(), 2)
        for (task, one), (other_task, other) in pairs:
            alike = {_loosely(p): p for p in other.participants if p not in one.participants}
            for participant in one.participants:
                if participant not in other.participants and _loosely(participant) in alike:
                    raise DataError(
                        f"The task {task} has the participant '{participant}', and {other_task} "
                        f"has '{alike[_loosely(participant)]}'. Ids are text: spell them alike if "
                        "they are one person, and plainly apart if they are two."
                    )
        for task, one in self.members.items():
            others = [p for k, own in self.members.items() if k != task for p in own.participants]
            if set(one.participants).isdisjoint(others):
                raise DataError(
                    f"Nobody in the task {task} did another task. Its ids are "
                    f"{quoted(one.participants, 4)}, and the others' are {quoted(others, 4)}. "
                    "Give each person one id in all tasks, in the column that "
                    f"{option('column', {'participant': 'NAME'})} names."
                )

    def absences(self) -> list[str]:
        """Who lacks each task, in words."""
        lacking = {
            task: [p for p in self.participants if p not in one.participants]
            for task, one in self.members.items()
        }
        return [
            f"The task {task} has no trials of {counted(len(people), 'participant')}: "
            f"{quoted(people)}. They are fitted without it."
            for task, people in lacking.items()
            if people
        ]


def _shifted(table: TrialTable, by: int) -> TrialTable:
    parts = {name: getattr(table, name) for name in ("frame", "original", "places", "files")}
    parts = {name: part.set_axis(part.index + by) for name, part in parts.items()}
    if people := table.covariates:
        parts["covariates"] = replace(people, owners=people.owners.rename(lambda row: row + by))
    masks = tuple(replace(mask, rows=mask.rows + by) for mask in table.masks)
    return replace(table, masks=masks, **parts)


def _loosely(participant: str) -> str:
    """Without letter case, leading zeros, punctuation, or a word that only says "participant"."""
    text = re.sub(r"^(participant|subject|subj|sub|pp|p|s|id)[\W_]*(?=\d)", "", participant.lower())
    return " ".join(re.findall(r"[1-9]\d*|0(?!\d)|[^\W\d_]+", text))
