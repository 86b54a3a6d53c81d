"""Whether to trust a fit, in plain words."""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
import pandas as pd

from abcfit.core.findings import CAUTION, GOOD, POOR, Finding, severity_of, worst_first
from abcfit.core.problem import Problem
from abcfit.core.task import Gap
from abcfit.core.trials import Trials
from abcfit.messages import option
from abcfit.summaries.summary import Statistic

_VERDICTS = {
    GOOD: "The model reproduces these data, and the estimates are stable. Other models may fit as "
    "well.",
    CAUTION: "Use this fit with care, for the reasons below.",
    POOR: "Do not rely on these estimates, for the reasons below.",
}
_UNTESTED = (
    "The estimates are stable and the model shows no clear miss, but there are too few trials to "
    "tell whether it fits well."
)
_MANY_MISSED = 0.05
# With fewer, a share's standard error is over 0.05, so small gaps can be luck.
_FEWEST_TO_TELL = 100
# In units of a close fit's limit.
_FAR_OFF = 2.0
_MOST_NAMED = 6


def judge(findings: Iterable[Finding]) -> dict[str, Any]:
    findings = worst_first(findings)
    worst = severity_of(findings)
    untested = worst == GOOD and any(finding.code == "too_few_trials" for finding in findings)
    return {
        "trust": str(worst),
        "verdict": _UNTESTED if untested else _VERDICTS[worst],
        "reasons": [finding.sentence for finding in findings],
        "findings": [finding.plain() for finding in findings],
    }


def about_checks(problem: Problem, checks: pd.DataFrame) -> list[Finding]:
    if checks.empty:
        template = "The model's predictions were not checked against the data."
        return [Finding("unchecked", CAUTION, template)]
    findings, statistics = [_about_gaps(problem, checks)], problem.summary.statistics
    if len(flagged := np.flatnonzero(checks["flagged"])):
        template = "The model misses {count} of {total} statistics: {subject}."
        numbers = {"count": len(flagged), "total": len(checks)}
        findings.append(Finding("missed", CAUTION, template, named(statistics, flagged), numbers))
    if len(undefined := np.flatnonzero(~np.isfinite(checks["observed"]))):
        template = "These data have too few such trials to define {subject}, which the fit omits."
        numbers = {"count": len(undefined)}
        findings.append(Finding("undefined", GOOD, template, named(statistics, undefined), numbers))
    return findings


def about_data(problem: Problem) -> list[Finding]:
    trials = problem.trials
    findings = [
        *problem.model.task.findings(trials),
        *(Finding("data_caution", CAUTION, "{subject}", note) for note in trials.cautions),
        *(Finding("data_note", GOOD, "{subject}", note) for note in trials.notes),
    ]
    shares = {task: _share_missed(part) for task, part in trials.parts.items()}
    for task, share in ((task, share) for task, share in shares.items() if share > _MANY_MISSED):
        template = f"{task}: " if task else ""
        template += "{share:.0%} of trials have no response, and are taken to be missed at random."
        if problem.model.parts[task].has("deadline"):
            template += f" If a deadline cut them off, state it with {option('set')}."
        findings.append(Finding("missed_trials", CAUTION, template, numbers={"share": share}))
    return findings


def _share_missed(trials: Trials) -> float:
    missed = np.all([np.isnan(values) for values in trials.responses.values()], axis=0)
    return (np.sum(missed & ~trials.scored) - trials.n_masked) / len(trials)


def groups_of(statistics: Sequence[Statistic], chosen: Iterable[int]) -> list[str]:
    """Names for these statistics. Several of one family, or of one measure, go by its name."""
    own = sorted((statistics[index] for index in chosen), key=lambda one: not one.family)
    groups = [one.family or one.measure.replace("_rt", " RT") for one in own]
    names = (
        f"“{one.name}”"
        if group == "other" or groups.count(group) == 1
        else f"statistics of {group}"
        for one, group in zip(own, groups, strict=True)
    )
    return list(dict.fromkeys(names))


def named(statistics: Sequence[Statistic], chosen: Iterable[int]) -> str:
    names = groups_of(statistics, chosen)
    if len(names) > _MOST_NAMED:
        names[_MOST_NAMED - 1 :] = [f"{len(names) - _MOST_NAMED + 1} others (see checks.csv)"]
    return " and ".join(filter(None, [", ".join(names[:-1]), names[-1]]))


def _about_gaps(problem: Problem, checks: pd.DataFrame) -> Finding:
    gaps = [gap for gap in problem.model.task.gaps(checks) if np.isfinite(gap.size)]
    size = max((gap.size / gap.limit for gap in gaps if gap.limit), default=0.0)
    subject, numbers = "; ".join(map(_described, gaps)), {"size": size}
    off = "Predictions are off by {subject}. " if gaps else ""
    if any(gap.flagged_size > gap.limit for gap in gaps):
        return Finding("large_misfit", POOR, f"{off}That is a large miss.", subject, numbers)
    fewest = min(part.scored.sum() for part in problem.trials.parts.values())
    if size > 1 or not gaps or fewest < _FEWEST_TO_TELL:
        template = f"{off}There are too few trials to tell a close fit from a miss."
        severity = CAUTION if size > _FAR_OFF else GOOD
        return Finding("too_few_trials", severity, template, subject, numbers)
    return Finding("close_fit", GOOD, off.strip(), subject, numbers)


def _described(gap: Gap) -> str:
    close = f"a close fit: {gap.limit:{gap.format}}"
    aside = f"task {gap.task}; {close}" if gap.task else close
    return f"{gap.size:{gap.format}} in {gap.measure} ({aside})"
