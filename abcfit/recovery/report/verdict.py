"""What a recovery study found, in plain words."""

import re

import pandas as pd
from scipy import stats

from abcfit.messages import counted, listed
from abcfit.reports.wording import percent

from . import data as data
from .data import FAULTS, FEWEST_DATASETS, HIGH, RecoveryData, labels, longest, sizes

_MOST_NAMED, _MOST_WITH_FIGURES, _MANY_FAILURES = 3, 12, 0.05
_APART = "The models can be told apart"
# Worst first.
_FINDINGS = {
    data.BIASED: "Estimates are biased",
    data.OVERCONFIDENT: "Intervals are too narrow",
    data.NOT_RECOVERED: "Not identified by this design",
    data.WEAK: "Weakly recovered at best",
    data.UNCLEAR: "Too few data sets to judge",
    data.NOT_VARIED: "No fault found, but the true value never varied",
    data.ROUGH: "Recovered at least roughly",
    data.GOOD: "Recovered",
}


def headline(result: RecoveryData) -> str:
    models, lengths = labels(result), sizes(result)
    subject = models[0] if len(models) == 1 else counted(len(models), "model")
    trials = " to ".join(dict.fromkeys(f"{size:,}" for size in (lengths[0], lengths[-1])))
    datasets = counted(result.run["settings"]["datasets"], "simulated data set")
    return f"Recovery of {subject}: {datasets} of {trials} trials{' from each' * (len(models) > 1)}"


def lead(result: RecoveryData) -> str:
    method = result.run["method"]["title"]
    sentences = [_about_models(result), _about_parameters(result)]
    if failed := (result.datasets["failure"] != "").sum():
        sentences.append(f"{failed} of {len(result.datasets):,} data sets could not be fitted.")
    opening = f"By {method}, with {sizes(result)[-1]:,} trials:"
    text = " ".join(filter(None, sentences))
    return f"{opening} {text[0].lower()}{text[1:]}"


def points(result: RecoveryData) -> list[str]:
    found = _confusions(result)
    for model in labels(result):
        prefix = f"{model}: " * (len(labels(result)) > 1)
        own = _findings(result, model)
        found += [prefix + " ".join(own)] * bool(own) if prefix else own
    return found + _failures(result) + _limits(result)


def tone(result: RecoveryData) -> str:
    rows = longest(result, result.recovery)
    main, uneven = set(_main(rows)["verdict"]), _main(rows)["ranks_uneven"].any()
    if data.NOT_RECOVERED in main or rows["verdict"].isin(FAULTS).any():
        return "poor"
    apart = result.confusion.empty or _about_models(result).startswith(_APART)
    failing = (result.datasets["failure"] != "").mean() > _MANY_FAILURES
    return "good" if main <= {data.GOOD} and apart and not (failing or uneven) else "caution"


def share_limits(count: int, total: int) -> tuple[float, float]:
    """Wilson's 95% interval."""
    if not total:
        return 0.0, 1.0
    return tuple(stats.binomtest(int(count), int(total)).proportion_ci(method="wilson"))


def _main(rows: pd.DataFrame) -> pd.DataFrame:
    """Without the nuisance parameters, unless they are all there is."""
    return rows if rows["nuisance"].all() else rows[~rows["nuisance"]]


def _about_parameters(result: RecoveryData) -> str:
    rows = longest(result, result.recovery)
    if rows.empty:
        return ""
    if (most := rows["datasets"].max()) < FEWEST_DATASETS:
        return (
            f"Too few data sets were fitted ({most}) for a verdict on any parameter; that takes "
            f"{FEWEST_DATASETS}, and 100 or more are usual."
        )
    main = _main(rows)
    kind = "main parameter" if len(main) < len(rows) else "parameter"
    good = (main["verdict"] == data.GOOD).sum()
    sentence = f"{good} of {counted(len(main), kind)} {'is' if good == 1 else 'are'} recovered."
    if unclear := (main["verdict"] == data.UNCLEAR).sum():
        sentence += f" More data sets are needed to judge {unclear}."
    if faulty := rows["verdict"].isin(FAULTS).sum():
        sentence += f" Fits mislead about {counted(faulty, 'parameter')}."
    return sentence


def _about_models(result: RecoveryData) -> str:
    rows = longest(result, result.confusion)
    if rows.empty:
        return ""
    totals = rows.groupby("true_model")["count"].sum()
    right = rows[rows["true_model"] == rows["chosen_model"]].set_index("true_model")["count"]
    lower, upper = zip(*(share_limits(right[m], totals[m]) for m in totals.index), strict=True)
    verdict = "More data sets are needed to say whether the models can be told apart"
    if totals.min() >= FEWEST_DATASETS and min(lower) >= HIGH:
        verdict = _APART
    elif totals.min() >= FEWEST_DATASETS and min(upper) < HIGH:
        verdict = "The models cannot all be told apart"
    return f"{verdict}. The true model is chosen in {right.sum()} of {totals.sum()} data sets."


def _confusions(result: RecoveryData) -> list[str]:
    found = []
    for model, rows in longest(result, result.confusion).groupby("true_model", sort=False):
        counts = rows.set_index("chosen_model")["count"]
        right, total = counts.pop(model), rows["count"].sum()
        if right < HIGH * total:
            found.append(
                f"Data from {model} are recognised {right} times in {total}, and taken for "
                f"{counts.idxmax()} {counted(counts.max(), 'time')}."
            )
    return found


def _findings(result: RecoveryData, model: str) -> list[str]:
    rows, alone = longest(result, result.recovery, model), len(labels(result)) == 1
    if rows.empty or rows["datasets"].max() < FEWEST_DATASETS:
        return []
    # With several models, only what is wrong fits in a verdict; their tables have the rest.
    titles = {k: t for k, t in _FINDINGS.items() if alone or k in (*FAULTS, data.NOT_RECOVERED)}
    if result.run["settings"]["truths"]:
        titles[data.NOT_RECOVERED] = "These people's differences are not recovered"
    found = [
        f"{title}: {_named(own, alone and len(rows) <= _MOST_WITH_FIGURES)}."
        for verdict, title in titles.items()
        if len(own := rows[rows["verdict"] == verdict])
    ]
    if len(uneven := rows[rows["ranks_uneven"]]):
        found.append(f"Calibration ranks are not uniform: {_named(uneven, False)}.")
    pairs = longest(result, result.trade_offs, model).query("strong")
    if alone and len(pairs):
        pairs = pairs.sort_values("correlation", key=abs, ascending=False)
        named = [f"{p.first} with {p.second} (r = {p.correlation:.2f})" for p in pairs.itertuples()]
        found.append(f"The data partly confuse {_some(named)}, whose errors correlate.")
    if alone and len(sizes(result)) > 1:
        for count, own in result.trials_needed.groupby("trials"):
            found.append(f"{count:,.0f} trials are enough for {', '.join(own['parameter'])}.")
    return found


def _named(rows: pd.DataFrame, with_figures: bool) -> str:
    def figure(row: pd.Series) -> str:
        if row["verdict"] == data.BIASED:
            return f" (too {'high' if row['bias'] > 0 else 'low'})"
        if row["verdict"] == data.OVERCONFIDENT:
            return f" (90% intervals cover {percent(row['coverage_90'])})"
        figures = [f"r = {row['correlation']:.2f}"] * pd.notna(row["correlation"])
        if row["verdict"] == data.UNCLEAR and pd.notna(row["coverage_90"]):
            figures.append(f"90% intervals cover {percent(row['coverage_90'])}")
        return f" ({'; '.join(figures)})" * bool(figures)

    def names(own: pd.DataFrame) -> str:
        return ", ".join(row["parameter"] + figure(row) * with_figures for _, row in own.iterrows())

    # The lead counts only the main parameters.
    main, nuisance = (names(rows[rows["nuisance"] == flag]) for flag in (False, True))
    return "; ".join(filter(None, [main, nuisance and f"among nuisance parameters, {nuisance}"]))


def _some(names: list[str]) -> str:
    rest = len(names) - _MOST_NAMED
    return listed(names[:_MOST_NAMED] + [counted(rest, "more pair")] * (rest > 0))


def _failures(result: RecoveryData) -> list[str]:
    reasons = result.datasets["failure"][result.datasets["failure"] != ""].value_counts()
    if reasons.empty:
        return []
    reason = reasons.index[0]
    if reasons.sum() <= _MANY_FAILURES * len(result.datasets):
        reason = re.split(r"(?<=\.) ", reason)[0]  # a few failures need no remedy
    return [
        f"The scores leave out the {counted(reasons.sum(), 'data set')} that failed, which may "
        f"flatter them. The most common reason: {reason}"
    ]


def _limits(result: RecoveryData) -> list[str]:
    settings = result.run["settings"]
    source = (
        "the saved participants' estimates"
        if settings["truths"]
        else "the priors. People who differ less are harder to tell apart: test that with --truths"
    )
    sentence = f"True values come from {source}. The fits saw {listed(settings['recorded'])}."
    if result.estimates["lower_90"].isna().all():
        sentence += " No intervals were computed, so none were checked."
    elif not data.ranks_are_a_test(result):
        cause = "these true values" if settings["truths"] else result.run["method"]["title"]
        sentence += f" With {cause}, calibration ranks describe the fits but are not a test."
    return [sentence]
