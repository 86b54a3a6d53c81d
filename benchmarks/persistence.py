"""What the forecasters' `persistence` does for intervals, on simulated and on real people."""

from dataclasses import replace

import abcfit
from abcfit.core.likelihood import NormalRegression

MODEL = abcfit.model("log-odds")
OPTIONS = {"rng": 1, "workers": 1, "progress": False}


def coverage():
    model = MODEL.set(sessions=4, hold=0.7, responsiveness=0, true_hazard=0.02)
    # The same people, fitted as if `persistence` were 0.
    independent = replace(model, log_likelihood=NormalRegression(**vars(model.log_likelihood)))
    for label, one in [("fitted", model), ("taken as 0", independent)]:
        found = abcfit.recover(one, method="mcmc", trials=150, datasets=200, **OPTIONS).recovery
        covered = (f"{row.parameter} {row.coverage_90:.1%}" for row in found.itertuples())
        print(f"With persistence {label}: {', '.join(covered)}", flush=True)


def widths():
    data, model = abcfit.read("khaw2017"), MODEL.set(hazard=0.005)

    def fit(model, method):
        result = abcfit.fit(data, model, method, **OPTIONS)
        codes = [one["code"] for fit in result.run["fits"] for one in fit["findings"]]
        print(f"{model.label}, {method}: sessions differ for {codes.count('sessions_differ')}")
        return result.estimates.set_index(["parameter", "participant"]).eval(
            "width = upper - lower"
        )

    sessions, fitted = fit(model, "mle")["width"], fit(model, "mcmc")
    ratios = (fitted["width"] / sessions).dropna().groupby("parameter")
    print("MCMC's widths over the session bootstrap's:")
    print(ratios.agg(["median", "min", "max"]).round(2))
    print(fitted.loc["persistence", "estimate"].round(2).to_dict(), flush=True)


if __name__ == "__main__":
    widths()
    coverage()
