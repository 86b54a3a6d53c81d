"""The page: the paper's tables and figures in its own order."""

from collections.abc import Callable
from functools import partial

from abcfit.cohort.report import figures as cohort
from abcfit.replications.agreement import LEGEND, agreement_table, tally
from abcfit.reports.canvas import Canvas
from abcfit.reports.outline import Outline, Plot, Section, Table

from ..result import Khaw2021Result
from . import figures

_PARTS = {
    "Table 1": ["table 1, all", "table 1, adjusted"],
    "Table 2": ["table 2"],
    "Table 3": ["table 3"],
    "Table 4": ["table 4"],
    "Table 5": ["table 5"],
    "Statistics in the text": ["variances", "signed ranks", "correlations", "figure 9"],
}
_FIGURES: list[tuple[str, Callable[[Khaw2021Result, Canvas], None]]] = [
    ("Each subject's estimates and true probabilities.", figures.plot_histograms),
    (
        "Median estimates by true probability, with the pooled quartiles. Darker subjects have a "
        "lower β.",
        partial(figures.plot_medians, pairs=[("estimate", "truth")]),
    ),
    (
        "The ideal observer against the truth, and the estimates against the ideal observer.",
        partial(figures.plot_medians, pairs=[("observer", "truth"), ("estimate", "observer")]),
    ),
    ("The two biases of the log-odds model, at illustrative values.", figures.plot_biases),
    (
        "Above, the estimates with intervals from resampled trials. Below, counts of adjusted "
        "estimates in each tercile of β, and the model at the tercile's median parameters.",
        figures.plot_parameters,
    ),
    ("Variance within and between subjects, and its bootstrapped ratio.", cohort.plot_variances),
    ("Each half of the subjects over sessions, and early against late.", cohort.plot_stability),
    (
        "β against three measures of timing, by subject and by session.",
        partial(cohort.plot_behaviour, parameter="beta"),
    ),
    (
        "Each alternative against the log-odds model; below zero the alternative is better. The "
        "BIC axis is logarithmic beyond ±10.",
        figures.plot_alternatives,
    ),
]


def khaw2021_outline(result: Khaw2021Result) -> Outline:
    values = result.values

    def table(section: str, heading: str) -> Table:
        return agreement_table(values[values["section"] == section], heading)

    plots = {
        number: Plot(f"figure-{number}", f"Figure {number}. {caption}", partial(draw, result))
        for number, (caption, draw) in enumerate(_FIGURES, start=1)
    }
    adjustments = result.sessions["adjustments"]
    sections = [
        Section(
            "How to read this report",
            f"{LEGEND} values.csv has each value's tolerance. The paper is Individual differences "
            "in the perception of probability, PLoS Computational Biology 17(4): e1008871.",
        ),
        Section("The data and the model", plots=[plots[1], plots[2], plots[3], plots[4]]),
        Section(
            "Table 1: variants of the log-odds model",
            "A parameter in braces has a value for each subject, and the table gives their mean. "
            "One that is not named is fixed: α at 0, and β at 1, or at 0 in the random benchmark.",
            [table("table 1, all", "all trials"), table("table 1, adjusted", "adjusted trials")],
        ),
        Section(
            "Table 2: cross-validation",
            "Means over four random folds of trials; a value agrees if it is within one SD of the "
            "folds. A positive log K favours the full model. We give Eq. 2 the sign and the "
            "penalty that BIC implies, not the printed ones. A session's trials are not "
            "independent, so the last column, whose folds keep sessions whole, is the safer guide.",
            [table("table 2", "model")],
        ),
        Section(
            "Table 3: each subject's parameters",
            "The paper's intervals resample trials. The last two columns resample whole sessions, "
            "as abcfit does by default. As in the paper, every session is fitted, though the "
            f"smallest has only {adjustments.min()} adjustments.",
            [table("table 3", "subject"), table("signed ranks", "signed ranks, all trials")],
            [plots[5]],
        ),
        Section(
            "Table 4: stability over sessions",
            "ANOVAs over sessions in each half of a median split, then the text's comparison of "
            "variance within and between subjects.",
            [table("table 4", "group"), table("variances", "within against between")],
            [plots[6], plots[7]],
        ),
        Section(
            "Correlations",
            "A p that the paper gives only as a bound is not compared.",
            [table("correlations", "between")],
            [plots[8]],
        ),
        Section(
            "Table 5: other models",
            "The second table gives the log-likelihood at our optimum minus that at the published "
            "values, each with its best σ. The third checks the "
            "text's account of Figure 9.",
            [
                table("table 5", "subject"),
                table("table 5, gains", "gain in log-likelihood"),
                table("figure 9", "against log-odds"),
            ],
            [plots[9]],
        ),
    ]
    points = [
        f"{part}: {tally(values[values['section'].isin(names)])}" for part, names in _PARTS.items()
    ]
    points += _conclusions(result)
    headline = "Replication of Khaw, Stevens & Woodford (2021)"
    if result.run["simulated"]:
        headline += ", on simulated data"
    return Outline(headline, tally(values), points, sections)


def _conclusions(result: Khaw2021Result) -> list[str]:
    """The numbers that bear most on what the paper concludes."""
    ours = result.values.set_index(["row", "quantity"])["ours"].sort_index()
    random, whole = (
        ours["α, {β}, {σ}", name].item() for name in ("log K", "log K, whole sessions")
    )
    fits = result.alternatives[result.alternatives["source"] == "ours"]
    best = fits.loc[fits.groupby("participant")["bic"].idxmin(), "model"].value_counts()
    return [
        f"For each subject's own α against a common one, log K is {random:.0f} with random folds "
        f"and {whole:.0f} with whole sessions, which "
        f"{'reverses' if random * whole < 0 else 'keeps'} the verdict.",
        f"Subjects fitted best by BIC: {', '.join(f'{n} by {name}' for name, n in best.items())}.",
    ]
