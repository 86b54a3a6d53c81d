"""Two-alternative choices with response times and, where the data has it, confidence."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from abcfit.core.errors import FitError
from abcfit.core.findings import Finding
from abcfit.core.outcomes import Outcome, graded
from abcfit.core.task import Coding, Gap
from abcfit.core.trials import Trials
from abcfit.datasets import TrialTable, choice_design, code_choices
from abcfit.datasets.checks.evidence import BEYOND_CHANCE, choices_track, mirrored
from abcfit.messages import option
from abcfit.parameters import POSITIVE, Range, Setting
from abcfit.summaries.choice.cells import ChoiceLayout
from abcfit.summaries.choice.confidence import confidence_ranks
from abcfit.summaries.choice.mean_times import BY_SIDE, mean_times
from abcfit.summaries.choice.sequential import sequential_effects
from abcfit.summaries.choices import accuracy_and_rt, bias_and_tails, qq_lines
from abcfit.summaries.metacognition import metacognition
from abcfit.summaries.summary import Responses, Summary, combine

from .chance import about_chance
from .deadline import settle_deadline
from .decision import LAPSE, PACE_SD, DecisionTask, decision_coding
from .outcomes import decision_outcomes
from .withholding import SIDES, WITHHELD, counting_withheld, settle_withheld, withheld_side

FEWEST_TRIALS = 30
_IN_STIMULUS = ("intensity", "boundary")
_IMPLAUSIBLE_ERRORS = 12
RT_TOLERANCE = 0.08
ACCURACY_TOLERANCE = 0.08
BOUNDARY = Setting("boundary", "the stimulus value between the two answers", None, Range())
DEADLINE = Setting(
    "deadline",
    "seconds after which a trial times out; auto takes a deadline column, or looks in the RTs",
    "auto",
    POSITIVE,
    ("auto", "none"),
    by_condition=True,
)


class ChoiceTask(DecisionTask):
    name = "choice"
    reads = ("stimulus", "feedback")
    writes = ("response", "rt", "confidence")
    optional = ("feedback", "confidence")
    nuisance = (LAPSE, PACE_SD)
    settings = (BOUNDARY, DEADLINE, WITHHELD)

    def generate(self, trials: int, settings: Mapping[str, Any], rng: np.random.Generator) -> Any:
        design = choice_design(trials, rng)
        return design.assign(stimulus=design["stimulus"] + (settings["boundary"] or 0))

    def code(self, table: TrialTable, settings: Mapping[str, Any], with_responses: bool) -> Coding:
        withheld = SIDES[settings["withheld"]]
        coded = code_choices(
            table, boundary=settings["boundary"], need_responses=with_responses, withheld=withheld
        )
        coding = decision_coding(table, coded, coded.labels)
        return replace(coding, absorbed=(*coding.absorbed, *_IN_STIMULUS))

    def prepare(self, trials: Trials) -> Trials:
        unmasked, trials = trials.scored, settle_deadline(settle_withheld(trials))
        if not has_sides(trials):  # the coder says that there is no feedback, so none is inferred
            trials = replace(trials, recorded=(*trials.recorded, "feedback"))
        if not trials.responses:
            return trials
        answered = np.count_nonzero(trials.scored & ~np.isnan(trials.responses["rt"]))
        if answered < (fewest := trials.fewest(FEWEST_TRIALS)):
            raise FitError(f"Only {answered} trials have a response; a fit needs {fewest}.")
        _require_conditions_of_the_design(trials)
        trials = replace(
            trials, cautions=(*trials.cautions, *_missed_in_a_pattern(trials, unmasked))
        )
        # A constant or nearly empty column of ratings says nothing.
        ratings = pd.Series(trials.responses.get("confidence", []), dtype=float)
        if ratings.count() < FEWEST_TRIALS or ratings.nunique() < 2:
            kept = {role: trials.responses[role] for role in ("response", "rt")}
            notes = ("Confidence is left out: too few ratings differ.",) if len(ratings) else ()
            return replace(trials, responses=kept, notes=trials.notes + notes)
        return trials

    def statistics(self, trials: Trials) -> Summary:
        layout = layout_of(trials)
        withheld = withheld_side(trials)
        timeouts = not withheld and bool(np.isnan(trials.responses["rt"][trials.scored]).any())
        history, means = sequential_effects(layout), mean_times(layout)
        if not has_sides(trials):  # nothing shows whether a side or a response was repeated
            history = history.only(["pace" in one.family for one in history.statistics])
            means = means.only([not one.name.startswith(BY_SIDE) for one in means.statistics])
        summary = combine(accuracy_and_rt(layout), bias_and_tails(layout, timeouts), history)
        parts = [counting_withheld(summary, withheld) if withheld else summary, means]
        if "confidence" in trials.responses:
            parts.append(confidence_ranks(layout, trials.responses))
        return combine(*parts)

    def descriptives(self, trials: Trials) -> Summary:
        layout = layout_of(trials)
        parts = [self.statistics(trials), *qq_lines(layout)]
        if "confidence" in trials.responses:
            parts += metacognition(layout, trials.responses)
        return combine(*parts)

    def outcomes(self, trials: Trials, responses: Responses) -> list[Outcome]:
        stimulus = trials.design["stimulus"]
        return decision_outcomes(trials, responses, graded(stimulus), np.where(stimulus < 0, -1, 1))

    def findings(self, trials: Trials) -> list[Finding]:
        flip = 1 if has_sides(trials) else mirrored(len(trials))
        return about_chance(flip * trials.design["stimulus"], flip * _choices(trials))

    def gaps(self, checks: pd.DataFrame) -> list[Gap]:
        accuracy = checks[checks["measure"] == "accuracy"]
        rt = checks[checks["measure"].isin(["correct_rt", "error_rt"])]
        # Each RT counts by its share of the cell's trials: a few errors' quantiles are all noise.
        share = accuracy["observed"].clip(0, 1).reindex(checks.index).ffill()[rt.index]
        weights = share.where(rt["measure"] == "correct_rt", 1 - share)
        return [
            Gap.mean_relative("the average RT quantile", rt, RT_TOLERANCE, weights),
            Gap.largest("accuracy", accuracy, ACCURACY_TOLERANCE, format=".3f"),
        ]


def has_sides(trials: Trials) -> bool:
    return "stimulus" in trials.recorded or "accuracy" not in trials.recorded


def _choices(trials: Trials) -> np.ndarray:
    return np.where(trials.timed_out, withheld_side(trials) or np.nan, trials.responses["response"])


def _missed_in_a_pattern(trials: Trials, unmasked: np.ndarray) -> list[str]:
    """Unscored trials must be a random share, which they are not if someone blanked the errors."""
    side = np.sign(trials.design["stimulus"])[unmasked]
    missed, errors = ~trials.scored[unmasked], _choices(trials)[unmasked] * side < 0
    if missed.sum() < _IMPLAUSIBLE_ERRORS:
        return []
    signs = pd.Series(2 * missed - 1)
    if not errors.any():
        pattern = "no error remains"
    elif any(choices_track(signs, pd.Series(way * side), BEYOND_CHANCE) for way in (-1, 1)):
        pattern = "they follow the stimulus"
    else:
        return []
    return [
        f"{missed.sum()} trials have no response or no RT, and {pattern}, so leaving them out "
        "biases the fit. If responses were removed, use the file that holds them. If they are "
        f"timeouts, give {option('set', {'deadline': 'SECONDS'})}."
    ]


def _require_conditions_of_the_design(trials: Trials) -> None:
    """Simulations cannot match cells that were sorted by the participant's own accuracy."""
    outcome = _choices(trials) * np.sign(trials.design["stimulus"])
    for label in np.unique(trials.condition_label).tolist():
        inside = outcome[trials.condition_label == label]
        if label and np.sum(inside < 0) >= _IMPLAUSIBLE_ERRORS and not np.any(inside > 0):
            raise FitError(
                f"Every response in the condition {label!r} is an error, so the conditions seem to "
                "come from accuracy. Use a column that the experiment controls."
            )


def layout_of(trials: Trials) -> ChoiceLayout:
    return ChoiceLayout(
        trials.design["stimulus"], trials.session_start, trials.scored, trials.condition_label
    )


CHOICE = ChoiceTask()
