"""Each person's pooled estimates, and the check of their predictions."""

import copy
from dataclasses import replace

import numpy as np

from abcfit.core.model import slope
from abcfit.core.priors import as_prior
from abcfit.core.problem import Free, Problem
from abcfit.inference.diagnostics import verdict
from abcfit.inference.diagnostics.checks import no_checks, predictions, predictive_check
from abcfit.inference.diagnostics.estimates import Caveat, at_prior_edge, estimate_table
from abcfit.inference.group.hierarchy import Block
from abcfit.inference.method import Context, Fitted

from .quantities import on_the_link

_PREDICTIONS, _PILE = 400, 0.5

Weights = list[tuple[Block, dict[str, np.ndarray], dict[str, np.ndarray]]]


def pooled_fit(
    weights: Weights, problem: Problem, latent: np.ndarray, context: Context
) -> list[Fitted]:
    """`weights` has each block with its `personal_weights`."""
    free, columns, caveats = [], [], []
    for block, cells, slopes in weights:
        if block.free.name not in problem.columns:  # of a task that this person did not do
            continue
        linear = on_the_link(block, block.coefficients, latent[:, block.coefficients])
        for name, row in cells.items():
            free.append(replace(block.free, name=name))
            columns.append(block.link.value(linear @ row))
            caveats.append(at_a_limit(block, free[-1], linear @ row))
        for name, row in slopes.items():
            prior = as_prior(
                f"normal(0, {np.linalg.norm(row * block.units(block.coefficients)):.3g})"
            )
            free.append(Free(name, slope(name), prior, False))
            columns.append(linear @ row)
            caveats.append(Caveat())
    values, equal = np.column_stack(columns), np.full(len(latent), 1 / len(latent))
    simulations, checks = context.simulations(problem), no_checks()
    if context.check:
        drawn = predictions(simulations, problem.from_latent(latent), equal, size=_PREDICTIONS)
        checks = predictive_check(problem, drawn[1])
    findings = verdict.about_checks(problem, checks) + verdict.about_data(problem)
    findings += [finding for caveat in caveats for finding in caveat.findings]
    record = {"n_simulations": simulations.count, **verdict.judge(findings)}
    median, lower, upper = np.quantile(values, [0.5, 0.025, 0.975], axis=0, method="inverted_cdf")
    shown = copy.copy(problem)
    shown.free = free
    estimates = estimate_table(free, median, lower, upper, caveats)
    return [Fitted(shown, estimates, checks, values, equal, record)]


def at_a_limit(block: Block, free: Free, linear: np.ndarray) -> Caveat:
    """Whether draws on the link scale pile up at a limit that a prior set."""
    link, possible = block.link, free.parameter.range
    if link.high < possible.high and np.mean(linear >= link(link.high)) > _PILE:
        return at_prior_edge(free, "upper")
    if link.low > possible.low and np.mean(linear <= link(link.low)) > _PILE:
        return at_prior_edge(free, "lower")
    return Caveat()
