"""The report on a planned study."""

from functools import partial
from typing import Any

import pandas as pd

from abcfit.reports.outline import Cell, Fold, Outline, Plot, Section, Table
from abcfit.reports.wording import number, percent

from ..result import ENOUGH_POWER, KEY, SIZE, PlanningResult
from . import figures, verdict

_MOST_PANELS, _MOST_STUDIES_DRAWN = 9, 100
_POWER = (
    "Power is the share of studies whose 95% interval excludes 0 on the true side. Where the true "
    "effect is 0, it is the share of false alarms. Its own 95% interval narrows as more studies "
    "are simulated."
)
_SCORES = (
    "Cover is how often the 95% interval holds the true value, and width is its mean length. "
    "Typical values and contrasts are on the parameter's own scale, and SDs and slopes on its "
    "link's."
)
_ASSUMED = (
    "People are normal on the link scale. On the log scale, an SD of 0.25 is about 25%. A typical "
    "value is the median person's, averaged over conditions on that scale. A parameter's SD is "
    "that within a condition, and an effect's is how much the effect differs between people."
)


def planning_outline(result: PlanningResult) -> Outline:
    sections = [_power_section(result)] if result.effects else []
    sections += [_population_section(result), _scores_section(result)]
    words = verdict.headline(result), verdict.lead(result), verdict.points(result)
    summary = [table for section in sections[:2] for table in section.tables[:1]]
    return Outline(*words, sections, verdict.tone(result), summary)


def _power_section(result: PlanningResult) -> Section:
    def power(row: Any) -> Cell:
        tone = "good" if row.power_lower >= ENOUGH_POWER and row.truth else ""
        return Cell(percent(row.power), verdict.limits(row), "poor" if row.overconfident else tone)

    rows = list(pd.concat(result.effects).itertuples())
    columns = {
        "effect": [f"{row.parameter}: {row.term}" for row in rows],
        "true size": [f"{row.truth:.3g}" for row in rows],
        **{name: [f"{getattr(row, name):,}" for row in rows] for name in SIZE},
        "power": map(power, rows),
        **_scores(rows),
    }
    caption = "Power, with its 95% interval. The dotted line is at 80%, or 5% for false alarms."
    plot = Plot("power", caption, partial(figures.plot_power, result.effects[:_MOST_PANELS]))
    return Section("Power", _POWER, [Table.by_column(columns, aside="95% interval")], [plot])


def _population_section(result: PlanningResult) -> Section:
    population = result.population
    sds = {(r.parameter, r.term): r for r in population.query("quantity == 'sd'").itertuples()}

    def cell(row: Any) -> Cell:
        return Cell("") if row is None else Cell(f"{row.value:.3g}", row.source)

    body: list[list[Cell | str]] = []
    for row in population.query("quantity != 'sd'").itertuples():
        is_pair = row.quantity == "correlation"
        spread = cell(None if is_pair else sds.get((row.parameter, row.term)))
        link = "" if is_pair else row.link
        body.append([row.parameter, _quantity(row), cell(row), spread, link])
    header = ["parameter", "quantity", "value", "SD between people", "link"]
    table = Table.of(header, body, labels=2, aside="source", notes=[_ASSUMED])
    text = " ".join(result.run["settings"]["design_in_words"])
    return Section("The assumed population", text, [table])


def _scores_section(result: PlanningResult) -> Section:
    def table(own: pd.DataFrame) -> Table:
        rows = list(own.itertuples())
        columns = {
            "parameter": [f"{r.parameter} (nuisance)" if r.nuisance else r.parameter for r in rows],
            "quantity": map(_quantity, rows),
            "true value": [f"{row.truth:.3g}" for row in rows],
            **_scores(rows),
        }
        return Table.by_column(columns, labels=2, notes=[_SCORES])

    *smaller, largest = (own for _, own in result.recovery.groupby(SIZE))
    folds = [Fold(verdict.size_of(o.iloc[0]), "", [Section("", "", [table(o)])]) for o in smaller]
    main = largest[(largest["quantity"] == "typical") & ~largest["nuisance"]]
    drawn = pd.concat([largest.dropna(subset="power"), main]).head(_MOST_PANELS)
    estimates = (drawn if len(drawn) else largest.head(1))[[*SIZE, *KEY]].merge(result.estimates)
    caption = "Each study's interval, and the true value. An orange interval misses it."
    draw = partial(figures.plot_estimates, estimates[estimates["dataset"] <= _MOST_STUDIES_DRAWN])
    text = f"From {largest['datasets'].max():,} studies of {verdict.size_of(largest.iloc[0])}."
    plots = [Plot("estimates", caption, draw)]
    return Section("Group estimates", text, [table(largest)], plots, folds=folds)


def _scores(rows: list[Any]) -> dict[str, Any]:
    return {
        "bias": [number(row.bias, digits=2) for row in rows],
        "RMSE": [number(row.rmse, digits=2) for row in rows],
        "cover": [Cell(percent(r.coverage), tone="poor" if r.overconfident else "") for r in rows],
        "width": [number(row.width, digits=2) for row in rows],
    }


def _quantity(row: Any) -> str:
    kind = {"sd": "SD", "correlation": "correlation with"}.get(row.quantity, row.quantity)
    return f"{kind} {row.term}".strip()
