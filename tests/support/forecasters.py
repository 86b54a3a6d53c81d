"""Simulated cohorts of forecasters."""

from dataclasses import replace

import numpy as np
import pandas as pd

import abcfit
from abcfit.core.likelihood import Likelihood
from abcfit.datasets import ring_design

LOG_ODDS = abcfit.model("log-odds").set(hazard=0.02, timing="before")
DELTA = abcfit.model("delta-rule").set(timing="before")
PTN = abcfit.model("ptn").set(timing="before")


def cohort(model, people, sessions=8, trials=150):
    """`people` holds each participant's parameter values."""
    tables = []
    for number, values in enumerate(people):
        design = abcfit.read(ring_design(trials, sessions, 0.02, np.random.default_rng(number)))
        table = abcfit.simulate(model.set(hold=0, **values), design=design, rng=number)
        tables.append(table.assign(participant=f"p{number}"))
    return abcfit.read(pd.concat(tables, ignore_index=True))


def scored_by(function, model):
    """The model with a likelihood of no known form, on its own scale."""

    class Opaque(Likelihood):
        def __call__(self, trials, arguments):
            return function(trials, arguments)

    return replace(model, log_likelihood=Opaque(("estimate",), model.log_likelihood.scale))
