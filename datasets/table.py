"""The trial table: one row a trial, in presentation order, with columns mapped to roles."""

import hashlib
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property

import pandas as pd

from abcfit.messages import counted, quoted

from .errors import DataError
from .options import ReadOptions, several
from .parse.cells import cell_text, is_missing
from .parse.columns import Column, parse_labels
from .parse.roles import ID_ROLES, RESPONSE_ROLES, find_column


@dataclass(frozen=True, eq=False)
class Mask:
    rule: str
    rows: pd.Index
    behaviour: tuple[str, ...]
    """The roles of the responses by which the rule picks trials."""
    longest_rt: float | None
    """In seconds, if all that the rule does is to cut off slower responses."""


@dataclass(frozen=True, eq=False, repr=False)
class TrialTable:
    """Validated data, as `read` returns it.

    `frame` has a parsed column for each role, `original` all columns of the source, `places` the
    file and row of each trial, and `files` a distinct name for its file or sheet. The four share an
    index. `frame` has no responses on `masked` trials. `notes` deserve a check, and `information`
    only says what was done. `estimate_unit` is that of the source: in `frame`, percent has been
    divided by 100.
    """

    frame: pd.DataFrame
    original: pd.DataFrame
    places: pd.Series
    files: pd.Series
    roles: Mapping[str, str]
    options: ReadOptions
    sources: tuple[str, ...]
    notes: tuple[str, ...]
    information: tuple[str, ...] = ()
    masks: tuple[Mask, ...] = ()
    estimate_unit: str | None = None
    broken_up: tuple[str, ...] = ()
    """The participants whose sequence of trials `where` has cut in many places."""

    @property
    def labels(self) -> Mapping[str, str]:
        """The meanings that the user gave to responses or outcomes."""
        return self.options.labels

    @property
    def response_roles(self) -> list[str]:
        # Bounds are responses where a level asks for them, and otherwise part of the question.
        bounds = ("lower", "upper") if "level" in self.roles else ()
        return [role for role in (*RESPONSE_ROLES, *bounds) if role in self.roles]

    @cached_property
    def masked(self) -> pd.Series:
        rows = [row for mask in self.masks for row in mask.rows]
        return pd.Series(self.frame.index.isin(rows), self.frame.index)

    @cached_property
    def participants(self) -> tuple[str, ...]:
        """The ids, in order of first appearance."""
        return tuple(self.frame["participant"].unique())

    @cached_property
    def digest(self) -> str:
        """SHA-256 of the cells, masks and grouping into participants, whatever the files' names."""
        cells = self.original.astype(object).map(cell_text)
        grouping, _ = pd.factorize(self.frame["participant"])
        content = cells.set_axis(grouping).to_csv(lineterminator="\n")
        if self.masked.any():
            content += str(self.masked.to_numpy().nonzero()[0].tolist())
        return hashlib.sha256(content.encode()).hexdigest()

    def select(self, participants: str | Iterable[str]) -> "TrialTable":
        """The rows of these participants, in the table's order and with its index."""
        ids = several(participants)
        unknown = [name for name in ids if name not in self.participants]
        if unknown or not ids:
            raise DataError(
                f"There is no participant {quoted(unknown) or 'selected'} in {self.origin}. "
                f"Give --participant with one of {quoted(self.participants, most=20)}."
            )
        chosen = self.only(self.frame["participant"].isin(ids))
        return replace(chosen, options=replace(self.options, participants=ids))

    def only(self, kept: pd.Series) -> "TrialTable":
        return replace(
            self,
            frame=self.frame[kept],
            original=self.original[kept],
            places=self.places[kept],
            files=self.files[kept],
        )

    def noting(self, *notes: str) -> "TrialTable":
        return replace(self, notes=(*self.notes, *notes))

    def informing(self, *information: str) -> "TrialTable":
        return replace(self, information=(*self.information, *information))

    def trial_rows(self) -> pd.Series:
        """Whether a row holds any part of a trial, as instructions and breaks do not."""
        parts = [role for role in self.roles if role not in (*ID_ROLES, "condition")]
        filled = pd.Series(not parts, self.frame.index)  # a user's model may read no role at all
        for role in parts:
            if not filled.all():
                name = self.roles[role]
                rest = Column(name, self.original[name][~filled], self.places)
                filled[rest.texts(is_missing).index] = True
        return filled

    def require(self, *roles: str) -> None:
        if missing := [role for role in roles if role not in self.frame]:
            options = " ".join(f"--column {role}=NAME" for role in missing)
            raise DataError(
                f"No column of {self.origin} is the {' or the '.join(missing)}. "
                f"Give {options}. The columns are {self._column_names}."
            )

    def levels(self, column: str) -> pd.Series:
        """The text labels of a role or a source column, with NaN for its empty cells."""
        # Ids are not merged as labels are, and may come from the files' names.
        if (role := column.casefold()) in ID_ROLES and role in self.frame:
            return self.frame[role].rename(column)
        source = self.source_column(column)
        for role in ID_ROLES:
            if source.name == self.roles.get(role):
                return self.frame[role].rename(column)
        return parse_labels(source).rename(column)

    def source_column(self, name: str, exactly: bool = False) -> Column:
        """By its role or its name in any letter case, unless the name is `exactly` its own."""
        found = name if exactly else self.roles.get(name)
        found = found or find_column(name, self.original.columns) or self.roles.get(name.casefold())
        if found is None:
            raise DataError(
                f"There is no column '{name}' in {self.origin}. Use one of {self._column_names}."
            )
        return Column(found, self.original[found], self.places)

    def column(self, role: str) -> Column:
        """The source column behind a role, without the responses of masked trials."""
        column = self.source_column(role)
        if self.masks and role in self.response_roles:
            return replace(column, cells=column.cells.astype(object).mask(self.masked))
        return column

    def __repr__(self) -> str:
        size = f"{counted(len(self.frame), 'row')} of {self.origin}"
        people = f"{counted(len(self.participants), 'participant')}: {quoted(self.participants)}"
        roles = ", ".join(f"{role}={name}" for role, name in self.roles.items())
        masks = [
            f"masked: {counted(self.frame.index.isin(mask.rows).sum(), 'row')} with {mask.rule}"
            for mask in self.masks
        ]
        notes = [*masks, *(f"note: {note}" for note in (*self.information, *self.notes))]
        return "\n  ".join([f"TrialTable: {size}", people, f"roles: {roles}", *notes])

    @property
    def origin(self) -> str:
        if len(self.sources) > 1:
            return counted(len(self.sources), "file")
        return self.sources[0] if self.sources else "the DataFrame"

    @property
    def _column_names(self) -> str:
        return quoted(self.original.columns, most=60)
