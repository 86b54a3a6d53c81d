"""`abs-choice` by stock pyabc, with the scalar simulator and an adaptive distance."""

import logging
import sys
from datetime import timedelta
from pathlib import Path

import numpy as np
import pyabc

from abcfit.inference.abc.scaling import Scaling, typical

sys.path.append(str(Path(__file__).parents[1]))
from tests.support.reference.abs_choice import simulate_participant

logging.getLogger("ABC").setLevel(logging.ERROR)


def scalar(problem, values, rng):
    trials = problem.trials
    free = {one.name: float(value) for one, value in zip(problem.free, values, strict=True)}
    arguments = problem.fixed | free | trials.settings | {"deadline": np.inf}
    for unused in "boundary", "withheld", "exponent", "adaptation", "repetition", "slips":
        del arguments[unused]
    arguments["adaptive_prior"] &= bool(arguments.pop("had_feedback"))
    design = trials.design["stimulus"], trials.design["feedback"], trials.session_start
    return simulate_participant(rng, *design, n_samples=np.inf, direct=False, **arguments)


def scaling_for(problem):
    """pyabc hangs on an undefined statistic, so it gets ours with their gaps filled."""
    rng = np.random.default_rng(0)
    values = problem.from_latent(rng.standard_normal((1024, len(problem.free))))
    simulated = problem.statistics(values, rng)
    return Scaling(simulated, typical(simulated), problem.summary.statistics)


def fit(problem, scaling, sampler, particles, seconds):
    """Weighted posterior draws, and the simulations made. pyabc finishes its last generation."""
    names = [free.name for free in problem.free]
    integer = [free.prior.scale == "integer" for free in problem.free]

    def values_of(draws):
        return np.where(integer, np.round(draws), draws)

    def simulate(parameters):
        values = values_of([parameters[name] for name in names])
        # A generator made earlier would be copied into each of pyabc's processes.
        response, rt = scalar(problem, values, np.random.default_rng())[:2, None]
        return {"s": scaling(problem.summary({"response": response, "rt": rt}))[0]}

    prior = pyabc.Distribution({free.name: _continuous(free.prior) for free in problem.free})
    smc = pyabc.ABCSMC(simulate, prior, pyabc.AdaptivePNormDistance(), particles, sampler=sampler)
    smc.new("sqlite://", {"s": scaling(problem.observed[None])[0]})
    history = smc.run(max_walltime=timedelta(seconds=seconds))
    draws, weights = history.get_distribution()
    return (values_of(draws[names].to_numpy()), weights), history.total_nr_simulations


def _continuous(prior):
    """Its default kernel cannot move an integer, so the simulator rounds one instead."""
    low, high = prior.distribution.support()
    if prior.scale == "integer":
        return pyabc.RV("uniform", low - 0.5, high - low + 1)
    frozen = prior.distribution
    return pyabc.RV(frozen.dist.name, *frozen.args, **frozen.kwds)
