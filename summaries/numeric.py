"""Statistics for any numeric responses: their distribution, and what they depend on."""

import itertools
from collections.abc import Callable, Iterator, Mapping
from functools import partial

import numpy as np

from .forecast.estimates import trials_seen
from .summary import (
    Measure,
    Responses,
    Summary,
    from_measures,
    statistic_in,
)

QUANTILES = (0.1, 0.3, 0.5, 0.7, 0.9)
_MOST_LEVELS, _BINS, _FEWEST_IN_CELL = 8, 5, 5


def numeric_summary(
    observed: Responses,
    design: Mapping[str, np.ndarray],
    session_start: np.ndarray,
    condition: np.ndarray,
) -> Summary:
    """`observed` is one data set. It says which trials count, and which responses are discrete."""
    measures = [
        measure
        for label in np.unique(condition).tolist()
        for measure in _Condition(label, condition == label, session_start, observed).of(design)
    ]
    return from_measures(measures, lambda batch: {n: v.astype(float) for n, v in batch.items()})


class _Condition:
    def __init__(
        self, label: str, inside: np.ndarray, session_start: np.ndarray, observed: Responses
    ) -> None:
        self._inside, self._start, self._observed = inside, session_start, observed
        self._given = {name: ~np.isnan(values) for name, values in observed.items()}
        self._statistic = partial(statistic_in, label, negligible=np.nan)

    def of(self, design: Mapping[str, np.ndarray]) -> Iterator[Measure]:
        position = trials_seen(self._start) + 1.0
        for name, given in self._given.items():
            if len(rows := np.flatnonzero(self._inside & given)):
                yield from self._distribution(name, rows)
                for column, values in {**design, "trial in the session": position}.items():
                    yield from self._by_level(name, rows, column, values[rows])
                yield from self._dependence(name, rows, design)
        for first, second in itertools.combinations(self._given, 2):
            rows = np.flatnonzero(self._inside & self._given[first] & self._given[second])
            yield from self._slope(first, rows, second, lambda r, n=second, i=rows: r[n][:, i])

    def _distribution(self, name: str, rows: np.ndarray) -> Iterator[Measure]:
        named = [self._statistic(f"{w} {name}", measure=f"{name}: mean and SD") for w in _MOMENTS]
        yield named, lambda r: np.column_stack([f(r[name][:, rows], 1) for f in _MOMENTS.values()])
        values = np.unique(self._observed[name][self._given[name]]).astype(np.float32)
        if len(values) > _MOST_LEVELS or len(values) > len(rows) / 2:
            at = partial(self._statistic, measure=f"{name}: quantiles", axis="quantile")
            named = [at(f"{q:.0%} quantile of {name}", level=q) for q in QUANTILES]
            yield named, lambda r: np.quantile(r[name][:, rows], QUANTILES, axis=1).T
        elif len(values) > 2:
            at = partial(self._statistic, measure=f"{name}: shares", axis=name)
            named = [at(f"share of {name} = {v:g}", level=v) for v in values.tolist()]
            yield named, lambda r: np.mean(r[name][:, rows, None] == values, axis=1)

    def _by_level(
        self, name: str, rows: np.ndarray, column: str, values: np.ndarray
    ) -> Iterator[Measure]:
        cells = [(level, rows[inside]) for level, inside in _levels(values)]
        cells = [(level, cell) for level, cell in cells if len(cell) >= _FEWEST_IN_CELL]
        if len(cells) < 2:
            return
        binary = len(np.unique(self._observed[name][rows])) <= 2  # its mean gives its SD
        for word, moment in list(_MOMENTS.items())[: 1 if binary else 2]:
            at = partial(self._statistic, measure=f"{word} {name} by {column}", axis=column)
            where = f"{word} {name} at {column}"
            named = [
                at(f"{where} {v}") if isinstance(v, str) else at(f"{where} {v:g}", level=v)
                for v, _ in cells
            ]
            yield named, partial(_in_cells, moment, name, [cell for _, cell in cells])

    def _dependence(
        self, name: str, rows: np.ndarray, design: Mapping[str, np.ndarray]
    ) -> Iterator[Measure]:
        """On this trial's design, on the last trial, and on the two together, as in win-stay."""
        later = rows[~self._start[rows] & self._given[name][rows - 1]]
        yield from self._slope(name, later, f"last {name}", lambda r: r[name][:, later - 1])
        for column, values in design.items():
            # A slope on what is constant in this condition would be nothing but rounding error.
            if values.dtype.kind != "f" or not np.ptp(values[self._inside]):
                continue
            now, last = values[rows], values[later - 1] - values.mean()

            def both(responses: Responses, last: np.ndarray = last) -> np.ndarray:
                return last * _centred(responses[name][:, later - 1])

            yield from self._slope(name, rows, column, lambda r, v=now: v, column)
            yield from self._slope(name, later, f"last {column}", lambda r, v=last: v, column)
            yield from self._slope(name, later, f"last {name} × {column}", both, column)

    def _slope(
        self,
        name: str,
        rows: np.ndarray,
        other: str,
        partner: Callable[..., np.ndarray],
        panel: str = "responses",
    ) -> Iterator[Measure]:
        """Per SD of the partner. Unlike a correlation, a constant response still defines it."""

        def compute(responses: Responses) -> np.ndarray:
            values = _centred(partner(responses))
            products = np.mean(_centred(responses[name][:, rows]) * values, axis=1)
            return products / np.maximum(values.std(axis=-1), 1e-30)

        if len(rows) >= _FEWEST_IN_CELL:
            measure = f"{name}: slopes per SD of {panel}"
            yield [self._statistic(f"{name} on {other}", measure=measure)], compute


_MOMENTS: dict[str, Callable[..., np.ndarray]] = {"mean": np.mean, "SD of": np.std}


def _levels(values: np.ndarray) -> list[tuple[float | str, np.ndarray]]:
    """Each level's trials. Many numbers are binned, and of many labels the commonest are taken."""
    levels, counts = np.unique(values, return_counts=True)
    if len(levels) <= _MOST_LEVELS or values.dtype.kind != "f":
        commonest = np.sort(np.argsort(-counts, kind="stable")[:_MOST_LEVELS])
        return [(level, values == level) for level in levels[commonest].tolist()]
    bins = np.searchsorted(np.quantile(values, np.arange(1, _BINS) / _BINS), values)
    return [(float(np.median(values[bins == one])), bins == one) for one in np.unique(bins)]


def _in_cells(
    moment: Callable[..., np.ndarray], name: str, cells: list[np.ndarray], responses: Responses
) -> np.ndarray:
    return np.column_stack([moment(responses[name][:, cell], 1) for cell in cells])


def _centred(values: np.ndarray) -> np.ndarray:
    return values - values.mean(axis=-1, keepdims=True)
