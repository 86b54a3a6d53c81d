"""Estimating a magnitude trial after trial, with response times where the data has them."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from abcfit.core.errors import FitError
from abcfit.core.outcomes import Outcome, graded, previous
from abcfit.core.task import Coding, Gap
from abcfit.core.trials import Trials
from abcfit.datasets import TrialTable
from abcfit.datasets.coding.magnitudes import code_estimates
from abcfit.datasets.designs import repeated_design
from abcfit.messages import option
from abcfit.summaries.magnitude import estimates
from abcfit.summaries.magnitude.errors import MagnitudeLayout
from abcfit.summaries.series import LONGEST_GAP, SHORTEST_STRETCH, stretches
from abcfit.summaries.summary import Responses, Summary, combine
from abcfit.tasks.choice.task import RT_TOLERANCE

from . import shared as magnitude

SHORTEST_SERIES = 64
AUTOCORRELATION_TOLERANCE = 0.15


class EstimateTask(magnitude.MagnitudeTask):
    name = "estimate"
    reads = ("stimulus", "scale")
    writes = ("estimate", "rt")
    optional = ("scale", "rt")

    def generate(self, trials: int, settings: Mapping[str, Any], rng: np.random.Generator) -> Any:
        return repeated_design(trials)

    def code(self, table: TrialTable, settings: Mapping[str, Any], with_responses: bool) -> Coding:
        coded = code_estimates(table, need_responses=with_responses)
        return magnitude.with_scale(table, coded, settings, ("estimate",))

    def prepare(self, trials: Trials) -> Trials:
        trials = magnitude.settle(trials, ("estimate",))
        if not trials.responses:
            return trials
        _require_a_spectrum(trials)
        magnitude.require_enough(trials, "estimate")
        times = pd.Series(trials.responses.get("rt", []), dtype=float)
        if len(times) and (times.count() < magnitude.FEWEST_TRIALS or times.nunique() < 2):
            notes = (*trials.notes, "RTs are left out: too few differ.")
            return replace(
                trials, responses={"estimate": trials.responses["estimate"]}, notes=notes
            )
        return trials

    def statistics(self, trials: Trials) -> Summary:
        usual = estimates.estimate_summary(magnitude.layout_of(trials))
        return combine(usual, *map(estimates.rt_summary, _timed(trials)))

    def descriptives(self, trials: Trials) -> Summary:
        usual = estimates.estimate_descriptives(magnitude.layout_of(trials))
        of_times = map(estimates.rt_descriptives, _timed(trials))
        return combine(usual, *of_times, self.statistics(trials))

    def outcomes(self, trials: Trials, responses: Responses) -> list[Outcome]:
        layout, start = magnitude.layout_of(trials), trials.session_start
        stimulus = layout.scaled(layout.stimulus)
        error, design = layout.scaled(responses["estimate"]) - stimulus, [graded(stimulus)]
        step = np.sign(np.diff(stimulus, prepend=stimulus[0]))
        outcomes = [Outcome(error, design, history=[(previous(error, start), 8), (step, 3)])]
        if "rt" in responses:
            log_rt = np.log(responses["rt"])
            outcomes.append(Outcome(log_rt, design, history=[(previous(log_rt, start), 4)]))
        return outcomes

    def gaps(self, checks: pd.DataFrame) -> list[Gap]:
        lagged = checks[checks["measure"] == estimates.AUTOCORRELATION]
        rt = checks[checks["measure"] == estimates.RT]
        return [
            magnitude.accuracy_gap(checks),
            Gap.largest("autocorrelations", lagged, AUTOCORRELATION_TOLERANCE),
            Gap.mean_relative("the average RT quantile", rt, RT_TOLERANCE),
        ]


def _timed(trials: Trials) -> list[MagnitudeLayout]:
    """The layout of the trials that have an RT, if any do."""
    if "rt" not in trials.responses:
        return []
    return [replace(magnitude.layout_of(trials), scored=~np.isnan(trials.responses["rt"]))]


def _require_a_spectrum(trials: Trials) -> None:
    usable = sum(map(len, stretches(trials.session_start, trials.scored)))
    if usable >= SHORTEST_SERIES:
        return
    count = trials.scored.sum()
    cause = f"it has {count} estimates and needs {SHORTEST_SERIES}. Leave this participant out"
    if count >= SHORTEST_SERIES:
        cause = (
            f"only {usable} of its {count} estimates lie in runs of {SHORTEST_STRETCH} or more, "
            f"and it needs {SHORTEST_SERIES}. A new session, or over {LONGEST_GAP} missed trials "
            "in a row, ends a run, and over a quarter missed spoils it. Check "
            f"{option('column', {'session': 'NAME'})}, and delete rows that asked for no estimate"
        )
    raise FitError(f"The series is too short for a power spectrum: {cause}.")


ESTIMATE = EstimateTask()
