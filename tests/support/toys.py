"""Small models whose posteriors are known exactly."""

import functools
from contextlib import nullcontext
from types import SimpleNamespace

import numpy as np
from scipy import stats

from abcfit.core.model import Model
from abcfit.core.problem import Problem
from abcfit.core.rng import Streams
from abcfit.core.task import Task
from abcfit.core.trials import Trials
from abcfit.inference.abc.smc.method import ABC
from abcfit.inference.method import Context
from abcfit.inference.simulations import Simulations
from abcfit.parameters import Parameter, Range
from abcfit.summaries.summary import Statistic, Summary

SERIAL = SimpleNamespace(map=map, idle=nullcontext)


class Numbers(Task):
    """Every trial's number is a statistic of its own."""

    name, reads, writes = "numbers", (), ("y",)

    def statistics(self, trials):
        statistics = tuple(Statistic(f"y{i}", negligible=np.nan) for i in range(len(trials)))
        return Summary(statistics, lambda responses: responses["y"])

    def gaps(self, checks):
        return []


@functools.cache
def as_simulator(function):
    return lambda trials, values, rng: {"y": function(values, rng)}


def problem_of(simulator, observed, *parameters, name="toy"):
    size, model = len(observed), Model(name, "", Numbers(), parameters, as_simulator(simulator))
    zeros = np.zeros(size, int)
    trials = Trials("1", {}, {"y": np.array(observed)}, zeros > 0, zeros == 0, zeros, zeros)
    return Problem(model, trials, {})


def context_of(seed, check=False):
    return Context(Streams(seed), SERIAL, lambda count: None, check)


def found(record):
    """The subject of each of a verdict's findings, by its code."""
    return {finding["code"]: finding["subject"] for finding in record["findings"]}


def posterior_of(problem, seed=0, **options):
    simulations = Simulations(problem, Streams(seed), SERIAL)
    return ABC(**options).posterior(simulations), simulations


MEAN = Parameter("mean", "", 0, "normal(0, 1)")
OBSERVED = [2.1, 0.9, 1.7, 2.6, 1.2, 1.9]


def noisy_mean(values, rng):
    return values["mean"] + rng.standard_normal((len(values["mean"]), len(OBSERVED)))


def gaussian():
    """The problem, then the exact posterior means and SDs."""
    precision = 1 + len(OBSERVED)
    return problem_of(noisy_mean, OBSERVED, MEAN), [sum(OBSERVED) / precision], [precision**-0.5]


def with_integer():
    """A count and an offset that trade off, as a threshold and a rate do."""
    observed, noise = [4.3, 0.9], np.array([0.3, 0.8])

    def simulate(values, rng):
        means = np.hstack([values["count"] + values["mean"], values["mean"]])
        return means + noise * rng.standard_normal(means.shape)

    count = Parameter("count", "", 1, "integers(1, 8)", Range(1, integer=True))
    k, offset = np.meshgrid(np.arange(1, 9), np.linspace(-6, 6, 4001))
    density = stats.norm.pdf(offset) * stats.norm.pdf(observed[0], k + offset, noise[0])
    density *= stats.norm.pdf(observed[1], offset, noise[1])
    means = [np.average(grid, weights=density) for grid in (k, offset)]
    sds = [np.sqrt(np.cov(grid.ravel(), aweights=density.ravel(), ddof=0)) for grid in (k, offset)]
    return problem_of(simulate, observed, count, MEAN), means, sds
