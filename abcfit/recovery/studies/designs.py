"""The trials and covariates of a simulated study: generated, or resampled from real people's."""

import itertools
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import pandas as pd

from abcfit.core.errors import UsageError
from abcfit.core.formulas import Variable
from abcfit.core.model import Model
from abcfit.datasets import DataError, TrialTable, read
from abcfit.datasets.parse.roles import ROLES
from abcfit.execution.runs import all_failed
from abcfit.messages import counted, listed, option
from abcfit.simulation import generated_trials
from abcfit.tasks.study import Study

_LEVELS = ("a", "b")


@dataclass(frozen=True)
class Generated:
    model: Model
    labels: Mapping[str, Sequence[str]]
    """Each column's levels."""
    numbers: dict[str, bool]
    """For each column, whether a formula takes its log."""
    between: Sequence[str]

    @classmethod
    def of(cls, model: Model, between: Sequence[str], levels: Mapping[str, list[str]]) -> Self:
        """`levels` are those that a pilot study had, by column."""
        variables = [Variable(column, "factor") for column in model.varied.values()]
        variables += [one for formula in model.formulas.values() for one in formula.variables]
        usual = generated_trials(model, 2, np.random.default_rng(0)).columns
        variables = [one for one in variables if one.column.casefold() not in usual]
        columns = list(dict.fromkeys(one.column for one in variables))
        if roles := [one for one in columns if one.casefold() in ROLES.keys() - {"condition"}]:
            raise UsageError(
                f"{roles[0]} has its own meaning in a table, so it cannot be made up. Give trials "
                f"that have it with {option('design')}, or choose another name."
            )
        if unknown := [one for one in between if one not in columns]:
            raise UsageError(
                f"{option('between')} takes a column that is generated for {option('vary')} or "
                f"{option('regress')}, not {unknown[0]!r}. There are {listed(columns) or 'none'}."
            )
        labels = {
            one.column: levels.get(one.column, _LEVELS)
            for one in variables
            if one.function == "factor"
        }
        numbers = {one: Variable(one, "log") in variables for one in columns if one not in labels}
        return cls(model, labels, numbers, between)

    def table(self, people: int, trials: int, rng: np.random.Generator) -> TrialTable:
        parts = [generated_trials(self.model, trials, rng) for _ in range(people)]
        frame, length = pd.concat(parts, ignore_index=True), len(parts[0])
        person = np.repeat(np.arange(people), length)
        place = np.concatenate([rng.permutation(length) for _ in range(people)])
        for is_between, turn in (True, person), (False, place):
            names = [name for name in self.labels if (name in self.between) == is_between]
            cells = pd.DataFrame(list(itertools.product(*map(self.labels.__getitem__, names))))
            for name, column in zip(names, cells, strict=True):
                frame[name] = cells[column].to_numpy()[turn % len(cells)]
        for name, is_logged in self.numbers.items():
            values = rng.standard_normal(len(frame))
            values = values[person] if name in self.between else values
            frame[name] = np.exp(values) if is_logged else values
        return read(frame.assign(participant=_ids(person)))

    def sentences(self) -> list[str]:
        found = []
        for name, levels in self.labels.items():
            dealt = "as groups of equal size"
            if name not in self.between:
                dealt = "equally often within each person, in random order"
            found.append(f"The column {name} had the levels {listed(levels)}, {dealt}.")
        for name, is_logged in self.numbers.items():
            law = "lognormal" if is_logged else "normal"
            unit = "person" if name in self.between else "trial"
            found.append(f"The column {name} was a standard {law} number for each {unit}.")
        return ["The trials were generated.", *found]


@dataclass(frozen=True)
class Resampled:
    source: TrialTable
    rows: list[np.ndarray]
    """Each person's places in the table. Any first few have their conditions in proportion."""
    groups: np.ndarray
    """Equal for people who have the same labels."""
    shortened: bool
    """If not, everyone keeps all their trials."""

    @classmethod
    def of(cls, study: Study, shortened: bool) -> Self:
        table, refused = study.table, study.coding.problems
        if table.masks:
            raise UsageError(
                f"Simulated studies have no masked trials. Use {option('where')} in place of "
                f"{option('mask')}, or drop it."
            )
        people = [one for one in table.participants if one not in refused and len(study.rows(one))]
        if not people:
            raise DataError(all_failed(dict(refused)))
        person = table.frame["participant"].loc[study.factors.index]
        labels = [one.frame[symbol] for one in study.regressors.values() for symbol in one.levels]
        labels += [column for _, column in study.factors.items()]
        cells = person.groupby([person, *labels], observed=True)
        share = (cells.cumcount() + 0.5) / cells.transform("size")
        ordered = (share.loc[study.rows(one)].sort_values(kind="stable").index for one in people)
        between = [one for one in labels if one.groupby(person).nunique().max() == 1]
        groups = person.groupby([person.notna(), *between], observed=True).ngroup()
        rows = [table.frame.index.get_indexer(one) for one in ordered]
        return cls(table, rows, groups.groupby(person).first()[people].to_numpy(), shortened)

    @property
    def median_trials(self) -> int:
        return sorted(map(len, self.rows))[len(self.rows) // 2]

    def table(self, people: int, trials: int, rng: np.random.Generator) -> TrialTable:
        # Even steps through the groups keep their shares, and use everyone about equally often.
        order = np.lexsort((rng.random(len(self.rows)), self.groups))
        picked = order[((np.arange(people) + rng.random()) * len(order) / people).astype(int)]
        rows = [np.sort(self.rows[one][: trials if self.shortened else None]) for one in picked]
        parts = {
            name: getattr(self.source, name).iloc[np.concatenate(rows)].reset_index(drop=True)
            for name in ("frame", "original", "places", "files")
        }
        parts["frame"]["participant"] = _ids(np.repeat(np.arange(people), list(map(len, rows))))
        if covariates := self.source.covariates:
            owners = covariates.owners.loc[self.source.frame.index[np.concatenate(rows)]]
            parts["covariates"] = replace(covariates, owners=owners.reset_index(drop=True))
        return replace(self.source, **parts)

    def sentences(self) -> list[str]:
        people = counted(len(self.rows), "participant")
        return [
            f"Each person had the trials and covariates of one of the design's {people}, whose "
            "responses played no part."
        ]


def _ids(person: np.ndarray) -> np.ndarray:
    return np.char.mod("simulated %04d", person + 1)
