"""A trial table, validated for one model and split into participants."""

import logging
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from abcfit.core.errors import FitError, UsageError
from abcfit.core.model import Model, split_name
from abcfit.core.problem import Problem
from abcfit.core.task import Coding
from abcfit.core.trials import Trials
from abcfit.datasets import TrialTable
from abcfit.datasets.parse.roles import ID_ROLES
from abcfit.messages import counted, quoted

from .choice.deadline import FOUND, find_deadlines
from .masking import allow_for_masks, masked_sentence

MOST_CONDITIONS = 12

_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Study:
    model: Model
    table: TrialTable
    coding: Coding
    factors: pd.DataFrame
    """For each coded trial, its level of every column that defines conditions."""
    ignored: Mapping[str, str]
    """The columns, by role, that the model makes no use of."""
    assume_feedback: bool = False
    """With no feedback column, take it that every trial had feedback rather than infer it."""

    @classmethod
    def of(
        cls,
        table: TrialTable,
        model: Model,
        with_responses: bool = True,
        conditions: Sequence[str] = (),
        assume_feedback: bool = False,
    ) -> "Study":
        """`conditions` are further columns that split the statistics."""
        coding = model.task.code(table, model.settings, with_responses)
        columns = [
            *conditions,
            *model.varied.values(),
            *["condition"] * ("condition" in table.roles),
        ]
        factors = pd.DataFrame(
            {column: table.levels(column) for column in columns}, index=coding.frame.index
        )
        ignored = _columns_beside(table, [*ID_ROLES, *model.roles_used, *coding.absorbed, *columns])
        study = cls(model, table, coding, factors, ignored, assume_feedback)
        study._check_levels()
        if _log.isEnabledFor(logging.INFO):
            _log.info(study.overview())
        return study

    def rows(self, participant: str) -> pd.Index:
        return self._rows.get(participant, self.coding.frame.index[:0])

    @cached_property
    def _rows(self) -> dict[str, pd.Index]:
        index = self.coding.frame.index
        return dict(index.groupby(self.table.frame["participant"].loc[index]))

    @cached_property
    def _deadlines(self) -> pd.Series:
        rt = self.coding.frame["rt"][~self.table.masked[self.coding.frame.index]]
        return find_deadlines(rt, _condition_labels(self.factors.loc[rt.index]))

    def overview(self) -> str:
        """What was read, and what was masked and why."""
        table, index = self.table, self.coding.frame.index
        counts = [len(self.rows(participant)) for participant in table.participants]
        each = " to ".join(f"{count:,}" for count in sorted({min(counts), max(counts)}))
        lines = [
            f"Read {counted(len(index), 'trial')} from {table.origin}.",
            f"{counted(len(counts), 'participant')}, with {each} trials"
            f"{' each' * (len(counts) > 1)}: {quoted(table.participants)}.",
            f"Columns: {', '.join(f'{role}={name}' for role, name in table.roles.items())}.",
            *table.information,
            *(masked_sentence(mask, index) for mask in table.masks),
            *self.coding.notes,
            *self.ignored_sentences(),
            *(f"Warning: {note}" for note in (*table.notes, *self.coding.warnings)),
        ]
        return "\n  ".join(lines)

    def ignored_sentences(self) -> list[str]:
        sentences = []
        for role, column in self.ignored.items():
            switched_off = role == "feedback" and self.model.has("adaptive_prior")
            reason = ", since its adaptive prior is not in use" if switched_off else ""
            sentences.append(f"{self.model.name} ignores the {role} column, '{column}'{reason}.")
        return sentences

    def problem(self, participant: str) -> Problem:
        """Raises FitError if this participant's data cannot be used."""
        if participant in self.coding.problems:
            raise FitError(self.coding.problems[participant])
        rows, task = self.rows(participant), self.model.task
        frame, factors = self.coding.frame.loc[rows], self.factors.loc[rows]
        labels = _condition_labels(factors)
        _, first, condition = np.unique(labels, return_index=True, return_inverse=True)
        session = self.table.frame.loc[rows].get("session", pd.Series("", index=rows))
        # With no responses a task cannot score a trial, and unscored it cannot be a timeout.
        masked = self.table.masked[rows]
        responses = frame.filter(task.writes).mask(masked, axis=0)
        settings, notes = self.model.settings, self.ignored_sentences()
        if "deadline" in settings and "rt" in responses:
            settings[FOUND] = self._deadlines.reindex(rows).to_numpy()
        if self.assume_feedback and "feedback" not in self.table.roles:
            notes.append(
                f"{self.model.name} assumes feedback on every trial here, so that it differs from "
                "its rival with no adaptive prior."
            )
        trials = Trials(
            participant,
            design={role: frame[role].to_numpy() for role in task.reads if role in frame},
            responses={role: responses[role].to_numpy() for role in responses},
            session_start=np.diff(pd.factorize(session)[0], prepend=-2) != 0,
            scored=~masked.to_numpy(),
            condition=condition,
            condition_label=labels,
            settings=settings,
            n_masked=int(masked.sum()),
            notes=tuple(notes),
            feedback_known=self.assume_feedback or "feedback" in self.table.roles,
        )
        levels = {name: factors[by].iloc[first].tolist() for name, by in self.model.varied.items()}
        trials = allow_for_masks(task.prepare(trials), self.table.masks, rows)
        return Problem(self.model, trials, levels)

    def _check_levels(self) -> None:
        roles = self.table.roles
        outcomes = {roles[role] for role in self.model.task.writes if role in roles}
        for column, levels in self.factors.items():
            if column in self.model.task.writes or roles.get(column, column) in outcomes:
                raise UsageError(
                    f"The column {column!r} is what the participant did, so it cannot define "
                    "conditions. Use a column that the experiment controls."
                )
            if (blank := levels.isna() | (levels == "")).any():
                raise UsageError(
                    f"The column {column!r} defines conditions, but is empty on {blank.sum()} "
                    "trials. Give every trial a level."
                )
        participant = self.table.frame["participant"].loc[self.factors.index]
        cells = pd.concat([participant, self.factors], axis=1, ignore_index=True).drop_duplicates()
        if (count := cells[0].value_counts().max()) > MOST_CONDITIONS:
            raise UsageError(
                f"{' × '.join(self.factors)} makes {count} conditions; the limit is "
                f"{MOST_CONDITIONS}. Use a column with fewer levels, or switch one that is named "
                "condition off with --column condition=."
            )
        for name, level in map(split_name, self.model.overrides):
            if level is None:
                continue
            if name in self.model.settings and len(self.factors.columns):
                known = sorted(set(_condition_labels(self.factors)))
            elif name in self.model.varied:
                known = sorted(self.factors[self.model.varied[name]].unique())
            else:
                setting = name in self.model.settings
                option = "--column condition" if setting else f"--vary {name}"
                raise UsageError(f"{name}[{level}] needs {option}=COLUMN.")
            if level not in known:
                raise UsageError(f"{name} has no level {level!r}. It has {', '.join(known)}.")


def _columns_beside(table: TrialTable, used: Sequence[str]) -> dict[str, str]:
    """By role, the mapped columns that `used` names neither by role nor by header."""
    headers = {table.roles.get(name.casefold(), name).casefold() for name in used}
    return {role: name for role, name in table.roles.items() if name.casefold() not in headers}


def _condition_labels(factors: pd.DataFrame) -> np.ndarray:
    # Two names for one column must not double its labels.
    columns = dict.fromkeys(tuple(levels) for _, levels in factors.items())
    labels = [", ".join(levels) for levels in zip(*columns, strict=True)]
    return np.array(labels or [""] * len(factors))
