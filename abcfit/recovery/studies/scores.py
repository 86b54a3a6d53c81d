"""From every study's estimates to bias, coverage and power."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from scipy import stats

from abcfit.execution import Part
from abcfit.execution.job import Outcome

from ..scores import FALSE_ALARM, share_limits
from .result import KEY, LEVEL, SIZE
from .truth import EFFECTS

# Coverage must be under this, as well as beyond chance, to count as a fault.
_POOR_COVERAGE = 0.9


def tabulate(
    planned: Sequence[dict[str, int]], outcomes: Sequence[Outcome], nuisance: Sequence[str]
) -> dict[str, pd.DataFrame]:
    """`planned` has each study's people, trials and number."""
    rows, parts = [], []
    for keys, outcome in zip(planned, outcomes, strict=True):
        if isinstance(outcome, Part):
            rows.append(keys | {"fitted": outcome.record["fitted"], "failure": ""})
            parts.append(pd.DataFrame({**keys, **outcome.tables["estimates"]}))
        else:
            rows.append(keys | {"fitted": 0, "failure": str(outcome)})
    datasets, estimates = pd.DataFrame(rows), pd.concat(parts, ignore_index=True)
    tried, groups = datasets.value_counts(SIZE), estimates.groupby([*SIZE, *KEY], sort=False)
    scores = [
        dict(zip([*SIZE, *KEY], keys, strict=True))
        | _accuracy(own, FALSE_ALARM / groups.ngroups)
        | _power(own, tried[keys[:2]])
        for keys, own in groups
    ]
    recovery = pd.DataFrame(scores)
    is_pair = recovery["quantity"] == "correlation"
    recovery["nuisance"] = recovery["parameter"].str.partition("[")[0].isin(nuisance) & ~is_pair
    return {"recovery": recovery, "estimates": estimates, "datasets": datasets}


def _accuracy(own: pd.DataFrame, alarm: float) -> dict[str, Any]:
    errors, covered = own["estimate"] - own["truth"], own["truth"].between(own.lower, own.upper)
    # An SD's interval never reaches 0.
    coverage = np.nan if own["quantity"].iloc[0] == "sd" and not own.truth.any() else covered.mean()
    is_rare = stats.binom.cdf(covered.sum(), len(own), LEVEL) < alarm
    return {
        "truth": own["truth"].median(),
        "bias": errors.mean(),
        "rmse": np.sqrt(np.mean(errors**2)),
        "coverage": coverage,
        "width": np.mean(own["upper"] - own["lower"]),
        "datasets": len(own),
        "overconfident": bool(coverage < _POOR_COVERAGE and is_rare),
    }


def _power(own: pd.DataFrame, tried: int) -> dict[str, float]:
    """A study that fails detects nothing, but must not make false alarms look rare."""
    names = ("power", "power_lower", "power_upper")
    if own["quantity"].iloc[0] not in EFFECTS:
        return dict.fromkeys(names, np.nan)
    found = ((own["lower"] > 0) & (own["truth"] >= 0)) | ((own["upper"] < 0) & (own["truth"] <= 0))
    total = tried if own["truth"].any() else len(own)
    return dict(zip(names, (found.sum() / total, *share_limits(found.sum(), total)), strict=True))
