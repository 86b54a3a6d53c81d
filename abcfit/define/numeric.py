"""The task of a model whose responses fit no built-in one: any numbers, a row for each trial."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from abcfit.core.errors import FitError
from abcfit.core.task import Coding, Gap, Task
from abcfit.core.trials import Trials
from abcfit.datasets import TrialTable
from abcfit.datasets.checks.order import order_problems
from abcfit.summaries.numeric import numeric_summary
from abcfit.summaries.summary import Summary

from .columns import response_column, rules_about

LARGE_GAP = 3.0
"""In half-widths of a statistic's 95% predictive interval."""


@dataclass(frozen=True)
class NumericTask(Task):
    name = "numeric"
    reads = ()
    writes: tuple[str, ...]

    def generate(self, trials: int, settings: Mapping[str, Any], rng: np.random.Generator) -> Any:
        return pd.DataFrame({"participant": "simulated", "trial": np.arange(trials) + 1})

    def code(self, table: TrialTable, settings: Mapping[str, Any], with_responses: bool) -> Coding:
        columns = {name: response_column(table, name) for name in self.writes * with_responses}
        warnings = tuple(
            f"{rule} picks trials by {name}, but the model's predictions are not cut alike, which "
            "biases the estimates. Compare a fit without it."
            for name in columns
            for rule in rules_about(table, name)
        )
        problems = order_problems(table, blocked_stimuli=True) if with_responses else {}
        frame = pd.DataFrame(columns, index=table.frame.index)
        return Coding(frame, problems=problems, warnings=warnings)

    def prepare(self, trials: Trials) -> Trials:
        if not trials.responses:
            return trials
        given = {name: ~np.isnan(values) for name, values in trials.responses.items()}
        if empty := [name for name, where in given.items() if not where.any()]:
            raise FitError(f"The column {empty[0]} is empty on every trial.")
        return replace(trials, scored=trials.scored & np.any(list(given.values()), axis=0))

    def summary(self, trials: Trials) -> Summary:
        return numeric_summary(
            trials.responses, trials.design, trials.session_start, trials.condition_label
        )

    def gaps(self, checks: pd.DataFrame) -> list[Gap]:
        # With no theory of what matters in these numbers, only their sampling error gives a scale.
        gap = checks["observed"] - checks["predicted"]
        reach = checks["upper"].where(gap > 0, checks["lower"]) - checks["predicted"]
        measure = "the worst statistic, counted in half-widths of its predicted 95% interval"
        return [Gap.largest(measure, checks, LARGE_GAP, reach.abs().clip(1e-30), ".2g")]
