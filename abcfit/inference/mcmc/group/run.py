"""The jobs of a whole study: a first look at each person, a warm-up, and segments of the chains."""

from dataclasses import replace
from functools import partial

import numpy as np

from abcfit.core.errors import FitError
from abcfit.core.findings import CAUTION, Finding
from abcfit.core.problem import Problem
from abcfit.inference.diagnostics.convergence import Convergence, r_hat
from abcfit.inference.group.hierarchy import Hierarchy, Record, Run
from abcfit.inference.group.outliers import find_outliers
from abcfit.inference.group.population import GroupDraws, GroupPosterior, settled
from abcfit.inference.group.sites import Sites
from abcfit.inference.group.state import State
from abcfit.inference.method import Context
from abcfit.messages import listed

from ..target import log_likelihoods, total_log_likelihood
from ..warm_up import warm_up
from .sampler import Sampler, Tuning
from .surrogate import Surrogate

# A likelihood costs least in batches, so each chain that is reported is this many, end to end.
_WALKERS = 4
_SEGMENT, _THINNING = 15, 2
# The longer windows of a warm-up run only while the population's steps must be kept short.
_WINDOWS, _LONGER_WINDOWS, _LONG_ENOUGH = (6, 8, 10, 12), (24, 48, 96), 0.8
# A run gives up once it has made this many sweeps of one walker for each effective draw.
_PATIENCE = 60
# One segment would give each person too few draws.
_KEPT, _FEWEST_SEGMENTS = 5, 2
# The SD of a parameter that is hardly known in any one person is by far the slowest to mix.
_SHARE_FOR_SDS = 0.25
# Among hundreds of people, chance alone passes the usual limits.
_STUCK_R_HAT = 1.15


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
    group, tuning, segments = hierarchy.without(aside), Tuning.of(last["tuning"]), list[Record]()
    most = max(
        _FEWEST_SEGMENTS, _PATIENCE * effective_draws // (chains * _WALKERS * _SEGMENT * _THINNING)
    )

    def joined(people: slice) -> GroupDraws:
        later = [
            one | {"people": one["people"][:, :, people]} for one in segments[len(segments) // 5 :]
        ]
        return GroupDraws.of(later, 1).thinned(chains, max(_KEPT * effective_draws // chains, 300))

    while len(segments) < most:
        job = partial(_segment, group, tuning, last["state"])
        [last] = run(f"segment {len(segments) + 1}", [job])
        segments.append({name: np.array(values) for name, values in last["draws"].items()})
        series, names, is_sd = joined(people=slice(0)).watched(group)
        state = replace(Convergence.of(series), shares=np.where(is_sd, _SHARE_FOR_SDS, 1))
        if len(segments) >= _FEWEST_SEGMENTS and state.is_reached(effective_draws):
            break
    record = {
        "n_simulations": 0,
        "r_hat": float(state.r_hat.max()),
        "effective_sample_size": float(state.bulk.min()),
    }
    description = (
        "The posterior was sampled from the participants' likelihoods by Metropolis within Gibbs, "
        f"with {chains * _WALKERS} chains in {chains} sets. An approximation of each likelihood "
        "made the proposals, and the likelihood itself accepted or refused them (delayed "
        "acceptance; Christen & Fox, 2005). For the main parameters' group effects "
        f"and SDs, the largest R-hat was {record['r_hat']:.3f}, and the smallest bulk effective "
        f"sample size {record['effective_sample_size']:.0f} (Vehtari et al., 2021)."
    )
    set_aside = {hierarchy.participants[person]: how for person, how in aside.items()}
    draws = joined(people=slice(None))
    findings = state.findings(names, effective_draws) + _about_people(group, draws)
    return GroupPosterior(group, draws, set_aside, description, findings, record)


def _about_people(hierarchy: Hierarchy, draws: GroupDraws) -> list[Finding]:
    """One person's chains can be stuck, and hardly show in the population's."""
    people = draws.thinned(len(draws.people), 100).people[
        ..., hierarchy.is_main & hierarchy.personal
    ]
    stuck = [
        participant
        for person, participant in enumerate(hierarchy.participants)
        if people.size and r_hat(people[:, :, person]).max() > _STUCK_R_HAT
    ]
    template = (
        "The chains disagree about these participants' own parameters, which may have several "
        "peaks: {subject}."
    )
    return [Finding("people_not_converged", CAUTION, template, listed(stuck))] if stuck else []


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
    group, kept = hierarchy.without(aside), np.delete(np.arange(len(hierarchy)), list(aside))
    state = settled(group, sites[kept], walkers, rng).state
    surrogate = Surrogate.from_sites(sites[kept], state.people.mean(axis=0))
    steps, tried = np.ones(len(group) + 1), []

    def exact(people: np.ndarray) -> np.ndarray:
        tried.append((people, log_likelihoods(group.problems, context, people)))
        return tried[-1][1]

    for length in _WINDOWS + _LONGER_WINDOWS:
        if length in _LONGER_WINDOWS and steps[-1] > _LONG_ENOUGH:
            break
        tuning = Tuning(surrogate, state.covariance.mean(axis=0), steps)
        sampler = Sampler(group, exact, tuning, state, rng)
        for sweep in range(length):
            sampler.sweep()
            sampler.adapt()
            if sweep % 2:  # a chain would stick in a tail that the surrogate has never seen
                exact(sampler.scouted())
        points, heights = map(np.vstack, zip(*tried[len(tried) // 4 :], strict=True))
        state, surrogate = sampler.state, surrogate.refitted(points, heights)
    tuning = Tuning(surrogate, state.covariance.mean(axis=0), steps)
    return {"tuning": tuning.plain(), "state": vars(state), "aside": aside}


def _segment(hierarchy: Hierarchy, tuning: Tuning, state: Record, context: Context) -> Record:
    exact, rng = partial(log_likelihoods, hierarchy.problems, context), context.streams.generator()
    sampler = Sampler(hierarchy, exact, tuning, State.of(state), rng)
    draws = GroupDraws.from_sweeps(sampler, _SEGMENT, _THINNING)
    return {"draws": vars(draws), "state": vars(sampler.state)}
