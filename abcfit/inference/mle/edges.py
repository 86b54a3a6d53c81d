"""Caveats of a maximum: it lies on an edge of the search, or the data hardly bound it."""

import numpy as np

from abcfit.core.findings import Finding
from abcfit.core.problem import Free, Problem
from abcfit.inference.diagnostics.estimates import (
    Caveat,
    at_possible_limit,
    at_prior_edge,
    uninformed,
)

from .surface import has_closed_form

# As shares of the range searched.
_AT_EDGE, _UNINFORMED = 1e-3, 0.8


def is_unbounded(free: Free, problem: Problem) -> bool:
    return has_closed_form(free, problem) and not free.chosen


def at_edges(problem: Problem, best: np.ndarray) -> list[Finding]:
    """Where a maximum lies on an edge of the search, and the prior and not nature ends it."""
    pairs = zip(problem.free, best, strict=True)
    return [finding for pair in pairs for finding in _edge(problem, *pair).findings]


def caveat(problem: Problem, free: Free, best: float, lower: float, upper: float) -> Caveat:
    edge = _edge(problem, free, best)
    spanned = free.prior.rank(np.array(upper)) - free.prior.rank(np.array(lower))
    if not edge.note and not is_unbounded(free, problem) and spanned > _UNINFORMED:
        return uninformed(free, "the interval spans most of the range searched")
    return edge


def _edge(problem: Problem, free: Free, best: float) -> Caveat:
    if is_unbounded(free, problem):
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
