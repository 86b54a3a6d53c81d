"""Amortized recovery of 200 simulated data sets, against one default fit of the same size."""

import time
from functools import partial

from timing import timed

import abcfit

TRIALS, DATASETS = 1000, 200
MODEL = abcfit.model("abs-choice").set(had_feedback=1)
RUNNING = {"workers": 1, "progress": False}
cpu_seconds = partial(timed, clock=time.process_time)


def participant(trials, seed):
    return abcfit.read(abcfit.simulate(MODEL, trials=trials, rng=seed).drop(columns="confidence"))


def main():
    # A process remembers a seed's pilot and table, so each run has a seed of its own.
    warm_up = abcfit.ABC(particles=100, max_simulations=9000)
    abcfit.fit(participant(100, 1), MODEL, warm_up, rng=1, **RUNNING)
    data = participant(TRIALS, 2)
    one, _ = cpu_seconds(lambda: abcfit.fit(data, MODEL, rng=3, **RUNNING))
    study = {"design": data, "datasets": DATASETS, "method": abcfit.Amortized()}
    many, result = cpu_seconds(lambda: abcfit.recover(MODEL, **study, rng=4, **RUNNING))
    print(f"{result!r}\n")
    print(f"One default fit of {TRIALS:,} trials: {one:.1f} CPU-seconds")
    print(f"Recovery of {DATASETS} data sets: {many:.1f} CPU-seconds, or {many / one:.2f} fits")


if __name__ == "__main__":
    main()
