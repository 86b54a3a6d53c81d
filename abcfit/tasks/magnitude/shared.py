"""What tasks about magnitudes share: the scale, masking, and the layout of their trials."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from abcfit.core.errors import FitError
from abcfit.core.task import Batch, Coding, Gap, Task
from abcfit.core.trials import Trials
from abcfit.datasets import TrialTable
from abcfit.datasets.coding.magnitudes import resolution_of
from abcfit.datasets.coding.trials import CodedTrials
from abcfit.messages import counted, option
from abcfit.parameters import NON_NEGATIVE, Setting
from abcfit.simulators.abs.magnitudes import MagnitudeDesign, rounded
from abcfit.summaries.magnitude.errors import MEDIAN_ERROR, SPREAD, MagnitudeLayout, trend

FEWEST_TRIALS = 30
FEWEST_PER_CONDITION = 10
SPREAD_TOLERANCE = 0.25
_CLEAR_EVIDENCE = 5.0
_MOST_NOT_POSITIVE = 0.01

RESOLUTION = Setting(
    "resolution",
    "responses are multiples of this, or unrounded at 0; auto looks in the data",
    "auto",
    NON_NEGATIVE,
    ("auto",),
)


class RoundingTask(Task):
    """One that records magnitudes to the setting `RESOLUTION`."""

    def observe(
        self, batch: Batch, trials: Trials, nuisance: Mapping[str, Any], rng: np.random.Generator
    ) -> None:
        super().observe(batch, trials, nuisance, rng)
        for role in batch.keys() & {"estimate", "lower", "upper"}:
            batch[role][:] = rounded(batch[role], trials.settings["resolution"])


class MagnitudeTask(RoundingTask):
    optional: tuple[str, ...] = ("scale",)
    settings = (
        Setting(
            "scale",
            "beliefs are about the magnitude or its log; auto asks the data, and simulates as "
            "linear",
            "auto",
            words=("auto", "linear", "log"),
        ),
        RESOLUTION,
    )
    withheld = ("resolution",)

    def context(self, trials: Trials) -> dict[str, Any]:
        return {}  # the scale is found again in the responses


def with_scale(
    table: TrialTable, coded: CodedTrials, settings: Mapping[str, Any], roles: tuple[str, ...]
) -> Coding:
    """One scale serves the whole table, so that participants' parameters can be compared.

    `roles` are the columns that lie near the stimulus, if the table has them.
    """
    frame, notes, scale = coded.frame, coded.notes, settings["scale"]
    if scale == "log":
        fault = f"{{cell}} has no logarithm. Use {option('set', {'scale': 'linear'})}."
        table.column("stimulus").refuse(frame["stimulus"] <= 0, fault)
    if scale == "auto":
        scale = "linear"
        if roles[0] in frame and _favours_log(frame, table.frame["participant"], roles):
            scale = "log"
            notes += ("Errors are more regular on the log scale, so that is used (scale=log).",)
    return Coding(frame.assign(scale=scale), notes, coded.problems)


def _favours_log(frame: pd.DataFrame, participant: pd.Series, roles: tuple[str, ...]) -> bool:
    """Compare the likelihoods of a line with Laplace errors on the two scales."""
    answered = frame.dropna(subset=list(roles))
    positive = (answered[list(roles)] > 0).all(axis=1)
    if (frame["stimulus"] <= 0).any() or (~positive).mean() > _MOST_NOT_POSITIVE:
        return False
    evidence = 0.0
    for _, rows in answered[positive].groupby(participant):
        if len(rows) < FEWEST_TRIALS:
            continue
        values = rows[["stimulus", *roles]].to_numpy().T
        linear, log = (
            np.abs(trend(v[0], v[1:].mean(axis=0)[None] - v[0]).residual).mean()
            for v in (values, np.log(values))
        )
        if linear > 0 and log > 0:
            evidence += len(rows) * (np.log(linear / log) - np.log(values[1:]).mean())
    return evidence > _CLEAR_EVIDENCE


def settle(trials: Trials, roles: tuple[str, ...], magnitudes: bool = True) -> Trials:
    """Mask the trials that lack one of `roles`, and settle the scale and the resolution."""
    scale = str(trials.design["scale"][0])
    trials = settle_resolution(trials.with_settings(scale=scale), roles)
    if not trials.responses:
        return trials
    values = np.array([trials.responses[role] for role in roles])
    scored, notes = ~np.isnan(values).any(axis=0), trials.notes
    if magnitudes and scale == "log" and (lost := (values <= 0).any(axis=0)).any():
        scored &= ~lost
        notes += (f"Masked {counted(lost.sum(), 'response')} of 0 or less, which has no log.",)
    responses = {role: np.where(scored, v, np.nan) for role, v in trials.responses.items()}
    return replace(trials, responses=responses, scored=scored, notes=notes)


def settle_resolution(trials: Trials, roles: tuple[str, ...]) -> Trials:
    if trials.settings["resolution"] != "auto":
        return trials
    found = resolution_of(np.array([trials.responses.get(role, []) for role in roles]))
    return trials.with_settings(resolution=found)


def require_enough(trials: Trials, role: str) -> None:
    if (count := trials.scored.sum()) < (fewest := trials.fewest(FEWEST_TRIALS)):
        raise FitError(f"Only {count} trials have a response; a fit needs {fewest}.")
    for label in [] if trials.in_group else np.unique(trials.condition_label).tolist():
        if (count := trials.scored[trials.condition_label == label].sum()) < FEWEST_PER_CONDITION:
            raise FitError(
                f"The condition {label!r} has {counted(count, 'response')}; a fit needs "
                f"{FEWEST_PER_CONDITION}. Merge it with another, or delete its rows."
            )
    given, truth = trials.responses[role][trials.scored], trials.design["stimulus"][trials.scored]
    if not np.ptp(given) or np.array_equal(given, truth):
        fault = "always equals the stimulus" if np.ptp(given) else "never changes"
        raise FitError(
            f"The {role} {fault}, so there is nothing to fit. Check "
            f"{option('column', {role: 'NAME'})}, or leave this participant out."
        )


def accuracy_gap(checks: pd.DataFrame) -> Gap:
    medians, spreads = (checks[checks["measure"] == name] for name in (MEDIAN_ERROR, SPREAD))
    unit = np.fmax(spreads["observed"], spreads["predicted"]).to_numpy()
    measure = "the median and spread of errors, counted in spreads"
    return Gap.largest(measure, pd.concat([medians, spreads]), SPREAD_TOLERANCE, np.tile(unit, 2))


def layout_of(trials: Trials) -> MagnitudeLayout:
    return MagnitudeLayout(
        trials.design["stimulus"],
        trials.session_start,
        trials.scored,
        trials.condition_label,
        trials.settings["scale"] == "log",
    )


def design_of(trials: Trials) -> MagnitudeDesign:
    return MagnitudeDesign(
        trials.session_start,
        trials.condition,
        trials.design["stimulus"],
        trials.settings["scale"] == "log",
        trials.settings["resolution"],
    )
