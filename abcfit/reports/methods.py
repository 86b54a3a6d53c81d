"""The methods paragraph of a report: what was done, with which settings, and whom to cite."""

from collections import Counter
from collections.abc import Callable
from typing import Any

from abcfit.messages import counted, listed

from .references import OF_DATA, OF_MODELS

_REPLICATIONS = {
    "khaw2021": "We computed the tables and figures of the original paper (Khaw et al., 2021) "
    "again from its data (Khaw et al., 2017). Models were fitted by maximum likelihood, and each "
    "value was set beside the published one.",
    "zhu2024": "We simulated the Autocorrelated Bayesian Sampler and its variants, and tested each "
    "for the effects that the original paper reports (Zhu et al., 2024).",
}


def methods_paragraph(result: Any) -> str:
    run = result.run
    body = (
        [_REPLICATIONS[result.kind]]
        if result.kind in _REPLICATIONS
        else _KINDS[result.kind](result)
    )
    libraries = [" ".join(item) for item in run["versions"].items() if item[0] != "abcfit"]
    software = (
        f"The analysis ran in abcfit {run['versions']['abcfit']} with seed {run['seed']}, using "
        f"{listed(libraries)}."
    )
    return " ".join(filter(None, [*body, software]))


def models_of(run: dict[str, Any]) -> dict[str, dict[str, Any]]:
    """Each model's record, by its label."""
    settings = run["settings"]
    return settings.get("models") or {settings["model"]: settings}


def _fit(result: Any) -> list[str]:
    run, fits = result.run, result.run["fits"]
    method = run["settings"]["method"]
    tolerant = sum(fit.get("tolerance", 0) > 0 for fit in fits)
    twice = sum(fit.get("runs") == 2 for fit in fits)
    return [
        f"We fitted {_named(run)} to {_data(run, len(fits))}.",
        *_exclusions(run["data"]),
        *_parameters(result),
        run["method"]["description"],
        "Each fit was checked by simulating the task's statistics from it."
        * method.get("check", True),
        f"In {counted(tolerant, 'fit')}, noise was added to the simulated statistics to allow for "
        "misfit, which widens the intervals." * bool(tolerant),
        _statistics_left_out(fits),
        *_inferred(fits),
        _clipping(fits),
        "Across participants, each statistic's mean predictive residual was tested against 0, with "
        "Bonferroni's correction."
        if _has_cohort_check(run)
        else "",
        f"Because of misfit, {counted(twice, 'fit')} pooled two independent runs." * bool(twice),
        _left_out(run),
    ]


def _statistics_left_out(fits: list[dict[str, Any]]) -> str:
    counts = Counter(name for fit in fits for name in fit.get("left_out", ()))
    names = [
        f"{name} ({counted(count, 'fit')})" if len(fits) > 1 else name
        for name, count in counts.most_common()
    ]
    return (
        f"Because the model could not produce them, we left out {listed(names)}." if names else ""
    )


def _inferred(fits: list[dict[str, Any]]) -> list[str]:
    """Facts about the experiment that the data did not state."""
    chances: dict[str, list[float]] = {}
    for found in (found for fit in fits for found in fit.get("findings", ())):
        if found["code"] == "inferred":
            chances.setdefault(found["subject"], []).append(found["numbers"]["probability"])
    return [
        f"{name} was not known, and was inferred with the other parameters; it was more probably "
        f"1 than 0 in {sum(chance >= 0.5 for chance in own)} of {counted(len(own), 'fit')}."
        for name, own in chances.items()
    ]


def _clipping(fits: list[dict[str, Any]]) -> str:
    findings = (found for fit in fits for found in fit.get("findings", ()))
    how = next((found["subject"] for found in findings if found["code"] == "clipped"), None)
    treatment = "treated as censored" if how == "censored" else "set to those limits"
    return f"Estimates at or beyond 0.01 and 0.99 were {treatment}." if how else ""


def _has_cohort_check(run: dict[str, Any]) -> bool:
    findings = run["cohort"]["findings"] if run.get("cohort") else []
    return any(found["code"] in ("shared_miss", "no_shared_miss") for found in findings)


def _comparison(result: Any) -> list[str]:
    run, people = result.run, max(len(result.run["verdicts"]) - 1, 1)
    criteria = set(result.comparison["criterion"])
    return [
        f"We compared {_named(run)} on {_data(run, people)}.",
        *_exclusions(run["data"]),
        *_parameters(result),
        run["method"]["description"],
        "Since Bayes factors from summary statistics can mislead (Robert et al., 2011), we also "
        "report a confusion matrix from simulations of the design under the priors, and each "
        "model's posterior predictive check." * (not result.confusion.empty),
        "The statistics of alternate sessions or blocks were predicted from the others, and scored "
        "by the continuous ranked probability score (Gneiting & Raftery, 2007)."
        * ("held_out_summary_score" in criteria),
        "The evidence was pooled over participants, and also entered into random-effects model "
        "selection (Stephan et al., 2009), with protected exceedance probabilities (Rigoux et al., "
        "2014)." * (people > 1),
        _left_out(run),
    ]


def _differences(result: Any) -> list[str]:
    tests = [
        (result.variance, "Each session was also fitted alone. Differences between people were "
         "measured by the intraclass correlation, ICC(1,1), with its 95% interval, and analyses of "
         "variance tested change over sessions (after Khaw et al., 2021)."),
        (result.bias, "Signed-rank tests compared the estimates with their unbiased values."),
        (result.correlations, "Associations were measured by Pearson's r."),
    ]  # fmt: skip
    made = [sentence for table, sentence in tests if len(table)]
    correction = "Tests were two-sided, and corrected within each table (Holm, 1979)."
    return [*_fit(result), *made, correction * bool(made)]


def _recovery(result: Any) -> list[str]:
    run, settings = result.run, result.run["settings"]
    sizes = listed(f"{size:,}" for size in sorted(result.datasets["trials"].unique()))
    design = "the study's design" if settings["design"] is not None else "a generated design"
    truths = "the estimates of an earlier fit" if settings["truths"] else "the priors"
    several = "models" in settings
    return [
        f"We simulated {settings['datasets']:,} data sets of {sizes} trials from "
        f"{'each of ' * several}{_named(run)}, on {design}, with true values from {truths}.",
        *_parameters(result),
        run["method"]["description"],
        "Calibration was tested by the ranks of the true values among the posterior draws (Talts "
        "et al., 2018)." * bool(result.recovery["rank_p"].notna().any()),
    ]


def _named(run: dict[str, Any]) -> str:
    def name(label: str, model: dict[str, Any]) -> str:
        source = model["built_in"] and OF_MODELS.get(model["model"].partition(":")[0])
        aside = "; ".join(filter(None, [model["description"], source]))
        return f"{_quoted(label)} ({aside})" if aside else _quoted(label)

    return listed(name(*item) for item in models_of(run).items())


def _data(run: dict[str, Any], people: int) -> str:
    noun = "simulated participant" if run["simulated"] else "participant"
    source = f" ({OF_DATA[run['data']['sources'][0]]})" if run["data"]["credit"] else ""
    return f"the data of {counted(people, noun)}{source}"


def _exclusions(data: dict[str, Any]) -> list[str]:
    where, mask = ([f"“{rule}”" for rule in data.get(key, ())] for key in ("where", "mask"))
    ignored = [f"the {role} (column “{name}”)" for role, name in data.get("ignored", {}).items()]
    return [
        f"Only rows with {' and '.join(where)} were read." * bool(where),
        f"Trials with {' or '.join(mask)} stayed in the sequence, but were not scored."
        * bool(mask),
        f"The model does not use {_all(ignored)}." if ignored else "",
    ]


def _parameters(result: Any) -> list[str]:
    models, sentences = models_of(result.run), []
    searched = not result.run["method"]["posterior"]
    estimated = set(result.estimates["parameter"])
    for label, model in models.items():
        priors = [
            f"{name} ~ {texts[0]}" if len(texts) == 1 else f"{name} scaled to each person's data"
            for name, texts in model["priors"].items()
        ]
        # Under maximum likelihood a prior only bounds the search.
        free = [name for name in model["priors"] if name in estimated] if searched else priors
        # The default of a fact about the experiment is no claim that the fact holds.
        fixed = [
            f"{name} = {_value(value)}"
            for name, value in model["fixed"].items()
            if name not in model.get("unstated", ())
        ]
        clauses = [
            f"the {'free parameters' if searched else 'priors'} were {_all(free)}" * bool(free),
            *(f"{name} varied by {column}" for name, column in model["varied"].items()),
            f"all participants shared {_all(model['shared'])}" * bool(model["shared"]),
            f"the fixed values and settings were {_all(fixed)}" * bool(fixed),
        ]
        if text := "; ".join(filter(None, clauses)):
            sentences.append(f"For {_quoted(label) if len(models) > 1 else 'this model'}, {text}.")
    return sentences


def _quoted(label: str) -> str:
    return f"“{label}”" if " " in label else label


def _all(names: list[str]) -> str:
    return listed(names, most=len(names))


def _value(value: Any) -> str:
    if isinstance(value, float):
        return f"{value:g}"
    return str(value).lower() if isinstance(value, bool) else str(value)


def _left_out(run: dict[str, Any]) -> str:
    count = len(run["failures"])
    return f"We left out {counted(count, 'participant')} who could not be fitted." * bool(count)


_KINDS: dict[str, Callable[[Any], list[str]]] = {
    "fit": _fit,
    "comparison": _comparison,
    "differences": _differences,
    "recovery": _recovery,
}
