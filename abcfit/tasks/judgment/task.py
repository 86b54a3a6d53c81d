"""Judging the probabilities of events, each more than once."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from abcfit.core.errors import FitError
from abcfit.core.outcomes import Outcome
from abcfit.core.task import Coding, Gap, Task
from abcfit.core.trials import Trials
from abcfit.datasets import TrialTable
from abcfit.datasets.coding.judgments import code_judgments
from abcfit.datasets.designs import judgment_design
from abcfit.messages import option
from abcfit.parameters import Range, Setting
from abcfit.simulators.design import UNPACKING
from abcfit.summaries.judgment import logic, spread
from abcfit.summaries.summary import Responses, Summary

from .design import event_space, questions_of
from .summary import DESCRIBED, FITTED, cells_of, summarise_judgments

FEWEST_REPEATS = 10
SD_TOLERANCE = 0.05
MEAN_TOLERANCE = 0.1
SHARE_TOLERANCE = 0.2


class JudgmentTask(Task):
    name = "judgment"
    reads = ("query", "stimulus")
    writes = ("estimate",)
    optional = ("stimulus",)
    probabilities = ("estimate",)
    withheld = ("alternatives", "unpacking")
    settings = (
        Setting(
            "alternatives",
            "how many outcomes a query's wording suggests, such as 7 for a day of the week",
            2,
            Range(2, integer=True),
            by_condition=True,
        ),
        Setting(
            "unpacking",
            "the examples that a query lists: none, typical or atypical",
            "none",
            words=tuple(UNPACKING),
            by_condition=True,
        ),
    )

    def generate(self, trials: int, settings: Mapping[str, Any], rng: np.random.Generator) -> Any:
        return judgment_design(trials, rng)

    def code(self, table: TrialTable, settings: Mapping[str, Any], with_responses: bool) -> Coding:
        coded = code_judgments(table, need_responses=with_responses)
        return Coding(coded.frame, coded.notes, coded.problems)

    def prepare(self, trials: Trials) -> Trials:
        trials = replace(
            trials, design={**trials.design, "query": trials.design["query"].astype(str)}
        )
        if "stimulus" not in trials.design:
            event_space(questions_of(trials).families)  # refuses a family that is too large
        if trials.responses:
            trials = replace(trials, scored=~np.isnan(trials.responses["estimate"]))
            _require_repeats(trials)
        return trials

    def context(self, trials: Trials) -> dict[str, Any]:
        # Simulated estimates are never in percent, so the true probabilities must not be.
        return {role: values for role, values in trials.design.items() if role == "stimulus"}

    def statistics(self, trials: Trials) -> Summary:
        return summarise_judgments(trials, FITTED)

    def descriptives(self, trials: Trials) -> Summary:
        return summarise_judgments(trials, DESCRIBED)

    def outcomes(self, trials: Trials, responses: Responses) -> list[Outcome]:
        """Unless the design gives them, a simulation's beliefs are not this participant's."""
        if "stimulus" not in trials.design:
            return []
        question = [(questions_of(trials).asked, len(trials)), (trials.design["stimulus"], 101)]
        return [Outcome(responses["estimate"], question)]

    def gaps(self, checks: pd.DataFrame) -> list[Gap]:
        limits = {
            spread.REPEAT_SD: ("the SD of repeats", SD_TOLERANCE),
            logic.INCOHERENCE: ("the identities", MEAN_TOLERANCE),
            spread.CALIBRATION: ("mean estimates", MEAN_TOLERANCE),
            spread.SHARES: ("the shares along the scale", SHARE_TOLERANCE),
        }
        return [
            Gap.largest(name, checks[checks["measure"] == measure], limit, format=".3f")
            for measure, (name, limit) in limits.items()
        ]


def _require_repeats(trials: Trials) -> None:
    if not trials.scored.any():
        raise FitError("There are no answered trials: none has an estimate.")
    repeats = sum(len(cell.item) - len(cell.kind) for cell in cells_of(trials))
    if repeats < (fewest := trials.fewest(FEWEST_REPEATS)):
        where = " within a condition" if trials.condition.any() else ""
        found = f"Queries are repeated only {repeats} times" if repeats else "No query is repeated"
        raise FitError(
            f"{found}{where}. The sample size shows in how repeated judgments differ, which takes "
            f"{fewest} repeats in all. Check that {option('column', {'query': 'NAME'})} "
            "gives a question the same text each time, or leave this participant out."
        )
    if np.ptp(trials.responses["estimate"][trials.scored]) == 0:
        raise FitError(
            "Every query got the same estimate, so there is nothing to fit. Check that the right "
            "column is read as estimate, or leave this participant out."
        )


JUDGMENT = JudgmentTask()
