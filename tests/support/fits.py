"""Small results built by hand, for the tests of results, reports and the command line."""

import numpy as np
import pandas as pd

from abcfit.fitting.result import FitResult
from abcfit.inference.abc.smc.method import ABC
from abcfit.inference.registry import with_method

PROBABILITIES = np.arange(1, 200) / 200
# unit, prior, scale, the prior's quantiles, and draws from standard normal variates
PARAMETERS = {
    "rate": (
        "samples/s",
        "loguniform(4, 200)",
        "log",
        4 * 50**PROBABILITIES,
        lambda z: 30 * np.exp(0.2 * z),
    ),
    "threshold": (
        "samples",
        "integer(1, 8)",
        "integer",
        np.ceil(8 * PROBABILITIES),
        lambda z: np.round(4 + 0.6 * z),
    ),
    "nondecision": ("s", "uniform(0, 1)", "linear", PROBABILITIES, lambda z: 0.3 + 0.02 * z),
}
DEFAULT = ABC()


def example_fit(
    participants=("007",),
    parameters=tuple(PARAMETERS),
    conditions=("",),
    levels=(0.0, 0.5),
    n_draws=200,
    method=DEFAULT,
    **run,
):
    rng = np.random.default_rng(0)
    estimates, checks, draws, priors = [], [], [], []
    for participant in participants:
        key = {"participant": participant, "model": "abs-choice"}
        weights, shared = rng.dirichlet(np.full(n_draws, 4)), rng.normal(size=n_draws)
        columns = {}
        for name in parameters:
            unit, prior, scale, quantiles, draw = PARAMETERS[name.partition("[")[0]]
            columns[name] = draw(0.9 * shared + 0.4 * rng.normal(size=n_draws))
            row = key | {"parameter": name}
            estimates.append(
                row
                | {"estimate": draw(0), "lower": draw(-2), "upper": draw(2), "unit": unit}
                | {"prior": prior, "scale": scale}
                | {"note": "The data say little about it." if scale == "integer" else ""}
            )
            priors.append(pd.DataFrame(row | {"probability": PROBABILITIES, "value": quantiles}))
        draws.append(pd.DataFrame(key | {"weight": weights} | columns))
        checks += [key | row for row in _checks(conditions, levels)]
    return FitResult(
        with_method(_run(participants, n_draws), method, "fit") | run,
        pd.DataFrame(estimates),
        pd.DataFrame(checks),
        pd.concat(draws),
        pd.concat(priors),
    )


def _checks(conditions, levels):
    measures = [("accuracy", np.nan)] + [
        (measure, quantile)
        for measure in ("correct_rt", "error_rt")
        for quantile in (0.1, 0.3, 0.5, 0.7, 0.9)
    ]
    for condition in conditions:
        for level in levels:
            for measure, quantile in measures:
                value = 0.5 + 0.4 * level if measure == "accuracy" else 0.4 + quantile - level / 5
                empty = measure == "error_rt" and level == levels[-1]
                flagged = measure == "correct_rt" and quantile == 0.9 and level == levels[0]
                yield {
                    "statistic": f"{measure} {quantile} at {level} {condition}",
                    "observed": np.nan if empty else value + (0.3 if flagged else 0.01),
                    "predicted": value,
                    "lower": value - 0.04,
                    "upper": value + 0.04,
                    "flagged": flagged,
                    "used": not (empty or flagged),
                    "measure": measure,
                    "condition": condition,
                    "level": level,
                    "quantile": quantile,
                }


def _run(participants, n_draws):
    return {
        "seed": 2**100 + 1,
        "n_simulations": 50_000 * len(participants),
        "versions": {"abcfit": "0.1.0", "numpy": "2.0.0"},
        "data": {"digest": "ab12", "sources": ["study.csv"], "credit": None, "roles": {"rt": "RT"}}
        | {"columns": {}, "labels": {}, "rt_unit": "s", "estimate_unit": None, "participants": []},
        "task": "choice",
        "settings": {
            "model": "abs-choice",
            "description": "a sampler",
            "built_in": True,
            "fixed": {"chains": 6},
            "priors": {name: [entry[1]] for name, entry in PARAMETERS.items()},
            "given_values": {},
            "given_priors": {},
            "varied": {},
            "shared": [],
        },
        "simulated": False,
        "warnings": [],
        "failures": {},
        "cohort": None,
        "fits": [
            {
                "participant": participant,
                "model": "abs-choice",
                "trials": 1000,
                "masked": 12,
                "n_draws": n_draws,
                "n_simulations": 50_000,
                "generations": 7,
                "epsilon": 0.25,
                "effective_sample_size": 160.4,
                "stop_reason": "the posterior stopped changing",
                "failed_simulations": 0,
                "trust": ("caution", "good", "poor")[position % 3],
                "verdict": "The model reproduces most of the data.",
                "reasons": ["It misses the slowest responses."],
                "findings": [],
            }
            for position, participant in enumerate(participants)
        ],
    }
