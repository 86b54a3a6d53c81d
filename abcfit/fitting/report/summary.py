"""A fit in a few lines, for terminals."""

from collections import Counter
from collections.abc import Collection
from typing import Any

from abcfit.messages import counted, option, printable
from abcfit.reports import wording
from abcfit.reports.methods import parts_of
from abcfit.reports.outline import Cell, Table
from abcfit.reports.wording import MISSING, aligned, estimated, number, remarks, with_interval

from ..participant import ParticipantFit
from ..result import FitResult

MOST_SHOWN_IN_FULL = 3
_NOTED = "* Before using this estimate, read its note, under the participant or in estimates.csv."


def headline(fit: FitResult) -> str:
    fitted, failed = len(fit.run["fits"]), len(fit.run["failures"])
    share = f"{fitted} of " if failed else ""
    everyone = wording.participants(fitted + failed, fit.run)
    return f"{fit.run['settings']['model']} fitted to {share}{everyone}"


def overall_verdict(fit: FitResult, set_aside: Collection[str] = ()) -> str:
    """The one participant's verdict, or a count of the cohort's."""
    records, failures = fit.run["fits"], fit.run["failures"]
    if len(records) == 1 and not failures:
        return records[0]["verdict"]
    tally = Counter(record["trust"] for record in records)
    phrases = [
        (tally["good"], "has a good fit", "have a good fit"),
        (tally["caution"], "needs caution", "need caution"),
        (tally["poor"], "has a poor fit", "have a poor fit"),
        (len(set_aside), "was set aside", "were set aside"),
        (len(failures) - len(set_aside), "could not be fitted", "could not be fitted"),
    ]
    parts = [f"{count} {one if count == 1 else many}" for count, one, many in phrases if count]
    return f"Of {counted(len(records) + len(failures), 'participant')}, {', '.join(parts)}."


def cohort_lead(fit: FitResult) -> tuple[str, list[str]]:
    """The verdict and the points under it. A miss that people share comes before all else."""
    reasons = list(fit.run["cohort"]["reasons"]) if fit.run["cohort"] else []
    if not shared_misses(fit):
        return overall_verdict(fit), reasons
    return reasons[0], [overall_verdict(fit), *reasons[1:]]


def shared_misses(fit: FitResult) -> list[dict[str, Any]]:
    return fit.run["cohort"]["shared_misses"] if fit.run["cohort"] else []


def overall_tone(fit: FitResult) -> str:
    """Poor if most fits are, and good only if all are and they share no miss."""
    trust = [record["trust"] for record in fit.run["fits"]] + ["poor"] * len(fit.run["failures"])
    if 2 * trust.count("poor") > len(trust):
        return "poor"
    return "good" if set(trust) == {"good"} and not shared_misses(fit) else "caution"


def glossary(fit: FitResult) -> list[str]:
    parts = parts_of(fit.run["settings"]).values()
    commands = dict.fromkeys(f"abcfit models {one['model']}" for one in parts if one["built_in"])
    return [f"For what each parameter means, run: {'; '.join(commands)}"] if commands else []


def pointer(fit: FitResult) -> list[str]:
    """Tests on separate estimates ignore how uncertain each one is."""
    sentence = (
        f"These people were not pooled; to ask whether conditions or groups differ, fit them with "
        f"{option('hierarchical')}."
    )
    return [sentence] if len(fit.run["fits"]) > 1 else []


def cohort_table(fits: list[ParticipantFit]) -> Table:
    """A row for each participant, and a column for each parameter."""

    def cell(row: Any) -> Cell:
        estimate, interval = with_interval(row.estimate, row.lower, row.upper, row.scale)
        return Cell(estimate, interval, mark="*" if row.note else "")

    cells = [{row.parameter: cell(row) for row in fit.estimates.itertuples()} for fit in fits]
    names = list(dict.fromkeys(name for own in cells for name in own))
    rows = []
    for fit, own in zip(fits, cells, strict=True):
        trust = Cell(fit.record["trust"], tone=fit.record["trust"])
        rows.append([fit.record["participant"], trust, *(own.get(name, "") for name in names)])
    notes = [_NOTED] if any(one.mark for own in cells for one in own.values()) else []
    return Table.of(["participant", "trust", *names], rows, notes=notes, aside="95% interval")


def text_summary(fit: FitResult) -> str:
    people, blocks = fit.participant_fits(), [[f"{headline(fit)} (seed {fit.run['seed']})"]]
    if len(people) > 1:
        lead, points = cohort_lead(fit)
        blocks.append([lead, *(f"  - {point}" for point in points)])
    if len(people) <= MOST_SHOWN_IN_FULL:
        blocks += map(_participant_lines, people)
    else:
        table = cohort_table(people)
        rows = [[cell.text + cell.mark for cell in row] for row in table.rows]
        blocks.append(aligned([list(table.header), *rows]) + [f"  {note}" for note in table.notes])
    blocks.append(pointer(fit) + glossary(fit) + remarks(fit.run))
    return "\n\n".join("\n".join(map(printable, lines)) for lines in blocks if lines)


def _participant_lines(fit: ParticipantFit) -> list[str]:
    record, estimates = fit.record, fit.estimates
    truth = ["truth"] if "truth" in estimates else []
    rows = []
    for row in estimates.itertuples():
        estimate, lower, upper = estimated(row.estimate, row.lower, row.upper, row.scale)
        interval = MISSING if lower == upper == MISSING else f"{lower} to {upper}"
        known = [number(row.truth, row.scale)] if truth else []
        rows.append([row.parameter, *known, estimate, interval, row.unit])
    subject = "Verdict" if truth else f"Participant {record['participant']}"
    return [
        f"{subject} ({record['trust']}): {record['verdict']}",
        *(f"  - {reason}" for reason in record["reasons"]),
        "",
        *aligned([["parameter", *truth, "estimate", "95% interval", "unit"], *rows]),
        *(f"  * {row.parameter}: {row.note}" for row in estimates.itertuples() if row.note),
    ]
