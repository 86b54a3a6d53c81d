"""MCMC for a whole study. Sites only shape the proposals; the true likelihoods judge them."""

from dataclasses import replace
from functools import partial

import numpy as np
from sklearn.preprocessing import PolynomialFeatures

from abcfit.core.errors import FitError
from abcfit.core.problem import Problem
from abcfit.inference.diagnostics.convergence import Convergence
from abcfit.inference.group.gibbs import Gibbs, LogLikelihoods
from abcfit.inference.group.hierarchy import Hierarchy, Record, Run
from abcfit.inference.group.outliers import find_outliers
from abcfit.inference.group.population import GroupDraws, GroupPosterior, settled
from abcfit.inference.group.sites import Sites
from abcfit.inference.group.state import State
from abcfit.inference.method import Context

from .target import total_log_likelihood
from .warm_up import warm_up

# A likelihood costs least in batches, so each chain that is reported is this many, end to end.
_WALKERS = 4
_WINDOWS, _SEGMENT, _THINNING = (12, 16, 24), 30, 2
# A run gives up once it has made this many sweeps of one walker for each effective draw.
_PATIENCE = 60
_KEPT = 5
# The SD of a parameter that is hardly known in any one person is by far the slowest to mix.
_SHARE_FOR_SDS = 0.25
# A site that is too flat costs a little; one that is too steep traps chains in the tails.
_FLATTENING = 0.9


def by_likelihoods(
    hierarchy: Hierarchy, run: Run, effective_draws: int, chains: int
) -> GroupPosterior:
    first = run("people", [partial(_first_site, problem) for problem in hierarchy.problems])
    for participant, found in zip(hierarchy.participants, first, strict=True):
        if "failure" in found:
            raise FitError(f"Participant {participant}: {found['failure']}")
    sites = Sites.of({name: [one[name] for one in first] for name in first[0]})
    [last] = run("warm-up", [partial(_warm_up, hierarchy, sites, chains * _WALKERS)])
    aside = {int(person): how for person, how in last["aside"].items()}
    group, sites, segments = hierarchy.without(aside), Sites.of(last), list[Record]()
    most = max(2, _PATIENCE * effective_draws // (chains * _WALKERS * _SEGMENT * _THINNING))
    while len(segments) < most:
        job = partial(_segment, group, sites, last["state"])
        [last] = run(f"segment {len(segments) + 1}", [job])
        segments.append({name: np.array(values) for name, values in last["draws"].items()})
        draws = GroupDraws.of(segments[len(segments) // 5 :], 1)
        draws = draws.thinned(chains, max(_KEPT * effective_draws // chains, 300))
        series, names, is_sd = draws.watched(group)
        state = replace(Convergence.of(series), shares=np.where(is_sd, _SHARE_FOR_SDS, 1))
        if state.is_reached(effective_draws):
            break
    record = {
        "n_simulations": 0,
        "r_hat": float(state.r_hat.max()),
        "effective_sample_size": float(state.bulk.min()),
    }
    description = (
        "The posterior was sampled from the participants' likelihoods by Metropolis within Gibbs, "
        f"with {chains * _WALKERS} chains in {chains} sets. For the main parameters' group effects "
        f"and SDs, the largest R-hat was {record['r_hat']:.3f}, and the smallest bulk effective "
        f"sample size {record['effective_sample_size']:.0f} (Vehtari et al., 2021)."
    )
    set_aside = {hierarchy.participants[person]: how for person, how in aside.items()}
    findings = state.findings(names, effective_draws)
    return GroupPosterior(group, draws, set_aside, description, findings, record)


def _first_site(problem: Problem, context: Context) -> Record:
    """From a rough posterior under the prior, which is then divided out."""
    target = partial(total_log_likelihood, problem, context)
    try:
        problem.likelihood.scale.require_new_responses(problem.trials)
        points = warm_up(target, len(problem.free), context.streams.generator()).visited
    except FitError as error:
        return {"failure": str(error)}
    mean = points.mean(axis=0)
    variances, axes = np.linalg.eigh(np.atleast_2d(np.cov(points, rowvar=False)))
    information = 1 / variances.clip(1e-12, 0.9) - 1
    precision = axes * information @ axes.T
    return {
        "precision": precision,
        "shift": precision @ mean + axes * (variances < 0.9) @ axes.T @ mean,
    }


def _warm_up(hierarchy: Hierarchy, sites: Sites, walkers: int, context: Context) -> Record:
    rng = context.streams.generator()
    aside = find_outliers(hierarchy, sites, {}, rng)[0]
    group, sites = (
        hierarchy.without(aside),
        sites[np.delete(np.arange(len(hierarchy)), list(aside))],
    )
    gibbs = Gibbs(
        group, sites, settled(group, sites, walkers, rng).state, rng, _exact(group, context)
    )
    gibbs.adapting = True
    for length in _WINDOWS:
        points, heights = [], []
        for _ in range(length):
            gibbs.sweep()
            points.append(gibbs.state.people)
            heights.append(gibbs.log_likelihood)
        gibbs.steer(_refitted(gibbs.sites, np.vstack(points[3:]), np.vstack(heights[3:])))
    return vars(gibbs.sites) | {"state": vars(gibbs.state), "aside": aside}


def _segment(hierarchy: Hierarchy, sites: Sites, state: Record, context: Context) -> Record:
    rng = context.streams.generator()
    gibbs = Gibbs(hierarchy, sites, State.of(state), rng, _exact(hierarchy, context))
    draws = GroupDraws.from_sweeps(gibbs, _SEGMENT, _THINNING)
    return {"draws": vars(draws), "state": vars(gibbs.state)}


def _exact(hierarchy: Hierarchy, context: Context) -> LogLikelihoods:
    def of_everyone(latent: np.ndarray) -> np.ndarray:
        def of_one(index: int) -> np.ndarray:
            return total_log_likelihood(hierarchy.problems[index], context, latent[:, index])

        return np.column_stack(list(map(of_one, range(len(hierarchy)))))

    return of_everyone


def _refitted(sites: Sites, points: np.ndarray, heights: np.ndarray) -> Sites:
    """Correct each site by a quadratic regression of what it misses, where the chains have been."""
    misses, size = heights - sites(points), points.shape[2]
    precisions, shifts = sites.precision.copy(), sites.shift.copy()
    for person in range(points.shape[1]):
        possible = np.isfinite(misses[:, person])
        if len(np.unique(misses[possible, person])) < 4 * size:
            continue
        own, missed = points[possible, person], misses[possible, person]
        centre = own.mean(axis=0)
        root = np.linalg.cholesky(np.atleast_2d(np.cov(own, rowvar=False)) + 1e-12 * np.eye(size))
        to_white = np.linalg.inv(root)
        basis = PolynomialFeatures(2, include_bias=False).fit_transform((own - centre) @ to_white.T)
        basis -= basis.mean(axis=0)
        gram = basis.T @ basis + 0.1 * len(basis) * np.eye(basis.shape[1])
        fitted = np.linalg.solve(gram, basis.T @ (missed - missed.mean()).clip(-6, 6))
        bend = np.zeros((size, size))
        bend[np.triu_indices(size)] = fitted[size:]
        slope = root.T @ (shifts[person] - precisions[person] @ centre) + fitted[:size]
        curvatures, axes = np.linalg.eigh(root.T @ precisions[person] @ root - bend - bend.T)
        # A site that rises for ever would send the population after it.
        curvatures = np.maximum(_FLATTENING * curvatures, np.minimum((slope @ axes) ** 2 / 10, 0.5))
        precisions[person] = to_white.T @ (axes * curvatures @ axes.T) @ to_white
        shifts[person] = to_white.T @ slope + precisions[person] @ centre
    return Sites(precisions, shifts)
