"""From every data set's truths and estimates to the tables of a recovery study."""

from itertools import combinations
from typing import Any

import numpy as np
import pandas as pd
from scipy import stats

from . import result as terms
from .result import FAULTS, FEWEST_DATASETS, HIGH, LEVELS, LOW

# The chance of any false finding of one kind, over all the parameters of a study.
FALSE_ALARM = 0.02
# A bias of half the RMSE takes a 90% interval's coverage to about this.
_POOR_COVERAGE, _LARGE_BIAS = 0.85, 0.5
_COVERAGE_TO_SHOW = 0.7
_STRONG_TRADE_OFF = 0.5
_KEYS = ["model", "trials", "parameter"]


def recovery_table(
    estimates: pd.DataFrame, parameters: pd.DataFrame, posterior: bool, from_priors: bool
) -> pd.DataFrame:
    """`parameters` has a row for each model, number of trials and parameter."""
    groups, alarm = estimates.groupby(_KEYS), FALSE_ALARM / max(len(parameters), 1)
    rows = []
    for parameter in parameters.to_dict("records"):
        own = groups.get_group(tuple(parameter[key] for key in _KEYS)).dropna(subset="estimate")
        truth, estimate = (_scaled(own[c], parameter["scale"]) for c in ("truth", "estimate"))
        row = parameter | _accuracy(truth, estimate) | {"datasets": len(own)}
        for level in LEVELS:
            inside = own["truth"].between(own[f"lower_{level}"], own[f"upper_{level}"])
            row[f"coverage_{level}"] = inside[own[f"lower_{level}"].notna()].mean()
        shrunk = 1 - (own["sd"] ** 2).mean() / parameter["prior_sd"] ** 2
        row["contraction"] = shrunk if posterior else np.nan
        tested = posterior and from_priors and len(own) > 0
        row["rank_p"] = stats.kstest(own["rank"], "uniform").pvalue if tested else np.nan
        rows.append(row | {"ranks_uneven": row["rank_p"] < alarm, "verdict": verdict(row, alarm)})
    first = ["model", "parameter", "correlation", "bias", "rmse", "coverage_50", "coverage_90"]
    rest = ["coverage_95", "trials", "datasets", "verdict", "correlation_lower"]
    rest += ["correlation_upper", "contraction", "rank_p", "ranks_uneven", "scale", "prior"]
    return pd.DataFrame(rows, columns=[*first, *rest, "nuisance"])


def verdict(row: dict[str, Any], alarm: float) -> str:
    """Each verdict rests on a confidence limit or a test, never on a point estimate alone."""
    count, coverage = row["datasets"], row["coverage_90"]
    if count < FEWEST_DATASETS:
        return terms.UNCLEAR
    honest = True
    if not np.isnan(coverage):
        covered = round(coverage * count)
        if coverage < _POOR_COVERAGE and stats.binom.cdf(covered, count, 0.9) < alarm:
            return terms.BIASED if _is_biased(row, alarm) else terms.OVERCONFIDENT
        honest = stats.binom.sf(covered - 1, count, _COVERAGE_TO_SHOW) < 0.05
    if _is_biased(row, alarm):
        return terms.BIASED
    lower, upper = row["correlation_lower"], row["correlation_upper"]
    if upper < LOW:
        return terms.NOT_RECOVERED
    if np.isnan(lower):
        return terms.NOT_VARIED if honest else terms.UNCLEAR
    if lower >= LOW and honest:
        return terms.GOOD if lower >= HIGH else terms.ROUGH
    return terms.WEAK if upper < HIGH else terms.UNCLEAR


def trade_offs(estimates: pd.DataFrame, parameters: pd.DataFrame) -> pd.DataFrame:
    """The correlation of each two parameters' errors."""
    rows, groups = [], estimates.dropna(subset="estimate").groupby(_KEYS)
    for (model, trials), own in parameters.groupby(_KEYS[:2], sort=False):
        errors = {}
        for name, scale in zip(own["parameter"], own["scale"], strict=True):
            if (model, trials, name) in groups.groups:
                one = groups.get_group((model, trials, name))
                errors[name] = _scaled(one["estimate"], scale) - _scaled(one["truth"], scale)
        for first, second in combinations(errors, 2):
            r = _correlation(errors[first], errors[second])
            rows.append((model, trials, first, second, r, len(errors[first])))
    columns = ["model", "trials", "first", "second", "correlation", "datasets"]
    table = pd.DataFrame(rows, columns=columns).astype({"correlation": float, "datasets": int})
    size, alarm = table["correlation"].abs(), FALSE_ALARM / max(len(table), 1)
    beyond_chance = _correlation_limits(size, table["datasets"], alarm)[0] > 0
    enough = table.pop("datasets") >= FEWEST_DATASETS
    return table.assign(strong=(size >= _STRONG_TRADE_OFF) & beyond_chance & enough)


def trials_needed(recovery: pd.DataFrame) -> pd.DataFrame:
    """The fewest trials with a good verdict, provided that more trials do not contradict it."""
    rows = []
    for keys, own in recovery.groupby(["model", "parameter"], sort=False):
        own = own.sort_values("trials", ascending=False)
        holds = (own["correlation_lower"] >= HIGH) & ~own["verdict"].isin(FAULTS)
        enough = holds.cummin() & (own["verdict"] == terms.GOOD)
        rows.append((*keys, own["trials"][enough].min()))
    return pd.DataFrame(rows, columns=["model", "parameter", "trials"]).astype({"trials": float})


def confusion_table(datasets: pd.DataFrame) -> pd.DataFrame:
    """`share` is P(chosen | true); `inverse_share` is P(true | chosen), for equal priors."""
    labels, sizes = datasets["model"].unique(), datasets["trials"].unique()
    names = ["trials", "true_model", "chosen_model"]
    cells = pd.MultiIndex.from_product([sizes, labels, labels], names=names)
    counts = datasets.value_counts(["trials", "model", "chosen_model"]).reindex(cells, fill_value=0)
    table = counts.reset_index(name="count")
    table["share"] = table["count"] / table.groupby(names[:2])["count"].transform("sum")
    table["inverse_share"] = table["share"] / table.groupby(names[::2])["share"].transform("sum")
    table = table[["true_model", "chosen_model", "share", "inverse_share", "count", "trials"]]
    return table if len(labels) > 1 else table.iloc[:0]


def share_limits(count: int, total: int) -> tuple[float, float]:
    """Wilson's 95% interval."""
    if not total:
        return 0.0, 1.0
    return tuple(stats.binomtest(int(count), int(total)).proportion_ci(method="wilson"))


def _scaled(values: pd.Series, scale: str) -> np.ndarray:
    return np.log(values.to_numpy(float)) if scale == "log" else values.to_numpy(float)


def _accuracy(truth: np.ndarray, estimate: np.ndarray) -> dict[str, float]:
    errors = pd.Series(estimate - truth)
    varied = len(np.unique(truth)) > 1
    r = _correlation(truth, estimate) if varied else np.nan
    lower, upper = _correlation_limits(r, len(truth), 0.05)
    return {
        "correlation": r,
        "correlation_lower": float(lower),
        "correlation_upper": float(upper),
        "bias": errors.mean(),
        "rmse": np.sqrt((errors**2).mean()),
    }


def _correlation(first: np.ndarray, second: np.ndarray) -> float:
    """What never changes follows nothing, so its correlation is 0."""
    return float(np.corrcoef(first, second)[0, 1]) if np.ptp(first) and np.ptp(second) else 0.0


def _correlation_limits(r: Any, count: Any, alarm: float) -> tuple[Any, Any]:
    """By Fisher's transformation. Three data sets or fewer set no limits."""
    centre = np.arctanh(np.clip(r, -1 + 1e-12, 1 - 1e-12))
    reach = stats.norm.isf(alarm / 2) / np.sqrt(np.maximum(count - 3, 1e-9))
    return np.tanh(centre - reach), np.tanh(centre + reach)


def _is_biased(row: dict[str, Any], alarm: float) -> bool:
    bias, rmse, freedom = abs(row["bias"]), row["rmse"], row["datasets"] - 1
    error = np.sqrt(max(rmse**2 - bias**2, 0) / freedom)
    return bias > _LARGE_BIAS * rmse and bias > stats.t.isf(alarm / 2, freedom) * error
