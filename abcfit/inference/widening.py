"""Widening a default prior where an estimate presses on its limit, whatever the method.

A prior that a user chose, a natural limit and a parameter's `widest` are never passed.
"""

import time
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any

from abcfit.core.errors import FitError
from abcfit.core.findings import GOOD, Finding
from abcfit.core.problem import Free, Problem

from .method import Context, CrossValidating, Fitted, Method
from .scores import Score

# The second is for a parameter that trades off with the first. One that follows its limit even
# then is not bounded by the data, and no further round would help.
MOST_REFITS = 2

Presses = Iterable[tuple[str, float]]
"""Each free quantity that lies on an edge, and which: 1 for the upper, and -1 for the lower."""


class _Pressing(Exception):
    """Ends a fit that would only have to be made again."""

    def __init__(self, method: Method, wider: list[Problem], spent: int) -> None:
        self.method, self.wider, self.spent = method, wider, spent


class _Watch:
    """Over one fit, for a limit that holds it back while the budget allows another."""

    def __init__(self, method: Method, problems: list[Problem]) -> None:
        self._method, self._problems, self._start = method, problems, time.monotonic()

    def interim(self, findings: Iterable[Finding], spent: int) -> None:
        self.final([finding.plain() for finding in findings], spent)

    def final(self, findings: Iterable[Mapping[str, Any]], spent: int) -> None:
        edges = (found for found in findings if found["code"] == "prior_edge")
        wider = widened(self._problems, [(one["subject"], one["numbers"]["side"]) for one in edges])
        if wider and (rest := self._method.after(spent, time.monotonic() - self._start)):
            raise _Pressing(rest, wider, spent)


def fit_widening(method: Method, problems: Sequence[Problem], context: Context) -> list[Fitted]:
    """`method.fit`, made again with wider priors while that can free an estimate."""
    tried, spent = [list(problems)], 0
    may_widen = True
    while True:
        may_widen &= len(tried) <= MOST_REFITS
        watch = _Watch(method, tried[-1])
        watching = replace(context, on_interim=watch.interim)
        try:
            fits = method.fit(tried[-1], watching if may_widen else context)
            if may_widen:  # a method need not give interim findings
                findings = [found for fit in fits for found in fit.record.get("findings", ())]
                watch.final(findings, fits[0].record["n_simulations"])
        except _Pressing as pressing:
            tried.append(pressing.wider)
            method, spent = pressing.method, spent + pressing.spent
        except FitError:
            if len(tried) == 1:
                raise
            tried.pop()
            may_widen = False
        else:
            return [_saying_so(*pair, spent) for pair in zip(fits, problems, strict=True)]


def scores_widening(
    method: CrossValidating, problems: Sequence[Problem], context: Context
) -> tuple[list[Problem], list[Score]]:
    """`method.cross_validate` likewise, where a prior only bounds a search, and its problems."""
    problems, scores = list(problems), method.cross_validate(problems, context)
    for _ in range(MOST_REFITS):
        wider = widened(problems, [press for score in scores for press in score.sides.items()])
        if wider is None:
            break
        try:
            problems, scores = wider, method.cross_validate(wider, context)
        except FitError:
            break
    return problems, scores


def widened(problems: Sequence[Problem], presses: Presses) -> list[Problem] | None:
    """The problems with those limits moved out; None if none can be.

    A parameter's levels move together, so that no contrast comes from their priors.
    """
    parameters = {free.name: free.parameter.name for one in problems for free in one.free}
    moves = sorted({(parameters[name], side) for name, side in presses})

    def wider(problem: Problem, free: Free) -> Free:
        prior = free.prior
        for side in (side for name, side in moves if name == free.parameter.name):
            prior = prior.widened(side, *problem.room(free))
        return replace(free, prior=prior)

    free = [[wider(problem, one) for one in problem.free] for problem in problems]
    if free == [problem.free for problem in problems]:
        return None
    return [problem.with_free(own) for problem, own in zip(problems, free, strict=True)]


def wider_priors(stated: Problem, final: Problem) -> dict[str, str]:
    """The priors that were widened, by name, as they ended."""
    before = {free.name: free.prior for free in stated.free}
    return {f.name: f.prior.text for f in final.free if f.prior != before.get(f.name, f.prior)}


def _saying_so(fit: Fitted, stated: Problem, spent: int) -> Fitted:
    record = fit.record | {"n_simulations": fit.record["n_simulations"] + spent}
    if priors := wider_priors(stated, fit.problem):
        before = {free.name: free.prior.text for free in stated.free}
        findings = [
            Finding(
                "widened",
                GOOD,
                f"The default prior of {{subject}}, {before[name]}, held the estimate back, so it "
                f"was widened to {text}.",
                name,
            )
            for name, text in priors.items()
        ]
        record["reasons"] = [*record["reasons"], *(one.sentence for one in findings)]
        record["findings"] = [*record["findings"], *(one.plain() for one in findings)]
        record["widened"] = priors
    return replace(fit, record=record)
