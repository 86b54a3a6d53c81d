"""Hierarchical fits: against HSSM's published fit, against separate fits, and as people grow.

Name `hssm`, `separate` or `growth` to run only that part. Real data come from ABCFIT_DATA. Times
are CPU-seconds with one worker, after a first fit. A missed target exits with status 1.
"""

import os
import resource
import sys
import tempfile
import time
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from releases import first_release, printed_by
from timing import timed

import abcfit

DDM = abcfit.model("ddm")
fit = partial(abcfit.fit, hierarchical=True, rng=1, workers=1, progress=False)
cpu_seconds = partial(timed, clock=time.process_time)

# From HSSM's hierarchical tutorial: group means with their posterior SDs, in our units.
HSSM = {"drift_bias": (0.448, 0.08), "threshold": (1.976, 0.086), "start": (0.491, 0.008)}
HSSM["nondecision"] = 0.478, 0.031
HSSM_DRAWS, HSSM_SECONDS = 564, 243

# The first participant only warms it up.
SEPARATE_FITS = """
import sys, time, abcfit
data = abcfit.read(sys.argv[1], participant="subject", stimulus="stim", response="resp")
model = abcfit.model("ddm").vary(threshold="condition")
for n, participant in enumerate(data.participants[::4]):
    method, start = None if n else abcfit.ABC(max_simulations=8000), time.process_time()
    abcfit.fit(data.select(participant), model, method, rng=1, workers=1, progress=False)
    print(time.process_time() - start)
"""


def against_hssm():
    """Its drift is normal across people, as `drift_bias` is when the answer is accuracy."""
    plain = DDM.set(drift=0, drift_sd=0, start_range=0, nondecision_range=0, pace_sd=0, lapse=0.05)
    data, model = abcfit.read("cavanagh2011"), plain.prior(drift_bias="normal(0, 2)")
    fit(data.select(data.participants[:5]), model, abcfit.MCMC(100))
    seconds, result = cpu_seconds(fit, data, model)
    typical = result.group.query("quantity == 'typical'").set_index("parameter")["estimate"]
    gaps = {name: abs(typical[name] - mean) / sd for name, (mean, sd) in HSSM.items()}
    for name, gap in gaps.items():
        print(f"  {name}: {typical[name]:.3f}, which is {gap:.2f} posterior SDs from HSSM's")
    draws = result.run["group"]["effective_sample_size"]
    ratio = draws / seconds / (HSSM_DRAWS / HSSM_SECONDS)
    print(f"{draws:.0f} effective draws in {seconds:.1f} s: {ratio:.0f} times HSSM's (target: 50).")
    return ratio >= 50 and max(gaps.values()) <= 0.5


def against_separate_fits():
    data, model = abcfit.read("forstmann"), DDM.vary(threshold="condition")
    abcfit.fit(data.select("1"), model, abcfit.ABC(max_simulations=8000), progress=False)
    ours = cpu_seconds(fit, data, model, "abc")[0]
    with first_release() as tree:
        path = Path(os.environ["ABCFIT_DATA"], "forstmann.csv.gz").resolve()
        each = printed_by(tree, SEPARATE_FITS, path)[1:]
    ratio = each.mean() * len(data.participants) / ours
    print(f"  The whole study {ours:.1f} s; single people in 0.1.0 {each.round(1)} s")
    print(f"A hierarchical fit by ABC is {ratio:.0f} times as fast as 19 of those (target: 15).")
    return ratio >= 15


def study(people):
    rng, tables = np.random.default_rng(people), []
    for person in range(people):
        drift, threshold, nondecision = [1.8, 1.3, 0.3] * np.exp(rng.normal(0, [0.3, 0.2, 0.15]))
        truth = DDM.set(drift=drift, threshold=threshold, nondecision=nondecision)
        table = abcfit.simulate(truth.set(lapse=0.02, pace_sd=0.1), trials=120, rng=rng)
        tables.append(table.drop(columns="confidence").assign(participant=person))
    return abcfit.read(pd.concat(tables))


def growth(method):
    def saved(data):
        with tempfile.TemporaryDirectory() as folder:
            return fit(data, DDM, method, out=folder).run["group"]["trust"]

    (few, _), (many, trust) = (cpu_seconds(saved, study(people)) for people in (30, 300))
    memory = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 2**20
    print(
        f"By {method}, with the report: {few:.0f} s for 30 people of 120 trials, and {many:.0f} s "
        f"for 300 ({trust}), in {memory:.1f} GB. That is {many / few:.1f} times (target: 12)."
    )
    return many / few <= 12 and memory < 2


if __name__ == "__main__":
    parts = {
        "hssm": [against_hssm],
        "separate": [against_separate_fits],
        "growth": [partial(growth, method) for method in ("abc", "mcmc")],
    }
    met = [measure() for name in sys.argv[1:] or parts for measure in parts[name]]
    sys.exit(int(not all(met)))
