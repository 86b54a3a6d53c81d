"""The time to compare four forecasting models, and how it grows with the number of trials."""

import time

import pandas as pd

import abcfit

NAMES = ("log-odds", "quasi-bayes", "delta-rule", "ptn")


def seconds(data, clipping="censored", **hazard):
    models = [abcfit.model(name).set(clipping=clipping) for name in NAMES]
    models = [model.set(**hazard) if model.has("hazard") else model for model in models]
    start = time.perf_counter()
    abcfit.compare(data, models, abcfit.MLE(check=False), rng=1, progress=False)
    return time.perf_counter() - start


def main():
    data = abcfit.read("khaw2017")
    few = data.select(data.participants[:2])
    seconds(few.select(data.participants[0]), hazard=0.005)  # compile
    print(f"11 subjects, hazard stated: {seconds(data, hazard=0.005):.1f} s")
    print(f"11 subjects, hazard fitted: {seconds(data):.1f} s")
    print(
        f"11 subjects, hazard stated, face value: {seconds(data, 'face-value', hazard=0.005):.1f} s"
    )

    trials = few.frame.drop(columns="rt")
    copies = [trials.assign(session=f"{copy}-" + trials["session"]) for copy in range(10)]
    once, tenfold = (seconds(abcfit.read(pd.concat(copies[:n])), hazard=0.005) for n in (1, 10))
    print(f"Ten times the trials: {tenfold:.1f} s against {once:.1f} s, {tenfold / once:.1f} times")


if __name__ == "__main__":
    main()
