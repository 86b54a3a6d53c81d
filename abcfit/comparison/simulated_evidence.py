"""Whether a lead in ABC evidence is large enough, and how much of it the priors decide."""

from collections.abc import Mapping, Sequence

import numpy as np

from abcfit.core.findings import CAUTION, GOOD, Finding
from abcfit.core.problem import Problem
from abcfit.inference.diagnostics.estimates import posterior_caveats
from abcfit.inference.information import information_gain
from abcfit.inference.method import Evidence, Fitted

from .group import Group, random_effects
from .ranking import ABC_EVIDENCE, STRONG_LEAD, STRONG_LOG_K, SUMMARY_SCORE, WIDTH_FREE

_WORSE = "{subject} predicts held-out statistics better."


def priors_role(
    problems: Sequence[Problem], evidence: Evidence
) -> tuple[np.ndarray, list[dict[str, bool]]]:
    """Each model's KL(posterior || prior), and whether each parameter that piles up is main."""
    information, edges, nearest = [], [], iter(evidence.nearest)
    for problem, fit in zip(problems, evidence.fits, strict=True):
        if isinstance(fit, Fitted):
            free, draws, weights = fit.problem.free, fit.draws, fit.weights
            findings = fit.record["findings"]
        else:
            free, latent = problem.free, next(nearest)
            draws, weights = problem.from_latent(latent), np.full(len(latent), 1 / len(latent))
            caveats = posterior_caveats(free, latent, weights)
            findings = [finding.plain() for caveat in caveats for finding in caveat.findings]
        piled = {finding["subject"] for finding in findings if finding["code"] == "prior_edge"}
        information.append(information_gain([one.prior for one in free], draws, weights))
        edges.append({one.name: not one.parameter.nuisance for one in free if one.name in piled})
    return np.array(information), edges


def margin(rival: str, behind: float, bound: bool) -> str:
    if not bound:
        return f"over {rival}, the log Bayes factor is {behind:z.1f}"
    if least := np.floor(10 * behind) / 10:  # rounded down, so that it stays a bound
        return f"over {rival}, the log Bayes factor is at least {least:.1f}"
    return f"the evidence for {rival} has only an upper limit, which is about as high or higher"


def personal_doubts(
    labels: Sequence[str],
    best: int,
    values: Mapping[str, np.ndarray],
    spreads: Mapping[str, np.ndarray],
) -> list[Finding]:
    """The first test that each rival survives, nearest rival first."""
    doubts = []
    for model in np.argsort(-values[ABC_EVIDENCE]):
        if model == best:
            continue
        rival, error = labels[model], spreads[ABC_EVIDENCE][model]
        lead, width_free = -values[ABC_EVIDENCE][model], -values[WIDTH_FREE][model]
        needed = np.fmax(STRONG_LOG_K, STRONG_LEAD * error)
        if lead <= STRONG_LOG_K:
            template = "The log Bayes factor over {subject} is not shown to exceed {needed:g}."
            doubts.append(Finding("small_lead", GOOD, template, rival, {"needed": STRONG_LOG_K}))
        elif lead <= needed:
            template = "The log Bayes factor over {subject} has a standard error of {error:.1f}."
            doubts.append(Finding("within_error", GOOD, template, rival, {"error": error}))
        elif width_free <= needed:
            template = (
                "The lead over {subject} may rest on the priors' widths: without the penalty for "
                "them, it is not shown to exceed {needed:.1f}."
            )
            numbers = {"lead": width_free, "needed": needed}
            doubts.append(Finding("prior_width", CAUTION, template, rival, numbers))
        elif SUMMARY_SCORE in values:
            behind = values[SUMMARY_SCORE][best] - values[SUMMARY_SCORE][model]
            if behind > STRONG_LEAD * spreads[SUMMARY_SCORE][model]:
                doubts.append(Finding("held_out", CAUTION, _WORSE, rival))
    return doubts


def at_worst(group: Group, scores: np.ndarray, shared_networks: bool) -> np.ndarray:
    """The scores, were their limits and Monte Carlo errors to go against the group's leader."""
    errors = np.nan_to_num(group.scores(ABC_EVIDENCE, "spread"))  # a limit has none
    errors = np.hypot(errors, errors[:, [group.leader]])
    errors[:, group.leader] = 0
    # One network may err in the same direction for everyone. Separate ones' errors average out.
    if not shared_networks:
        errors /= np.sqrt(len(errors))
    scores = scores + STRONG_LEAD * errors
    scores[group.scores(ABC_EVIDENCE, "bound")[:, group.leader], group.leader] = -np.inf
    return scores


def group_doubts(group: Group, evidence: np.ndarray, width_free: np.ndarray) -> list[Finding]:
    """Takes the two scores at their worst."""
    doubts, stands = [], group.leads and group.holds_on(evidence)
    if group.leads and not stands:
        template = "The lead is within the Monte Carlo error of the participants' evidence."
        doubts.append(Finding("within_error", GOOD, template))
    found = random_effects(group.scores(WIDTH_FREE))
    first = int(found.frequency.argmax())
    if first != group.leader:
        template = (
            "The lead rests on the priors' widths: without the penalty for them, {subject} leads "
            "(protected exceedance probability {chance:.2f})."
        )
    else:
        template = (
            "The lead may rest on the priors' widths: without the penalty for them, that of "
            "{subject} is not clear."
        )
    if first != group.leader or (stands and not group.holds_on(width_free)):
        numbers = {"chance": found.protected_exceedance[first]}
        doubts.append(Finding("prior_width", CAUTION, template, group.labels[first], numbers))
    return doubts + _about_held_out(group)


def _about_held_out(group: Group) -> list[Finding]:
    scores = group.scores(SUMMARY_SCORE)
    if len(scores) < 2:
        return []
    behind = scores[:, [group.leader]] - scores
    errors = behind.std(axis=0, ddof=1) / np.sqrt(len(behind))
    better = np.flatnonzero(behind.mean(axis=0) > STRONG_LEAD * errors)
    return [Finding("held_out", CAUTION, _WORSE, group.labels[model]) for model in better]
