"""From what a user's function returns to what the experiment would have recorded."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from abcfit.catalogue.responding import RESPONDING
from abcfit.core.errors import UsageError
from abcfit.core.trials import Trials
from abcfit.simulators.abs.magnitudes import rounded
from abcfit.simulators.choice.responding import respond
from abcfit.tasks.choice.task import design_of

from .inputs import deadline_of

NUISANCE = tuple(one for one in RESPONDING if one.name in ("lapse", "pace_sd"))
_MAGNITUDES = ("estimate", "lower", "upper")

Batch = dict[str, np.ndarray]


def as_recorded(
    name: str,
    batch: Batch,
    trials: Trials,
    nuisance: Mapping[str, Any],
    rng: np.random.Generator,
) -> Batch:
    """The arrays of `batch` are reused. `name` is the function's."""
    for values in batch.values():
        values[~np.isfinite(values)] = np.nan
    if "deadline" in trials.settings:
        _decide(name, batch, trials, nuisance, rng)
    if step := trials.settings.get("resolution"):
        for values in (batch[role] for role in _MAGNITUDES if role in batch):
            values[:] = rounded(values, step)

    # Skipping the trials that a model cannot answer would flatter it, so such a data set fails.
    unlimited = trials.scored & np.isinf(deadline_of(trials))
    failed = np.zeros(len(next(iter(batch.values()))), bool)
    for role, observed in trials.responses.items():
        failed |= np.isnan(batch[role][:, unlimited & ~np.isnan(observed)]).any(axis=1)
    for role, observed in trials.responses.items():
        batch[role][failed] = np.nan
        if "deadline" not in trials.settings:  # those tasks' statistics know their own masks
            batch[role][:, np.isnan(observed)] = np.nan
    return batch


def _decide(
    name: str, batch: Batch, trials: Trials, nuisance: Mapping[str, Any], rng: np.random.Generator
) -> None:
    response, rt = batch["response"], batch["rt"]
    answered = ~np.isnan(response) & (rt > 0)
    if (wrong := answered & (np.abs(response) != 1)).any():
        raise UsageError(
            f"{name} returned the response {response[wrong][0]:g}. In this task a response is -1 "
            "or +1, the sign of the stimulus that it names, and NaN if there is none. For other "
            "codes, use task='numeric'."
        )
    rt[~answered] = np.nan
    if nuisance:
        zero = np.zeros((len(rt), 1))
        unused = dict.fromkeys((one.name for one in RESPONDING), zero)
        terms = {**unused, **nuisance, "deadline": np.inf}
        respond(design_of(trials), rng, response, rt, None, **terms)
    missed = ~(answered & (rt <= deadline_of(trials).astype(np.float32)))
    for values in batch.values():
        values[missed] = np.nan
