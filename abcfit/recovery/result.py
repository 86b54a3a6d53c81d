"""The result of a recovery study, and the terms of its verdicts."""

from dataclasses import dataclass

import pandas as pd

from abcfit.messages import listed
from abcfit.reports import repeating
from abcfit.reports.methods import estimation, models_named
from abcfit.reports.repeating import Inexpressible, each
from abcfit.reports.result import ReportedResult

FEWEST_DATASETS = 20
LEVELS = (50, 90, 95)
"""Of the intervals that are checked."""
HIGH, LOW = 0.8, 0.5
"""Correlations, and shares of correct choices, that a confidence limit must pass."""

GOOD, ROUGH, WEAK, NOT_RECOVERED = "recovered", "roughly recovered", "weak", "not recovered"
BIASED, OVERCONFIDENT, UNCLEAR, NOT_VARIED = "biased", "overconfident", "unclear", "not varied"
FAULTS = (BIASED, OVERCONFIDENT)


@dataclass(frozen=True, eq=False, repr=False)
class RecoveryResult(ReportedResult):
    """What `recover` returns. docs/reference/results.md lists the keys and columns.

    Attributes
    ----------
    run : dict
        The settings.
    recovery, trials_needed, trade_offs : pandas.DataFrame
        Each parameter's scores and verdict, the trials that it needs, and what it is confused with.
    estimates, datasets : pandas.DataFrame
        Each data set's true and estimated values, and the model chosen or the reason for failure.
    confusion : pandas.DataFrame
        With several models, how often each is chosen.
    """

    kind = "recovery"
    page = "abcfit.recovery.report.page:recovery_outline"

    recovery: pd.DataFrame
    estimates: pd.DataFrame
    datasets: pd.DataFrame
    trade_offs: pd.DataFrame
    trials_needed: pd.DataFrame
    confusion: pd.DataFrame

    @property
    def labels(self) -> list[str]:
        return list(self.datasets["model"].unique())

    @property
    def sizes(self) -> list[int]:
        return sorted(self.datasets["trials"].unique().tolist())

    @property
    def ranks_are_a_test(self) -> bool:
        return bool(self.recovery["rank_p"].notna().any())

    def longest(self, table: pd.DataFrame, model: str | None = None) -> pd.DataFrame:
        """The rows for the most trials, of one model or of all."""
        rows = table[table["trials"] == self.sizes[-1]]
        return rows if model is None else rows[rows["model"] == model]

    def methods(self) -> list[str]:
        run, settings = self.run, self.run["settings"]
        sizes = listed(f"{size:,}" for size in self.sizes)
        models = f"each of {models_named(run)}" if "models" in settings else models_named(run)
        design = "the study's design" if settings["design"] is not None else "a generated design"
        truths = "the estimates of an earlier fit" if settings["truths"] else "the priors"
        sentences = [
            f"We simulated {settings['datasets']:,} data sets of {sizes} trials from {models}, on "
            f"{design}, with true values from {truths}.",
            *estimation(run, self.estimates),
        ]
        if self.ranks_are_a_test:
            sentences.append(
                "Calibration was tested by the ranks of the true values among the posterior draws "
                "(Talts et al., 2018)."
            )
        return sentences

    def command(self) -> tuple[list[str], list[str]]:
        run, settings, words = self.run, self.run["settings"], ["recover"]
        if repeating.is_relabelled(run):
            raise Inexpressible("its true values were drawn under labels that only Python can give")
        if settings["design"] is not None:
            words += repeating.data_words(run["data"], "design")
        if None in (truths := settings["truths"] or []):
            raise Inexpressible("its true values came from a result that was not saved")
        words += [*each("trials", settings["trials"]), *each("measure", settings["measures"])]
        words += [*each("truths", truths), *each("datasets", [settings["datasets"]])]
        words += repeating.model_words(run)
        notes = repeating.notes_on(run)
        if truths:
            notes.append("It reads the true values from a saved result in the current folder.")
        return words, notes
