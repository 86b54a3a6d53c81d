"""The tables of a comparison. Likelihood criteria and ABC evidence never share one."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from abcfit.comparison.result import Ranking
from abcfit.reports.outline import Cell, Table
from abcfit.reports.wording import chance, percent

from ..doubts import is_often_mistaken
from ..ranking import ABC_EVIDENCE, EVIDENCE, HELD_OUT, LOG_K, WIDTH_FREE

HEADINGS = {
    LOG_K: "log K",
    HELD_OUT: "held-out score",
    EVIDENCE: "log Bayes factor",
    ABC_EVIDENCE: "ABC log Bayes factor",
}
_LIKELIHOOD = {
    "log_likelihood": "log-likelihood",
    "aic": "AIC",
    "bic": "BIC",
    "log_k": "log K",
    "held_out": "held-out log-likelihood",
}
_LEADS = {True: "clear", False: "not clear"}
_EXCEEDANCE = {
    "protected_exceedance": "protected exceedance probability",
    "width_free_exceedance": "the same, on width-free scores",
}


def evidence_table(ranking: Ranking, people: list[Ranking]) -> Table:
    """A row for each model, best first. `people` are those whom the ranking covers."""
    models = ranking.order
    rows = {name: [own[model] for model in models] for name, own in ranking.criteria.items()}
    columns: dict[str, Sequence[Cell | str]] = {"model": models}
    if not ranking.by_simulation:
        columns["parameters"] = [f"{row.value:.4g}" for row in rows["n_parameters"]]
        for name, heading in _LIKELIHOOD.items():
            spread = "SD" if name == LOG_K else "SE"
            columns[heading] = [_with_spread(row, spread) for row in rows[name]]
    elif HELD_OUT in rows:
        columns[f"{HEADINGS[HELD_OUT]} (nats)"] = [_deciding(ranking, model) for model in models]
    if ranking.factor:
        columns[HEADINGS[ranking.factor]] = [log_factor(ranking, model) for model in models]
        columns["probability"] = [_probability(ranking, model) for model in models]
    if "fits" in people[0].record:
        columns["absolute fit"] = [_absolute_fit(model, people) for model in models]
    if WIDTH_FREE in rows:
        columns["width-free score"] = list(map(_width_free, rows[WIDTH_FREE]))
    return Table.by_column(columns, aside="spread")


def confusion_table(ranking: Ranking) -> Table:
    def cell(true: str, chosen: str) -> Cell:
        often = is_often_mistaken(ranking.confusion, true, chosen)
        return Cell(percent(ranking.confusion[true, chosen]), tone="caution" if often else "")

    models = ranking.order
    rows = [[Cell(true), *(cell(true, chosen) for chosen in models)] for true in models]
    title = "Confusion matrix for this design: how often each model is chosen"
    return Table(["true model", *models], rows, title=title)


def group_table(pool: Ranking, people: list[Ranking]) -> Table:
    models = pool.order
    rows = {name: [own[model] for model in models] for name, own in pool.criteria.items()}
    columns: dict[str, Sequence[Cell | str]] = {"model": models}
    columns["frequency"] = [_with_spread(row, "SD", decimals=2) for row in rows["model_frequency"]]
    for name, heading in _EXCEEDANCE.items():
        if name in rows:
            columns[heading] = [chance(row.value) for row in rows[name]]
    led = [one.record["best"] for one in people]
    columns["participants led"] = [str(led.count(model)) for model in models]
    return Table.by_column(columns, title="Which model describes the most people", aside="spread")


def participants_table(models: list[str], people: list[Ranking]) -> Table:
    def cell(one: Ranking, model: str) -> Cell:
        text = _deciding(one, model).text
        if "fits" in one.record and one.record["fits"][model]["misses"]:
            return Cell(text, "misses", "caution")
        return Cell(text)

    rows = [
        [one.record["participant"], one.record["best"], _LEADS[one.record["clear"]]]
        + [cell(one, model) for model in models]
        for one in people
    ]
    title = f"The {HEADINGS[people[0].criterion]} against each participant's best model"
    return Table.of(["participant", "best model", "lead", *models], rows, title=title, aside="fit")


def _deciding(ranking: Ranking, model: str) -> Cell:
    if ranking.criterion == ranking.factor:
        return log_factor(ranking, model)
    row = ranking.evidence[model]
    return Cell("0") if model == ranking.reference else _with_spread(row, "SE")


def log_factor(ranking: Ranking, model: str) -> Cell:
    """Against the best model. A limit is rounded outwards, so that it stays true."""
    rows = ranking.criteria[ranking.factor]
    row, best = rows[model], rows[ranking.reference]
    if ranking.criterion != ranking.factor:
        best = min(rows.values(), key=lambda one: one.rank)
    if row is best:
        return Cell("0")
    if best.bound:  # only in a pool, where one participant may rule out the overall winner
        least = ranking.log_evidence[model] - ranking.log_evidence[best.model]
        return Cell("not known" if row.bound else f"≥ {np.floor(10 * least) / 10:z.1f}")
    if row.bound:
        return Cell(f"≤ {np.ceil(10 * row.value) / 10:z.1f}" if row.value < 0 else "not known")
    return _with_spread(row, "SE")


def _width_free(row: Any) -> Cell:
    return Cell(f"≤ {np.ceil(10 * row.value) / 10:z.1f}" if row.bound else f"{row.value:z.1f}")


def _probability(ranking: Ranking, model: str) -> Cell:
    """A model with only a limit has anything from no evidence to that. Ends round outwards."""
    limited = {name for name, row in ranking.criteria[ranking.factor].items() if row.bound}
    if not limited:
        return Cell(chance(ranking.criteria["probability"][model].value))

    def thousandths(rivals: set[str]) -> float:
        logs = [ranking.log_evidence[name] for name in sorted(rivals | {model})]
        own = ranking.log_evidence[model]
        return 0 if own == -math.inf else 1000 * math.exp(own - np.logaddexp.reduce(logs))

    everyone = set(ranking.evidence)
    least = 0 if model in limited else min(math.floor(thousandths(everyone)), 999)
    most = max(math.ceil(thousandths(everyone - limited)), 1)
    if most == 1000:
        return Cell(f"≥ {least / 1000:.3f}" if least else "not known")
    return Cell(f"{least / 1000:.3f} to {most / 1000:.3f}" if least else f"≤ {most / 1000:.3f}")


def _absolute_fit(model: str, people: list[Ranking]) -> Cell:
    fits = [one.record["fits"][model] for one in people]
    missed = sum(fit["misses"] for fit in fits)
    tone = "poor" if 2 * missed > len(fits) else "caution" if missed else ""
    if len(fits) > 1:
        return Cell(f"misses {missed} of {len(fits)} people", tone=tone)
    if not missed:
        poor = fits[0]["trust"] == "poor"
        return Cell("poor fit", tone="caution") if poor else Cell("no clear miss")
    flagged = fits[0]["flagged"]
    if flagged is None:
        return Cell("misses: out of its range", tone=tone)
    how = f"{flagged} of the statistics" if flagged else "in many small ways"
    return Cell(f"misses {how}", tone=tone)


def _with_spread(row: Any, kind: str, decimals: int = 1) -> Cell:
    spread = f"{kind} {row.spread:.{decimals}f}" if row.spread > 0 else ""
    return Cell(f"{row.value:z.{decimals}f}", spread)
