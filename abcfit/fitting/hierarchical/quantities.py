"""What a paper reports of a population: typical values, SDs, contrasts, slopes and correlations."""

import itertools
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd

from abcfit.inference.group.hierarchy import Block, Hierarchy
from abcfit.tasks.regressors import Regressors


@dataclass(frozen=True)
class Quantity:
    parameter: str
    quantity: str
    term: str
    draws: np.ndarray
    about: dict[str, Any] = field(default_factory=dict)
    """What its names say, so that no report has to parse them: `where` it holds, as a level of
    each column; the `columns` of its term; and a contrast's two `levels`."""


@dataclass(frozen=True)
class _Cell:
    """A point of the design, as weights on a block's standard effects and coefficients."""

    labels: tuple[str, ...]
    whole: np.ndarray
    within: np.ndarray
    where: dict[str, str]


def quantities(hierarchy: Hierarchy, effects: np.ndarray, covariance: np.ndarray) -> list[Quantity]:
    """From latent draws, as (draws, effects) and (draws, personal, personal)."""
    own, size = np.flatnonzero(hierarchy.personal), len(hierarchy.personal)
    whole = np.zeros((len(effects), size, size))
    whole[:, own[:, None], own] = covariance
    found = []
    for block in hierarchy.blocks:
        part, units = block.coefficients, block.units(block.coefficients)
        spread = whole[:, part, part] * np.outer(units, units)
        linear = on_the_link(block, block.effects, effects[:, block.effects])
        found += [
            one
            for one in _of_block(block, linear, spread)
            if one.quantity != "sd" or one.draws.any()
        ]
    paired = {
        block.free.name: block.coefficients.start
        for block in hierarchy.blocks
        if (hierarchy.is_main & hierarchy.personal)[block.coefficients.start]
    }
    for (first, i), (second, j) in itertools.combinations(paired.items(), 2):
        draws = whole[:, i, j] / np.sqrt(whole[:, i, i] * whole[:, j, j])
        found.append(Quantity(first, "correlation", second, draws))
    return found


def on_the_link(block: Block, part: slice, latent: np.ndarray) -> np.ndarray:
    """A block's standard effects or coefficients, from their latent values."""
    linear = latent * block.units(part)
    linear[..., 0] += block.centre
    return linear


def personal_weights(block: Block) -> tuple[dict[str, np.ndarray], dict[str, np.ndarray]]:
    """By name, the weights on a person's standard coefficients: of each cell, and of each slope."""
    name, formula = block.free.name, block.regressors
    if not formula:
        return {name: np.ones(1)}, {}
    labels = [symbol for symbol in formula.levels if symbol not in formula.between]
    cells = {_named(name, cell.labels): cell.within for cell in _cells(formula, labels)}
    rows = zip(
        formula.within.names, formula.within.symbols, formula.within.to_standard, strict=True
    )
    return cells, {f"{name}:{term}": row for term, own, row in rows if set(own) - {*formula.levels}}


def _of_block(block: Block, effects: np.ndarray, spread: np.ndarray) -> Iterator[Quantity]:
    name, formula, value = block.free.name, block.regressors, block.link.inverse

    def sd(weights: np.ndarray) -> np.ndarray:
        return np.sqrt((spread @ weights) @ weights)

    if not formula:
        yield Quantity(name, "typical", "", value(effects[:, 0]))
        yield Quantity(name, "sd", "", sd(np.ones(1)))
        return
    for cell in _cells(formula, list(formula.levels)):
        draws = value(effects @ cell.whole)
        yield Quantity(_named(name, cell.labels), "typical", "", draws, {"where": cell.where})
    for cell in _cells(formula, [one for one in formula.levels if one not in formula.between]):
        yield Quantity(_named(name, cell.labels), "sd", "", sd(cell.within), {"where": cell.where})
    for symbol in formula.levels:
        for where, term, one, other in _contrasts(formula, symbol):
            difference, column = value(effects @ one.whole), formula.names[symbol]
            difference -= value(effects @ other.whole)
            about = {
                "where": {key: level for key, level in one.where.items() if key != column},
                "columns": [column],
                "levels": [one.where[column], other.where[column]],
            }
            yield Quantity(_named(name, where), "contrast", term, difference, about)
            if symbol not in formula.between and not where:
                yield Quantity(name, "sd", term, sd(one.within - other.within), about)
    design = formula.whole
    for term, symbols, row in zip(design.names, design.symbols, design.to_standard, strict=True):
        if len(symbols) > 1 or set(symbols) - {*formula.levels}:
            about = {"columns": [formula.names[symbol] for symbol in symbols]}
            yield Quantity(name, "slope", term, effects @ row, about)
    for symbol in (one for one in formula.names if one not in formula.levels):
        if labels := partners_of(formula, symbol):
            pairs = zip(_cells(formula, labels, {symbol: 1}), _cells(formula, labels), strict=True)
            for higher, cell in pairs:
                draws, column = effects @ (higher.whole - cell.whole), formula.names[symbol]
                about = {"where": cell.where, "columns": [column]}
                yield Quantity(_named(name, cell.labels), "slope", column, draws, about)
    for slope, weights in personal_weights(block)[1].items():
        yield Quantity(name, "sd", slope.removeprefix(f"{name}:"), sd(weights))


def _contrasts(
    formula: Regressors, symbol: str
) -> Iterator[tuple[tuple[str, ...], str, _Cell, _Cell]]:
    """Each pair of levels: over the other labels, and then in each cell that it interacts with."""
    partners, count = partners_of(formula, symbol), len(formula.levels[symbol])
    for labels in [[], partners] if partners else [[]]:
        cells = _cells(formula, [*labels, symbol])
        for first in range(0, len(cells), count):
            for one, other in itertools.combinations(cells[first : first + count], 2):
                yield one.labels[:-1], f"{one.labels[-1]} - {other.labels[-1]}", one, other


def _cells(
    formula: Regressors, symbols: list[str], added: dict[str, float] | None = None
) -> list[_Cell]:
    """Each cell of these labels. The other labels count equally, and numbers are at their means."""
    grid = formula.grid(symbols)
    grid = grid.assign(**{symbol: grid[symbol] + step for symbol, step in (added or {}).items()})
    labels = list(itertools.product(*(_level_names(formula, symbol) for symbol in symbols)))
    whole, within = (
        design.standard(grid).reshape(len(labels), len(grid) // len(labels), -1).mean(axis=1)
        for design in (formula.whole, formula.within)
    )
    return list(map(_Cell, labels, whole, within, levels_of_cells(formula, symbols)))


def levels_of_cells(formula: Regressors, symbols: list[str]) -> list[dict[str, str]]:
    """In the order of `formula.grid`, each cell's level of each column."""
    names = [formula.names[symbol] for symbol in symbols]
    cells = itertools.product(*(formula.levels[symbol] for symbol in symbols))
    return [dict(zip(names, cell, strict=True)) for cell in cells]


def _level_names(formula: Regressors, symbol: str) -> list[str]:
    """With the column's name, where two columns have a level in common."""
    every = pd.Series([level for levels in formula.levels.values() for level in levels])
    prefix = "" if every.is_unique else f"{formula.names[symbol]} "
    return [prefix + level for level in formula.levels[symbol]]


def partners_of(formula: Regressors, symbol: str) -> list[str]:
    """The labels that it interacts with."""
    together = {one for term in formula.terms if symbol in term for one in term}
    return [one for one in formula.levels if one in together and one != symbol]


def _named(parameter: str, labels: tuple[str, ...]) -> str:
    return f"{parameter}[{', '.join(labels)}]" if labels else parameter
