"""A decision against a boundary and then, on some or all trials, an estimate of the stimulus."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from abcfit.core.errors import FitError
from abcfit.core.findings import Finding
from abcfit.core.outcomes import Outcome, graded
from abcfit.core.task import Coding, Gap
from abcfit.core.trials import Trials
from abcfit.datasets import TrialTable
from abcfit.datasets.coding.anchors import code_anchors
from abcfit.datasets.designs import anchor_design
from abcfit.simulators.abs.anchor import AnchorDesign
from abcfit.summaries.choice import anchor_cells
from abcfit.summaries.choice.cells import FEWEST_PER_CELL
from abcfit.summaries.summary import Responses, Summary, combine
from abcfit.tasks.magnitude.shared import RESOLUTION, RoundingTask, settle_resolution

from .by_distance import by_distance, gaps_in_decisions
from .decision import DecisionTask, decision_coding
from .task import BOUNDARY, CHOICE, DEADLINE

FEWEST_ESTIMATES = 12
ESTIMATE_TOLERANCE = 0.5
"""In interquartile ranges of the participant's errors."""


class AnchorTask(RoundingTask, DecisionTask):
    """As in any choice, the coded stimulus is measured from the boundary."""

    name = "anchor"
    reads = ("stimulus", "boundary", "feedback")
    writes = ("response", "rt", "estimate")
    optional = ("feedback",)
    settings = (BOUNDARY, DEADLINE, RESOLUTION)

    def generate(self, trials: int, settings: Mapping[str, Any], rng: np.random.Generator) -> Any:
        return anchor_design(trials, settings["boundary"], rng)

    def code(self, table: TrialTable, settings: Mapping[str, Any], with_responses: bool) -> Coding:
        coded = code_anchors(table, boundary=settings["boundary"], need_responses=with_responses)
        return decision_coding(table, coded, coded.labels)

    def prepare(self, trials: Trials) -> Trials:
        decisions = dict(trials.responses)
        estimate = decisions.pop("estimate", np.zeros(len(trials)))
        trials = CHOICE.prepare(replace(trials, responses=decisions))
        if decisions:
            estimate = np.where(np.isnan(trials.responses["rt"]), np.nan, estimate)
            fewest = trials.fewest(FEWEST_ESTIMATES)
            if (count := np.count_nonzero(~np.isnan(estimate))) < fewest:
                raise FitError(
                    f"Only {count} answered trials have an estimate; a fit needs "
                    f"{fewest}. abs-choice fits the decisions alone."
                )
            if np.nanmin(estimate) == np.nanmax(estimate):
                raise FitError("Every estimate is the same. abs-choice fits the decisions alone.")
            trials = replace(trials, responses={**trials.responses, "estimate": estimate})
        trials = settle_resolution(trials, ("estimate",))
        return replace(trials, design={**trials.design, "asked": ~np.isnan(estimate)})

    def statistics(self, trials: Trials) -> Summary:
        # Binned here, so that near and far boundaries never share a cell.
        signed = trials.design["stimulus"]
        distance, graded = anchor_cells.distance_from(signed, 0 * signed), signed != 0
        if graded.any():
            distance[graded] = anchor_cells.binned(distance[graded], FEWEST_PER_CELL)
        cells = replace(trials, design={"stimulus": np.sign(signed) * distance})
        return combine(
            *_by_condition(anchor_cells.estimates_after_decisions, trials, trials.design["asked"]),
            by_distance(CHOICE.statistics(cells)),
            *_by_condition(anchor_cells.close_decisions, trials, trials.scored),
        )

    def descriptives(self, trials: Trials) -> Summary:
        indices = _by_condition(anchor_cells.effect_sizes, trials, trials.design["asked"])
        return combine(*indices, self.statistics(trials))

    def outcomes(self, trials: Trials, responses: Responses) -> list[Outcome]:
        design = anchor_design_of(trials)
        error = responses["estimate"] - design.magnitude
        splits = [graded(design.stimulus), (design.magnitude, 3)]
        estimate = Outcome(error, splits, given=[(responses["response"], 2)])
        return [*CHOICE.outcomes(trials, responses), estimate]

    def findings(self, trials: Trials) -> list[Finding]:
        return CHOICE.findings(trials)

    def gaps(self, checks: pd.DataFrame) -> list[Gap]:
        centres = checks[checks["measure"].isin([anchor_cells.PULL, anchor_cells.ERROR])]
        spreads = checks[checks["measure"] == anchor_cells.SPREAD]
        # Estimates that are rounded or exact can have an IQR of 0.
        limit = ESTIMATE_TOLERANCE * spreads[["observed", "predicted"]].mean().max()
        rows, measure = pd.concat([centres, spreads]), "the estimates' pull, error and IQR"
        return [*gaps_in_decisions(checks), Gap.largest(measure, rows, limit, format=".3g")]


def _by_condition(
    summarise: Callable[..., Summary], trials: Trials, kept: np.ndarray
) -> list[Summary]:
    design, labels, kept = anchor_design_of(trials), trials.condition_label, kept & trials.scored
    return [
        summarise(design.magnitude, design.boundary, np.flatnonzero(kept & (labels == name)), name)
        for name in np.unique(labels[kept]).tolist()
    ]


def anchor_design_of(trials: Trials) -> AnchorDesign:
    return AnchorDesign(trials.session_start, trials.condition, **trials.design)


ANCHOR = AnchorTask()
