"""The report on individual differences."""

from functools import partial
from typing import Any

import pandas as pd

from abcfit.fitting.report.cohort_figures import about_estimates
from abcfit.messages import listed
from abcfit.reports.outline import Outline, Plot, Section, Table
from abcfit.reports.wording import chance, number, participants, two_decimals

from ..result import DifferencesResult
from . import figures
from .figures import MEASURES

LEVEL = 0.05
_HEADINGS = {
    "lower": "ratio, 2.5%",
    "upper": "ratio, 97.5%",
    "t_df": "df",
    "t_p": "p of t",
    "p_holm": "p, Holm",
    "icc": "ICC",
    "icc_lower": "ICC, 2.5%",
    "icc_upper": "ICC, 97.5%",
    "icc_size": "size",
    "level": "over",
    "measure": "with",
}
_WHOLE = {"n", "df1", "df2", "t_df", "W", "unbiased"}
_ICC = ["icc", "icc_lower", "icc_upper", "icc_size"]
_ANOVA = ["F", "df1", "df2", "p", "p_holm"]
_VERDICTS = {
    "large": "People differ strongly in {}: more than their own sessions do.",
    "notable": "People differ in {}.",
    "small": "Any differences between people in {} are small beside those between sessions.",
    "uncertain": "These data do not settle whether people differ notably in {}.",
}


def differences_outline(result: DifferencesResult) -> Outline:
    people = participants(result.estimates["participant"].nunique(), result.run)
    caption = about_estimates(result.estimates) + " A tick is the estimate from one session alone."
    figure = Plot("participants", caption, partial(figures.plot_participants, result))
    sections = [
        Section("Estimates", plots=[figure]),
        *_stability_sections(result),
        *_association_sections(result),
    ]
    headline = f"Individual differences in {result.run['settings']['model']}: {people}"
    return Outline(headline, _lead(result), _findings(result), sections)


def _lead(result: DifferencesResult) -> str:
    if result.variance.empty:
        return "These data cannot show whether differences between people are stable."
    names = result.variance.groupby("icc_size")["parameter"].agg(list)
    sizes = [size for size in _VERDICTS if size in names]
    return " ".join(_VERDICTS[size].format(listed(names[size])) for size in sizes)


def _findings(result: DifferencesResult) -> list[str]:
    points = [
        f"{row.parameter}: the intraclass correlation is {two_decimals(row.icc)} (95% interval "
        f"{two_decimals(row.icc_lower)} to {two_decimals(row.icc_upper)}); early and late sessions "
        f"correlate at r = {two_decimals(row.r)}."
        for row in result.variance.merge(result.halves, on="parameter").itertuples()
    ]
    points += [
        f"{row.parameter} changes over sessions in the {row.group} half of the cohort."
        for row in _significant(result.anova).itertuples()
    ]
    points += [
        f"The cohort's {row.parameter} (median {number(row.median)}) "
        f"{'differs' if row.p_holm < LEVEL else 'is not shown to differ'} from the unbiased "
        f"{row.unbiased:g} (corrected p: {chance(row.p_holm)})."
        for row in result.bias.itertuples()
    ]
    for row in _significant(result.correlations).itertuples():
        point = (
            f"{row.parameter} correlates with {MEASURES.get(row.measure, row.measure)} over "
            f"{row.level}s (r = {two_decimals(row.r)})."
        )
        if row.measure not in MEASURES:
            point += " A trade-off in their estimation could cause that."
        points.append(point)
    return points


def _stability_sections(result: DifferencesResult) -> list[Section]:
    if result.variance.empty:
        return []
    variances = "Mean variances, and their ratio in cohorts resampled by participant."
    stability = "Each half of the cohort over sessions, and each person's early and late means."
    return [
        Section(
            "Variance within and between people",
            "The intraclass correlation (ICC) is the share of the variance in single sessions' "
            "estimates that lies between people. Its interval decides the verdict. Within is the "
            "variance over a person's sessions, and between the variance over the people in a "
            "session. Their ratio is 1 if people do not differ, and near 0 if they differ much and "
            "stably. t compares the two sets of variances, and F is an ANOVA by participant. "
            "Holm's correction covers the tests of one table.",
            [
                _table(result.variance[["parameter", *_ICC, *_ANOVA]], 1, "Intraclass correlation"),
                _table(result.variance.drop(columns=_ICC + _ANOVA), 1, "Variances and their ratio"),
            ],
            [Plot("variances", variances, partial(figures.plot_variances, result))],
        ),
        Section(
            "Change over sessions",
            "The cohort is split at each parameter's median, and an ANOVA asks whether each half's "
            "mean changes over sessions. The second table correlates people's means over their "
            "early and their late sessions.",
            [
                _table(result.anova, 2, "Change of each half's mean"),
                _table(result.halves, 1, "Early against late sessions"),
            ],
            [Plot("stability", stability, partial(figures.plot_stability, result))],
        ),
    ]


def _association_sections(result: DifferencesResult) -> list[Section]:
    sections = []
    if not result.bias.empty:
        text = (
            "Wilcoxon's signed-rank test of the estimates against the unbiased value. People's "
            "opposite biases cancel here, so a large p does not show that anyone is unbiased."
        )
        sections.append(Section("Bias of the cohort", text, [_table(result.bias, labels=1)]))
    if not result.correlations.empty:
        text = (
            "Pearson's r. Over sessions, p allows for one person's sessions being alike. Errors "
            "of estimation weaken a correlation with behaviour, and can create one between two "
            "parameters that trade off."
        )
        names = [] if result.behaviour.empty else result.estimates["parameter"].unique()
        plots = []
        for position, name in enumerate(names, start=1):
            draw = partial(figures.plot_behaviour, result, parameter=name)
            plots.append(Plot(f"behaviour-{position}", f"{name} against behaviour.", draw))
        named = result.correlations.replace({"measure": MEASURES})
        sections.append(Section("Correlations", text, [_table(named, labels=3)], plots))
    return sections


def _significant(table: pd.DataFrame) -> pd.DataFrame:
    return table[table["p_holm"] < LEVEL]


def _table(table: pd.DataFrame, labels: int, title: str = "") -> Table:
    rows = [[_cell(*item) for item in row.items()] for row in table.to_dict("records")]
    return Table.of([_HEADINGS.get(name, name) for name in table], rows, labels=labels, title=title)


def _cell(column: str, value: Any) -> str:
    if isinstance(value, str):
        return value
    if column in ("p", "t_p", "p_holm"):
        return chance(value)
    if column == "r" or column in _ICC:
        return two_decimals(value)
    return number(value, "integer" if column in _WHOLE else "linear")
