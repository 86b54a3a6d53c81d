"""A fit's part of the methods paragraph."""

from collections import Counter
from collections.abc import Iterator
from typing import Any

import pandas as pd

from abcfit.messages import counted, listed
from abcfit.reports.methods import (
    data_named,
    estimation,
    exclusions,
    failures,
    models_named,
    widening,
)


def fit_methods(run: dict[str, Any], estimates: pd.DataFrame) -> Iterator[str]:
    fits = run["fits"]
    findings = [found for fit in fits for found in fit.get("findings", ())]
    yield f"We fitted {models_named(run)} to {data_named(run, len(fits))}."
    yield from exclusions(run["data"])
    yield from estimation(run, estimates)
    yield from widening(run, (fit.get("widened", {}) for fit in fits))
    if run["settings"]["method"].get("check", True):
        yield "Each fit was checked by simulating the task's statistics from it."
    if discrepant := sum(fit.get("tolerance", 0) > 0 for fit in fits):
        yield (
            f"In {counted(discrepant, 'fit')}, noise was added to the simulated statistics to "
            "allow for misfit, which widens the intervals."
        )
    if counts := Counter(name for fit in fits for name in fit.get("left_out", ())):
        names = [
            f"{name} ({counted(count, 'fit')})" if len(fits) > 1 else name
            for name, count in counts.most_common()
        ]
        yield f"Because the model could not produce them, we left out {listed(names)}."
    yield from _inferred(findings)
    yield from about_clipping(run)
    yield from about_the_cohort(run)
    if twice := sum(fit.get("runs") == 2 for fit in fits):
        yield f"Because of misfit, {counted(twice, 'fit')} pooled two runs."
    yield from failures(run)


def about_clipping(run: dict[str, Any]) -> Iterator[str]:
    findings = (found for fit in run["fits"] for found in fit.get("findings", ()))
    if how := next((found["subject"] for found in findings if found["code"] == "clipped"), None):
        treatment = "treated as censored" if how == "censored" else "set to those limits"
        yield f"Estimates at or beyond 0.01 and 0.99 were {treatment}."


def about_the_cohort(run: dict[str, Any]) -> Iterator[str]:
    of_cohort = run["cohort"]["findings"] if run.get("cohort") else []
    if any(found["code"] in ("shared_miss", "no_shared_miss") for found in of_cohort):
        yield (
            "Across participants, each statistic's mean predictive residual was tested against 0, "
            "with Bonferroni's correction."
        )


def _inferred(findings: list[dict[str, Any]]) -> list[str]:
    """Facts about the experiment that the data did not state."""
    chances: dict[str, list[float]] = {}
    for found in findings:
        if found["code"] == "inferred":
            chances.setdefault(found["subject"], []).append(found["numbers"]["probability"])
    return [
        f"{name} was not known, and was inferred with the other parameters; it was more probably "
        f"1 than 0 in {sum(chance >= 0.5 for chance in own)} of {counted(len(own), 'fit')}."
        for name, own in chances.items()
    ]
