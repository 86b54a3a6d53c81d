"""The report on recovery."""

from collections.abc import Iterable
from dataclasses import replace
from functools import partial
from typing import Any

import pandas as pd

from abcfit.reports.outline import Cell, Fold, Outline, Plot, Section, Table
from abcfit.reports.wording import MISSING, number, percent, two_decimals

from .. import result as terms
from ..result import FEWEST_DATASETS, HIGH, LOW, RecoveryResult
from ..scores import share_limits
from . import figures, verdict

_TONES = {terms.GOOD: "good", terms.ROUGH: "caution", terms.WEAK: "caution"}
_TONES |= dict.fromkeys([terms.NOT_RECOVERED, terms.BIASED, terms.OVERCONFIDENT], "poor")
_KEY = [
    f"A parameter is recovered if the whole 95% interval of its correlation lies above {HIGH}, "
    f"roughly recovered if above {LOW}, weak if below {HIGH}, and not recovered if below {LOW}. It "
    "is overconfident if its 90% intervals clearly cover less than 85% of true values, and biased "
    f"if its mean error is clearly over half its RMSE. A verdict needs {FEWEST_DATASETS} data "
    "sets.",
    "Cover is how often an interval holds the true value; an integer's is high, since both ends "
    "count. Contraction is the share of the prior's variance that the data remove. A parameter "
    "marked (log) is scored by its natural log, so an RMSE of 0.1 is about 10%. A nuisance "
    "parameter only absorbs noise; the others are the main ones.",
]
_CAPTIONS = {
    "truths": "Estimates against true values. An orange point's 90% interval misses the truth.",
    "ranks": "Where the true value falls among each fit's draws. For an exact posterior and true "
    "values from its prior, 99% of steps lie in the band. A U means that intervals are too narrow, "
    "a hump that they are too wide, and a slope that estimates are biased.",
    "trade_offs": "Correlations between errors. A large one means that the data confuse the two.",
    "trials": "The correlation of true and estimated values, with its 95% interval.",
}


def recovery_outline(result: RecoveryResult) -> Outline:
    sections = [_model_section(result)] if len(result.confusion) else []
    fitted = result.estimates.dropna(subset="estimate")
    models = [model for model in result.labels if len(result.longest(fitted, model))]
    sections += [_parameter_section(result, model, model == models[0]) for model in models]
    words = verdict.headline(result), verdict.lead(result), verdict.points(result)
    first = [table for section in sections for table in section.tables][:1]
    summary = [_without_asides(table) for table in first]
    return Outline(*words, sections, verdict.tone(result), summary)


def _model_section(result: RecoveryResult) -> Section:
    rows = result.longest(result.confusion)
    chosen = "Confusion matrix: which model is chosen for each true model's data"
    inverse = "Inverse: which model is true, given the one that was chosen"
    tables = [
        _matrix(rows, "true_model", "chosen_model", "share", chosen),
        _matrix(rows, "chosen_model", "true_model", "inverse_share", inverse),
    ]
    if len(result.sizes) > 1:
        tables.append(_choices_by_trials(result))
    text = (
        f"Every model was fitted to every data set of {result.sizes[-1]:,} trials, and the one "
        "that ranks first was chosen. The inverse takes all models to be equally common."
    )
    if result.run["method"]["posterior"]:
        text += (
            " Models were ranked by the Bayes factor. Where `abcfit compare` has a held-out score "
            "it ranks them by that, and may tell close models apart less often."
        )
    return Section("Telling the models apart", text, tables)


def _matrix(rows: pd.DataFrame, down: str, across: str, value: str, title: str) -> Table:
    def cell(row: Any) -> Cell:
        share, right = getattr(row, value), row.true_model == row.chosen_model
        tone = "caution" if (share < HIGH if right else share > 1 - HIGH) else ""
        return Cell(percent(share), tone=tone)

    body = [[k, *map(cell, own.itertuples())] for k, own in rows.groupby(down, sort=False)]
    return Table.of([down.replace("_", " "), *rows[across].unique()], body, title=title)


def _choices_by_trials(result: RecoveryResult) -> Table:
    def cell(model: str, own: pd.DataFrame) -> Cell:
        right = own[own["chosen_model"] == model].iloc[0]
        lower, upper = share_limits(right["count"], own["count"].sum())
        return Cell(percent(right["share"]), f"{percent(lower)} to {percent(upper)}")

    body = [
        [Cell(model), *(cell(model, own) for _, own in rows.groupby("trials"))]
        for model, rows in result.confusion.groupby("true_model", sort=False)
    ]
    title = "How often the true model is chosen, with a 95% interval"
    return Table(["true model", *_trial_headings(result)], body, title=title)


def _parameter_section(result: RecoveryResult, model: str, with_key: bool) -> Section:
    rows, several = result.longest(result.recovery, model), len(result.labels) > 1
    tables = [replace(_scores_table(rows), notes=_KEY if with_key else ())]
    drawn = {"truths": figures.plot_truths}
    if result.estimates["rank"].notna().any():
        drawn["ranks"] = figures.plot_ranks
    if len(result.longest(result.trade_offs, model)):
        drawn["trade_offs"] = figures.plot_trade_offs
    if len(result.sizes) > 1:
        tables.append(_scores_by_trials(result, model))
        drawn["trials"] = figures.plot_trials
    # A model's label is the user's text, which has no place in a file's name.
    suffix = f"-{result.labels.index(model) + 1}" if several else ""
    plots = [
        Plot(name + suffix, _CAPTIONS[name], partial(draw, model, result))
        for name, draw in drawn.items()
    ]
    text = f"From {rows['datasets'].max():,} fitted data sets of {result.sizes[-1]:,} trials."
    title = f"Parameters of {model}"
    if not several:
        return Section(title, text, tables, plots)
    text += " These are the fits that the comparison itself makes."
    return Section(title, text, tables, folds=[Fold("Figures", "", [Section("", plots=plots)])])


def _scores_table(scores: pd.DataFrame) -> Table:
    def correlation(row: Any) -> Cell:
        limits = f"{two_decimals(row.correlation_lower)} to {two_decimals(row.correlation_upper)}"
        return Cell(two_decimals(row.correlation), limits if pd.notna(row.correlation) else "")

    rows = list(scores.itertuples())
    columns: dict[str, Iterable[Cell | str]] = {
        "parameter": [f"{r.parameter} (log)" if r.scale == "log" else r.parameter for r in rows],
        "verdict": [
            Cell(r.verdict, "nuisance" if r.nuisance else "", _TONES.get(r.verdict, ""))
            for r in rows
        ],
        "correlation": map(correlation, rows),
        "bias": map(number, scores["bias"]),
        "RMSE": map(number, scores["rmse"]),
        "50% cover": map(percent, scores["coverage_50"]),
        "90% cover": map(percent, scores["coverage_90"]),
    }
    if scores["contraction"].notna().any():
        columns["contraction"] = map(two_decimals, scores["contraction"])
    return Table.by_column(columns)


def _scores_by_trials(result: RecoveryResult, model: str) -> Table:
    scores = result.recovery[result.recovery["model"] == model]
    body = []
    for need in result.trials_needed[result.trials_needed["model"] == model].itertuples():
        cells = {
            row.trials: Cell(
                two_decimals(row.correlation), row.verdict, _TONES.get(row.verdict, "")
            )
            for row in scores[scores["parameter"] == need.parameter].itertuples()
        }
        needed = "not reached" if pd.isna(need.trials) else f"{need.trials:,.0f}"
        by_size = (cells.get(size, Cell(MISSING)) for size in result.sizes)
        body.append([Cell(need.parameter), *by_size, Cell(needed)])
    title = "Correlations by number of trials, and the fewest with which a parameter is recovered"
    return Table(["parameter", *_trial_headings(result), "needs"], body, title=title)


def _trial_headings(result: RecoveryResult) -> list[str]:
    return [f"{size:,} trials" for size in result.sizes]


def _without_asides(table: Table) -> Table:
    return replace(table, rows=[[replace(c, aside="") for c in row] for row in table.rows])
