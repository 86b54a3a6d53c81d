"""The report of a fit."""

import re
from dataclasses import replace
from functools import partial

from abcfit.inference.scores import in_words
from abcfit.messages import counted, listed
from abcfit.reports.outline import Fold, Outline, Plot, Section, Table

from ..participant import ParticipantFit
from ..result import FitResult
from . import summary
from .cohort_figures import about_estimates, drawn_checks, plot_agreement, plot_estimates
from .participant import estimates_table, participant_sections

MOST_DRAWN = 12
"""A participant's own figures take half a second and 200 kB."""
_MOST_MISSES, _MOST_ACROSS = 10, 6
_WORST_FIRST = ("poor", "caution", "good")


def fit_outline(result: FitResult) -> Outline:
    fits, run = result.participant_fits(), result.run
    title = summary.headline(result)
    about_names = "".join(summary.glossary(result))
    if len(fits) == 1 and not run["failures"]:
        record = fits[0].record
        sections = participant_sections(fits[0], _file_stem(1, record["participant"]))
        brief = sections[0].tables
        sections[0] = replace(sections[0], text=about_names)
        lead, points = record["verdict"], record["reasons"]
        return Outline(title, lead, points, sections, record["trust"], brief)

    table = summary.cohort_table(fits)
    pooled = [f"Pooled, the {in_words(run['pooled'])}"] if "pooled" in run else []
    figure = Plot("estimates", about_estimates(result.estimates), partial(plot_estimates, result))
    notes = [*table.notes, *pooled, *summary.pointer(result)]
    tables = [replace(table, notes=notes, most_across=_MOST_ACROSS)]
    sections = [
        Section("Estimates", about_names, tables, [figure]),
        *([_misses(result)] if len(result.checks) else []),
        _participants(fits),
    ]
    poor = [fit.record["participant"] for fit in fits if fit.record["trust"] == "poor"]
    noun = "participants" if len(poor) > 1 else "participant"
    lead, points = summary.cohort_lead(result)
    if poor:
        points.append(f"Do not rely on the estimates of {noun} {listed(poor)}.")
    brief = [table] if len(fits) > summary.MOST_SHOWN_IN_FULL else list(map(_brief, fits))
    return Outline(title, lead, points, sections, summary.overall_tone(result), brief)


def _brief(fit: ParticipantFit) -> Table:
    title = "Participant {participant} ({trust}): {verdict}".format_map(fit.record)
    return replace(estimates_table(fit), title=title, notes=fit.record["reasons"])


def _misses(result: FitResult) -> Section:
    checks, people = result.checks, len(result.run["fits"])
    flagged = checks[checks["flagged"]]
    text = (
        f"The predictive check flags a statistic for {flagged['participant'].nunique() or 'none'} "
        f"of the {counted(people, 'participant')}. Misses that many share, in one direction, point "
        "to a fault of the model."
    )
    above = (flagged["observed"] > flagged["predicted"]).groupby(flagged["statistic"], sort=False)
    counts = above.agg(["size", "sum"]).nlargest(_MOST_MISSES, "size")
    rows = [[name, *map(str, (n, higher, n - higher))] for name, n, higher in counts.itertuples()]
    header = ["statistic", "participants missed", "observed higher", "observed lower"]
    table = Table.of(header, rows, title="The statistics that are missed most often")
    caption = "A point for each participant and statistic. On the line, the model is exact."
    plot = Plot("predictions", caption, partial(plot_agreement, result))
    tables = [one for one in (shared_table(result), table) if one.rows]
    plots = [] if drawn_checks(result).empty else [plot]
    return Section("What the model misses", text, tables, plots)


def shared_table(result: FitResult) -> Table:
    misses = summary.shared_misses(result)
    rows = [
        [one["statistic"], str(one["count"]), f"{one['mean']:+.1f}", f"{one['z']:+.1f}"]
        for one in misses[:_MOST_MISSES]
    ]
    notes = ["A residual is observed less predicted, in SDs of one participant's prediction."]
    if len(misses) > len(rows):
        notes.append(f"These are the clearest of {len(misses)}. run.json lists them all.")
    header = ["statistic", "participants", "mean residual", "in standard errors"]
    return Table.of(header, rows, notes=notes, title="Misses that the participants share")


def _participants(fits: list[ParticipantFit]) -> Section:
    by_trust = sorted(fits, key=lambda fit: _WORST_FIRST.index(fit.record["trust"]))
    drawn = {fit.record["participant"] for fit in by_trust[:MOST_DRAWN]}
    folds = []
    for position, fit in enumerate(fits, start=1):
        record, participant = fit.record, fit.record["participant"]
        stem = _file_stem(position, participant) if participant in drawn else None
        sections = [Section("", points=record["reasons"]), *participant_sections(fit, stem)]
        expanded = len(fits) <= summary.MOST_SHOWN_IN_FULL
        folds.append(Fold(participant, record["verdict"], sections, record["trust"], expanded))
    text = (
        f"The {MOST_DRAWN} least trusted fits have their own figures. In Python, the saved "
        "result's plot_posterior, plot_pairs and plot_predictions draw them for anyone."
    )
    return Section("Participants", text if len(fits) > MOST_DRAWN else "", folds=folds)


def _file_stem(position: int, participant: str) -> str:
    """Safe on any file system. The number keeps apart ids that differ only in what is dropped."""
    return "-".join([f"{position:03}", *re.findall(r"[A-Za-z0-9_]+", participant[:40])])
