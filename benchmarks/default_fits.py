"""A default ABC fit beside the first release's: CPU time, errors and coverage, in each family.

The first release simulates the people. Each is then fitted from scratch, on one worker.
Some defaults now fit terms that it fixed at their true values, so its own model is fitted too.
With a FOLDER, the first release's fits are kept there, and are not made again.
Usage: default_fits.py [MODEL,... [PEOPLE [FOLDER]]]
"""

import sys
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
from participants import NUISANCES, TRUTHS, rmse, rmse_ratio
from releases import THIS, first_release, printed_by

CASES = {
    "abs-choice": (1000, TRUTHS, NUISANCES["contaminated"]),
    "abs-estimate": (
        500,
        {
            "target_sd": "loguniform(0.3, 3)",
            "proposal_sd": "loguniform(0.1, 2)",
            "n_samples": "logintegers(2, 20)",
            "rate": "loguniform(8, 80)",
        },
        {},
    ),
    "bayesian-sampler": (
        120,
        {"n_samples": "logintegers(2, 30)", "prior_count": "loguniform(0.2, 5)"},
        {"response_noise": 0.03},
    ),
    "delta-rule": (
        1000,
        {"learning_rate": "loguniform(0.02, 0.4)", "sigma": "loguniform(0.1, 1)"},
        {},
    ),
}
FIRST_MODELS = {
    "abs-choice": {"nondecision_range": 0.1, "repetition": 0, "had_feedback": 1},
    "abs-estimate": {"n_chains": 6},
}
SIMULATE = """
import ast, sys, abcfit, pandas as pd
name, folder, people, (trials, truths, fixed) = *sys.argv[1:4], ast.literal_eval(sys.argv[4])
model, rows = abcfit.model(name).prior(**truths).set(**fixed), []
for person in range(int(people)):
    data = abcfit.simulate(model, trials=trials, rng=person)
    data.drop(columns="confidence", errors="ignore").to_csv(f"{folder}/{person}.csv", index=False)
    [values] = data.attrs["parameters"].values()
    rows += [(person, parameter, values[parameter]) for parameter in truths]
pd.DataFrame(rows, columns=["person", "parameter", "truth"]).to_csv(f"{folder}/truths.csv")
"""
FIT = """
import ast, sys, time, abcfit, pandas as pd
name, folder, people, out, fixed = sys.argv[1:]
model = abcfit.model(name).set(**ast.literal_eval(fixed))
def fit(person, seed, **budget):
    data, start = abcfit.read(f"{folder}/{person}.csv"), time.process_time()
    method = abcfit.ABC(**budget)
    fit = abcfit.fit(data, model, method=method, rng=seed, workers=1, progress=False)
    seconds, simulations = time.process_time() - start, fit.run["n_simulations"]
    return fit.estimates.assign(person=person, seconds=seconds, simulations=simulations)
fit(0, 0, max_simulations=6000)  # imports and compilation
pd.concat(fit(person, 1 + person) for person in range(int(people))).to_csv(out)
"""


def scored(path, truths, priors):
    table = pd.read_csv(path).merge(truths, on=["person", "parameter"])
    table["covered"] = table["truth"].between(table["lower"], table["upper"])
    values = ["estimate", "truth", "lower", "upper"]
    logged = table["parameter"].map(priors).str.startswith("log")
    table[values] = table[values].mask(logged, np.log(table[values].abs()), axis=0)
    return table.assign(error=table.eval("estimate - truth"), width=table.eval("upper - lower"))


def measure(name, people, folder, fixed):
    folder.mkdir(exist_ok=True, parents=True)
    if not (folder / "before.csv").exists():
        with first_release() as tree:
            printed_by(tree, SIMULATE, name, folder, people, CASES[name])
            printed_by(tree, FIT, name, folder, people, folder / "before.csv", {})
    printed_by(THIS, FIT, name, folder, people, folder / "now.csv", fixed)


def report(name, folder, fixed):
    truths = pd.read_csv(folder / "truths.csv")
    before, now = (scored(folder / f"{v}.csv", truths, CASES[name][1]) for v in ("before", "now"))
    before = before[before["person"].isin(now["person"])]
    costs = pd.DataFrame(
        [one[["seconds", "simulations"]].mean() for one in (before, now)], ["before", "now"]
    )
    costs.loc["ratio"] = costs.loc["now"] / costs.loc["before"]
    rows = {}
    for parameter in CASES[name][1]:
        old, new = (one[one["parameter"] == parameter] for one in (before, now))
        rows[parameter] = (
            rmse(new["error"]),
            *rmse_ratio(new["error"], old["error"]),
            new["width"].mean() / old["width"].mean(),
            old["covered"].mean(),
            new["covered"].mean(),
        )
    columns = ["RMSE", "ratio", "from", "to", "width ratio", "95% covered before", "now"]
    errors = pd.DataFrame(rows, columns).T
    print(
        f"{name} {fixed or ''}",
        costs.round(2),
        errors.round(2).to_string(),
        "",
        sep="\n",
        flush=True,
    )


def main(names="", people="30", kept=""):
    with tempfile.TemporaryDirectory() as scratch:
        for name in names.split(",") if names else CASES:
            folder = Path(kept or scratch).resolve() / name
            for fixed in [{}, FIRST_MODELS[name]] if name in FIRST_MODELS else [{}]:
                measure(name, people, folder, fixed)
                report(name, folder, fixed)


if __name__ == "__main__":
    main(*sys.argv[1:])
