"""From models' scores on the same trials to a table of criteria, and doubts about the lead."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from abcfit.core.findings import GOOD, Finding
from abcfit.inference.scores import Score, composite_score, pooled_criteria

POOL = "(all)"
EVIDENCE, ABC_EVIDENCE, LOG_K = "log_bayes_factor", "abc_log_bayes_factor", "log_k"
HELD_OUT, WIDTH_FREE = "held_out", "width_free_score"
# A Bayes factor of 20, and a held-out lead of two standard errors.
STRONG_LOG_K, STRONG_LEAD = 3.0, 2.0
_LOWER_IS_BETTER = ("aic", "bic", "statistics_missed")
_BOUNDED = ("probability", EVIDENCE, ABC_EVIDENCE, WIDTH_FREE)
_UNRANKED = ("n_parameters", "n_scored")

ByCriterion = Mapping[str, Any]
"""For each criterion, a value for each model."""


def ranked(
    labels: Sequence[str], values: ByCriterion, spreads: ByCriterion, bound: Any = False
) -> pd.DataFrame:
    """Rows of the comparison. A model whose evidence is only an upper `bound` loses a tie."""
    tables = []
    for name, own in values.items():
        table = pd.DataFrame({"model": labels, "criterion": name, "value": own, "rank": np.nan})
        table["spread"], table["bound"] = spreads.get(name, np.nan), name in _BOUNDED and bound
        if name not in _UNRANKED:
            order = table["value"].rank(ascending=name in _LOWER_IS_BETTER, method="min")
            table["rank"] = (order + table["bound"] / 2).rank(method="min")
        tables.append(table)
    return pd.concat(tables).sort_index(kind="stable").astype({"value": float})


def behind_the_best(scores: np.ndarray) -> tuple[int, np.ndarray, np.ndarray]:
    """From (models, clusters): the best model, each one's total less its, and the error of that."""
    best = int(scores.sum(axis=1).argmax())
    gaps = scores - scores[best]
    return best, gaps.sum(axis=1), gaps.std(axis=1, ddof=1) * np.sqrt(gaps.shape[1])


def pool(scores: Sequence[Score]) -> Score:
    folds = pd.concat([score.folds for score in scores]).groupby("fold", as_index=False).sum()
    held_out = np.concatenate([score.held_out for score in scores])
    criteria = pooled_criteria([score.criteria for score in scores])
    unit = " and ".join(dict.fromkeys(score.cluster for score in scores))
    return Score(POOL, {}, criteria, folds, held_out, unit, {})


def rank(scores: Mapping[str, Score]) -> tuple[pd.DataFrame, list[str], list[Finding]]:
    """One participant's rows, the models from best to worst, and doubts about the lead's size."""
    composite = {label: composite_score(score.folds) for label, score in scores.items()}
    best, *others = sorted(scores, key=lambda label: -composite[label].mean())
    rows, errors, doubts = [], [], {}
    for label, score in scores.items():
        with np.errstate(invalid="ignore"):  # a hopeless model's scores are infinite
            log_k, gaps = composite[label] - composite[best], score.held_out - scores[best].held_out
            spreads = {"log_k": log_k.std(ddof=1), "held_out": gaps.std(ddof=1) * len(gaps) ** 0.5}
        values = score.criteria | {"log_k": log_k.mean(), "held_out": gaps.sum()}
        rows.append(values)
        errors.append(spreads)
        doubts[label] = _doubts(label, values["log_k"], values["held_out"], spreads["held_out"])
    table = ranked(list(scores), *(pd.DataFrame(by).to_dict("list") for by in (rows, errors)))
    return table, [best, *others], [doubt for label in others for doubt in doubts[label]]


def _doubts(rival: str, log_k: float, held_out: float, error: float) -> list[Finding]:
    """Why a model that trails is not ruled out."""
    if log_k == -np.inf:
        return []
    if not -log_k > STRONG_LOG_K:
        template = "Log K over {subject} is not above {needed:g}."
        return [Finding("small_lead", GOOD, template, rival, {"needed": STRONG_LOG_K})]
    if not -held_out > STRONG_LEAD * error:
        template = (
            "On held-out data, the lead over {subject} is {lead:z.1f}, with a standard error of "
            "{error:.1f}."
        )
        return [Finding("held_out", GOOD, template, rival, {"lead": -held_out, "error": error})]
    return []
