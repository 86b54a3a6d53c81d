"""The tables of a comparison. Likelihood criteria and ABC evidence never share one."""

import math
from typing import Any

import numpy as np

from abcfit.reports.outline import Cell, Table
from abcfit.reports.wording import chance, percent

from .data import SUMMARY_SCORE, WIDTH_FREE, Standing, is_often_mistaken

_LIKELIHOOD = {
    "log_likelihood": "log-likelihood",
    "aic": "AIC",
    "bic": "BIC",
    "log_k": "log K",
    "held_out": "held-out log-likelihood",
}


def evidence_table(standing: Standing, people: list[Standing]) -> Table:
    """A row for each model, best first. `people` are those whom the standing covers."""
    criteria = standing.criteria
    if not standing.by_simulation:
        rows = [
            [
                Cell(model),
                Cell(f"{criteria['n_parameters'][model].value:.4g}"),
                *(
                    _with_spread(criteria[name][model], "SD" if name == "log_k" else "SE")
                    for name in _LIKELIHOOD
                ),
            ]
            for model in standing.order
        ]
        return Table(["model", "parameters", *_LIKELIHOOD.values()], rows, aside="spread")
    header = ["model", "ABC log Bayes factor", "probability", "absolute fit"]
    rows = [
        [
            Cell(model),
            log_factor(standing, model),
            _probability(standing, model),
            _absolute_fit(model, people),
        ]
        for model in standing.order
    ]
    if SUMMARY_SCORE in criteria:
        header.append("held-out score on summaries (CRPS, lower is better)")
        for row, model in zip(rows, standing.order, strict=True):
            row.append(_with_spread(criteria[SUMMARY_SCORE][model], "SE", decimals=3))
    if WIDTH_FREE in criteria:
        header.append("width-free score")
        for row, model in zip(rows, standing.order, strict=True):
            row.append(_width_free(criteria[WIDTH_FREE][model]))
    return Table(header, rows, aside="spread")


def confusion_table(standing: Standing) -> Table:
    def cell(true: str, chosen: str) -> Cell:
        often = is_often_mistaken(standing.confusion, true, chosen)
        return Cell(percent(standing.confusion[true, chosen]), tone="caution" if often else "")

    models = standing.order
    rows = [[Cell(true), *(cell(true, chosen) for chosen in models)] for true in models]
    title = "Confusion matrix for this design: how often each model is chosen"
    return Table(["true model", *models], rows, title=title)


def group_table(pool: Standing, people: list[Standing]) -> Table:
    frequency, exceedance = (pool.criteria[c] for c in ("model_frequency", "protected_exceedance"))
    rows = [
        [
            Cell(model),
            _with_spread(frequency[model], "SD", decimals=2),
            Cell(chance(exceedance[model].value)),
            Cell(str(sum(one.record["best"] == model for one in people))),
        ]
        for model in pool.order
    ]
    header = ["model", "frequency", "protected exceedance probability", "participants led"]
    if width_free := pool.criteria.get("width_free_exceedance"):
        header.insert(3, "the same, on width-free scores")
        for row, model in zip(rows, pool.order, strict=True):
            row.insert(3, Cell(chance(width_free[model].value)))
    return Table(header, rows, title="Which model describes the most people", aside="spread")


def participants_table(models: list[str], people: list[Standing]) -> Table:
    def cell(one: Standing, model: str) -> Cell:
        text = log_factor(one, model).text
        if one.by_simulation and one.record["fits"][model]["misses"]:
            return Cell(text, "misses", "caution")
        return Cell(text)

    rows = [
        [
            Cell(one.record["participant"]),
            Cell(one.record["best"]),
            Cell("clear" if one.record["clear"] else "not clear"),
            *(cell(one, model) for model in models),
        ]
        for one in people
    ]
    criterion = "ABC log Bayes factor" if people[0].by_simulation else "Log K"
    title = f"{criterion} against each participant's best model"
    return Table(["participant", "best model", "lead", *models], rows, title=title, aside="fit")


def log_factor(standing: Standing, model: str) -> Cell:
    """Against the best model. A limit is rounded outwards, so that it stays true."""
    row, best = standing.evidence[model], standing.evidence[standing.reference]
    if row is best:
        return Cell("0")
    if best.bound:  # only in a pool, where one participant may rule out the overall winner
        least = standing.log_evidence[model] - standing.log_evidence[best.model]
        return Cell("not known" if row.bound else f"≥ {np.floor(10 * least) / 10:z.1f}")
    if row.bound:
        return Cell(f"≤ {np.ceil(10 * row.value) / 10:z.1f}" if row.value < 0 else "not known")
    return _with_spread(row, "SE" if standing.by_simulation else "SD")


def _width_free(row: Any) -> Cell:
    return Cell(f"≤ {np.ceil(10 * row.value) / 10:z.1f}" if row.bound else f"{row.value:z.1f}")


def _probability(standing: Standing, model: str) -> Cell:
    """A model with only a limit has anything from no evidence to that. Ends round outwards."""
    limited = {name for name, row in standing.evidence.items() if row.bound}
    if not limited:
        return Cell(chance(standing.criteria["probability"][model].value))

    def thousandths(rivals: set[str]) -> float:
        logs = [standing.log_evidence[name] for name in sorted(rivals | {model})]
        own = standing.log_evidence[model]
        return 0 if own == -math.inf else 1000 * math.exp(own - np.logaddexp.reduce(logs))

    everyone = set(standing.evidence)
    least = 0 if model in limited else min(math.floor(thousandths(everyone)), 999)
    most = max(math.ceil(thousandths(everyone - limited)), 1)
    if most == 1000:
        return Cell(f"≥ {least / 1000:.3f}" if least else "not known")
    return Cell(f"{least / 1000:.3f} to {most / 1000:.3f}" if least else f"≤ {most / 1000:.3f}")


def _absolute_fit(model: str, people: list[Standing]) -> Cell:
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
