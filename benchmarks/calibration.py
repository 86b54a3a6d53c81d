"""Whether MCMC's intervals cover the truth as often as they say, and how often it converges.

Usage: calibration.py [MODEL ...]. The exit status is 1 if a coverage lies outside `COVERAGE`.
"""

import sys

import pandas as pd

import abcfit

TRIALS, DATASETS = 300, 200
COVERAGE = (0.84, 0.96)
RECORDS = []


class Recorded(abcfit.MCMC):
    """A recovery keeps only the estimates of its fits."""

    def fit(self, problems, context):
        fits = super().fit(problems, context)
        RECORDS.extend(fit.record for fit in fits)
        return fits


def is_calibrated(name):
    RECORDS.clear()
    study = {"trials": TRIALS, "datasets": DATASETS, "method": Recorded()}
    model = abcfit.model(name).set(repetition=0, nondecision_range=0.1)
    table = abcfit.recover(model, **study, rng=1, workers=1).recovery
    shown = table[["parameter", "correlation", "coverage_90", "rank_p", "datasets"]]
    print(f"{name}\n{shown.round(3).to_string(index=False)}")
    fits = pd.DataFrame(RECORDS)
    print(
        f"{sum(~fits['converged'])} of {len(fits)} fits did not converge; the largest R-hat is "
        f"{fits['r_hat'].max():.3f}. The median fit took {fits['n_evaluations'].median():,.0f} "
        f"evaluations, and the longest {fits['n_evaluations'].max():,}.",
        flush=True,
    )
    return table["coverage_90"].between(*COVERAGE).all()


if __name__ == "__main__":
    met = [is_calibrated(name) for name in sys.argv[1:] or ("ddm", "lba")]
    sys.exit(int(not all(met)))
