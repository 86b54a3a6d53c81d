"""The report of a comparison."""

from dataclasses import replace
from functools import partial
from typing import Any

import pandas as pd

from abcfit.comparison.result import Ranking
from abcfit.messages import counted
from abcfit.reports.drawing import whose
from abcfit.reports.outline import Fold, Outline, Plot, Section, Table
from abcfit.reports.predictions import checks_table, plot_predictions
from abcfit.reports.wording import chance, number, participants, with_interval

from ..ranking import ABC_EVIDENCE, HELD_OUT, WIDTH_FREE
from ..result import ComparisonResult
from . import tables
from .figure import MOST_WITH_BARS, plot_comparison
from .verdict import doubts, verdict

_MOST_OPEN, _MOST_FITS_DRAWN, _MOST_MISSES = 3, 12, 10
_HELD_OUT = (
    "The held-out score is the log predictive density of trials that a fit did not see, less the "
    "best model's. It is estimated from simulations, alike for every model, and its SE is over "
    "sessions or blocks. It decides the verdict: a lead is clear only if it is over 3 and over 2 "
    "SEs, and nothing else casts doubt on it."
)
_FACTOR = (
    "The Bayes factor is against the model that it favours{basis}; any SE is its Monte Carlo "
    "error. Probabilities follow from it, if the models were equally likely."
)
_MISSES = (
    "A model misses the data if its predictive check flags a statistic, or if its fit needed an "
    "allowance for misfit."
)
_WIDTH_FREE = (
    "The width-free score is the log Bayes factor without the penalty that each model pays for the "
    "widths of its priors. A lead is clear only if both are over 3 and over 2 SEs, and nothing "
    "else casts doubt on it."
)
_SUMMED = (
    "Summed over the participants, which assumes that one model describes them all. A few people "
    "can decide a sum, so the verdict does not use it."
)
_BOUNDS = (
    "≤ and ≥ mark limits: where too few of a model's simulations resemble a participant's data, "
    "its evidence has only an upper limit. Every probability is then known only within limits."
)
_CONFUSION = (
    "Data sets for one participant were simulated from each model's priors, and judged by a "
    "classifier of their statistics. Each row sums to 100%. The matrix shows what the design can "
    "tell apart if one of the models is true."
)


def comparison_outline(result: ComparisonResult) -> Outline:
    run, (overall, people) = result.run, result.rankings()
    shown = _evidence(overall, people)
    caption = (
        "The best model is at 0, and those in the grey band are within a factor of 20 of it. The "
        "axis is logarithmic beyond 3."
    )
    if len(people) > 1:
        caption = f"Each point is a participant. {caption}"
    if len(people) <= MOST_WITH_BARS:
        spread = "standard error" if overall.by_simulation else "SD over folds"
        caption += f" Bars reach one {spread} to each side."
    if any(row.bound for one in people for row in one.evidence.values()):
        caption += " A triangle is a limit: at least that far behind, or at 0, possibly ahead."
    figure = Plot("comparison", caption, partial(plot_comparison, result))
    if len(people) == 1:
        sections = [Section("Evidence", "", shown, [figure]), *_details(result, overall, 1)]
    else:
        group = replace(tables.group_table(overall, people), notes=[_about_group(overall)])
        folds = [_fold(result, one, position) for position, one in enumerate(people, start=1)]
        by_person = tables.participants_table(overall.order, people)
        sections = [
            Section("The group", "", [group], [figure]),
            Section("Summed evidence", _SUMMED, shown),
            Section("Participants", "", [by_person], folds=folds),
        ]
        shown = [group, replace(shown[0], title="Summed evidence"), *shown[1:]]
    everyone = participants(len(people), run)
    headline = f"{counted(len(overall.order), 'model')} compared on {everyone}"
    lead, points, tone = verdict(overall, people, len(run["failures"]))
    return Outline(headline, lead, points, sections, tone, shown)


def _evidence(ranking: Ranking, people: list[Ranking]) -> list[Table]:
    evidence, notes = tables.evidence_table(ranking, people), []
    if not ranking.by_simulation:
        note = (
            "Log K is the cross-validated log Bayes factor against the best model, with its SD "
            f"over folds of {ranking.record['resampled']}. Held-out is the difference in "
            "log-likelihood on data that each fit did not see, with its standard error. Lower AIC "
            "and BIC are better; both treat trials as independent, and overstate the evidence "
            "where they are not."
        )
        if len(people) == 1:
            note += (
                " A lead is clear if log K is over 3, the held-out difference is over 2 standard "
                "errors, and nothing else casts doubt on it."
            )
        notes.append(note)
    if ranking.criterion == HELD_OUT:
        notes.append(_HELD_OUT)
    if ranking.factor:
        shared = ", on statistics that all the models share"
        notes.append(_FACTOR.format(basis=shared if ranking.factor == ABC_EVIDENCE else ""))
    if "fits" in people[0].record:
        notes.append(_MISSES)
    if WIDTH_FREE in ranking.criteria:
        notes.append(_WIDTH_FREE)
    if any(row.bound for row in ranking.criteria.get(ranking.factor, {}).values()):
        notes.append(_BOUNDS)
    if not ranking.confusion:
        return [replace(evidence, notes=notes)]
    mean = " It is the mean over the participants' designs." if len(people) > 1 else ""
    confusion = replace(tables.confusion_table(ranking), notes=[_CONFUSION + mean])
    return [replace(evidence, notes=notes), confusion]


def _about_group(pool: Ranking) -> str:
    note = (
        "Random effects let people differ: the frequency is the expected share of the population "
        "that a model describes, and the protected exceedance probability is the chance that it is "
        "the most frequent. The probability that all are equally frequent is "
        f"{chance(pool.record['omnibus_risk'])}."
    )
    if "width_free_exceedance" in pool.criteria:
        note += " Width-free scores leave out the penalty that a model pays for its priors' widths."
    return (
        f"{note} A lead is clear if its protected exceedance probability is over 0.95, and nothing "
        "else casts doubt on it."
    )


def _fold(result: ComparisonResult, one: Ranking, position: int) -> Fold:
    shown = [replace(table, notes=()) for table in _evidence(one, [one])]
    record, missed = one.record, one.record.get("all_miss", False)
    reasons = [sentence for _, sentence in doubts(one)]
    return Fold(
        record["participant"],
        f"Every model misses the data. {record['verdict']}" if missed else record["verdict"],
        [Section("", points=reasons, tables=shown), *_details(result, one, position)],
        tone="poor" if missed else "",
        open=len(result.run["verdicts"]) - 1 <= _MOST_OPEN,
    )


def _details(result: ComparisonResult, one: Ranking, position: int) -> list[Section]:
    participant = one.record["participant"]
    estimates = result.estimates[result.estimates["participant"] == participant]
    sections = _absolute_fit(result, one, position) if "fits" in one.record else []
    if len(estimates):
        sections.append(Section("Estimates", tables=[_estimates_table(estimates)]))
    if notes := one.record["notes"]:
        sections.append(Section("Notes on the data", points=notes))
    return sections


def _absolute_fit(result: ComparisonResult, one: Ranking, position: int) -> list[Section]:
    participant, fits = one.record["participant"], one.record["fits"]
    alone = len(result.run["verdicts"]) == 1
    folds = [_findings(model, fits[model], alone) for model in one.order]
    allowance = ""
    if discrepancy := one.record.get("tolerance"):
        allowance = (
            "No model produces these data exactly, so the Bayes factors allow a typical statistic "
            f"to be off by about {discrepancy:g}%."
        )
    checks = result.checks[result.checks["participant"] == participant]
    missed = checks[checks["flagged"]].groupby("model").head(_MOST_MISSES)
    table = checks_table(missed, {"model": list(missed["model"])})
    if len(missed) < checks["flagged"].sum():
        table = replace(table, notes=[f"Each model's first {_MOST_MISSES}. checks.csv has all."])
    plots, people = [], max(len(result.run["verdicts"]) - 1, 1)
    for place, model in enumerate(fits, start=1):
        own = checks[checks["model"] == model]
        if people * len(fits) <= _MOST_FITS_DRAWN and (own["measure"] != "other").any():
            caption = f"{model}: points are the data; lines and bars are simulations from its fit."
            title = whose(participant, result.run["simulated"], model)
            draw = partial(plot_predictions, own, title)
            plots.append(Plot(f"{position:03}-model-{place}-predictions", caption, draw))
    sections = []
    if len(missed) or plots:
        sections = [Section("What the models miss", "", [table] if len(missed) else [], plots)]
    if sections and not alone:  # several people's figures would bury the verdicts
        details = Fold("Predictions", "each model's, against the data", sections)
        return [Section("Absolute fit", allowance, folds=[*folds, details])]
    return [Section("Absolute fit", allowance, folds=folds), *sections]


def _findings(model: str, fit: dict[str, Any], expanded: bool) -> Fold:
    """The worst finding comes first, and shows even when the rest are folded."""
    worst, *rest = fit["reasons"]
    return Fold(model, worst, [Section("", points=rest)], fit["trust"], expanded and bool(rest))


def _estimates_table(estimates: pd.DataFrame) -> Table:
    is_posterior = "lower" in estimates

    def shown(row: Any) -> list[str]:
        if is_posterior:
            return with_interval(row.estimate, row.lower, row.upper, "integer")
        return [number(row.estimate, "integer")]

    rows = [[r.model, r.parameter, *shown(r)] for r in estimates.itertuples()]
    columns = ["posterior median", "95% interval"] if is_posterior else ["estimate"]
    return Table.of(["model", "parameter", *columns], rows, labels=2)
