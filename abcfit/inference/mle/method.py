"""The `MLE` method: maximum likelihood, with intervals from a bootstrap."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from abcfit.core.errors import FitError, UsageError
from abcfit.core.findings import GOOD, Finding
from abcfit.core.likelihood import NormalRegression
from abcfit.core.problem import Free, Problem
from abcfit.inference.diagnostics import verdict
from abcfit.inference.diagnostics.checks import no_checks, predictions, predictive_check
from abcfit.inference.diagnostics.estimates import (
    Caveat,
    at_possible_limit,
    at_prior_edge,
    estimate_table,
    uninformed,
)
from abcfit.inference.method import Context, Fitted
from abcfit.parameters import Range

from .face_value import about_face_value, best_if_censored
from .group import Group, information_criteria
from .resampling import Clusters, bootstrap_interval, varying_levels
from .surface import Member, has_closed_form

_FEWEST_REPLICATES, _MOST_ALTERNATING_REPLICATES = 100, 200
# As shares of the range searched.
_AT_EDGE, _UNINFORMED = 1e-3, 0.8


@dataclass(frozen=True)
class MLE:
    """Maximum likelihood. A prior only bounds the search; it never enters the likelihood.

    `resample` is "sessions" or "trials": what bootstraps and folds keep whole. `bootstrap=0` skips
    the intervals, and `check=False` the predictive check. `folds` and `random_folds` are for
    `compare`: sessions are dealt into folds in turn, or at random.
    """

    name: ClassVar[str] = "mle"
    progress_unit: ClassVar[str] = "resamples and simulations"

    bootstrap: int = 1000
    resample: str = "sessions"
    folds: int = 4
    random_folds: bool = False
    check: bool = True

    def __post_init__(self) -> None:
        if self.resample not in ("sessions", "trials"):
            raise UsageError(f"resample must be sessions or trials, not {self.resample!r}.")
        Range(2, 50, integer=True).check("folds", self.folds)
        if self.bootstrap != 0:
            Range(_FEWEST_REPLICATES, 20_000, True).check("bootstrap, unless 0,", self.bootstrap)

    def fit(self, problems: Sequence[Problem], context: Context) -> list[Fitted]:
        problems = [problem.for_likelihood() for problem in problems]
        group = Group(problems, [Clusters.for_bootstrap(one, self.resample) for one in problems])
        best = draws = if_censored = group.maximise()
        if self.bootstrap:
            size = int(self.bootstrap)
            size = min(size, _MOST_ALTERNATING_REPLICATES) if group.alternates else size
            weights = []
            for member in group.members:
                rng = context.streams.generator(member.problem.trials.participant)
                weights.append(member.clusters.bootstrap(size, varying_levels(member.problem), rng))
            draws = group.maximise(weights, best[0], context.on_progress)
            if_censored = best_if_censored(group, best)
        rows = np.vstack([best, if_censored, draws])
        return [self._describe(group, m, rows[:, m.quantities], context) for m in group.members]

    def _describe(self, group: Group, member: Member, rows: np.ndarray, context: Context) -> Fitted:
        problem, best, if_censored, draws = member.problem, rows[0], rows[1], rows[2:]
        log_likelihood = float(problem.log_likelihood(best[None]).sum())
        if not np.isfinite(log_likelihood):
            raise FitError("The data are impossible under every parameter value that was tried.")
        clusters = max(member.clusters.fewest_in(varying_levels(problem)), 2)
        lower, upper = bootstrap_interval(draws, clusters)
        limits = zip(problem.free, best, lower, upper, strict=True)
        caveats = [_caveat(problem, *row) for row in limits]
        estimates = estimate_table(problem.free, best, lower, upper, caveats)
        estimates.loc[[_is_unbounded(free, problem) for free in problem.free], "prior"] = ""

        weights, simulations = np.full(len(draws), 1 / len(draws)), context.simulations(problem)
        checks = no_checks()
        if self.check and context.check:
            checks = predictive_check(problem, predictions(simulations, draws, weights)[1])
        findings = verdict.about_checks(problem, checks)
        findings += [finding for caveat in caveats for finding in caveat.findings]
        findings += verdict.about_data(problem) + about_face_value(estimates, if_censored)
        if isinstance(form := problem.model.log_likelihood, NormalRegression):
            findings += form.findings(problem.trials)
        if self.bootstrap and member.clusters.kind == "contiguous blocks":
            template = (
                f"There are too few sessions{' of some condition' if problem.model.varied else ''} "
                "to resample, so {count} contiguous blocks of trials were resampled."
            )
            findings.append(
                Finding("blocks", GOOD, template, numbers={"count": len(member.clusters)})
            )
        scored = int(problem.trials.scored.sum())
        record = {
            "n_simulations": simulations.count,
            **information_criteria(log_likelihood, group.parameter_count(member), scored),
            "resampled": f"{len(member.clusters)} {member.clusters.kind}",
            **verdict.judge(findings),
        }
        return Fitted(problem, estimates, checks, draws, weights, record, clusters)


def _is_unbounded(free: Free, problem: Problem) -> bool:
    return has_closed_form(free, problem) and not free.chosen


def at_edge(problem: Problem, free: Free, value: float) -> bool:
    """Whether a maximum lies on an edge of the search, where the prior and not nature ends it."""
    return bool(_edge(problem, free, value).findings)


def _caveat(problem: Problem, free: Free, best: float, lower: float, upper: float) -> Caveat:
    edge = _edge(problem, free, best)
    spanned = free.prior.rank(np.array(upper)) - free.prior.rank(np.array(lower))
    if not edge.note and not _is_unbounded(free, problem) and spanned > _UNINFORMED:
        return uninformed(free, "the interval spans most of the range searched")
    return edge


def _edge(problem: Problem, free: Free, best: float) -> Caveat:
    if _is_unbounded(free, problem):
        return Caveat()
    prior, possible = free.prior, free.parameter.range
    margin = 0 if prior.scale == "integer" else _AT_EDGE
    low, high = prior.quantile(np.array([margin + 1e-9, 1 - margin - 1e-9]))
    # A search never nears a limit that the prior only approaches, as a lognormal does 0.
    reached = np.abs([low - possible.low, high - possible.high]) <= 2 * _AT_EDGE * (high - low)
    if has_closed_form(free, problem):  # it reaches any value that the prior allows
        low, high = prior.support
    for side, beyond, natural in [
        ("lower", best <= low, prior.support[0] == possible.low and reached[0]),
        ("upper", best >= high, prior.support[1] == possible.high and reached[1]),
    ]:
        if beyond:
            return at_possible_limit(side) if natural else at_prior_edge(free, side)
    return Caveat()
