"""Do lapses and a drifting pace steer the estimates? Are the intervals calibrated?

Each simulated participant is fitted twice with the default method: on clean data, and on data with
2% lapses and a drifting pace. The fits use the priors that the truths came from, or the model's
wider ones. Usage: robustness.py [PARTICIPANTS [default-priors]]
"""

import sys

import pandas as pd
from participants import MATCHED, MODEL, NUISANCES, TRUTHS, rmse, rmse_ratio, scored, simulated

import abcfit


def recover(model, participants, data):
    trials, truths = simulated(participants, data)
    return scored(abcfit.fit(abcfit.read(trials), model, rng=2).estimates, truths).assign(data=data)


def main(participants=50, default_priors=False):
    model = MODEL if default_priors else MATCHED
    fits = pd.concat(recover(model, int(participants), data) for data in NUISANCES)
    groups = fits.groupby(["parameter", "data"])
    error = groups["error"].apply(rmse).unstack()
    errors = fits.pivot(index="participant", columns=["parameter", "data"], values="error")
    for name in TRUTHS:
        ratio = rmse_ratio(errors[name, "contaminated"], errors[name, "clean"])
        error.loc[name, ["ratio", "from", "to"]] = ratio
    width = groups["width"].mean().unstack()
    error["width ratio"] = width["contaminated"] / width["clean"]
    correlation = groups.apply(lambda fit: fit["estimate"].corr(fit["truth"])).unstack()
    coverage = groups["covered"].mean().unstack()
    table = pd.concat({"RMSE": error, "correlation": correlation, "95% coverage": coverage}, axis=1)
    print(table.round(3).to_string())


if __name__ == "__main__":
    main(*sys.argv[1:])
