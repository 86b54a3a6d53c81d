"""What the user's masks mean for a fit.

Simulations lose the same trials as the data. But a mask that picks trials by their responses also
truncates the data, and a model that is not truncated alike is fitted with a bias.
"""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from abcfit.core.task import Task
from abcfit.core.trials import Trials
from abcfit.datasets.table import Mask
from abcfit.messages import counted, option

_NEGLIGIBLE_SHARE = 0.01


def masked_sentence(mask: Mask, rows: pd.Index) -> str:
    return f"Masked {counted(rows.isin(mask.rows).sum(), 'trial')} by {option('mask', mask.rule)}."


def allow_for_masks(task: Task, trials: Trials, masks: Sequence[Mask], rows: pd.Index) -> Trials:
    """Cut simulations as the prepared `trials` were cut, or else say that they are not."""
    cut, roles = np.zeros(len(rows), bool), set()
    for mask in masks:
        if not (inside := rows.isin(mask.rows)).any():
            continue
        trials = replace(trials, notes=(*trials.notes, masked_sentence(mask, rows)))
        modelled = trials.responses.keys() & mask.behaviour
        if modelled and (truncated := task.truncated(trials, mask)) is not None:
            trials = truncated
        elif modelled:
            cut |= inside
            roles |= modelled
    if not cut.any():
        return trials
    bias = (
        f"Masking by {' and '.join(sorted(roles))} cuts {cut.mean():.1%} of the trials off these "
        "data, but the model's predictions are not cut alike, which biases the estimates"
    )
    if cut.mean() <= _NEGLIGIBLE_SHARE:
        return replace(trials, notes=(*trials.notes, f"{bias}, if less for so few."))
    return replace(trials, cautions=(*trials.cautions, f"{bias}. Compare a fit without the mask."))
