"""A comparison in words: whether any model fits, which is best, and how far to believe that."""

from collections import Counter
from typing import Any

from abcfit.comparison.result import Ranking
from abcfit.core.findings import CAUTION, GOOD, POOR, Severity
from abcfit.messages import counted, listed
from abcfit.reports.wording import percent

from ..doubts import LEAST_WRONG

Point = tuple[Severity, str]


def verdict(overall: Ranking, people: list[Ranking], left_out: int) -> tuple[str, list[str], str]:
    """The lead, the points under it, and their tone."""
    points = [(GOOD, overall.record["verdict"]), *doubts(overall)]
    if len(people) > 1:
        points += _about_people(overall, people)
    if "fits" in people[0].record:
        points += _about_fit(overall, people)
    else:
        points.append((GOOD, "The best model can still miss the data: `abcfit fit` checks that."))
    if overall.confusion:
        points.append(_about_confusion(overall))
    if left_out:
        sentence = f"This leaves out {counted(left_out, 'participant')} who could not be fitted."
        points.append((CAUTION, sentence))
    if missed := sum(one.record.get("all_miss", False) for one in people):
        whose = f" of {missed} of the {len(people)} participants" if len(people) > 1 else ""
        sentence = f"Every model misses the data{whose}. {LEAST_WRONG}"
        most = 2 * missed > len(people)
        points.insert(0 if most else 1, (POOR if most else CAUTION, sentence))
    worst = max(severity for severity, _ in points)
    lead, *rest = (sentence for _, sentence in points)
    return lead, rest, "" if worst == GOOD else str(worst)


def doubts(ranking: Ranking) -> list[Point]:
    """Why the lead is not clear. That every model misses is said apart, and first."""
    pairs = zip(ranking.record["findings"], ranking.record["reasons"], strict=True)
    return [
        (Severity[finding["severity"].upper()], sentence)
        for finding, sentence in pairs
        if finding["code"] != "all_miss"
    ]


def _about_people(overall: Ranking, people: list[Ranking]) -> list[Point]:
    wins = Counter(one.record["best"] for one in people)
    clear = Counter(one.record["best"] for one in people if one.record["clear"])
    tally = "; ".join(f"{label} {n} ({clear[label]} clear)" for label, n in wins.most_common())
    points = [(GOOD, f"Participants led by each model: {tally}.")]
    if overall.reference != overall.record["best"]:
        sentence = (
            f"The summed evidence favours {overall.reference}, but a few participants can decide "
            "a sum."
        )
        points.append((CAUTION, sentence))
    return points


def _about_fit(overall: Ranking, people: list[Ranking]) -> list[Point]:
    best = overall.record["best"]
    fits = [one.record["fits"] for one in people]
    missed = sum(own[best]["misses"] for own in fits)
    if len(fits) > 1:
        finding = f"misses the data of {missed} of" if missed else "shows no clear miss for any of"
        finding += f" the {len(fits)} participants"
    else:
        finding = "misses the data" if missed else "shows no clear miss of the data"
    findings = [(CAUTION if missed else GOOD, f"{best} {finding}.")]
    shaky = Counter(label for own in fits for label, fit in own.items() if _is_shaky(fit))
    if shaky:
        names = list(shaky)
        if len(fits) > 1:
            names = [f"{label} ({counted(n, 'participant')})" for label, n in shaky.items()]
        sentence = f"The evidence rests on a poor or unfinished fit of {listed(names)}."
        findings.append((CAUTION, sentence))
    return findings


def _is_shaky(fit: dict[str, Any]) -> bool:
    return not fit["converged"] or (fit["trust"] == "poor" and not fit["misses"])


def _about_confusion(overall: Ranking) -> Point:
    best, confusion = overall.record["best"], overall.confusion
    rival = max(overall.order[1:], key=lambda label: confusion[label, best])
    found, mistaken = confusion[best, best], confusion[rival, best]
    sentence = (
        f"In simulations of one participant in this design, {best} is chosen {percent(found)} of "
        f"the time when it is true, and {percent(mistaken)} of the time when {rival} is."
    )
    return GOOD, sentence
