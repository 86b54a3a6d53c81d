"""A fit of all participants at once: from a population, or sharing some parameters."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from abcfit.core.errors import FitError
from abcfit.core.findings import Finding
from abcfit.core.problem import Problem
from abcfit.execution import Job, Part
from abcfit.inference.diagnostics.assessment import assess_posterior
from abcfit.inference.group.hierarchy import Hierarchy, Record
from abcfit.inference.group.population import GroupPosterior
from abcfit.inference.method import Context, Fitted
from abcfit.inference.registry import with_method

from ..gathering import Fits, Work
from ..result import FitResult
from .curves import drawn_tables
from .people import pooled_fit
from .population import group_quantities, group_record, group_tables
from .quantities import personal_weights
from .result import HierarchicalResult

_DRAWS_FOR_A_PERSON = 400


def fit_together(fits: Fits, problems: Mapping[str, Problem]) -> FitResult:
    everyone = [problems[name] for name in sorted(problems)]  # so the file's order cannot matter
    pools = fits.study.hierarchical
    hierarchy = Hierarchy.pooling(fits.study, everyone) if pools else Hierarchy.sharing(everyone)
    posterior = fits.method.fit_group(hierarchy, partial(_run, fits))
    fits = replace(fits, failures=fits.failures | posterior.set_aside)
    chains = len(posterior.draws.people)
    latent = posterior.draws.thinned(chains, _DRAWS_FOR_A_PERSON // chains).people
    run, tables = fits.gather(_people(posterior, latent))
    run["n_simulations"] += posterior.record["n_simulations"]
    run = with_method(run, fits.method, "fit", posterior.description)
    if not pools:
        return FitResult(run, **tables)
    found = group_quantities(posterior)
    run["group"] = group_record(posterior, found, run["cohort"], run["fits"])
    tables["estimates"]["prior"] = "the population"
    tables |= group_tables(posterior, found) | drawn_tables(fits.study, posterior)
    scored = posterior.hierarchy.problems if fits.method.uses_likelihood else []
    return HierarchicalResult(run, **tables).remembering_people(scored, latent)


def _run(fits: Fits, step: str, works: Sequence[Callable[[Context], Record]]) -> list[Record]:
    jobs = [Job(step, partial(_step, work, step, n)) for n, work in enumerate(works)]
    records = []
    for outcome in fits.execution.run(jobs, fits.seed, fits.method.progress_unit, step):
        if isinstance(outcome, FitError):
            raise outcome
        records.append(outcome.record)
    return records


def _step(work: Callable[[Context], Record], step: str, number: int, context: Context) -> Part:
    return Part(work(replace(context, streams=context.streams.branch(step, number))), {})


def _people(posterior: GroupPosterior, draws: np.ndarray) -> list[tuple[list[Problem], Work]]:
    hierarchy = posterior.hierarchy
    # Without the regressors, a person's job needs no data but their own.
    weights = [(replace(b, regressors=None), *personal_weights(b)) for b in hierarchy.blocks]
    work = partial(pooled_fit, weights) if weights else partial(_sharing, posterior.findings)
    return [
        ([problem], partial(work, problem, np.concatenate(draws[:, :, person])))
        for person, problem in enumerate(hierarchy.problems)
    ]


def _sharing(
    findings: list[Finding], problem: Problem, latent: np.ndarray, context: Context
) -> list[Fitted]:
    equal, simulations = np.full(len(latent), 1 / len(latent)), context.simulations(problem)
    return [assess_posterior(simulations, latent, equal, context.check, findings=findings)]
