"""A comparison in words: whether any model fits, which is best, and how far to believe that."""

from collections import Counter
from typing import Any

from .comparison_data import Standing
from .wording import counted, listed, percent

OFTEN_CONFUSED = 0.8
"""Below this share of right choices, a design cannot be said to tell a model from the others."""


def verdict(overall: Standing, people: list[Standing], left_out: int) -> tuple[str, list[str], str]:
    """The lead, the points under it, and their tone."""
    findings = _about_ranks(overall, people)
    if overall.by_simulation:
        findings += _about_fit(overall, people) + _about_confusion(overall)
    else:
        findings.append(("", "The best model can still miss the data: `abcfit fit` checks that."))
    if left_out:
        sentence = f"This leaves out {counted(left_out, 'participant')} who could not be fitted."
        findings.append(("caution", sentence))
    if missed := sum(one.record.get("all_miss", False) for one in people):
        whose = f" of {missed} of the {len(people)} participants" * (len(people) > 1)
        sentence = (
            f"Every model misses the data{whose}. A Bayes factor then shows only which model is "
            "least wrong, and can change with the choice of statistics."
        )
        most = 2 * missed > len(people)
        findings.insert(0 if most else 1, ("poor" if most else "caution", sentence))
    tones = {tone for tone, _ in findings}
    lead, *points = (sentence for _, sentence in findings)
    return lead, points, next((tone for tone in ("poor", "caution") if tone in tones), "")


def _about_ranks(overall: Standing, people: list[Standing]) -> list[tuple[str, str]]:
    record = overall.record
    if len(people) == 1:
        return [("", record["verdict"])]
    group = record["random_effects"]
    wins = Counter(one.record["best"] for one in people)
    clear = Counter(one.record["best"] for one in people if one.record["clear"])
    tally = "; ".join(f"{label} {n} ({clear[label]} clearly)" for label, n in wins.most_common())
    findings = [
        ("", f"Pooled, {record['verdict']}"),
        ("", f"Allowing that people differ: {group['verdict']}"),
        ("", f"Participants led by each model: {tally}."),
    ]
    if group["best"] != record["best"]:
        sentence = (
            f"The summed evidence favours {record['best']}, but {group['best']} is estimated to "
            "describe more people. A few participants can decide a sum."
        )
        findings.insert(0, ("caution", sentence))
    return findings


def _about_fit(overall: Standing, people: list[Standing]) -> list[tuple[str, str]]:
    best = overall.record["best"]
    fits = [one.record["fits"] for one in people]
    missed = sum(own[best]["misses"] for own in fits)
    if len(fits) > 1:
        finding = f"misses the data of {missed} of" if missed else "shows no clear miss for any of"
        finding += f" the {len(fits)} participants"
    else:
        finding = "misses the data" if missed else "shows no clear miss of the data"
    findings = [("caution" if missed else "", f"{best} {finding}.")]
    shaky = Counter(label for own in fits for label, fit in own.items() if _is_shaky(fit))
    if shaky:
        names = (
            label + f" ({counted(count, 'participant')})" * (len(fits) > 1)
            for label, count in shaky.items()
        )
        sentence = f"The evidence rests on a poor or unfinished fit of {listed(names)}."
        findings.append(("caution", sentence))
    return findings


def _is_shaky(fit: dict[str, Any]) -> bool:
    return not fit["converged"] or (fit["trust"] == "poor" and not fit["misses"])


def _about_confusion(overall: Standing) -> list[tuple[str, str]]:
    best, confusion = overall.record["best"], overall.confusion
    rival = max(overall.order[1:], key=lambda label: confusion[label, best])
    found, mistaken = confusion[best, best], confusion[rival, best]
    sentence = (
        f"In simulations of one participant in this design, {best} is chosen {percent(found)} of "
        f"the time when it is true, and {percent(mistaken)} of the time when {rival} is."
    )
    if min(found, 1 - mistaken) < OFTEN_CONFUSED:
        return [("caution", f"{sentence} The design often confuses these models.")]
    return [("", sentence)]
