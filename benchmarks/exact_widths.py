"""How much wider ABC's intervals are than those from the DDM's likelihood.

The exit status is 1 if a main parameter's median ratio is over `WIDEST`.
"""

import sys

import pandas as pd
from diffusers import DDM, MAIN, RUNNING, people

import abcfit

WIDEST = 1.3
EXACT = abcfit.MCMC(effective_draws=1500)


def main():
    ratios, shifts = [], []
    for seed, table in enumerate(people(), 1):
        data = abcfit.read(table)
        fits = [abcfit.fit(data, DDM, method, rng=seed, **RUNNING) for method in ("abc", EXACT)]
        rough, exact = (fit.estimates.set_index("parameter") for fit in fits)
        width = exact["upper"] - exact["lower"]
        ratios.append((rough["upper"] - rough["lower"]) / width)
        shifts.append((rough["estimate"] - exact["estimate"]).abs() / width)
        print(f"Person {seed}: ABC's fit is {fits[0].run['fits'][0]['trust']}", flush=True)
    found = pd.DataFrame(ratios).agg(["median", "min", "max"])
    print(f"\nABC's 95% intervals over the exact ones\n{found.round(2).to_string()}")
    apart = pd.DataFrame(shifts).agg(["median", "max"])
    print(f"\nThe estimates' distance, in exact intervals\n{apart.round(2).to_string()}")
    sys.exit(int(found.loc["median", MAIN].max() > WIDEST))


if __name__ == "__main__":
    main()
