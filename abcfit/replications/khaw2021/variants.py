"""Tables 1 and 2: which of the log-odds model's parameters differ between subjects."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import pandas as pd

from abcfit.comparison.ranking import POOL
from abcfit.comparison.result import ComparisonResult
from abcfit.fitting.result import FitResult
from abcfit.inference.scores import composite_score

from ..agreement import Value
from .published import FULL, N_SCORED, OWN, PARAMETERS, SHARED, TABLE_1, TABLE_2, VARIANTS
from .setting import QUICK, Fitter, variant

PARAMETER_TOLERANCE = 0.005
LIKELIHOOD_TOLERANCE = 2e-4
_PARTLY = "{} That gives {:,.0f}: nearer, but beyond the spread of the folds."
_RIVAL = "α, {β}, {σ}"


def fit_variants(fitter: Fitter) -> dict[tuple[str, str], FitResult]:
    return {
        (trials, label): fitter.fit(variant(label, trials))
        for trials, rows in TABLE_1.items()
        for label in rows
    }


def table_1(fits: dict[tuple[str, str], FitResult]) -> Iterator[Value]:
    for (trials, label), result in fits.items():
        section, pooled = f"table 1, {trials}", result.run["pooled"]
        *parameters, k, misfit, bic = TABLE_1[trials][label]
        means = result.estimates.groupby("parameter")["estimate"].mean()
        for name, role, published in zip(PARAMETERS, VARIANTS[label], parameters, strict=True):
            if role in (SHARED, OWN):
                yield Value(section, label, name, means[name], published, PARAMETER_TOLERANCE)
        yield Value(section, label, "k", pooled["n_parameters"], k, decimals=0)
        totals = [("-LL", -pooled["log_likelihood"], misfit), ("BIC", pooled["bic"], bic)]
        for name, ours, published in totals:
            tolerance = LIKELIHOOD_TOLERANCE * published
            yield Value(section, label, name, ours, published, tolerance, decimals=0)
        if label == FULL:
            yield Value(section, label, "N", pooled["n_scored"], N_SCORED[trials], decimals=0)


def table_2(fitter: Fitter) -> Iterator[Value]:
    models = {label: variant(label) for label in TABLE_2}
    random = fitter.compare(models, replace(QUICK, resample="trials"))
    whole = _log_k(_fold_totals(fitter.compare(models, QUICK)))
    folds = _fold_totals(random)
    miscounted = folds.copy()
    miscounted.loc[FULL, "n_parameters"] = folds.loc[_RIVAL, "n_parameters"].to_numpy()
    ours, recomputed = _criteria(folds), _criteria(miscounted)
    change = (
        f"Counting {folds.loc[_RIVAL, 'n_parameters'].iloc[0]:.0f} parameters for the full model, "
        f"as for its rivals, and not its {folds.loc[FULL, 'n_parameters'].iloc[0]:.0f}."
    )
    for label, row in TABLE_2.items():
        for quantity, published in zip(ours, row, strict=True):
            by_fold = ours.loc[label, quantity]
            other = recomputed.loc[label, quantity].mean()
            known = ""
            if abs(other - published) < abs(by_fold.mean() - published):
                known = _PARTLY.format(change, other)
            compared = by_fold.mean(), published, by_fold.std()
            yield Value("table 2", label, quantity, *compared, {change: other}, known, decimals=0)
        yield Value("table 2", label, "log K, whole sessions", whole[label].mean(), decimals=0)


def _fold_totals(result: ComparisonResult) -> pd.DataFrame:
    folds = result.folds[result.folds["participant"] == POOL]
    return folds.drop(columns="participant").set_index(["model", "fold"]).sort_index()


def _criteria(folds: pd.DataFrame) -> pd.DataFrame:
    bics = {f"BIC, {part}": _bic(folds, part) for part in ("calibration", "validation")}
    return pd.DataFrame(bics | {"log K": _log_k(folds)})


def _bic(folds: pd.DataFrame, part: str) -> pd.Series:
    penalty = folds["n_parameters"] * np.log(folds[f"n_{part}"])
    return penalty - 2 * folds[f"{part}_log_likelihood"]


def _log_k(folds: pd.DataFrame) -> pd.Series:
    """Eq. 2 and 3 for the full model against each, with the signs and penalty that BIC implies."""
    evidence = pd.Series(composite_score(folds), folds.index)
    return evidence.rsub(evidence[FULL], level="fold")
