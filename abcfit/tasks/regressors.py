"""A formula bound to the data: its columns, and which of them vary within people."""

import itertools
import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

import numpy as np
import pandas as pd

from abcfit.core.columns import covariate_column, require_filled
from abcfit.core.errors import UsageError
from abcfit.core.formulas import Formula, Variable
from abcfit.core.predictors import Slopes
from abcfit.datasets import TrialTable
from abcfit.messages import listed

MOST_COLUMNS = 24
Term = tuple[str, ...]


@dataclass(frozen=True, eq=False)
class Design:
    """A matrix with an intercept. formulaic sees only our own symbols, and levels' numbers."""

    specification: Any
    names: list[str]
    symbols: list[list[str]]
    """The variables in each column."""
    to_standard: np.ndarray
    """The matrix times this has a column of ones, then uncorrelated ones of mean 0 and SD 1."""

    def __call__(self, frame: pd.DataFrame) -> np.ndarray:
        return np.asarray(self.specification.get_model_matrix(frame, context={}), float)

    def standard(self, frame: pd.DataFrame) -> np.ndarray:
        return self(frame) @ self.to_standard


@dataclass(frozen=True, eq=False)
class Regressors:
    parameter: str
    frame: pd.DataFrame
    """For each trial, every variable by its symbol: a number, or the number of a level."""
    names: dict[str, str]
    levels: dict[str, list[str]]
    """Of the variables that are labels."""
    terms: list[Term]
    between: list[str]
    """The variables that are constant within each person."""

    @classmethod
    def of(
        cls,
        parameter: str,
        formula: Formula,
        table: TrialTable,
        rows: pd.Index,
        responses: Collection[str],
    ) -> Self:
        symbols = {variable: f"v{n}" for n, variable in enumerate(formula.variables)}
        people, frame, levels = table.frame["participant"].loc[rows], pd.DataFrame(index=rows), {}
        for variable, symbol in symbols.items():
            values = _values(variable, table, people, responses)
            if values.dtype.kind != "f":
                codes, found = pd.factorize(values, sort=True)
                values, levels[symbol] = pd.Categorical(codes), list(found)
            frame[symbol] = values
        between = [name for name in frame if frame[name].groupby(people).nunique().max() == 1]
        names = {symbol: str(variable) for variable, symbol in symbols.items()}
        terms = [tuple(map(symbols.__getitem__, term)) for term in formula.terms]
        return cls(parameter, frame, names, levels, terms, between)

    @cached_property
    def whole(self) -> Design:
        return self._design(self.terms)

    @cached_property
    def within(self) -> Design:
        """Spans every pattern that the formula can give to one person's trials."""
        return self._design(self._within_terms)

    @property
    def by_trial(self) -> pd.DataFrame:
        return self.frame.drop(columns=self.between)

    def slopes(self, rows: pd.Index, standard: bool) -> Slopes:
        """On these trials: `standard` ones for a group to pool, or else in R's coding."""
        names, matrix = tuple(self.within.names[1:]), self._matrix.loc[rows].to_numpy()
        if standard:
            return Slopes(names, (matrix @ self.within.to_standard)[:, 1:], np.ones(len(names)))
        everyone = self._matrix.to_numpy()[:, 1:]
        return Slopes(names, matrix[:, 1:] - everyone.mean(axis=0), everyone.std(axis=0))

    def among(self, rows: pd.Index) -> pd.Index:
        """Those that the formula applies to. In a joint fit, that may be one task's."""
        return rows[rows.isin(self.frame.index)]

    def loadings(self, people: Sequence[pd.Index]) -> np.ndarray:
        """How the `whole` design's standard coefficients make each person's `within` ones.

        `people` has each one's trials. The result is (people, within, whole).
        """
        from scipy import linalg

        # Anyone's will do for a person whose data say nothing of this parameter.
        firsts = pd.Index([next(iter(self.among(rows)), self.frame.index[0]) for rows in people])
        standard = self._matrix.to_numpy() @ self.within.to_standard
        spanning = linalg.qr(standard.T, mode="r", pivoting=True)[1][: standard.shape[1]]
        grid = self.frame.iloc[np.tile(spanning, len(firsts))].reset_index(drop=True)
        for symbol in self.between:
            grid[symbol] = self.frame[symbol].loc[firsts.repeat(len(spanning))].array
        whole = self.whole.standard(grid).reshape(len(firsts), len(spanning), -1)
        return np.linalg.solve(standard[spanning], whole)

    def splits(self, rows: pd.Index) -> list[np.ndarray]:
        """Labels for one person's trials, such that statistics by label respond to every term."""
        terms = self._within_terms
        widest = [term for term in terms if not any(set(term) < set(other) for other in terms)]
        labels = ([self._labels(one, rows, 3 if len(t) == 1 else 2) for one in t] for t in widest)
        return [np.array(list(map(", ".join, zip(*own, strict=True)))) for own in labels]

    def grid(self, symbols: Sequence[str]) -> pd.DataFrame:
        """Every cell of the labels, those of `symbols` changing slowest; numbers at their means."""
        order = [*symbols, *(symbol for symbol in self.levels if symbol not in symbols)]
        cells = itertools.product(*(range(len(self.levels[symbol])) for symbol in order))
        grid = pd.DataFrame(list(cells), columns=order).astype(dict(self.frame.dtypes[order]))
        return grid.assign(**self.frame.drop(columns=order).mean())

    @cached_property
    def _matrix(self) -> pd.DataFrame:
        return pd.DataFrame(self.within(self.frame), self.frame.index)

    @property
    def _within_terms(self) -> list[Term]:
        parts = (tuple(one for one in term if one not in self.between) for term in self.terms)
        return list(dict.fromkeys(filter(None, parts)))

    def _labels(self, symbol: str, rows: pd.Index, bins: int) -> list[str]:
        name, values = self.names[symbol], self.frame[symbol].loc[rows]
        if symbol in self.levels:
            return [f"{name} {self.levels[symbol][code]}" for code in values]
        words = ["low", "middle", "high"] if bins == 3 else ["low", "high"]
        share = (values.rank() - 0.5) / len(values)
        return [f"{name} {words[place]}" for place in (share * bins).astype(int)]

    def _design(self, terms: Sequence[Term]) -> Design:
        import formulaic  # slow to import

        sizes = (np.prod([len(self.levels.get(one, [0])) for one in term]) for term in terms)
        if (size := max(sizes, default=0)) > MOST_COLUMNS:
            raise UsageError(
                f"A term in the formula of {self.parameter} has {size} levels; the limit is "
                f"{MOST_COLUMNS}. Use a column with fewer, or one of numbers."
            )
        text = " + ".join(["1", *map(":".join, terms)])
        matrix = formulaic.model_matrix(text, self.frame, context={})
        names = [re.sub(r"(v\d+)(?:\[(?:T\.)?(\d+)\])?", self._name, one) for one in matrix]
        values = np.asarray(matrix, float)
        root = np.linalg.qr(values / np.sqrt(len(values)), mode="r")
        scale = np.where(values.std(axis=0) > 0, values.std(axis=0), 1)
        is_new = np.zeros(len(names), bool)
        is_new[: len(root)] = np.abs(np.diag(root)) > 1e-4 * scale[: len(root)]
        if not is_new.all():
            first = int(is_new.argmin())
            raise UsageError(
                f"In the formula of {self.parameter}, {names[first]} follows from "
                f"{listed(names[1:first]) or 'the intercept'}, so their effects cannot be told "
                "apart. Drop a term."
            )
        to_standard = np.linalg.inv(root * np.sign(np.diag(root))[:, None])
        return Design(
            matrix.model_spec, names, [re.findall(r"v\d+", one) for one in matrix], to_standard
        )

    def _name(self, match: re.Match[str]) -> str:
        symbol, code = match.groups()
        return self.names[symbol] + (f"[{self.levels[symbol][int(code)]}]" if code else "")


def _values(
    variable: Variable, table: TrialTable, people: pd.Series, responses: Collection[str]
) -> pd.Series:
    name, function = variable.column, variable.function
    parts, as_labels = table.parts.values(), function == "factor"
    values = pd.concat(covariate_column(one, name, responses, as_labels) for one in parts)
    values = values.loc[people.index]
    require_filled(values, name, people)
    if values.nunique() < 2:
        raise UsageError(
            f"The column {name!r} is always {values.iloc[0]}, so it can have no effect."
        )
    if function in ("", "factor"):
        return values
    if values.dtype.kind != "f" or (function == "log" and (values <= 0).any()):
        raise UsageError(f"{variable} needs {'positive ' if function == 'log' else ''}numbers.")
    if function == "log":
        return np.log(values)
    # A person's column counts once for each person, however many trials they did.
    each = values.groupby(people)
    sample = each.first() if each.nunique().max() == 1 else values
    return (values - sample.mean()) / (sample.std() if function == "scale" else 1)
