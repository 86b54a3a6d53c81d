"""A trial table, validated for one model and split into participants."""

import logging
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial

import numpy as np
import pandas as pd

from abcfit.core.columns import require_filled, with_design
from abcfit.core.errors import FitError, UsageError
from abcfit.core.formulas import Formula
from abcfit.core.model import Model, split_name
from abcfit.core.problem import Problem
from abcfit.core.task import Coding
from abcfit.core.trials import Trials
from abcfit.datasets import TrialTable
from abcfit.datasets.parse.roles import ID_ROLES
from abcfit.messages import counted, option, quoted

from .masking import allow_for_masks, masked_sentence
from .regressors import Regressors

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
    hierarchical: bool = False

    @classmethod
    def of(
        cls,
        table: TrialTable,
        model: Model,
        with_responses: bool = True,
        conditions: Sequence[str] = (),
        hierarchical: bool = False,
    ) -> "Study":
        """`conditions` are further columns that split the statistics."""
        from .joint.study import JointStudy  # which is made of studies

        of_a_task = partial(cls._of_a_task, with_responses, hierarchical)
        if len(model.parts) == len(table.parts) == 1:
            study = of_a_task(table, model, conditions)
        else:
            study = JointStudy.of_tasks(table, model, conditions, of_a_task)
        if _log.isEnabledFor(logging.INFO):
            _log.info(study.overview())
        return study

    @classmethod
    def _of_a_task(
        cls,
        with_responses: bool,
        hierarchical: bool,
        table: TrialTable,
        model: Model,
        conditions: Sequence[str],
    ) -> "Study":
        task = model.task
        coding = task.code(table, model.settings, with_responses)
        unpredicted = [role for role in task.writes if role not in model.predicts]
        frame = coding.frame.drop(columns=unpredicted, errors="ignore")
        coding = replace(coding, frame=with_design(frame, table, model.columns, task.writes))
        columns = [*conditions, *model.varied.values()]
        if "condition" in table.roles:
            columns.append("condition")
        factors = pd.DataFrame(
            {column: table.levels(column) for column in columns}, index=coding.frame.index
        )
        used = [role for role in (*model.reads, *model.predicts) if role not in model.ignores]
        used += [one.column for _, formula in model.every_formula for one in formula.variables]
        ignored = _columns_beside(table, [*ID_ROLES, *used, *coding.absorbed, *columns])
        study = cls(model, table, coding, factors, ignored, hierarchical)
        study._check_levels()
        study._check_formulas()
        return study

    def rows(self, participant: str) -> pd.Index:
        return self._rows.get(participant, self.coding.frame.index[:0])

    @cached_property
    def _rows(self) -> dict[str, pd.Index]:
        index = self.coding.frame.index
        return dict(index.groupby(self.table.frame["participant"].loc[index]))

    @cached_property
    def regressors(self) -> dict[str, Regressors]:
        """By parameter, on everyone's trials. A hierarchical fit takes `vary` as a formula."""
        formulas = dict(self.model.formulas)
        if self.hierarchical:
            formulas |= {name: Formula.by_levels(by) for name, by in self.model.varied.items()}
        return self._regressors(formulas, self.coding.frame.index)

    def _regressors(self, formulas: Mapping[str, Formula], rows: pd.Index) -> dict[str, Regressors]:
        writes = self.model.task.writes
        return {n: Regressors.of(n, one, self.table, rows, writes) for n, one in formulas.items()}

    @cached_property
    def _pooled(self) -> dict[str, pd.Series]:
        frame = self.coding.frame[~self.table.masked[self.coding.frame.index]]
        return self.model.task.pooled(frame, _condition_labels(self.factors.loc[frame.index]))

    def overview(self) -> str:
        """What was read, and what was masked and why."""
        table, index = self.table, self.coding.frame.index
        counts = [len(self.rows(participant)) for participant in table.participants]
        each = " to ".join(f"{count:,}" for count in sorted({min(counts), max(counts)}))
        each += " trials each" if len(counts) > 1 else " trials"
        lines = [
            f"Read {counted(len(index), 'trial')} from {table.origin}.",
            f"{counted(len(counts), 'participant')}, with {each}: {quoted(table.participants)}.",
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
            reason = f", since {why}" if (why := self.model.ignores.get(role)) else ""
            sentences.append(f"{self.model.name} ignores the {role} column, '{column}'{reason}.")
        return sentences

    def problem(self, participant: str) -> Problem:
        """Raises FitError if this participant's data cannot be used."""
        if participant in self.coding.problems:
            raise FitError(self.coding.problems[participant])
        rows, task = self.rows(participant), self.model.task
        frame, factors = self.coding.frame.loc[rows], self.factors.loc[rows]
        labels = _condition_labels(factors)
        formulas = self.model.formulas
        regressors = self.regressors if self.hierarchical else self._own_regressors(formulas, rows)
        splitting = self._splitting(rows, regressors)
        keys = [np.unique(labels, return_inverse=True)[1]]
        keys += [one.by_trial.loc[rows].to_numpy(float) for one in regressors.values()]
        _, first, condition = np.unique(np.column_stack(keys), True, True, axis=0)
        session = self.table.frame.loc[rows].get("session", pd.Series("", index=rows))
        # With no responses a task cannot score a trial, and unscored it cannot be a timeout.
        masked = self.table.masked[rows]
        responses = frame.filter(task.writes).mask(masked, axis=0)
        pooled = {name: one.reindex(rows).to_numpy() for name, one in self._pooled.items()}
        trials = Trials(
            participant,
            design={role: frame[role].to_numpy() for role in self.model.reads if role in frame},
            responses={role: responses[role].to_numpy() for role in responses},
            session_start=np.diff(pd.factorize(session)[0], prepend=-2) != 0,
            scored=~masked.to_numpy(),
            condition=condition.ravel(),
            condition_label=labels,
            settings=self.model.settings | pooled,
            n_masked=int(masked.sum()),
            notes=tuple(self.ignored_sentences()),
            recorded=tuple(self.table.roles),
            splits=self._splits(factors, [s for r in splitting for s in r.splits(rows)]),
            in_group=self.hierarchical,
        )
        varied = {name: by for name, by in self.model.varied.items() if name not in regressors}
        levels = {name: factors[by].iloc[first].tolist() for name, by in varied.items()}
        slopes = {n: one.slopes(rows[first], self.hierarchical) for n, one in regressors.items()}
        trials = allow_for_masks(task, self.model.prepare(trials), self.table.masks, rows)
        return Problem(self.model, trials, levels, slopes)

    def _splitting(self, rows: pd.Index, own: dict[str, Regressors]) -> list[Regressors]:
        """In a comparison, every model's formulas split the statistics of them all."""
        if not self.model.rival_formulas:
            return list(own.values())
        pairs = self.model.rival_formulas
        return [self._own_regressors({name: one}, rows)[name] for name, one in pairs]

    def _own_regressors(
        self, formulas: Mapping[str, Formula], rows: pd.Index
    ) -> dict[str, Regressors]:
        """From one participant's trials alone, so that their fit depends on nobody else."""
        try:
            regressors = self._regressors(formulas, rows)
            for one in regressors.values():
                _ = one.within
        except UsageError as error:
            raise FitError(str(error)) from error
        return regressors

    def _splits(self, factors: pd.DataFrame, by_term: list[np.ndarray]) -> tuple[np.ndarray, ...]:
        """The conditions, or each factor if their cells are many; then what these do not imply."""
        if self.hierarchical:  # a label that tells people apart would hide that their cells match
            factors = factors[self._within]
        splits = [_condition_labels(factors)]
        if len(set(splits[0])) > MOST_CONDITIONS:
            splits = [np.char.add(f"{by} ", own.to_numpy(str)) for by, own in factors.items()]
        elif not by_term and not self.hierarchical:
            return ()
        for labels in by_term:
            if all(len(set(zip(one, labels, strict=True))) > len(set(one)) for one in splits):
                splits.append(labels)
        return tuple(splits)

    @cached_property
    def _within(self) -> list[str]:
        counts = self.factors.groupby(self.table.frame["participant"]).nunique().max()
        return list(counts.index[counts > 1])

    def _check_formulas(self) -> None:
        for name, regressors in self.regressors.items():
            if regressors.between and not self.hierarchical:
                raise UsageError(
                    f"{regressors.names[regressors.between[0]]} is constant within each person, so "
                    f"its effect on {name} is one between people, which only a fit with "
                    f"{option('hierarchical')} can estimate."
                )
            _ = regressors.whole, regressors.within

    def _check_levels(self) -> None:
        roles = self.table.roles
        outcomes = {roles[role] for role in self.model.task.writes if role in roles}
        participant = self.table.frame["participant"].loc[self.factors.index]
        for column, levels in self.factors.items():
            is_response = column in self.model.task.writes or roles.get(column, column) in outcomes
            if is_response and not self.table.is_covariate(column):
                raise UsageError(
                    f"The column {column!r} is what the participant did, so it cannot define "
                    "conditions. Use a column that the experiment controls."
                )
            require_filled(levels, column, participant)
        counts = self.factors.groupby(participant).nunique().max()
        if (counts > MOST_CONDITIONS).any():
            raise UsageError(
                f"{counts.idxmax()} makes {counts.max()} conditions; the limit is "
                f"{MOST_CONDITIONS}. Use a column with fewer levels, fit a slope with "
                f"{option('regress')}, or switch one that is named condition off with "
                f"{option('column', {'condition': ''})}."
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
                kind, key = ("column", "condition") if setting else ("vary", name)
                raise UsageError(f"{name}[{level}] needs {option(kind, {key: 'COLUMN'})}.")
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
