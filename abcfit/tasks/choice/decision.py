"""What all tasks with a timed decision share: feedback, deadlines, lapses and a drifting pace."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from abcfit.core.errors import UsageError
from abcfit.core.task import Batch, Coding, Task, fail_unanswered
from abcfit.core.trials import Trials
from abcfit.datasets.coding.trials import CodedTrials
from abcfit.datasets.table import Mask, TrialTable
from abcfit.parameters import NON_NEGATIVE, PROBABILITY, Parameter
from abcfit.simulators.choice.responding import respond
from abcfit.simulators.design import ChoiceDesign

from .deadline import FOUND, IN_COLUMN, cut_off_at, find_deadlines
from .withholding import WITHHELD_FOUND, withheld_side, withhold

LAPSE = Parameter(
    "lapse",
    "the share of trials with a random response at a random time",
    0.0,
    "uniform(0, 0.1)",
    PROBABILITY,
    nuisance=True,
)
PACE_SD = Parameter(
    "pace_sd",
    "the SD of a slow drift in log RT",
    0.0,
    "uniform(0, 0.4)",
    NON_NEGATIVE,
    nuisance=True,
)


class DecisionTask(Task):
    offers = ("feedback",)
    withheld = ("boundary", "resolution")

    def pooled(self, frame: pd.DataFrame, conditions: np.ndarray) -> dict[str, pd.Series]:
        columns = {IN_COLUMN: "deadline", WITHHELD_FOUND: "withheld"}
        pooled = {key: frame[name] for key, name in columns.items() if name in frame}
        return pooled | ({FOUND: find_deadlines(frame["rt"], conditions)} if "rt" in frame else {})

    def observe(
        self, batch: Batch, trials: Trials, nuisance: Mapping[str, Any], rng: np.random.Generator
    ) -> None:
        response, rt, deadline = batch["response"], batch["rt"], trials.settings["deadline"]
        answered = ~np.isnan(response) & (rt > 0)
        if (wrong := answered & (np.abs(response) != 1)).any():
            raise UsageError(
                f"The simulator returned the response {response[wrong][0]:g}. In this task a "
                "response is -1 or +1, the sign of the stimulus that it names, and NaN if there "
                "is none. For other codes, use task='numeric'."
            )
        rt[~answered] = np.nan
        if nuisance:
            names = ("nondecision", "nondecision_range", "lapse", "pace_sd", "confidence_noise")
            terms: dict[str, Any] = dict.fromkeys(names, np.zeros((len(rt), 1))) | dict(nuisance)
            respond(design_of(trials), rng, response, rt, None, deadline=np.inf, **terms)
        missed = ~(rt <= deadline.astype(np.float32))
        for values in batch.values():
            values[missed] = np.nan
        # The statistics know their own masks, and under a deadline no answer is a timeout.
        if not withheld_side(trials):
            fail_unanswered(batch, trials, trials.scored & np.isinf(deadline))
        withhold(batch, trials)

    def censoring(self, trials: Trials) -> tuple[str, ...]:
        timed = ("deadline",) if np.isfinite(trials.settings["deadline"]).any() else ()
        return (*timed, "withheld") if withheld_side(trials) else timed

    def truncated(self, trials: Trials, mask: Mask) -> Trials | None:
        if withheld_side(trials):  # a response that is cut off would pass for a withheld one
            return None
        return None if mask.longest_rt is None else cut_off_at(mask.longest_rt, trials)

    def context(self, trials: Trials) -> dict[str, Any]:
        boundary = trials.settings["boundary"]
        return {} if boundary is None else {"boundary": boundary}


def decision_coding(
    table: TrialTable, coded: CodedTrials, names: tuple[str, str] | None = None
) -> Coding:
    """With the `names` of the two responses, and any column of deadlines that holds numbers."""
    labels = {"response": {-1.0: names[0], 1.0: names[1]}} if names else {}
    deadlines = table.frame.filter(["deadline"]).select_dtypes(float)
    frame, absorbed = coded.frame.join(deadlines), ("accuracy", *deadlines)
    notes = tuple(
        f"Column '{table.roles[role]}' gives each trial's deadline, unless one is set. Under a "
        "deadline, a missed trial is a timeout."
        for role in deadlines
    )
    return Coding(frame, coded.notes + notes, coded.problems, labels, absorbed=absorbed)


def design_of(trials: Trials) -> ChoiceDesign:
    return ChoiceDesign(
        trials.session_start, trials.condition, trials.design["stimulus"], trials.design["feedback"]
    )
