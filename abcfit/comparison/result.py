"""The result of comparing models."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import pandas as pd

from abcfit.core.findings import CAUTION, Finding
from abcfit.reports.outline import Outline
from abcfit.results.outlined import OutlinedResult

from .report.data import group_sentence

COLUMNS = {
    "folds": ("participant", "model", "fold"),
    "checks": (
        "participant",
        "model",
        "statistic",
        "observed",
        "predicted",
        "lower",
        "upper",
        "flagged",
        "residual",
    ),
    "confusion": ("participant", "true_model", "chosen_model", "share"),
}
"""Of the tables that one of the methods leaves empty."""


@dataclass(frozen=True, eq=False, repr=False)
class ComparisonResult(OutlinedResult):
    """Criteria, estimates and checks; docs/comparison.md lists their columns."""

    kind = "comparison"
    run_keys = (*OutlinedResult.run_keys, "verdicts")

    comparison: pd.DataFrame
    folds: pd.DataFrame
    estimates: pd.DataFrame
    checks: pd.DataFrame
    confusion: pd.DataFrame

    @classmethod
    def from_format_1(cls, run: dict[str, Any], tables: dict[str, pd.DataFrame]) -> Self:
        """Format 1 lacks what a clear lead now needs. Each old verdict is kept `as_saved`."""
        verdicts = [_unchecked(record, tables["comparison"]) for record in run["verdicts"]]
        checks = tables["checks"].assign(residual=np.nan)
        return cls(run | {"verdicts": verdicts}, **tables | {"checks": checks})

    def outline(self) -> Outline:
        from .report.page import comparison_outline

        return comparison_outline(self)


def _unchecked(old: dict[str, Any], comparison: pd.DataFrame) -> dict[str, Any]:
    doubt = Finding(
        "unchecked",
        CAUTION,
        "An earlier abcfit saved this result, and did not test whether the lead rests on the "
        "priors or on models that the design confuses. Repeat the comparison to test that.",
    )
    record: dict[str, Any] = old | {
        "clear": False,
        "verdict": f"No model is shown to be clearly ahead. {old['best']} leads.",
        "reasons": [doubt.sentence],
        "findings": [doubt.plain()],
        "as_saved": {k: old[k] for k in ("best", "clear", "verdict", "random_effects") if k in old},
    }
    if group := record.pop("random_effects", None):
        best = group["best"]
        rows = comparison[(comparison["participant"] == old["participant"])]
        values = rows[rows["model"] == best].set_index("criterion")["value"]
        shares = values["model_frequency"], values["protected_exceedance"]
        record["verdict"] = group_sentence(best, False, *shares)
        record |= {"best": best, "summed_best": old["best"], "omnibus_risk": group["omnibus_risk"]}
    return record
