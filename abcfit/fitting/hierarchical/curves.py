"""Each parameter along each column of its formula, for the population and for every person."""

from collections.abc import Iterator
from math import prod

import numpy as np
import pandas as pd

from abcfit.inference.group.hierarchy import Block
from abcfit.inference.group.population import GroupPosterior
from abcfit.tasks.regressors import Design, Regressors
from abcfit.tasks.study import Study

from .quantities import levels_of_cells, on_the_link, partners_of

_KEYS = ["parameter", "column", "panel", "series", "participant", "level", "x"]
_VALUES = ["estimate", "lower", "upper"]
_FOR_THE_GROUP, _FOR_A_PERSON, _MOST_SERIES = 21, 5, 4
# Of a column that changes from trial to trial, whose rare extremes would fill the axis.
_BULK = (0.025, 0.975)


def drawn_tables(study: Study, posterior: GroupPosterior) -> dict[str, pd.DataFrame]:
    """`people`, with the columns that are constant within each of them, and `curves`."""
    hierarchy, draws = posterior.hierarchy, posterior.draws
    rows = {participant: study.rows(participant) for participant in hierarchy.participants}
    people, parts = pd.DataFrame({"participant": list(rows)}), []
    for block in hierarchy.blocks:
        if not (formula := block.regressors):
            continue
        met = {participant: formula.among(own) for participant, own in rows.items()}
        firsts = {participant: own[0] for participant, own in met.items() if len(own)}
        for symbol in formula.between:
            values = _as_given(formula, symbol, formula.frame[symbol].loc[list(firsts.values())])
            name, known = formula.names[symbol], dict(zip(firsts, values, strict=True))
            people[name] = people["participant"].map(known).fillna(people.get(name, np.nan))
        effects = on_the_link(block, block.effects, np.vstack([*draws.effects[..., block.effects]]))
        own = np.median(draws.people[..., block.coefficients], axis=(0, 1))
        own = on_the_link(block, block.coefficients, own)
        for symbol, labels in _views(formula):
            both = (
                _of_the_group(block, symbol, labels, effects),
                _of_people(block, symbol, labels, own, met),
            )
            parts += [_worded(block, symbol, labels, points) for points in both]
    curves = pd.concat(parts) if parts else pd.DataFrame()
    return {"people": people, "curves": curves.reindex(columns=[*_KEYS, *_VALUES])}


def _views(formula: Regressors) -> Iterator[tuple[str, list[str]]]:
    """A variable for the axis, and the labels in whose cells to draw it."""
    groups = [symbol for symbol in formula.levels if symbol in formula.between]
    if prod(len(formula.levels[symbol]) for symbol in groups) > _MOST_SERIES:
        groups = []
    drawn: list[set[str]] = []
    for symbol in sorted(formula.names, key=lambda s: (s not in formula.levels, s in groups)):
        labels = [*partners_of(formula, symbol), *groups]
        labels = [one for one in formula.levels if one in labels and one != symbol]
        if not any({symbol, *labels} <= earlier for earlier in drawn):
            drawn.append({symbol, *labels})
            yield symbol, labels


def _of_the_group(
    block: Block, symbol: str, labels: list[str], effects: np.ndarray
) -> pd.DataFrame:
    formula = block.regressors
    assert formula
    if symbol in formula.levels:
        places = np.arange(len(formula.levels[symbol]))
    else:
        ends = (0, 1) if symbol in formula.between else _BULK
        low, high = formula.frame[symbol].quantile(ends)
        places = np.linspace(low, high, _FOR_THE_GROUP)
    points = formula.grid(labels)[labels].drop_duplicates() if labels else pd.DataFrame(index=[0])
    points = points.merge(pd.DataFrame({symbol: places}), how="cross")
    values = block.link.inverse(effects @ _weights(formula, formula.whole, points).T)
    limits = np.quantile(values, [0.5, 0.025, 0.975], axis=0)
    return points.assign(participant="", **dict(zip(_VALUES, limits, strict=True)))


def _of_people(
    block: Block, symbol: str, labels: list[str], own: np.ndarray, rows: dict[str, pd.Index]
) -> pd.DataFrame:
    """In the cells, and over the values, that each person met."""
    formula = block.regressors
    assert formula
    person = np.repeat(np.arange(len(rows)), [len(trials) for trials in rows.values()])
    trials = formula.frame.loc[np.concatenate(list(rows.values()))].assign(person=person)
    keys = ["person", *labels]
    if symbol in formula.levels or symbol in formula.between:
        points = trials[[*keys, symbol]].drop_duplicates().sort_values([*keys, symbol])
    else:
        by_cell = trials.groupby(keys, observed=True)[symbol]
        low, high = (
            by_cell.quantile(end).clip(*formula.frame[symbol].quantile(_BULK)) for end in _BULK
        )
        points = low.index.repeat(_FOR_A_PERSON).to_frame(index=False)
        points[symbol] = np.linspace(low.to_numpy(), high.to_numpy(), _FOR_A_PERSON).T.ravel()
    weights = _weights(formula, formula.within, points.drop(columns="person"))
    values = block.link.inverse(np.sum(weights * own[points["person"]], axis=1))
    return points.assign(participant=np.array(list(rows))[points["person"]], estimate=values)


def _weights(formula: Regressors, design: Design, points: pd.DataFrame) -> np.ndarray:
    """At each point, the other labels count equally, and the other numbers are at their means."""
    others = [symbol for symbol in formula.levels if symbol not in points]
    rest = formula.grid(others).drop(columns=list(points))
    grid = points.merge(rest.drop_duplicates(), how="cross") if rest.size else points
    grid = grid.astype(dict(formula.frame.dtypes)).reset_index(drop=True)
    return design.standard(grid).reshape(len(points), len(grid) // len(points), -1).mean(axis=1)


def _worded(block: Block, symbol: str, labels: list[str], points: pd.DataFrame) -> pd.DataFrame:
    """Labels that differ within people make panels, and those between people make series."""
    formula = block.regressors
    assert formula

    def cells(symbols: list[str]) -> list[str]:
        names = [cell_name(levels) for levels in levels_of_cells(formula, symbols)]
        place = np.zeros(len(points), int)
        for one in symbols:
            place = place * len(formula.levels[one]) + points[one].to_numpy(int)
        return [names[number] for number in place]

    return points.filter(["participant", *_VALUES]).assign(
        parameter=block.free.name,
        column=formula.names[symbol],
        panel=cells([one for one in labels if one not in formula.between]),
        series=cells([one for one in labels if one in formula.between]),
        level=_as_given(formula, symbol, points[symbol]) if symbol in formula.levels else "",
        x=points[symbol].to_numpy(float),
    )


def cell_name(levels: dict[str, str]) -> str:
    return ", ".join(f"{column} {level}" for column, level in levels.items())


def _as_given(formula: Regressors, symbol: str, values: pd.Series) -> list[str] | np.ndarray:
    if symbol in formula.levels:
        return [formula.levels[symbol][code] for code in values]
    return values.to_numpy()
