"""Whether each model misses the data, whichever is best."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from abcfit.core.errors import FitError
from abcfit.core.problem import Problem
from abcfit.inference.diagnostics import verdict
from abcfit.inference.diagnostics.checks import predictions, predictive_check
from abcfit.inference.method import Context, CrossValidating, Fitted


def of_fit(fit: Fitted | FitError) -> dict[str, Any]:
    if isinstance(fit, Fitted):
        return _judged(int(fit.checks["flagged"].sum()), fit.record)
    reasons = ["The data lie outside the range that this model simulated."]
    record = _judged(np.nan, {"trust": "poor", "reasons": reasons})
    return record | {"misses": True, "out_of_range": True}


def at_estimates(
    method: CrossValidating, problem: Problem, estimates: Mapping[str, float], context: Context
) -> tuple[dict[str, Any], pd.DataFrame]:
    """The same record, and the predictive check, from simulations at one point."""
    values = np.array([[estimates[free.name] for free in problem.free]], float)
    simulations = context.simulations(method.for_predictions(problem, values[0]))
    _, simulated = predictions(simulations, values, np.ones(1))
    checks = predictive_check(problem, simulated)
    record = verdict.judge(verdict.about_checks(problem, checks))
    return _judged(int(checks["flagged"].sum()), record), checks


def together(fits: Mapping[str, Mapping[str, Any]]) -> dict[str, Any]:
    """What a participant's record says of the models' fits."""
    return {"fits": fits, "all_miss": all(fit["misses"] for fit in fits.values())}


def by_model(tables: Mapping[str, pd.DataFrame]) -> pd.DataFrame:
    return pd.concat(tables, names=["model"]).reset_index(0)


def _judged(flagged: float, record: Mapping[str, Any]) -> dict[str, Any]:
    return {
        "misses": flagged > 0 or record.get("tolerance", 0) > 0,
        "out_of_range": False,
        "flagged": flagged,
        "trust": record["trust"],
        "converged": record.get("converged", True),
        "reasons": record["reasons"],
    }
