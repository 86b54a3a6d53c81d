"""The verdict on a cohort: misses that people share, and the commonest reasons for distrust.

A miss too small to flag in any one person can be plain across twenty.
"""

from collections import Counter
from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from scipy import stats

from abcfit.core.findings import CAUTION, GOOD, Finding

FEWEST_PEOPLE = 3
# For each of the two tests, over all the statistics.
_FALSE_ALARM = 0.01
# In predictive SDs. Priors pull alike on people who are alike, which is no fault of the model.
_NEGLIGIBLE = 0.3
_SMALLEST_SD = 0.5
_MOST_NAMED, _MOST_REASONS = 3, 3
_REASONS = {
    "large_misfit": "the predictions are far from the data",
    "missed": "the model misses some statistics",
    "too_few_trials": "there are too few trials to tell whether the model fits",
    "left_out": "the fit leaves out statistics that the model cannot produce",
    "discrepancy": "the data differ from the model in many small ways",
    "prior_edge": "{subject} piles up at its prior's edge",
    "uninformed": "the data say little about {subject}",
    "not_converged": "the fit stopped before it converged",
    "too_wide": "the posterior is wider than the data allow",
    "runs_disagree": "two runs disagree",
    "at_chance": "the choices cannot be told from guessing",
    "missed_trials": "many trials have no response",
}


def shared_misses(checks: pd.DataFrame) -> pd.DataFrame:
    """The statistics whose residuals lean one way across people, the clearest first."""
    table = checks.groupby("statistic", sort=False)["residual"].agg(["count", "mean", "std"])
    table = table[table["count"] >= FEWEST_PEOPLE]
    tail, root = _FALSE_ALARM / 2 / max(len(table), 1), np.sqrt(table["count"])
    sd, beyond = table["std"].clip(_SMALLEST_SD), (table["mean"].abs() - _NEGLIGIBLE) * root
    # If the model is true, a residual's SD is at most 1. That test is the stronger for few people.
    clear = (beyond / sd > stats.t.isf(tail, table["count"] - 1)) | (
        beyond / sd.clip(1) > stats.norm.isf(tail)
    )
    table = table.assign(z=table["mean"] * root / sd)[clear]
    return table.sort_values("z", key=np.abs, ascending=False).drop(columns="std").reset_index()


def judge_cohort(records: Sequence[dict[str, Any]], checks: pd.DataFrame) -> dict[str, Any]:
    """`records` are the participants' own verdicts, which this leaves as they are."""
    misses = shared_misses(checks)
    findings = [*_about_misses(misses, checks), *_commonest_reasons(records)]
    return {
        "reasons": [finding.sentence for finding in findings],
        "findings": [finding.plain() for finding in findings],
        "shared_misses": misses.to_dict("records"),
    }


def _about_misses(misses: pd.DataFrame, checks: pd.DataFrame) -> list[Finding]:
    if checks["participant"][checks["residual"].notna()].nunique() < FEWEST_PEOPLE:
        return []
    if misses.empty:
        template = "No statistic is missed in one direction across participants."
        return [Finding("no_shared_miss", GOOD, template)]
    clearest = "; ".join(
        f"“{row.statistic}” is {abs(row.z):.0f} standard errors "
        f"{'higher' if row.z > 0 else 'lower'} than predicted"
        for row in misses.head(_MOST_NAMED).itertuples()
    )
    template = (
        "Across participants, the model misses {count} of {total} statistics in one direction, "
        "which is a fault of the model even where a person's own fit is good: {subject}."
    )
    numbers = {"count": len(misses), "total": checks["statistic"].nunique()}
    return [Finding("shared_miss", CAUTION, template, clearest, numbers)]


def _commonest_reasons(records: Sequence[dict[str, Any]]) -> list[Finding]:
    counts: Counter[str] = Counter()
    for record in records:
        own = [
            _REASONS[found["code"]].format_map(found)
            for found in record["findings"]
            if found["code"] in _REASONS
            and (found["severity"] != str(GOOD) or found["code"] == "too_few_trials")
        ]
        counts.update(dict.fromkeys(own, 1))
    template = "For {count} of the {total} participants, {subject}."
    return [
        Finding("common_reason", GOOD, template, reason, {"count": n, "total": len(records)})
        for reason, n in counts.most_common(_MOST_REASONS)
    ]
