"""The trial table: one row a trial, in presentation order, with columns mapped to roles."""

import hashlib
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property

import pandas as pd

from abcfit.messages import counted, option, quoted

from .errors import DataError
from .options import ReadOptions, several
from .parse.cells import cell_texts, is_missing
from .parse.columns import Column, parse_labels
from .parse.guesses import guessed_roles
from .parse.roles import CHOICE_ROLES, ID_ROLES, RESPONSE_ROLES, find_column


@dataclass(frozen=True, eq=False)
class Mask:
    rule: str
    rows: pd.Index
    behaviour: tuple[str, ...]
    """The roles of the responses by which the rule picks trials."""
    longest_rt: float | None
    """In seconds, if all that the rule does is to cut off slower responses."""


@dataclass(frozen=True, eq=False)
class Covariates:
    """Kept apart from the trials' columns, so that none can be taken for a role."""

    cells: pd.DataFrame
    places: pd.Series
    """Both by participant."""
    owners: pd.Series
    """Each trial's participant."""

    def column(self, name: str, rows: pd.Index) -> Column:
        owners = self.owners.loc[rows]
        cells, places = (
            part.loc[owners].set_axis(rows) for part in (self.cells[name], self.places)
        )
        return Column(name, cells, places)


@dataclass(frozen=True, eq=False, repr=False)
class TrialTable:
    """Validated data, as `read` returns it.

    Attributes
    ----------
    frame : DataFrame
        A parsed column for each role, with no responses on masked trials.
    original : DataFrame
        All columns of the source. This and the next two are indexed like `frame`.
    places, files : Series
        Each trial's file and row, and a distinct name for its file or sheet.
    roles : mapping
        The source's column for each role.
    options : ReadOptions
        What `read` and `select` were given.
    sources : tuple of str
        The names of the files, or of the public data set.
    notes, information : tuple of str
        What deserves a check, and what was merely done.
    masks : tuple of Mask
        Each rule that masks trials, with its rows.
    estimate_unit : str or None
        That of the source. In `frame`, percent has been divided by 100.
    broken_up : tuple of str
        The participants whose sequence of trials `where` has cut in many places.
    covariates : Covariates or None
        The table with a row for each participant, whose columns `levels` and `source_column` give.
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
    covariates: Covariates | None = None

    @property
    def parts(self) -> Mapping[str, "TrialTable"]:
        """By task. The table of one task is its own only part, which has no name."""
        return {"": self}

    @property
    def labels(self) -> Mapping[str, str]:
        """The meanings that the user gave to responses or outcomes."""
        return self.options.labels

    @property
    def response_roles(self) -> list[str]:
        """The roles that hold what the participants did."""
        # Bounds are responses where a level asks for them, and otherwise part of the question.
        bounds = ("lower", "upper") if "level" in self.roles else ()
        return [role for role in (*RESPONSE_ROLES, *bounds) if role in self.roles]

    @cached_property
    def masked(self) -> pd.Series:
        """Whether each row meets a mask."""
        rows = [row for mask in self.masks for row in mask.rows]
        return pd.Series(self.frame.index.isin(rows), self.frame.index)

    @property
    def answered(self) -> pd.Series:
        """Whether each row has a choice, if the table has a column of them."""
        return self.frame.filter(CHOICE_ROLES).notna().all(axis=1)

    @cached_property
    def participants(self) -> tuple[str, ...]:
        """The ids, in order of first appearance."""
        return tuple(self.frame["participant"].unique())

    @cached_property
    def digest(self) -> str:
        """SHA-256 of the cells, masks and grouping into participants, whatever the files' names."""
        cells = self.original.apply(cell_texts)
        grouping, _ = pd.factorize(self.frame["participant"])
        content = cells.set_axis(grouping).to_csv(lineterminator="\n")
        if self.masked.any():
            content += str(self.masked.to_numpy().nonzero()[0].tolist())
        if self.covariates:
            people = self.covariates.owners.loc[self.frame.index].unique()
            cells = self.covariates.cells.loc[people].apply(cell_texts)
            content += cells.to_csv(index=False, lineterminator="\n")
        return hashlib.sha256(content.encode()).hexdigest()

    def select(self, participants: str | Iterable[str]) -> "TrialTable":
        """The rows of some participants, in the table's order and with its index.

        Parameters
        ----------
        participants : str or iterable of str
            Their ids.

        Returns
        -------
        TrialTable

        Raises
        ------
        DataError
            If an id is unknown, or none is given.
        """
        ids = several(participants)
        unknown = [name for name in ids if name not in self.participants]
        if unknown or not ids:
            raise DataError(
                f"There is no participant {quoted(unknown) or 'selected'} in {self.origin}. "
                f"Use {option('participant', 'ID')} with one of {quoted(self.participants, 20)}."
            )
        chosen = self.only(self.frame["participant"].isin(ids))
        return replace(chosen, options=replace(self.options, participants=ids))

    def only(self, kept: pd.Series) -> "TrialTable":
        """The table with only some of its rows.

        Parameters
        ----------
        kept : Series of bool
            Indexed like `frame`.
        """
        return self._with_rows(lambda part: part[kept])

    def reordered(self, source: pd.Series) -> "TrialTable":
        """The table with its rows in other places, under the same index.

        Parameters
        ----------
        source : Series
            For each label of the index, the label of the row that moves there.
        """
        index = self.frame.index
        masks = tuple(replace(mask, rows=index[source.isin(mask.rows)]) for mask in self.masks)
        return replace(self._with_rows(lambda part: part.loc[source].set_axis(index)), masks=masks)

    def _with_rows(self, pick: Callable[[pd.DataFrame | pd.Series], pd.DataFrame]) -> "TrialTable":
        parts = ("frame", "original", "places", "files")
        return replace(self, **{name: pick(getattr(self, name)) for name in parts})

    def noting(self, *notes: str) -> "TrialTable":
        """The table with these further `notes`."""
        return replace(self, notes=(*self.notes, *notes))

    def informing(self, *information: str) -> "TrialTable":
        """The table with this further `information`."""
        return replace(self, information=(*self.information, *information))

    def trial_rows(self) -> pd.Series:
        """Whether a row holds any part of a trial, as instructions and breaks do not."""
        parts = [role for role in self.roles if role not in (*ID_ROLES, "condition", "deadline")]
        filled = pd.Series(not parts, self.frame.index)  # a user's model may read no role at all
        for role in parts:
            if not filled.all():
                name = self.roles[role]
                rest = Column(name, self.original[name][~filled], self.places)
                filled[rest.texts(is_missing).index] = True
        return filled

    def require(self, *roles: str, or_accuracy: bool = False) -> None:
        """Raise `DataError` unless a column plays each of these `roles`.

        With `or_accuracy`, the message offers the accuracy in place of the response.
        """
        if not (missing := [role for role in roles if role not in self.frame]):
            return
        used = {name: role for role, name in self.roles.items()}
        # A column that is named response may hold the accuracy, or an estimate.
        free = ("response",) if or_accuracy or "response" not in roles else ()
        spare = [name for name in self.original if name not in used or used[name] in free]
        columns = {used.get(name, name): self.source_column(name, exactly=True) for name in spare}
        guesses = guessed_roles(missing, columns, or_accuracy)
        named = {role: guesses.get(role, "NAME") for role in missing}
        usual = option("column", named)
        remedy = f"Use {usual}."
        if "accuracy" in guesses:
            named = {r: n for r, n in named.items() if r not in ("stimulus", "response")} | guesses
            remedy = (
                f"If '{guesses['accuracy']}' tells correct from error, use "
                f"{option('column', named)}. Otherwise use {usual}."
            )
        elif or_accuracy and "NAME" in named.values():
            accuracy = option("column", {"accuracy": "NAME"})
            remedy += f" Data that only tell correct from error need just the rt and {accuracy}."
        raise DataError(
            f"No column of {self.origin} is the {' or the '.join(missing)}. {remedy} "
            f"The columns are {self._column_names}.",
            "" if "NAME" in named.values() else option("column", named),
        )

    def levels(self, column: str) -> pd.Series:
        """A column as text labels, with NaN for its empty cells.

        Parameters
        ----------
        column : str
            A role, or a column of the source.

        Returns
        -------
        Series
        """
        # Ids are not merged as labels are, and may come from the files' names.
        if (role := column.casefold()) in ID_ROLES and role in self.frame:
            return self.frame[role].rename(column)
        source = self.source_column(column)
        for role in ID_ROLES:
            if source.name == self.roles.get(role):
                return self.frame[role].rename(column)
        return parse_labels(source).rename(column)

    def source_column(self, name: str, exactly: bool = False) -> Column:
        """A column's cells as the source has them.

        Parameters
        ----------
        name : str
            Its role, or its name in any letter case.
        exactly : bool, default False
            Whether `name` is the column's own, even if it is also a role.

        Returns
        -------
        Column

        Raises
        ------
        DataError
            If there is no such column.
        """
        found = name if exactly else self.roles.get(name)
        found = found or find_column(name, self.original.columns) or self.roles.get(name.casefold())
        if found is None:
            people = list(self.covariates.cells) if self.covariates else []
            if self.covariates and (found := find_column(name, people)):
                return self.covariates.column(found, self.frame.index)
            raise DataError(
                f"There is no column '{name}' in {self.origin}"
                f"{' or the covariates' if people else ''}. "
                f"Use one of {quoted([*self.original, *people], most=60)}."
            )
        return Column(found, self.original[found], self.places)

    def is_covariate(self, name: str) -> bool:
        """Whether the column of this `name` is from the table with a row for each participant."""
        return bool(self.covariates and find_column(name, self.covariates.cells.columns))

    def column(self, role: str) -> Column:
        """The `source_column` of a `role`, without the responses of masked trials."""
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
        """The source, as a message names it."""
        if len(self.sources) > 1:
            return counted(len(self.sources), "file")
        return self.sources[0] if self.sources else "the DataFrame"

    @property
    def _column_names(self) -> str:
        return quoted(self.original.columns, most=60)
