"""Are intervals calibrated when a file does not say whether its people had feedback?

Simulates `abs-choice` participants without feedback and with it, from the priors of a default fit
and on one design, and fits them with the defaults. Each group's result is saved in FOLDER, from
where an interrupted run goes on. The model is true here, so the same fits also show how often
each check raises a false alarm.
Usage: feedback.py FOLDER [PEOPLE [WORKERS]]
"""

import sys
from collections import Counter
from pathlib import Path

import numpy as np
import pandas as pd

import abcfit
from abcfit.fitting.cohort_verdict import shared_misses
from abcfit.inference import weighted
from abcfit.tasks.study import Study

MODEL, TRIALS = abcfit.model("abs-choice"), 400
GROUPS = {"without-feedback": 0, "with-feedback": 1}
TYPICAL = abcfit.simulate(MODEL, trials=TRIALS, rng=1).drop(columns="confidence")
FREE = Study.of(abcfit.read(TYPICAL), MODEL).problem("1").free
PRIORS = {free.name: free.prior.text for free in FREE if free.name != "had_feedback"}
MAIN = [f.name for f in FREE if not f.parameter.nuisance and f.prior.scale != "integer"]


def simulated(people, had_feedback):
    """Their trials, and their true values by participant."""
    design = pd.concat(TYPICAL[["stimulus"]].assign(participant=n) for n in range(people))
    model = MODEL.prior(**PRIORS).set(had_feedback=had_feedback)
    trials = abcfit.simulate(model, design=abcfit.read(design), rng=2 + had_feedback)
    return abcfit.read(trials.drop(columns="confidence")), trials.attrs["parameters"]


def scores(draws, truth):
    weights = draws["weight"].to_numpy() / draws["weight"].sum()
    lower, upper = weighted.quantiles(draws[MAIN].to_numpy(), weights, [0.05, 0.95])
    values = np.array([truth[name] for name in MAIN])
    covered = dict(zip(MAIN, (lower <= values) & (values <= upper), strict=True))
    return covered | {"right": weights @ (draws["had_feedback"] == truth["had_feedback"])}


def false_alarms(result):
    doubts = Counter(
        " and ".join(sorted({one["code"] for one in fit["findings"] if one["severity"] != "good"}))
        for fit in result.run["fits"]
    )
    print("  reasons for a verdict below good:", {k: n for k, n in doubts.most_common() if k})
    checks, rng = result.checks, np.random.default_rng(1)
    for size in 5, 20, 50:
        ids = checks["participant"].unique()
        cohorts = (rng.permutation(ids)[:size] for _ in range(200))
        fired = [len(shared_misses(checks[checks["participant"].isin(c)])) > 0 for c in cohorts]
        print(f"  the cohort's check fires in {np.mean(fired):.1%} of random cohorts of {size}")


def main(folder, people=100, workers=None):
    for group, had_feedback in GROUPS.items():
        data, truths = simulated(int(people), had_feedback)
        # Slow people widen their own priors. The truths' priors serve all, and share one pilot.
        running = {"rng": 1, "workers": workers and int(workers), "out": Path(folder) / group}
        result = abcfit.fit(data, MODEL.prior(**PRIORS), **running)
        table = pd.DataFrame(
            scores(draws, truths[id]) for id, draws in result.draws.groupby("participant")
        )
        right = table["right"]
        print(f"{group}: {len(table)} of {people} people fitted")
        for name in MAIN:
            print(f"  90% intervals of {name} cover {table[name].mean():.0%}")
        print(
            f"  feedback is told right for {(right > 0.5).mean():.0%}; at odds over 19 to 1, "
            f"right for {(right > 0.95).mean():.0%} and wrong for {(right < 0.05).mean():.0%}",
        )
        false_alarms(result)


if __name__ == "__main__":
    main(*sys.argv[1:])
