"""What a recovery study found, in plain words."""

import re

import pandas as pd

from abcfit.messages import counted, listed, option
from abcfit.reports.wording import percent

from .. import result as terms
from ..result import FAULTS, FEWEST_DATASETS, HIGH, RecoveryResult
from ..scores import share_limits

_MOST_NAMED, _MOST_WITH_FIGURES, _MANY_FAILURES = 3, 12, 0.05
_APART = "The models can be told apart"
# Worst first.
_FINDINGS = {
    terms.BIASED: "Estimates are biased",
    terms.OVERCONFIDENT: "Intervals are too narrow",
    terms.NOT_RECOVERED: "Not identified by this design",
    terms.WEAK: "Weakly recovered at best",
    terms.UNCLEAR: "Too few data sets to judge",
    terms.NOT_VARIED: "No fault found, but the true value never varied",
    terms.ROUGH: "Recovered at least roughly",
    terms.GOOD: "Recovered",
}


def headline(result: RecoveryResult) -> str:
    models, lengths = result.labels, result.sizes
    subject = models[0] if len(models) == 1 else counted(len(models), "model")
    trials = " to ".join(dict.fromkeys(f"{size:,}" for size in (lengths[0], lengths[-1])))
    datasets = counted(result.run["settings"]["datasets"], "simulated data set")
    title = f"Recovery of {subject}: {datasets} of {trials} trials"
    return f"{title} from each" if len(models) > 1 else title


def lead(result: RecoveryResult) -> str:
    method = result.run["method"]["title"]
    sentences = [_about_models(result), _about_parameters(result)]
    if failed := (result.datasets["failure"] != "").sum():
        sentences.append(f"{failed} of {len(result.datasets):,} data sets could not be fitted.")
    opening = f"By {method}, with {result.sizes[-1]:,} trials:"
    text = " ".join(filter(None, sentences))
    return f"{opening} {text[0].lower()}{text[1:]}"


def points(result: RecoveryResult) -> list[str]:
    found = _confusions(result)
    for model in result.labels:
        own = _findings(result, model)
        found += [f"{model}: {' '.join(own)}"] if own and len(result.labels) > 1 else own
    return found + _failures(result) + _limits(result)


def tone(result: RecoveryResult) -> str:
    rows = result.longest(result.recovery)
    main, uneven = set(_main(rows)["verdict"]), _main(rows)["ranks_uneven"].any()
    if terms.NOT_RECOVERED in main or rows["verdict"].isin(FAULTS).any():
        return "poor"
    apart = result.confusion.empty or _about_models(result).startswith(_APART)
    failing = (result.datasets["failure"] != "").mean() > _MANY_FAILURES
    return "good" if main <= {terms.GOOD} and apart and not (failing or uneven) else "caution"


def _main(rows: pd.DataFrame) -> pd.DataFrame:
    """Without the nuisance parameters, unless they are all there is."""
    return rows if rows["nuisance"].all() else rows[~rows["nuisance"]]


def _about_parameters(result: RecoveryResult) -> str:
    rows = result.longest(result.recovery)
    if rows.empty:
        return ""
    if (most := rows["datasets"].max()) < FEWEST_DATASETS:
        return (
            f"Too few data sets were fitted ({most}) for a verdict on any parameter; that takes "
            f"{FEWEST_DATASETS}, and 100 or more are usual."
        )
    main = _main(rows)
    kind = "main parameter" if len(main) < len(rows) else "parameter"
    good = (main["verdict"] == terms.GOOD).sum()
    sentence = f"{good} of {counted(len(main), kind)} {'is' if good == 1 else 'are'} recovered."
    if unclear := (main["verdict"] == terms.UNCLEAR).sum():
        sentence += f" More data sets are needed to judge {unclear}."
    if faulty := rows["verdict"].isin(FAULTS).sum():
        sentence += f" Fits mislead about {counted(faulty, 'parameter')}."
    return sentence


def _about_models(result: RecoveryResult) -> str:
    rows = result.longest(result.confusion)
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


def _confusions(result: RecoveryResult) -> list[str]:
    found = []
    for model, rows in result.longest(result.confusion).groupby("true_model", sort=False):
        counts = rows.set_index("chosen_model")["count"]
        right, total = counts.pop(model), rows["count"].sum()
        if right < HIGH * total:
            found.append(
                f"Data from {model} are recognised {right} times in {total}, and taken for "
                f"{counts.idxmax()} {counted(counts.max(), 'time')}."
            )
    return found


def _findings(result: RecoveryResult, model: str) -> list[str]:
    rows, alone = result.longest(result.recovery, model), len(result.labels) == 1
    if rows.empty or rows["datasets"].max() < FEWEST_DATASETS:
        return []
    # With several models, only what is wrong fits in a verdict; their tables have the rest.
    titles = {k: t for k, t in _FINDINGS.items() if alone or k in (*FAULTS, terms.NOT_RECOVERED)}
    if result.run["settings"]["truths"]:
        titles[terms.NOT_RECOVERED] = "These people's differences are not recovered"
    found = [
        f"{title}: {_named(own, alone and len(rows) <= _MOST_WITH_FIGURES)}."
        for verdict, title in titles.items()
        if len(own := rows[rows["verdict"] == verdict])
    ]
    if len(uneven := rows[rows["ranks_uneven"]]):
        found.append(f"Calibration ranks are not uniform: {_named(uneven, False)}.")
    pairs = result.longest(result.trade_offs, model).query("strong")
    if alone and len(pairs):
        pairs = pairs.sort_values("correlation", key=abs, ascending=False)
        named = [f"{p.first} with {p.second} (r = {p.correlation:.2f})" for p in pairs.itertuples()]
        if (rest := len(named) - _MOST_NAMED) > 0:
            named[_MOST_NAMED:] = [counted(rest, "more pair")]
        found.append(f"The data partly confuse {listed(named)}, whose errors correlate.")
    if alone and len(result.sizes) > 1:
        for count, own in result.trials_needed.groupby("trials"):
            found.append(f"{count:,.0f} trials are enough for {', '.join(own['parameter'])}.")
    return found


def _named(rows: pd.DataFrame, with_figures: bool) -> str:
    def figure(row: pd.Series) -> str:
        if row["verdict"] == terms.BIASED:
            return f" (too {'high' if row['bias'] > 0 else 'low'})"
        if row["verdict"] == terms.OVERCONFIDENT:
            return f" (90% intervals cover {percent(row['coverage_90'])})"
        figures = [f"r = {row['correlation']:.2f}"] if pd.notna(row["correlation"]) else []
        if row["verdict"] == terms.UNCLEAR and pd.notna(row["coverage_90"]):
            figures.append(f"90% intervals cover {percent(row['coverage_90'])}")
        return f" ({'; '.join(figures)})" if figures else ""

    def names(own: pd.DataFrame) -> str:
        described = (row["parameter"] + figure(row) for _, row in own.iterrows())
        return ", ".join(described if with_figures else own["parameter"])

    # The lead counts only the main parameters.
    main, nuisance = (names(rows[rows["nuisance"] == flag]) for flag in (False, True))
    return "; ".join(filter(None, [main, nuisance and f"among nuisance parameters, {nuisance}"]))


def _failures(result: RecoveryResult) -> list[str]:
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


def _limits(result: RecoveryResult) -> list[str]:
    settings = result.run["settings"]
    source = "the saved participants' estimates"
    if not settings["truths"]:
        source = "the priors. People who differ less are harder to tell apart: test that with "
        source += option("truths", "SAVED_FIT")
    sentence = f"True values come from {source}. The fits saw {listed(settings['recorded'])}."
    if result.estimates["lower_90"].isna().all():
        sentence += " No intervals were computed, so none were checked."
    elif not result.ranks_are_a_test:
        cause = "these true values" if settings["truths"] else result.run["method"]["title"]
        sentence += f" With {cause}, calibration ranks describe the fits but are not a test."
    return [sentence]
