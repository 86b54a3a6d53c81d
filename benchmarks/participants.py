"""Simulated `abs-choice` participants with known parameters, and scores for their estimates."""

import numpy as np
import pandas as pd

import abcfit

MODEL = abcfit.model("abs-choice").set(had_feedback=1)
TRUTHS = {
    "discriminability": "uniform(0, 3)",
    "proposal_sd": "loguniform(0.1, 3)",
    "threshold": "integers(2, 8)",
    "rate": "loguniform(5, 100)",
    "nondecision": "uniform(0.1, 0.5)",
}
LOGGED = ["proposal_sd", "rate"]
NUISANCES = {"clean": {}, "contaminated": {"lapse": 0.02, "pace_sd": 0.15}}
MATCHED = MODEL.prior(**TRUTHS, lapse="uniform(0, 0.05)", pace_sd="uniform(0, 0.3)").set(
    criterion=0, repetition=0, nondecision_range=0.1
)
"""The model with the priors that the truths come from."""


def simulated(participants, data):
    """Their trials, and their truths. One seed gives the same truths for both kinds of `data`."""
    stimuli = abcfit.simulate(MODEL, trials=1000, rng=1)[["stimulus"]]
    design = abcfit.read(pd.concat(stimuli.assign(participant=n) for n in range(participants)))
    trials = abcfit.simulate(MODEL.prior(**TRUTHS).set(**NUISANCES[data]), design=design, rng=1)
    truths = pd.DataFrame(trials.attrs["parameters"]).loc[list(TRUTHS)].unstack().astype(float)
    truths = truths.rename_axis(["participant", "parameter"]).reset_index(name="truth")
    return trials.drop(columns="confidence"), truths


def scored(estimates, truths):
    table = estimates.merge(truths)
    table["covered"] = table["truth"].between(table["lower"], table["upper"])
    logged, values = table["parameter"].isin(LOGGED), ["estimate", "truth", "lower", "upper"]
    table[values] = table[values].mask(logged, np.log(table[values].abs()), axis=0)
    return table.assign(error=table.eval("estimate - truth"), width=table.eval("upper - lower"))


def rmse(errors, axis=0):
    return np.sqrt(np.mean(np.square(errors), axis))


def rmse_ratio(errors, reference):
    """With the 95% limits of a bootstrap over participants."""
    rows = np.random.default_rng(1).integers(len(errors), size=(10_000, len(errors)))
    with np.errstate(divide="ignore", invalid="ignore"):  # an integer can be right every time
        ratios = rmse(np.asarray(errors)[rows], 1) / rmse(np.asarray(reference)[rows], 1)
    return rmse(errors) / rmse(reference), *np.nanquantile(ratios, [0.025, 0.975], method="nearest")
