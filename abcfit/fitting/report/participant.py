"""One participant's part of a fit's report."""

from collections.abc import Callable
from functools import partial

from abcfit.messages import counted
from abcfit.reports.canvas import Canvas
from abcfit.reports.drawing import whose
from abcfit.reports.outline import Fold, Plot, Section, Table
from abcfit.reports.predictions import checks_table, plot_predictions
from abcfit.reports.wording import Names, number, with_interval

from ..participant import ParticipantFit
from .pairs import STRONG_CORRELATION, plot_pairs
from .posterior import plot_posterior

_POSTERIOR = (
    "A posterior much narrower than its prior means that the data inform the parameter. One that "
    "follows the prior, or piles up at its edge, depends on the choice of prior."
)
_PAIRS = (
    "Below the diagonal, the joint distribution of each pair; darker is more probable. Above it, "
    f"their correlation, on the scales of the previous figure. At ±{STRONG_CORRELATION} or beyond "
    "(bold), a change in one parameter can largely be offset by the other, so interpret the two "
    "together."
)


def participant_sections(fit: ParticipantFit, stem: str | None) -> list[Section]:
    """`stem` starts the names of the figures; without one, none are drawn."""
    return [
        Section("Estimates", tables=[estimates_table(fit)]),
        *(_figures(fit, stem) if stem else []),
        *([_misses(fit)] if len(fit.checks) else []),
        Section("How the fit ran", _how_it_ran(fit)),
    ]


def estimates_table(fit: ParticipantFit) -> Table:
    rows = fit.estimates.to_dict("records")
    columns = {"parameter": [row["parameter"] for row in rows]}
    if "truth" in fit.estimates:
        columns["truth"] = [number(row["truth"], row["scale"]) for row in rows]
    shown = [with_interval(r["estimate"], r["lower"], r["upper"], r["scale"]) for r in rows]
    columns |= {
        "estimate": [estimate for estimate, _ in shown],
        "95% interval": [interval for _, interval in shown],
        "unit": [row["unit"] for row in rows],
        "range searched" if fit.is_bootstrap else "prior": [row["prior"] for row in rows],
        "note": [row["note"] for row in rows],
    }
    return Table.by_column({name: texts for name, texts in columns.items() if any(texts)})


def plot_checks(fit: ParticipantFit, canvas: Canvas, measures: Names = None) -> None:
    plot_predictions(fit.checks, whose(fit.record["participant"], fit.simulated), canvas, measures)


def _figures(fit: ParticipantFit, stem: str) -> list[Section]:
    def figure(title: str, name: str, caption: str, draw: Callable[..., None]) -> Section:
        return Section(title, plots=[Plot(f"{stem}-{name}", caption, partial(draw, fit))])

    sections = []
    if len(fit.draws) > 1:
        caption = _POSTERIOR
        if fit.is_bootstrap:
            clusters = fit.record["resampled"]
            caption = f"The estimates from resamples of the participant's {clusters}."
        title = "What the data say about each parameter"
        sections.append(figure(title, "posterior", caption, plot_posterior))
        if len(fit.estimates) > 1:
            sections.append(figure("Trade-offs between parameters", "pairs", _PAIRS, plot_pairs))
    if (fit.checks["measure"] != "other").any():
        title, caption = "Observed against predicted", _about_predictions(fit)
        sections.append(figure(title, "predictions", caption, plot_checks))
    return sections


def _about_predictions(fit: ParticipantFit) -> str:
    caption = (
        "Points are the data; lines and bars are simulations from the fit. Cells with too few "
        "trials have no point."
    )
    if "correct_rt" in fit.checks["measure"].to_numpy():
        caption += " From bottom to top, the RT lines are the 10, 30, 50, 70 and 90% quantiles."
        if 0 in fit.checks["level"].to_numpy():
            caption += (
                " At strength 0 no answer is correct, so upper responses are drawn as correct and "
                "lower ones as errors."
            )
    return caption


def _misses(fit: ParticipantFit) -> Section:
    checks = fit.checks
    flagged = checks[checks["flagged"]]
    text = (
        f"The predictive check flags {len(flagged) or 'none'} of "
        f"{counted(len(checks), 'statistic')}. A statistic can fall just outside its 95% interval "
        "by chance, so only clear misses are flagged."
    )
    # A likelihood uses every trial and no statistic.
    use, folds = {}, []
    if fit.checks["used"].any():
        use = {"in the fit": ["used" if used else "left out" for used in flagged["used"]]}
        if len(left_out := checks[~checks["flagged"] & ~checks["used"]]):
            title = f"{counted(len(left_out), 'statistic')} not flagged, but left out of the fit"
            folds = [Fold(title, "", [Section("", tables=[checks_table(left_out, {})])])]
    tables = [checks_table(flagged, use)] if len(flagged) else []
    return Section("What the model misses", text, tables, folds=folds)


def _how_it_ran(fit: ParticipantFit) -> str:
    record = fit.record
    masked = f"{record['masked']:,} of them not scored" if record["masked"] else "all scored"
    return f"The data have {counted(record['trials'], 'trial')}, {masked}. {record['diagnostics']}"
