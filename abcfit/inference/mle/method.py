"""The `MLE` method: maximum likelihood, with intervals from a bootstrap."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import chain
from typing import Any, ClassVar, Self

import numpy as np

from abcfit.core.errors import FitError, UsageError
from abcfit.core.findings import GOOD, Finding
from abcfit.core.problem import Problem
from abcfit.inference.diagnostics import verdict
from abcfit.inference.diagnostics.checks import no_checks, predictions, predictive_check
from abcfit.inference.diagnostics.estimates import estimate_table
from abcfit.inference.method import Context, CrossValidating, Fitted, Record
from abcfit.inference.resampling import Clusters, bootstrap_interval, varying_levels
from abcfit.inference.scores import Score, in_words, information_criteria, pooled_criteria
from abcfit.parameters import Range

from . import edges
from .completion import completed
from .cross_validation import cross_validate
from .group import Group
from .surface import Member

_FEWEST_REPLICATES, _MOST_ALTERNATING_REPLICATES = 100, 200


@dataclass(frozen=True)
class MLE(CrossValidating):
    """Maximum likelihood. A prior only bounds the search; it never enters the likelihood.

    Parameters
    ----------
    bootstrap : int, default 1000
        Resamples for the intervals. 0 skips them.
    resample : {"sessions", "trials"}
        What bootstraps and folds keep whole.
    folds : int, default 4
        Folds of the cross-validation in `compare`.
    random_folds : bool, default False
        Deal sessions into folds at random, and not in turn.
    check : bool, default True
        End each fit, also in `compare`, with the predictive check.
    """

    name = "mle"
    title = "maximum likelihood"
    progress_unit = "resamples and simulations"
    gives_posterior = False
    can_share = True
    only_in_python = ("check",)
    unused_by: ClassVar = {"fit": ("folds", "random_folds"), "compare": ("bootstrap",)}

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

    def prepare(self, problem: Problem) -> Problem:
        return super().prepare(problem if self.resample == "trials" else problem.without_serial())

    def for_predictions(self, problem: Problem, best: np.ndarray) -> Problem:
        return completed(problem, best)[0]

    @property
    def checks_predictions(self) -> bool:
        return self.check

    def cross_validate(self, problems: Sequence[Problem], context: Context) -> list[Score]:
        problems = self._prepared(problems)
        return cross_validate(
            problems, self.resample, self.folds, self.random_folds, context.streams
        )

    def for_point_estimates(self) -> Self:
        return replace(self, bootstrap=0, check=False)

    def pooled(self, fits: Sequence[Record]) -> dict[str, Any]:
        return {"pooled": pooled_criteria(fits)}

    def describe(self, fits: Sequence[Record]) -> str:
        if not self.bootstrap:
            return "Parameters were estimated by maximum likelihood."
        # A search that alternates makes fewer resamples than were asked for.
        count = min((fit.get("n_draws", self.bootstrap) for fit in fits), default=self.bootstrap)
        kinds = dict.fromkeys(fit["resampled"].partition(" ")[2] for fit in fits) or [self.resample]
        return (
            f"Parameters were estimated by maximum likelihood, with 95% intervals from {count:,} "
            f"bootstrap resamples of {' or '.join(kinds)} (expanded percentiles; Hesterberg, 2015)."
        )

    def describe_comparison(self) -> str:
        dealt = "single trials were dealt at random"
        if self.resample == "sessions":
            order = "at random" if self.random_folds else "in turn"
            dealt = f"sessions (contiguous blocks where there were too few) were dealt {order}"
        return (
            "Models were fitted by maximum likelihood and ranked by the composite cross-validated "
            f"Bayes factor K (Khaw et al., 2021), over {self.folds} folds to which {dealt}."
        )

    def describe_fit(self, fit: Record) -> str:
        return f"The {in_words(fit)}"

    def fit(self, problems: Sequence[Problem], context: Context) -> list[Fitted]:
        problems = self._prepared(problems)
        group = Group(problems, [Clusters.for_bootstrap(one, self.resample) for one in problems])
        best = draws = unbiased = group.maximise()
        at_edges = (edges.at_edges(one.problem, best[0, one.quantities]) for one in group.members)
        context.on_interim(chain.from_iterable(at_edges), 0)
        if self.bootstrap:
            size = int(self.bootstrap)
            size = min(size, _MOST_ALTERNATING_REPLICATES) if group.alternates else size
            weights = []
            for member in group.members:
                rng = context.streams.generator(member.problem.trials.participant)
                weights.append(member.clusters.bootstrap(size, varying_levels(member.problem), rng))
            draws = group.maximise(weights, best[0], context.on_progress)
            unbiased = _unbiased(group, best)
        rows = np.vstack([best, unbiased, draws])
        return [self._fitted(group, m, rows[:, m.quantities], context) for m in group.members]

    def _prepared(self, problems: Sequence[Problem]) -> list[Problem]:
        prepared = [self.prepare(problem) for problem in problems]
        for problem in prepared:
            if self.resample == "trials" and problem.is_serial:
                problem.likelihood.scale.require_new_responses(problem.trials)
        return prepared

    def _fitted(self, group: Group, member: Member, rows: np.ndarray, context: Context) -> Fitted:
        problem, best, unbiased, draws = member.problem, rows[0], rows[1], rows[2:]
        log_likelihood = float(problem.log_likelihood(best[None]).sum())
        if not np.isfinite(log_likelihood):
            raise FitError("The data are impossible under every parameter value that was tried.")
        clusters = max(member.clusters.fewest_in(varying_levels(problem)), 2)
        lower, upper = bootstrap_interval(draws, clusters)
        limits = zip(problem.free, best, lower, upper, strict=True)
        caveats = [edges.caveat(problem, *row) for row in limits]
        estimates = estimate_table(problem.free, best, lower, upper, caveats)
        estimates.loc[[edges.is_unbounded(free, problem) for free in problem.free], "prior"] = ""

        weights, simulations = np.full(len(draws), 1 / len(draws)), context.simulations(problem)
        checks, notes = no_checks(), list[Finding]()
        if self.check and context.check:
            whole, notes = completed(problem, best)
            simulations = context.simulations(whole)
            checks = predictive_check(problem, predictions(simulations, draws, weights)[1])
        findings = verdict.about_checks(problem, checks)
        findings += [finding for caveat in caveats for finding in caveat.findings]
        findings += verdict.about_data(problem) + notes
        if self.bootstrap and self.resample == "trials":
            findings += problem.model.task.about_dependence(checks)
        scale = problem.likelihood.scale
        findings += scale.about_bias(estimates, unbiased) + scale.findings(problem.trials)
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


def _unbiased(group: Group, best: np.ndarray) -> np.ndarray:
    """The best values without any setting that the scale knows to bias them; NaN if none."""
    given = [member.problem for member in group.members]
    problems = [one.with_trials(one.likelihood.scale.unbiased(one.trials)) for one in given]
    if all(one.trials is other.trials for one, other in zip(given, problems, strict=True)):
        return best
    try:
        return Group(problems, [one.clusters for one in group.members]).maximise(start=best[0])
    except FitError:
        return np.full_like(best, np.nan)
