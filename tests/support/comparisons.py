"""ABC comparisons whose evidence is made up, assembled by the code that assembles real ones."""

from contextlib import contextmanager
from itertools import cycle
from unittest.mock import patch

import numpy as np
import pandas as pd

import abcfit
from abcfit.inference.method import Evidence, Fitted

from .fits import example_fit

NAMES = ("ddm", "abs-choice", "sprt")


def example_comparison(evidence, labels=NAMES, method=None, **options):
    data = abcfit.read(choices(len(evidence)))
    names = NAMES[: len(evidence[0])]
    models = {label: abcfit.model(name) for label, name in zip(labels, names, strict=False)}
    with made_up(evidence, **options):
        return abcfit.compare(data, models, method, rng=1, workers=1, progress=False)


def choices(people):
    trials = pd.DataFrame({"stimulus": [-1, 1] * 20, "response": [-1, 1, -1, 1, 1] * 8})
    trials["rt"] = np.random.default_rng(0).uniform(0.4, 1.2, 40)
    return pd.concat([trials.assign(participant=p) for p in range(people)], ignore_index=True)


@contextmanager
def made_up(
    evidence,
    missing=(),
    right=0.9,
    converged=True,
    error=0.2,
    information=0,
    edges=None,
    held_out=None,
):
    """`evidence` has a row of log Bayes factors for each participant; text is an upper limit.

    `missing` lists the (participant, model) positions at which a model misses the data, and
    `edges` maps such positions to a parameter that piles up. `information` is each model's KL.
    `held_out` has each cluster's score, as (participants, models, clusters).
    """
    fit, size = example_fit(), len(evidence[0])
    confusion = np.where(np.eye(size), right, (1 - right) / (size - 1))

    def fitted(misses):
        checks = fit.checks.drop(columns=["participant", "model"])
        return Fitted(
            problem=None,
            draws=None,
            weights=None,
            estimates=fit.estimates.drop(columns=["participant", "model"]),
            checks=checks.assign(flagged=checks["flagged"] & misses),
            record={
                "tolerance": 0,
                "trust": "caution" if misses else "good",
                "converged": converged,
                "reasons": ["Why."],
            },
        )

    def weigh(method, problems, context):
        person = int(problems[0].trials.participant)
        values = np.array(evidence[person], float)
        bound = np.array([isinstance(value, str) for value in evidence[person]])
        places = [(person, model) for model in range(size)]
        fits = [fitted(place in missing) for place in places]
        errors = np.where(bound, np.nan, error * (values < 0))
        return Evidence(values, bound, errors, fits, 1000, 0.0, confusion)

    def priors_role(problems, weighed):
        person, piled = int(problems[0].trials.participant), []
        for model, problem in enumerate(problems):
            name = (edges or {}).get((person, model))
            piled.append({f.name: not f.parameter.nuisance for f in problem.free if f.name == name})
        return np.zeros(size) + information, piled

    scores = cycle(np.reshape(held_out, (len(evidence) * size, -1)) if held_out is not None else [])
    with (
        patch("abcfit.comparison.by_simulation.is_available", lambda _: held_out is not None),
        patch("abcfit.comparison.by_simulation.held_out", lambda *_: (next(scores), 0)),
        patch.object(abcfit.ABC, "evidence", weigh),
        patch.object(abcfit.Amortized, "evidence", weigh),
        patch("abcfit.comparison.simulated_evidence.priors_role", priors_role),
    ):
        yield
