"""Time and memory for ten times the trials, and ten times the participants, on simulated data.

Each size gets a fresh process, which reads a CSV file and fits it on one core. Imports and
compilation are not timed, since they would hide the growth. The exit status is 1 above a limit.
"""

import multiprocessing
import resource
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import numpy as np
import pandas as pd
from timing import peak_bytes, timed

import abcfit

MOST_GROWTH, MOST_BYTES, ROUNDS = 12, 2e9, 3
# A fixed budget, so that both sizes run about as many simulations.
METHODS = {"abs-choice": abcfit.ABC(particles=200, max_simulations=6000), "log-odds": abcfit.MLE()}
SETTINGS = {"abs-choice": {}, "log-odds": {"timing": "before"}}
CASES = [  # a model, then two sizes as (participants, trials)
    ("abs-choice", (1, 1000), (1, 10_000)),
    ("abs-choice", (1, 10_000), (1, 100_000)),
    ("abs-choice", (1, 300), (10, 300)),
    ("log-odds", (1, 10_000), (1, 100_000)),
    ("log-odds", (5, 300), (50, 300)),
]


def model_of(name):
    return abcfit.model(name).set(**SETTINGS[name])


def write(path, name, participants, trials):
    tables = [
        abcfit.simulate(model_of(name), trials=trials, rng=number).assign(participant=f"p{number}")
        for number in range(participants)
    ]
    pd.concat(tables).to_csv(path, index=False)
    return path


def fit(path, name):
    options = {"rng": 1, "workers": 1, "progress": False}
    return abcfit.fit(abcfit.read(path), model_of(name), METHODS[name], **options)


def measure(path, warm_up, name):
    fit(warm_up, name)
    seconds, result = timed(fit, path, name, clock=time.process_time)
    assert not result.run["failures"], result.run["failures"]
    return seconds, peak_bytes(resource.getrusage(resource.RUSAGE_SELF))


def measure_afresh(*arguments):
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        return pool.submit(measure, *arguments).result()


def main(folder):
    within = True
    for name, *sizes in CASES:
        warm_up = write(folder / "warm-up.csv", name, 1, 150)
        paths = [write(folder / f"{n}.csv", name, *size) for n, size in enumerate(sizes)]
        # Rounds alternate, so that a noisy machine slows both sizes alike.
        rounds = np.array(
            [[measure_afresh(p, warm_up, name) for p in paths] for _ in range(ROUNDS)]
        )
        (small, large), peak = np.median(rounds[..., 0], axis=0), rounds[..., 1].max()
        within &= large / small <= MOST_GROWTH and peak < MOST_BYTES
        span = " to ".join(f"{participants} × {trials:,}" for participants, trials in sizes)
        print(
            f"{name} by {METHODS[name].name}, {span} trials: {small:.1f} to {large:.1f} "
            f"CPU-seconds ({large / small:.1f} times), {peak / 1e6:,.0f} MB",
            flush=True,
        )
    return within


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        sys.exit(not main(Path(scratch)))
