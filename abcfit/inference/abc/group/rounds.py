"""Rounds of simulations that close in on the cohort, and a last one that gives its sites."""

from functools import partial
from typing import NamedTuple

import numpy as np
from scipy import linalg

from abcfit.core.findings import CAUTION, GOOD, Finding
from abcfit.inference.abc.ridge import RidgeRegression
from abcfit.inference.group.hierarchy import Hierarchy, Record, Run
from abcfit.inference.group.outliers import MOST_SET_ASIDE, find_outliers, reason
from abcfit.inference.group.population import GroupDraws, GroupPosterior, settled
from abcfit.inference.group.sites import Sites
from abcfit.inference.method import Context

from .calibration import calibrated
from .discrepancy import Discrepancy
from .table import Table, like_designs

# Sequences of rounds are independent, so that their differences show the whole of their error.
_SEQUENCES = 2
# Later rounds are larger, and move only part of the way.
_FEWEST_ROUNDS, _MOST_ROUNDS, _GROWTH = 3, 7, 1.35
# The size of a round: for each coefficient, each person, and each kind of design.
_FOR_A_COEFFICIENT, _FOR_A_PERSON, _FOR_A_DESIGN, _SMALLEST = 340, 30, 600, 2300
# The last round is larger still.
_LARGER = 3.3
_CHAINS_FOR_A_REGRESSION, _DRAWS, _THINNING = 2, 150, 2
_WIDENING = 1.25
# Nats a coefficient between one round's distribution and the next.
_SETTLED = 0.15
# Past this ratio of variances, the regressions' disagreement is much of an interval's width.
_NOTABLE_ERROR = 2.0


class Proposal(NamedTuple):
    """The normal distribution that a round draws from."""

    mean: np.ndarray
    covariance: np.ndarray
    cohort: np.ndarray
    """People's own covariance, which that one widens."""


def by_shared_simulations(hierarchy: Hierarchy, run: Run, budget: int) -> GroupPosterior:
    dimensions, designs = len(hierarchy.free), like_designs(hierarchy.problems)
    size = max(dimensions * _FOR_A_COEFFICIENT, len(hierarchy) * _FOR_A_PERSON, _SMALLEST)
    size = min(size, max(budget // (_SEQUENCES * 2 * _MOST_ROUNDS), _FOR_A_DESIGN))
    prior = Proposal(np.zeros(dimensions), np.eye(dimensions), np.eye(dimensions))
    proposals, total = [prior for _ in range(_SEQUENCES)], 0
    for number in range(1, _MOST_ROUNDS + 1):
        counts = _counts(designs, size * _GROWTH ** max(number - _FEWEST_ROUNDS, 0))
        step = partial(_round, hierarchy, designs, counts, number)
        found = run(f"round {number}", [partial(step, proposal) for proposal in proposals])
        before, proposals = proposals, [Proposal(*map(np.array, one["proposal"])) for one in found]
        change = np.mean(list(map(_divergence, proposals, before))) / dimensions
        total += _SEQUENCES * int(counts.sum())
        if number >= _FEWEST_ROUNDS and (change < _SETTLED or total > budget / 2):
            break

    # Only those whom every sequence finds unlike the rest.
    aside = {int(k): how for k, how in found[0]["aside"].items() if k in found[-1]["aside"]}
    kept, group = np.delete(np.arange(len(hierarchy)), list(aside)), hierarchy.without(aside)
    counts = np.maximum(counts, _counts(designs, _LARGER * size, _LARGER))[kept]
    step = partial(_last, group, like_designs(group.problems), counts)
    tables = run("last round", [partial(step, proposal) for proposal in proposals])
    total += _SEQUENCES * int(counts.sum())
    draws, regressions = GroupDraws.of([table["draws"] for table in tables], 0), 2 * _SEQUENCES
    excess = float(np.mean([table["excess"] for table in tables]))
    has_discrepancy = any(table["has_discrepancy"] for table in tables)
    findings = _about_regressions(draws, group, regressions)
    if change > 2 * _SETTLED:
        template = "The simulations had not settled on the cohort after {rounds} rounds."
        findings.append(Finding("not_converged", CAUTION, template, numbers={"rounds": number}))
    if has_discrepancy:
        template = (
            "People's statistics differ from the model's by more than sampling error. The fit "
            "allows for that, which widens the intervals."
        )
        findings.append(Finding("discrepancy", GOOD, template, numbers={"excess": excess}))
    description = (
        f"The posterior was approximated by approximate Bayesian computation, from {total:,} "
        f"simulations in two independent sequences of {number + 1} rounds, which closed in on "
        "the cohort. Each simulation used one participant's design. Summaries were learned by "
        "ridge regression (Fearnhead & Prangle, 2012), and gave a normal approximation to each "
        "participant's likelihood, calibrated on simulations that the regression had not seen. The "
        f"population was sampled by Gibbs sampling, and the draws from {regressions} regressions "
        "were pooled, so that intervals include their error."
    )
    if has_discrepancy:
        description += " Noise was added to the simulations where the cohort showed misfit."
    set_aside = {hierarchy.participants[person]: how for person, how in aside.items()}
    record = {"n_simulations": total, "rounds": number + 1}
    return GroupPosterior(
        group, draws.thinned(regressions, 300), set_aside, description, findings, record
    )


def _counts(designs: np.ndarray, size: float, larger: float = 1) -> np.ndarray:
    """How many simulations each person's design gets."""
    alike = np.bincount(designs)[designs]
    return np.ceil(np.maximum(size / len(designs), larger * _FOR_A_DESIGN / alike)).astype(int)


def _round(
    hierarchy: Hierarchy,
    designs: np.ndarray,
    counts: np.ndarray,
    number: int,
    proposal: Proposal,
    context: Context,
) -> Record:
    rng, screening = context.streams.generator(), number > 1
    table = _table(hierarchy, counts, proposal, context, rng)
    discrepancy = Discrepancy.of(table, rng)
    both = _crossed(table, discrepancy, designs, proposal.cohort, rng)
    sites = Sites(both.precision.mean(axis=0), both.shift.mean(axis=0))
    unlike = np.flatnonzero(discrepancy.unlike).tolist() if screening else []
    if len(unlike) > max(MOST_SET_ASIDE * len(hierarchy), 1):
        unlike = []
    aside = dict.fromkeys(unlike, reason("Their data are unlike the model's and everyone else's"))
    if screening:
        aside, draws = find_outliers(hierarchy, sites, aside, rng)
    else:
        draws = GroupDraws.from_sweeps(settled(hierarchy, sites, 4, rng), 50)
    following = _following(proposal, draws, sites)
    if number > _FEWEST_ROUNDS:
        following = Proposal(
            *((new + old) / 2 for new, old in zip(following, proposal, strict=True))
        )
    return {"proposal": following, "aside": {str(person): how for person, how in aside.items()}}


def _following(proposal: Proposal, draws: GroupDraws, sites: Sites) -> Proposal:
    """Wide enough for everyone, and for what is uncertain of them, but not wider than the prior."""
    people = np.concatenate(draws.people)
    means, dimensions = people.mean(axis=0), people.shape[2]
    errors = (people - means).reshape(-1, dimensions)
    between = np.cov(means, rowvar=False).reshape(dimensions, -1)
    cohort = between + errors.T @ errors / len(errors)
    mean_precision = sites.precision.mean(axis=0) + np.linalg.inv(proposal.covariance)
    variances, axes = np.linalg.eigh(_WIDENING * cohort + np.linalg.inv(mean_precision) / 2)
    widest = np.maximum(1, _WIDENING * np.diag(axes.T @ between @ axes))
    return Proposal(means.mean(axis=0), axes * np.minimum(variances, widest) @ axes.T, cohort)


def _last(
    hierarchy: Hierarchy,
    designs: np.ndarray,
    counts: np.ndarray,
    proposal: Proposal,
    context: Context,
) -> Record:
    rng = context.streams.generator()
    table = _table(hierarchy, counts, proposal, context, rng)
    discrepancy = Discrepancy.of(table, rng)
    sites = _crossed(table, discrepancy, designs, proposal.cohort, rng)
    chains = np.repeat([0, 1], _CHAINS_FOR_A_REGRESSION)
    gibbs = settled(hierarchy, sites[chains], len(chains), rng)
    return {
        "draws": vars(GroupDraws.from_sweeps(gibbs, _DRAWS, _THINNING)),
        "excess": discrepancy.excess,
        "has_discrepancy": bool(discrepancy.noise.any()),
    }


def _table(
    hierarchy: Hierarchy,
    counts: np.ndarray,
    proposal: Proposal,
    context: Context,
    rng: np.random.Generator,
) -> Table:
    person = np.repeat(np.arange(len(counts)), counts)
    latent = rng.multivariate_normal(
        proposal.mean, proposal.covariance, len(person), method="cholesky"
    )
    return Table.of(hierarchy.problems, latent, person, context)


def _crossed(
    table: Table,
    discrepancy: Discrepancy,
    designs: np.ndarray,
    cohort: np.ndarray,
    rng: np.random.Generator,
) -> Sites:
    """Two sets of sites: each half of the table learns summaries, and the other calibrates them."""
    marks = np.eye(designs.max() + 1)[designs][:, 1:]
    inputs = np.hstack([discrepancy.added_to(table.simulated, rng), marks[table.person]])
    shape, first = (2, len(designs), table.latent.shape[1]), rng.random(len(inputs)) < 0.5
    sites = Sites(np.zeros((*shape, shape[-1])), np.zeros(shape))
    for turn, seen in enumerate([first, ~first]):
        regression = RidgeRegression(inputs[seen], table.latent[seen], np.ones(seen.sum()), 0)
        latent, person = table.latent[~seen], table.person[~seen]
        summaries = regression(inputs[~seen])
        observed = regression(np.hstack([table.observed, marks]))
        for design in range(designs.max() + 1):
            people, rows = np.flatnonzero(designs == design), designs[person] == design
            places = np.searchsorted(people, person[rows])
            own = calibrated(latent[rows], summaries[rows], places, observed[people], cohort)
            sites.precision[turn, people], sites.shift[turn, people] = own.precision, own.shift
    return sites


def _divergence(new: Proposal, old: Proposal) -> float:
    """Kullback and Leibler's."""
    ratios, gap = linalg.eigvalsh(new.covariance, old.covariance), new.mean - old.mean
    return (
        float(np.sum(ratios - 1 - np.log(ratios)) + gap @ np.linalg.solve(old.covariance, gap)) / 2
    )


def _about_regressions(draws: GroupDraws, hierarchy: Hierarchy, regressions: int) -> list[Finding]:
    series, names, _ = draws.thinned(regressions, 300).watched(hierarchy)
    ratios = series.var(axis=(0, 1)) / series.var(axis=1).mean(axis=0)
    if ratios.max() <= _NOTABLE_ERROR:
        template = "The {count} regressions that learned the summaries agree."
        return [Finding("regressions_agree", GOOD, template, numbers={"count": regressions})]
    template = (
        "The {count} regressions that learned the summaries disagree about {subject}. The "
        "intervals span them all, but another seed may give other values."
    )
    subject = ", ".join(dict.fromkeys(np.array(names)[ratios > _NOTABLE_ERROR].tolist()))
    numbers = {"count": regressions, "ratio": ratios.max()}
    return [Finding("regressions_disagree", CAUTION, template, subject, numbers)]
