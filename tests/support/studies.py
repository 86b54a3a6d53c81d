"""A simulated study of forecasters, whose noise follows a block, a trial's theta, age and group."""

import functools

import numpy as np
import pandas as pd

import abcfit
from abcfit.datasets import ring_design

MODEL = abcfit.model("delta-rule").set(timing="before", persistence=0, responsiveness=0)
RUN = {"rng": 1, "workers": 1, "progress": False}
OF_BLOCK, OF_THETA, OF_AGE = 0.5, 0.25, 0.02
"""On the log scale of sigma."""


def people(count):
    return pd.DataFrame(
        {
            "participant": [f"{number:03}" for number in range(1, count + 1)],
            "age": np.linspace(20, 70, count).round(),
            "group": ["control", "patient"] * (count // 2) + ["control"] * (count % 2),
        }
    )


@functools.cache
def _trials(count, trials):
    tables = []
    for number, person in people(count).iterrows():
        rng = np.random.default_rng(number)
        design = ring_design(trials // 2, 2, 0.02, rng).assign(
            block=np.repeat(["easy", "hard"], trials // 2), theta=rng.normal(size=trials).round(3)
        )
        values = {
            "sigma": 0.3 * np.exp(OF_AGE * (person["age"] - 45) + rng.normal(0, 0.05)),
            "sigma:block[hard]": OF_BLOCK,
            "sigma:theta": OF_THETA,
        }
        own = MODEL.regress(sigma="block + theta").set(hold=0, learning_rate=0.1, **values)
        table = abcfit.simulate(own, design=abcfit.read(design), rng=number)
        tables.append(table.assign(participant=person["participant"]))
    return pd.concat(tables, ignore_index=True)


def trials(count=8, trials=200):
    return _trials(count, trials).copy()
