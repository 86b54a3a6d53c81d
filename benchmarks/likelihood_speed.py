"""Fits by the DDM's likelihood: against PyDDM, against ABC in version 0.1.0, and as trials grow.

Needs the `benchmark` extra and a git clone. Name `pyddm`, `abc` or `growth` to run only that part.
Times are CPU-seconds with one worker, after a first fit. A missed target exits with status 1.
"""

import sys
import time
from functools import partial
from pathlib import Path

import numpy as np
import pyddm
from diffusers import DDM, RUNNING, people
from releases import THIS, first_release, printed_by
from timing import timed

import abcfit

PLAIN = DDM.set(drift_sd=0, start_range=0, nondecision_range=0, repetition=0, pace_sd=0, lapse=0.02)
POINT = abcfit.MLE(bootstrap=0, check=False)
cpu_seconds = partial(timed, clock=time.process_time)

# Run by each version in a process of its own. The first file only warms it up.
DEFAULT_FITS = """
import sys, time, abcfit
for path in sys.argv[1:]:
    data, start = abcfit.read(path), time.process_time()
    abcfit.fit(data, abcfit.model("ddm"), rng=1, workers=1, progress=False)
    print(time.process_time() - start)
"""


def by_pyddm(table, is_biased):
    """Its bound is half a threshold, and its start runs from -1 to 1."""
    limits = {"v": (0, 8), "a": (0.15, 2.5), "t0": (0, 0.8)}
    if is_biased:
        columns = [table["rt"], table["response"] > 0, table["stimulus"]]
        form = {"drift": lambda v, side: v * side, "starting_position": "z", "conditions": ["side"]}
        limits["z"] = (-0.8, 0.8)
    else:  # coded by accuracy, it has only one drift to solve for
        columns, form = [table["rt"], table["response"] == table["stimulus"]], {"drift": "v"}
    sample = pyddm.Sample.from_numpy_array(np.column_stack(columns), form.get("conditions", []))
    longest = np.ceil(table["rt"].max())
    model = pyddm.gddm(**form, bound="a", nondecision="t0", parameters=limits, T_dur=longest)
    model.fit(sample, verbose=False)
    found = dict(zip(model.get_model_parameter_names(), model.get_model_parameters(), strict=True))
    start = [(1 + found.pop("x0")) / 2] if is_biased else []
    drift, bound, nondecision = found.values()
    return np.array([drift, 2 * bound, *start, nondecision], float)


def against_pyddm(is_biased):
    model, ratios = PLAIN if is_biased else PLAIN.set(start=0.5), []
    fit = partial(abcfit.fit, model=model, method=POINT, rng=1, **RUNNING)
    for seed, drift, threshold in (1, 1.5, 1.5), (2, 2.5, 1.0), (3, 1.0, 1.2):
        truth = PLAIN.set(drift=drift, threshold=threshold, start=0.6 if is_biased else 0.5)
        table = abcfit.simulate(truth, trials=1000, rng=seed).drop(columns="confidence")
        fit(abcfit.read(table))
        ours, result = cpu_seconds(fit, abcfit.read(table))
        theirs, values = cpu_seconds(by_pyddm, table, is_biased)
        estimates = result.estimates["estimate"].to_numpy().round(3)
        print(f"  {ours:.3f} s for {estimates}; PyDDM {theirs:.2f} s for {values.round(3)}")
        ratios.append(theirs / ours)
    print(
        f"With `start` {'fitted' if is_biased else 'fixed'}, maximum likelihood is "
        f"{np.median(ratios):.0f} times as fast as PyDDM (target: 20)."
    )
    return np.median(ratios) >= 20


def against_abc():
    with first_release() as folder:
        paths = []
        # A first person of another length, so that no timed fit is handed its simulations.
        for number, table in enumerate([next(people(100)), *people()]):
            paths.append(Path(folder, f"{number}.csv"))
            table.to_csv(paths[-1], index=False)
        ours, theirs = (printed_by(tree, DEFAULT_FITS, *paths)[1:] for tree in (THIS, folder))
    print(f"  MCMC {ours.round(2)} s; ABC in 0.1.0 {theirs.round(2)} s")
    share = ours.sum() / theirs.sum()
    print(f"The default posterior takes {share:.2f} of the time that it did (target: 0.33).")
    return share <= 1 / 3


def growth():
    ratios = []
    for title, method in {"MCMC": None, "maximum likelihood": POINT}.items():
        fit = partial(abcfit.fit, model=DDM, method=method, rng=1, **RUNNING)
        fit(abcfit.read(next(people(100))))
        short, long = (
            np.mean([cpu_seconds(fit, abcfit.read(table))[0] for table in list(people(trials))[:3]])
            for trials in (1000, 10_000)
        )
        print(f"  {title}: {short:.2f} s for 1,000 trials, and {long:.2f} s for 10,000")
        ratios.append(long / short)
    print(f"Ten times the trials take at most {max(ratios):.1f} times as long (target: 12).")
    return max(ratios) <= 12


if __name__ == "__main__":
    pyddm.set_log_level("ERROR")
    parts = {
        "pyddm": [partial(against_pyddm, is_biased) for is_biased in (True, False)],
        "abc": [against_abc],
        "growth": [growth],
    }
    met = [measure() for name in sys.argv[1:] or parts for measure in parts[name]]
    sys.exit(int(not all(met)))
