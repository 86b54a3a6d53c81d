"""The result of planning a study."""

from dataclasses import dataclass
from typing import Any

import pandas as pd

from abcfit.messages import listed
from abcfit.reports import repeating
from abcfit.reports.methods import models_named
from abcfit.reports.repeating import Inexpressible, assignments, each
from abcfit.reports.result import ReportedResult

SIZE, KEY = ["people", "trials"], ["parameter", "quantity", "term"]
LEVEL, ENOUGH_POWER = 0.95, 0.8


@dataclass(frozen=True, eq=False, repr=False)
class PlanningResult(ReportedResult):
    """What `recover` returns for whole studies. docs/reference/results.md lists the columns.

    Attributes
    ----------
    run : dict
        The settings.
    recovery : pandas.DataFrame
        For each number of people and of trials, each group estimate's bias, coverage and power.
    population : pandas.DataFrame
        What was assumed, and where each value came from.
    estimates, datasets : pandas.DataFrame
        Each simulated study's true and estimated values, and whether it could be fitted.
    """

    kind = "planning"
    page = "abcfit.recovery.studies.report.page:planning_outline"

    recovery: pd.DataFrame
    population: pd.DataFrame
    estimates: pd.DataFrame
    datasets: pd.DataFrame

    @property
    def effects(self) -> list[pd.DataFrame]:
        """The rows of `recovery` for each assumed effect. Those that the user gave come first."""
        assumed = self.population.sort_values("source", key=lambda s: s != "given", kind="stable")
        rows = assumed[[*KEY, "source"]].merge(self.recovery.dropna(subset="power"))
        return [own.sort_values(SIZE) for _, own in rows.groupby(KEY, sort=False)]

    def methods(self) -> list[str]:
        settings = self.run["settings"]
        people, trials = (
            listed(f"{count:,}" for count in sorted(set(self.datasets[name]))) for name in SIZE
        )
        each_size = " for each size" if len(self.datasets) > settings["datasets"] else ""
        values = self.population.set_index(KEY)["value"]
        parameters = [
            f"{row.parameter} {row.value:.3g} ({_spread(values, row)})"
            for row in self.population.query("quantity == 'typical'").itertuples()
        ]
        fixed = [f"{name} = {value}" for name, value in settings["fixed"].items()]
        sentences = [
            f"We simulated studies of {people} people with {trials} trials each, "
            f"{settings['datasets']:,} studies{each_size}, from {models_named(self.run)}"
            + (f", with {listed(fixed, len(fixed))}." if fixed else "."),
            *settings["design_in_words"],
            "People were drawn from a population that was normal on each parameter's link scale, "
            f"with the typical values {listed(parameters, len(parameters))}.",
        ]
        for row in self.population.query("quantity in ('contrast', 'slope')").itertuples():
            sd = values.get((row.parameter, "sd", row.term))
            spread = "" if sd is None else f" (SD between people {sd:.3g}, {row.link} link)"
            scale = "the parameter's own" if row.quantity == "contrast" else "the link"
            size = f"{row.value:.3g} on {scale} scale"
            sentences.append(f"The true {effect_named(row)} was {size}{spread}.")
        if settings["truths"]:
            count = (self.population["source"] == "pilot").sum()
            sentences.append(
                f"Of the {len(values)} values that describe the population, correlations included, "
                f"{count} were a pilot study's estimates."
            )
        elif len(parameters) > 1:
            sentences.append("The parameters were uncorrelated.")
        if self.effects:
            sentences.append(
                "An effect counted as detected if its central 95% interval excluded 0 on the true "
                "side."
            )
        return [*sentences, self.run["method"]["description"]]

    def command(self) -> tuple[list[str], list[str]]:
        run, settings = self.run, self.run["settings"]
        sizes = {name: ",".join(map(str, settings[name])) or None for name in SIZE}
        words = ["recover", *repeating.option_words({"hierarchical": True, **sizes})]
        if None in (truths := settings["truths"] or []):
            raise Inexpressible("its population came from a result that was not saved")
        if settings["design"] is not None:
            words += repeating.data_words(run["data"], "design")
        words += [*assignments("effect", settings["effects"]), *assignments("sd", settings["sd"])]
        words += [*assignments("typical", settings["typical"]), *each("truths", truths)]
        words += [*each("between", settings["between"]), *each("measure", settings["measures"])]
        words += [*each("datasets", [settings["datasets"]]), *repeating.model_words(run)]
        notes = repeating.notes_on(run)
        if truths:
            notes.append("It reads the population from a saved result in the current folder.")
        return words, notes


def effect_named(row: Any, size: float | None = None) -> str:
    """Of a row that has a parameter, a quantity and a term."""
    of = "" if size is None else f" of {size:.3g}"
    if row.quantity == "contrast":
        return f"difference{of} in {row.parameter} ({row.term})"
    return f"slope{of} for {row.parameter} on {row.term}"


def _spread(values: pd.Series, row: Any) -> str:
    sd = values.get((row.parameter, "sd", ""))
    return "the same for everyone" if sd is None else f"SD {sd:.3g}, {row.link} link"
