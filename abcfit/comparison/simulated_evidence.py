"""Whether a lead among posteriors is large enough, and how much of it the priors decide."""

from collections.abc import Sequence

import numpy as np

from abcfit.core.findings import CAUTION, GOOD, Finding
from abcfit.core.problem import Problem
from abcfit.inference.diagnostics.estimates import posterior_caveats
from abcfit.inference.information import information_gain
from abcfit.inference.method import Evidence, Fitted

from .group import Group, random_effects
from .ranking import STRONG_LEAD, STRONG_LOG_K, WIDTH_FREE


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


def held_out_lead(
    labels: Sequence[str], best: int, scores: np.ndarray, errors: np.ndarray
) -> tuple[list[Finding], str]:
    """The first test that each rival survives, nearest rival first, and the lead in words."""
    rivals = [model for model in np.argsort(-scores) if model != best]
    found = (_too_small("held-out lead", labels[m], -scores[m], errors[m]) for m in rivals)
    lead, error = -scores[rivals[0]], errors[rivals[0]]
    words = f"over {labels[rivals[0]]}, the held-out lead is {lead:z.1f} nats (SE {error:.1f})"
    return list(filter(None, found)), words


def factor_lead(
    labels: Sequence[str], best: int, evidence: Evidence, width_free: np.ndarray
) -> tuple[list[Finding], str]:
    """The same, where the Bayes factor decides."""
    leads, doubts = -np.minimum(evidence.log_bayes_factor, 0), []
    rivals = [model for model in np.argsort(leads) if model != best]
    for model in rivals:
        rival, error = labels[model], evidence.error[model]
        needed = np.fmax(STRONG_LOG_K, STRONG_LEAD * error)
        if doubt := _too_small("log Bayes factor", rival, leads[model], error):
            doubts.append(doubt)
        elif -width_free[model] <= needed:
            template = (
                "The lead over {subject} may rest on the priors' widths: without the penalty for "
                "them, it is not shown to exceed {needed:.1f}."
            )
            numbers = {"lead": -width_free[model], "needed": needed}
            doubts.append(Finding("prior_width", CAUTION, template, rival, numbers))
    return doubts, _margin(labels[rivals[0]], leads[rivals[0]], evidence.bound[rivals[0]])


def _too_small(what: str, rival: str, lead: float, error: float) -> Finding | None:
    if lead <= STRONG_LOG_K:
        template = f"The {what} over {{subject}} is not shown to exceed {{needed:g}}."
        return Finding("small_lead", GOOD, template, rival, {"needed": STRONG_LOG_K})
    if lead <= STRONG_LEAD * error:
        template = f"The {what} over {{subject}} is {{lead:.1f}}, with an SE of {{error:.1f}}."
        return Finding("within_error", GOOD, template, rival, {"lead": lead, "error": error})
    return None


def _margin(rival: str, behind: float, bound: bool) -> str:
    if not bound:
        return f"over {rival}, the log Bayes factor is {behind:z.1f}"
    if least := np.floor(10 * behind) / 10:  # rounded down, so that it stays a bound
        return f"over {rival}, the log Bayes factor is at least {least:.1f}"
    return f"the evidence for {rival} has only an upper limit, which is about as high or higher"


def at_worst(group: Group, scores: np.ndarray, shared_networks: bool) -> np.ndarray:
    """The scores, were their limits and Monte Carlo errors to go against the group's leader."""
    errors = np.nan_to_num(group.scores(group.criterion, "spread"))  # a limit has none
    errors = np.hypot(errors, errors[:, [group.leader]])
    errors[:, group.leader] = 0
    # One network may err in the same direction for everyone. Separate ones' errors average out.
    if not shared_networks:
        errors /= np.sqrt(len(errors))
    scores = scores + STRONG_LEAD * errors
    scores[group.scores(group.criterion, "bound")[:, group.leader], group.leader] = -np.inf
    return scores


def within_error(group: Group, worst: np.ndarray) -> list[Finding]:
    if not group.leads or group.holds_on(worst):
        return []
    template = "The lead is within the Monte Carlo error of the participants' evidence."
    return [Finding("within_error", GOOD, template)]


def summed_within_error(group: Group, clusters: np.ndarray) -> list[Finding]:
    """`clusters` has everyone's held-out scores, as (models, sessions or blocks)."""
    gaps = clusters[group.leader] - clusters
    leads, errors = gaps.sum(axis=1), gaps.std(axis=1, ddof=1) * np.sqrt(gaps.shape[1])
    template = "In the sum, the held-out lead over {subject} is {lead:z.1f} (SE {error:.1f})."
    return [
        Finding("within_error", GOOD, template, rival, {"lead": lead, "error": error})
        for model, (rival, lead, error) in enumerate(zip(group.labels, leads, errors, strict=True))
        if group.leads and model != group.leader and lead <= STRONG_LEAD * error
    ]


def about_widths(group: Group, evidence: np.ndarray, width_free: np.ndarray) -> list[Finding]:
    """Takes the two scores at their worst."""
    found = random_effects(group.scores(WIDTH_FREE))
    first = int(found.frequency.argmax())
    if first != group.leader:
        template = (
            "The lead rests on the priors' widths: without the penalty for them, {subject} leads "
            "(protected exceedance probability {chance:.2f})."
        )
    elif group.leads and group.holds_on(evidence) and not group.holds_on(width_free):
        template = (
            "The lead may rest on the priors' widths: without the penalty for them, that of "
            "{subject} is not clear."
        )
    else:
        return []
    numbers = {"chance": found.protected_exceedance[first]}
    return [Finding("prior_width", CAUTION, template, group.labels[first], numbers)]
