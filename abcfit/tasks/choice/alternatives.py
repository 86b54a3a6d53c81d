"""Choices among several alternatives: the regions between boundaries on one stimulus scale."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from abcfit.core.findings import Finding
from abcfit.core.outcomes import Outcome, graded
from abcfit.core.task import Coding, Gap
from abcfit.core.trials import Trials
from abcfit.datasets import TrialTable
from abcfit.datasets.coding.alternatives import code_alternatives, parse_boundaries, region_of
from abcfit.parameters import Setting
from abcfit.summaries.choice.alternatives import ACCURACY, by_alternative, two_sided
from abcfit.summaries.choice.mean_times import BY_SIDE
from abcfit.summaries.summary import Responses, Summary, combine

from .by_distance import by_distance, gaps_in_decisions
from .chance import about_chance
from .decision import DecisionTask, decision_coding
from .outcomes import decision_outcomes
from .task import CHOICE, DEADLINE, layout_of

_ONLY_FOR_TWO = ("overall share of upper responses", "share of repeated responses", *BY_SIDE)


class Boundaries(Setting):
    """A list of numbers, or one text of them."""

    def check(self, name: str, given: Any) -> tuple[float, ...]:
        texts = given.replace(",", " ").split() if isinstance(given, str) else np.ravel(given)
        return parse_boundaries(list(texts))


class AlternativesTask(DecisionTask):
    """Once prepared, a design's `position` is the stimulus as it was given, and its `stimulus` the
    distance from the nearest boundary, signed by `two_sided`: the difficulty, as in any choice.
    """

    name = "alternatives"
    reads = ("stimulus", "boundaries", "feedback")
    writes = CHOICE.writes
    optional = ("boundaries", *CHOICE.optional)
    settings = (
        Boundaries(
            "boundaries",
            "the stimulus values between the alternatives, as 10,20,30; by default, midway between "
            "stimuli that each have their own response",
            None,
        ),
        DEADLINE,
    )

    def generate(self, trials: int, settings: Mapping[str, Any], rng: np.random.Generator) -> Any:
        cuts = np.array(settings["boundaries"] or (2.0, 4.0))
        widths = np.diff(cuts) if len(cuts) > 1 else np.array([2.0])
        above = cuts + np.append(widths, widths[-1])[: len(cuts)] / 2
        centres = [cuts[0] - widths[0] / 2, *above]
        return pd.DataFrame({"stimulus": rng.choice(centres, trials), "boundaries": _text(cuts)})

    def code(self, table: TrialTable, settings: Mapping[str, Any], with_responses: bool) -> Coding:
        coded = code_alternatives(
            table, boundaries=settings["boundaries"], need_responses=with_responses
        )
        frame = coded.frame.assign(boundaries=_text(coded.boundaries))
        return decision_coding(table, replace(coded, frame=frame))

    def prepare(self, trials: Trials) -> Trials:
        cuts = parse_boundaries(trials.design["boundaries"][0].split())
        position = trials.design["stimulus"]
        distance = np.abs(position[:, None] - np.array(cuts)).min(axis=1)
        correct = region_of(position, cuts)
        design = {
            "position": position,
            "correct": correct,
            "stimulus": distance * two_sided(correct, distance == 0),
            "feedback": trials.design["feedback"],
        }
        trials = replace(trials, design=design).with_settings(boundaries=cuts)
        if not trials.responses:
            return CHOICE.prepare(trials)
        settled = CHOICE.prepare(replace(trials, responses=_as_binary(trials, trials.responses)))
        response = np.where(np.isnan(settled.responses["rt"]), np.nan, trials.responses["response"])
        return replace(settled, responses={**settled.responses, "response": response})

    def context(self, trials: Trials) -> dict[str, Any]:
        return {"boundaries": _text(trials.settings["boundaries"])}

    def statistics(self, trials: Trials) -> Summary:
        binary = by_distance(CHOICE.statistics(trials))
        binary = binary.only([not one.name.startswith(_ONLY_FOR_TWO) for one in binary.statistics])
        n_alternatives = len(trials.settings["boundaries"]) + 1
        return combine(
            replace(binary, compute=lambda batch: binary.compute(_as_binary(trials, batch))),
            *(
                by_alternative(trials.design["correct"], n_alternatives, cell)
                for cell in layout_of(trials).conditions()
            ),
        )

    def outcomes(self, trials: Trials, responses: Responses) -> list[Outcome]:
        position, correct = trials.design["position"], trials.design["correct"]
        return decision_outcomes(trials, responses, graded(position), correct)

    def findings(self, trials: Trials) -> list[Finding]:
        return about_chance(trials.design["position"], trials.responses["response"])

    def gaps(self, checks: pd.DataFrame) -> list[Gap]:
        # A model can match overall accuracy while it gets each alternative's wrong.
        return gaps_in_decisions(checks.replace({"measure": {ACCURACY: "accuracy"}}))


def _text(boundaries: Any) -> str:
    return " ".join(str(float(value)) for value in boundaries)


def _as_binary(trials: Trials, responses: Responses) -> Responses:
    """A correct response takes the coded stimulus's sign, and any error the other."""
    response = responses["response"]
    sign = np.where(trials.design["stimulus"] < 0, np.float32(-1), np.float32(1))
    signed = np.where(response == trials.design["correct"].astype(np.float32), sign, -sign)
    return {**responses, "response": signed + 0 * response}  # a missed trial stays NaN


ALTERNATIVES = AlternativesTask()
