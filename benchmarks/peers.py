"""Error and coverage at equal wall time: a default fit, stock pyabc, and sbi's NPE.

Needs the `benchmark` extra. Each simulated participant gives a clean data set, and one with lapses
and drift. abcfit fits each from scratch, and each peer then gets as long, on every core. Lastly
abcfit fits each kind as one hierarchical study. sbi trains one network for ten times as long, or
for as long as all the separate fits of one kind took if that is longer.
Usage: peers.py [PARTICIPANTS]
"""

import gc
import os
import sys

import npe
import numpy as np
import pandas as pd
import pyabc
import stock_pyabc
from participants import MATCHED, NUISANCES, TRUTHS, rmse, rmse_ratio, scored, simulated
from scipy import stats
from threadpoolctl import threadpool_limits
from timing import timed

import abcfit
from abcfit.inference import weighted
from abcfit.tasks.study import Study

CORES = os.cpu_count()
# pyabc manages a few thousand simulations, so more particles would leave it too few generations.
PARTICLES = 100
PATIENT_LEARNING_RATE = 2e-3
POOLED, ONE_NETWORK = "abcfit, hierarchical", "sbi, whole study"


def problem_of(table):
    return Study.of(table, MATCHED).problem(table.participants[0])


def estimates_from(problem, draws, weights):
    limits = weighted.quantiles(draws, weights, [0.5, 0.025, 0.975])
    table = pd.DataFrame(limits.T, columns=["estimate", "lower", "upper"])
    return table.assign(parameter=[free.name for free in problem.free])


def one_participant(tables, scaling, seed):
    """Rows of the method, the data, seconds, simulations and estimates."""
    times = []
    for data, table in tables.items():
        # A seed of its own, or it would be handed an earlier fit's first generation.
        options = {"rng": 2 * seed + len(times), "progress": False}
        seconds, fit = timed(abcfit.fit, table, MATCHED, **options)
        times.append(seconds)
        yield "abcfit", data, seconds, fit.run["n_simulations"], fit.estimates
        problem, sampler = problem_of(table), pyabc.sampler.MulticoreEvalParallelSampler(CORES)
        seconds, (draws, count) = timed(
            stock_pyabc.fit, problem, scaling, sampler, PARTICLES, seconds
        )
        gc.collect()  # its database must be closed by the thread that opened it
        yield "pyabc", data, seconds, count, estimates_from(problem, *draws)
    yield from by_network("sbi", [tables], np.mean(times), seed)


def by_network(name, participants, seconds, seed, **options):
    """A network knows nothing of the data, so one serves every data set."""
    design = problem_of(participants[0]["clean"])
    seconds, (posterior, count) = timed(npe.trained, design, seconds, CORES, seed, **options)
    for tables in participants:
        for data, table in tables.items():
            problem = problem_of(table)
            estimates = estimates_from(problem, *posterior(problem.observed))
            yield name, data, seconds, count, estimates.assign(participant=table.participants[0])


def measure(size):
    cohorts = {data: simulated(size, data) for data in NUISANCES}
    participants = [
        {
            data: abcfit.read(trials[trials["participant"] == id])
            for data, (trials, _) in cohorts.items()
        }
        for id in map(str, range(size))
    ]
    scaling = stock_pyabc.scaling_for(problem_of(participants[0]["clean"]))
    list(one_participant(participants[0], scaling, size))  # imports and compilation
    rows = []
    for number, tables in enumerate(participants):
        for *row, estimates in one_participant(tables, scaling, number):
            rows.append((*row, estimates.assign(participant=str(number))))
        print(f"{number + 1} of {size}", file=sys.stderr)
    study = sum(row[2] for row in rows if row[:2] == ("abcfit", "clean"))
    for seed, (data, (trials, _)) in enumerate(cohorts.items()):
        options = {"hierarchical": True, "rng": seed, "progress": False}
        seconds, fit = timed(abcfit.fit, abcfit.read(trials), MATCHED, **options)
        rows.append((POOLED, data, seconds, fit.run["n_simulations"], fit.estimates))
        study = max(study, 10 * seconds)
    rows += by_network(ONE_NETWORK, participants, study, 0, learning_rate=PATIENT_LEARNING_RATE)
    return pd.concat(
        scored(estimates, cohorts[data][1]).assign(
            method=method, data=data, seconds=seconds, simulations=count
        )
        for method, data, seconds, count, estimates in rows
    )


def report(fits):
    print(fits.groupby("method")[["seconds", "simulations"]].mean().round(1), end="\n\n")
    for (data, method), own in fits.groupby(["data", "method"]):
        table = own.groupby("parameter").agg(
            rmse=("error", rmse), width=("width", "mean"), coverage=("covered", "mean")
        )
        rival = POOLED if method == ONE_NETWORK else "abcfit"
        ours = fits[(fits["data"] == data) & (fits["method"] == rival)]
        for name in TRUTHS:
            # A hierarchical fit can set a person aside.
            pairs = ours[ours["parameter"] == name].merge(own, on=["participant", "parameter"])
            errors = pairs["error_x"], pairs["error_y"]
            table.loc[name, ["abcfit's RMSE over it", "from", "to"]] = rmse_ratio(*errors)
        table = table.loc[list(TRUTHS)]
        mean = stats.gmean(table["abcfit's RMSE over it"])
        print(f"{method}, {data} data, against {rival}", table.round(3).to_string(), sep="\n")
        print(f"geometric mean of the ratios: {mean:.2f}\n")


if __name__ == "__main__":
    # Their matrices are too small to gain from threads of their own.
    with threadpool_limits(1, "blas"):
        report(measure(int(sys.argv[1]) if sys.argv[1:] else 30))
