"""Whether to trust a fit, in plain words."""

from typing import Any

import numpy as np
import pandas as pd

from ..problem import Problem
from .estimates import is_uninformed, presses_on_prior

GOOD, CAUTION, POOR = range(3)
_TRUST = ("good", "caution", "poor")
_VERDICTS = (
    "The model reproduces these data, and the estimates are stable. Other models may fit as well.",
    "Use this fit with care, for the reasons below.",
    "Do not rely on these estimates, for the reasons below.",
)
_MANY_MISSED = 0.05

Finding = tuple[int, str]


def judge(findings: list[Finding]) -> dict[str, Any]:
    findings = sorted(findings, key=lambda finding: -finding[0])
    worst, reasons = findings[0][0], [sentence for _, sentence in findings]
    return {"trust": _TRUST[worst], "verdict": _VERDICTS[worst], "reasons": reasons}


def about_checks(problem: Problem, checks: pd.DataFrame) -> list[Finding]:
    if checks.empty:
        return [(CAUTION, "The model's predictions were not checked against the data.")]
    misfit = problem.model.task.misfit(checks)
    findings = [(POOR if misfit.large else GOOD, misfit.sentence)]
    if flagged := checks["flagged"].sum():
        findings.append((CAUTION, f"The model misses {flagged} of {len(checks)} statistics."))
    if undefined := (~np.isfinite(checks["observed"])).sum():
        sentence = f"{undefined} statistics are undefined in these data (too few such trials)"
        findings.append((GOOD, f"{sentence}, and are not used."))
    return findings


def about_data(problem: Problem) -> list[Finding]:
    trials = problem.trials
    findings = [(CAUTION, note) for note in trials.cautions] + [(GOOD, n) for n in trials.notes]
    missed = np.all([np.isnan(values) for values in trials.responses.values()], axis=0)
    share = (np.sum(missed & ~trials.scored) - trials.n_masked) / len(trials)
    if share > _MANY_MISSED:
        sentence = f"{share:.0%} of trials have no response, and are taken to be missed at random."
        remedy = " If a deadline cut them off, state it with --set." * problem.model.has("deadline")
        findings.append((CAUTION, sentence + remedy))
    return findings


def about_parameters(problem: Problem, estimates: pd.DataFrame) -> list[Finding]:
    findings = []
    for free, note in zip(problem.free, estimates["note"], strict=True):
        if presses_on_prior(note):
            findings.append((CAUTION, f"{free.name} {note}. Widen it with --prior."))
        elif is_uninformed(note) and not free.parameter.nuisance:
            findings.append((CAUTION, f"The data say little about {free.name}."))
    return findings
