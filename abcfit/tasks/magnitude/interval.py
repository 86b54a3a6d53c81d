"""Confidence intervals: producing one of a requested level, and judging one that is given."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from abcfit.core.errors import FitError
from abcfit.core.task import Coding, Gap
from abcfit.core.trials import Trials
from abcfit.datasets import TrialTable
from abcfit.datasets.coding.intervals import BOUNDS, code_evaluation, code_production
from abcfit.datasets.designs import evaluation_design, production_design
from abcfit.messages import option
from abcfit.summaries import intervals
from abcfit.summaries.summary import Summary

from . import shared as magnitude

PROBABILITY_TOLERANCE = 0.1
WIDTH_TOLERANCE = 0.25


class ProductionTask(magnitude.MagnitudeTask):
    name = "interval production"
    reads = ("stimulus", "level", "scale")
    writes = BOUNDS

    def generate(self, trials: int, settings: Mapping[str, Any], rng: np.random.Generator) -> Any:
        return production_design(trials, rng)

    def code(self, table: TrialTable, settings: Mapping[str, Any], with_responses: bool) -> Coding:
        coded = code_production(table, need_responses=with_responses)
        return magnitude.with_scale(table, coded, settings, BOUNDS)

    def prepare(self, trials: Trials) -> Trials:
        trials = magnitude.settle(trials, BOUNDS)
        if trials.responses:
            magnitude.require_enough(trials, "upper")
            if not (trials.responses["lower"] < trials.responses["upper"]).any():
                columns = option("column", dict.fromkeys(BOUNDS, "NAME"))
                raise FitError(f"No interval has any width. Check {columns}.")
        return trials

    def statistics(self, trials: Trials) -> Summary:
        return intervals.production_summary(magnitude.layout_of(trials), trials.design["level"])

    def gaps(self, checks: pd.DataFrame) -> list[Gap]:
        hits = checks[checks["measure"] == intervals.HIT_RATE]
        widths = checks[checks["measure"] == intervals.WIDTH]
        return [
            Gap.largest("hit rates", hits, PROBABILITY_TOLERANCE),
            Gap.largest("median widths", widths, WIDTH_TOLERANCE, widths["observed"], ".0%"),
            magnitude.accuracy_gap(checks),
        ]


class EvaluationTask(magnitude.MagnitudeTask):
    name = "interval evaluation"
    reads = ("stimulus", *BOUNDS, "scale")
    writes = ("estimate",)

    def generate(self, trials: int, settings: Mapping[str, Any], rng: np.random.Generator) -> Any:
        return evaluation_design(trials, rng)

    def code(self, table: TrialTable, settings: Mapping[str, Any], with_responses: bool) -> Coding:
        coded = code_evaluation(table, need_responses=with_responses)
        # Judgments hardly show the scale, so it is the one on which the intervals were laid out.
        return magnitude.with_scale(table, coded, settings, BOUNDS)

    def prepare(self, trials: Trials) -> Trials:
        trials = magnitude.settle(trials, ("estimate",), magnitudes=False)
        if trials.responses:
            magnitude.require_enough(trials, "estimate")
        return trials

    def statistics(self, trials: Trials) -> Summary:
        bounds = (trials.design[role] for role in BOUNDS)
        return intervals.evaluation_summary(magnitude.layout_of(trials), *bounds)

    def gaps(self, checks: pd.DataFrame) -> list[Gap]:
        curves = checks[checks["measure"].str.startswith((intervals.JUDGED, intervals.HIT_RATE))]
        return [Gap.largest("mean judgments and hit rates", curves, PROBABILITY_TOLERANCE)]


PRODUCTION, EVALUATION = ProductionTask(), EvaluationTask()
