"""The report of a hierarchical fit: the answer, how far to trust it, and the evidence."""

import re
from collections.abc import Iterator
from functools import partial

from abcfit.reports.outline import Outline, Plot, Section
from abcfit.reports.wording import participants

from ...report import summary
from ...report.page import shared_table
from ..result import HierarchicalResult
from . import tables
from .answers import answers
from .effects import about_effect, plain_rows, plot_effect, plot_people
from .predictions import prediction_plots
from .rows import rows_of

_VERDICTS = {
    "good": "The checks find no reason to distrust the group's estimates. Other models may fit as "
    "well.",
    "caution": "Use the group's estimates with care, for the reasons below.",
    "poor": "Do not rely on the group's estimates, for the reasons below.",
}
_POOLED = (
    "Each person's estimates borrow from the others', so they are not independent: do not run "
    "tests on them. A person's trust says whether the model fits their own data; run.json has the "
    "reasons."
)
_PEOPLE = (
    "Each person's pooled estimate and 95% interval, sorted anew in each panel. The vertical line "
    "and band are the population's typical value and its 95% interval."
)


def hierarchical_outline(result: HierarchicalResult) -> Outline:
    run, rows, trust = result.run, rows_of(result), result.run["group"]["trust"]
    fitted, failed = len(run["fits"]), len(run["failures"])
    everyone = (f"{fitted} of " if failed else "") + participants(fitted + failed, run)
    effects, main = tables.effect_tables(rows), tables.population_table(rows, main=True)
    others = [tables.population_table(rows, main=False), tables.correlation_table(rows)]
    plain = plain_rows(rows)
    sections = [
        Section("Effects", tables=effects, plots=list(_effect_plots(result))),
        Section("More on the effects", tables=tables.further_effect_tables(rows)),
        Section(
            "The population",
            " ".join([*_facts(result), *summary.glossary(result)]),
            [table for table in (main, *others) if table.rows],
        ),
        Section(
            "Observed against predicted",
            tables=[table for table in [shared_table(result)] if table.rows],
            plots=prediction_plots(result),
        ),
        Section(
            "People",
            _POOLED,
            [tables.people_table(result)],
            [Plot("people", _PEOPLE, partial(plot_people, result, plain))] if plain else [],
        ),
    ]
    return Outline(
        f"{run['settings']['model']} fitted hierarchically to {everyone}",
        _VERDICTS[trust],
        list(_reasons(result)),
        [section for section in sections if section.tables or section.plots],
        trust,
        [table for table in (*effects, main) if table.rows],
        answers(rows),
    )


def _reasons(result: HierarchicalResult) -> Iterator[str]:
    """The group's own, then why anyone was set aside, and then the checks of the people."""
    run = result.run
    yield from run["group"]["reasons"]
    yield from (f"Participant {who}: {run['failures'][who]}" for who in run["group"]["set_aside"])
    yield summary.overall_verdict(result, run["group"]["set_aside"])
    yield from (one for one in run["cohort"]["reasons"] if one not in run["group"]["reasons"])


def _facts(result: HierarchicalResult) -> Iterator[str]:
    """What was inferred about the experiment, as a yes or a no."""
    for name, about in result.run["group"]["parameters"].items():
        if about["answers"]:
            own = result.draws.filter(regex=rf"^{re.escape(name)}(\[|$)").mean(axis=1)
            chances = own.groupby(result.draws["participant"]).mean().dropna()
            yield (
                f"{name} was not known, and was inferred for each person: for "
                f"{(chances >= 0.5).sum()} of the {len(chances)}, it is more likely than not that "
                f"{about['answers'][1]}."
            )


def _effect_plots(result: HierarchicalResult) -> Iterator[Plot]:
    by_figure = result.curves.groupby(["parameter", "column"], sort=False)
    for number, (names, curves) in enumerate(by_figure, start=1):
        words = re.findall(r"[A-Za-z0-9_]+", "{:.30} by {:.30}".format(*names))
        stem = "-".join([f"{number:02}", *words])
        yield Plot(stem, about_effect(result, curves), partial(plot_effect, result, curves))
