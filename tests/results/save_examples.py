"""Save a small result of each kind, from simulated data, as the fixtures of this format version.

Run it for a new FORMAT_VERSION, or with the names of the examples that a format lacks. Fixtures
are never overwritten: they stand for users' results.
"""

import json
import shutil
import sys
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory
from unittest.mock import patch

import numpy as np
import pandas as pd

import abcfit
from abcfit.datasets import ring_design

SAVED = Path(__file__).resolve().parent / "saved"
DELTA, PTN, LOG_ODDS = (
    abcfit.model(name).set(timing="before") for name in ("delta-rule", "ptn", "log-odds")
)
CHOICE = abcfit.model("abs-choice").set(lapse=0, pace_sd=0, criterion=0, threshold=3)
ABC, MLE = abcfit.ABC(particles=100, max_simulations=9000), abcfit.MLE(bootstrap=100)
RUNNING = {"rng": 1, "workers": 1, "progress": False}


def simulated(model, *participants):
    tables = [
        abcfit.simulate(model, trials=200, rng=number).assign(participant=participant)
        for number, participant in enumerate(participants)
    ]
    return abcfit.read(pd.concat(tables).drop(columns="confidence", errors="ignore"))


def forecasters(model, participants):
    """Four sessions each, with response times that mean nothing."""
    tables = []
    for number, participant in enumerate(participants):
        rng = np.random.default_rng(number)
        design = ring_design(100, 4, 0.02, rng)
        own = model.set(hold=0.3, sigma=0.4 + 0.05 * number)
        table = abcfit.simulate(own, design=abcfit.read(design), rng=number)
        times = rng.uniform(0.3, 2, len(table)).round(3)
        tables.append(table.assign(participant=participant, rt=times, probs=design["probability"]))
    return pd.concat(tables)


def differences():
    data = abcfit.read(forecasters(DELTA, ["007", "=1+1", "c", "d"]))
    result = abcfit.differences(data, DELTA, MLE, unbiased={"learning_rate": 0.1}, **RUNNING)
    return replace(result, ratios=result.ratios[::20])


def hierarchical():
    """With few draws, and people whose ids and groups a spreadsheet would change."""
    ids = ["007", "=1+1", *"cdef"]
    table = forecasters(DELTA, ids)
    table["half"] = np.where(table["session"].astype(int) > 2, "late", "early")
    people = pd.DataFrame({"participant": ids, "age": [20, 31, 38, 44, 59, 63]})
    model = DELTA.set(persistence=0).regress(sigma="half + age")
    data = abcfit.read(table, covariates=people)
    result = abcfit.fit(data, model, abcfit.MCMC(100), hierarchical=True, **RUNNING)
    checks = result.checks.groupby("participant").head(12)
    draws = {"draws": result.draws[::20], "group_draws": result.group_draws[::60]}
    return replace(result, checks=checks, **draws)


def khaw2021():
    """On simulated stand-ins for the paper's subjects."""
    data = abcfit.read(forecasters(LOG_ODDS, range(1, 12)))
    with (
        patch("abcfit.replications.khaw2021.run.read", return_value=data),
        patch("abcfit.replications.khaw2021.setting.GRID", 21),
    ):
        result = abcfit.replicate("khaw2021", **RUNNING)
    rows = result.values.groupby("section")["row"].transform(lambda row: pd.factorize(row)[0])
    values = result.values[(rows < 2).astype(bool)]
    densities = result.densities.groupby("tercile").head(5)
    medians = result.medians.groupby(["participant", "of", "given"]).head(2)
    histograms = result.histograms.groupby(["participant", "of"]).head(2)
    drawn = {"densities": densities, "medians": medians, "histograms": histograms}
    return replace(result, values=values, ratios=result.ratios[::20], **drawn)


def zhu2024():
    with patch("abcfit.replications.zhu2024.setting.EXPERIMENTS", 2):
        result = abcfit.replicate("zhu2024", **RUNNING)
    return replace(result, curves=result.curves.groupby(["figure", "panel", "series"]).head(2))


EXAMPLES = {
    "fit-abc": lambda: abcfit.fit(simulated(CHOICE, "007"), CHOICE, ABC, **RUNNING),
    "fit-mle": lambda: abcfit.fit(simulated(DELTA, "=1+1"), DELTA, MLE, **RUNNING),
    "hierarchical": hierarchical,
    "comparison-mle": lambda: abcfit.compare(
        simulated(DELTA, "007", "=1+1"), [DELTA, PTN], MLE, **RUNNING
    ),
    "comparison-abc": lambda: abcfit.compare(
        simulated(DELTA, "007", "=1+1"), [DELTA, PTN], ABC, **RUNNING
    ),
    "recovery": lambda: abcfit.recover(DELTA, trials=200, datasets=10, method=MLE, **RUNNING),
    "planning": lambda: abcfit.recover(
        DELTA.set(persistence=0).vary(sigma="load"),
        hierarchical=True,
        people=[6, 8],
        trials=[40, 60],
        effects={"sigma": 0.2},
        datasets=2,
        method=abcfit.MCMC(effective_draws=100),
        **RUNNING,
    ),
    "differences": differences,
    "khaw2021": khaw2021,
    "zhu2024": zhu2024,
}

if __name__ == "__main__":
    for name in sys.argv[1:] or EXAMPLES:
        with TemporaryDirectory() as scratch:
            result = EXAMPLES[name]()
            assert result.run["simulated"]
            folder = result.save(scratch)
            version = json.loads((folder / "run.json").read_bytes())["format_version"]
            report = shutil.ignore_patterns("report.html", "figures", "tables")
            shutil.copytree(folder, SAVED / f"format-{version}" / name, ignore=report)
