"""How far estimates move with the seed when the model misses the data.

Fits `abs-choice` four times to 1,000 trials of each person in rr98, and prints the SD of the
estimates over seeds, in posterior SDs (a 95% interval's width over 3.92).
"""

import pandas as pd

import abcfit

SEEDS, TRIALS = range(4), slice(1000, 2000)
MODEL = abcfit.model("abs-choice").set(boundary=16, adaptive_prior=False)


def movement(data):
    fits = pd.concat(abcfit.fit(data, MODEL, rng=seed, progress=False).estimates for seed in SEEDS)
    groups = fits.assign(sd=fits.eval("upper - lower") / 3.92).groupby("parameter")
    return groups["estimate"].std() / groups["sd"].mean()


if __name__ == "__main__":
    study = abcfit.read("rr98", where="instruction=accuracy")
    people = study.original.groupby(study.frame["participant"])
    moved = {id: movement(abcfit.read(rows.iloc[TRIALS], **study.roles)) for id, rows in people}
    print(pd.DataFrame(moved).round(2))
