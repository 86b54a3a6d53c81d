"""Two linear normal models with a `mean`, whose joint posterior and evidence are known exactly."""

import numpy as np
import pandas as pd
from scipy import linalg, stats

import abcfit

SDS = {"near": 1.0, "far": 2.0}
PRIOR = "normal(0, 1)"


def _near_density(y, mean):
    return -0.5 * (y - mean) ** 2 - np.log(2 * np.pi) / 2


def _far_density(z, x, mean, slope):
    return -0.5 * ((z - mean - slope * x) / 2) ** 2 - np.log(8 * np.pi) / 2


@abcfit.define_model(
    returns="y",
    parameters={"mean": PRIOR},
    log_likelihood=_near_density,
    per_trial="mean",
    batched=True,
)
def near(n_trials, mean, rng):
    return mean + rng.standard_normal((len(mean), n_trials))


@abcfit.define_model(
    returns="z",
    parameters={"mean": PRIOR, "slope": PRIOR},
    log_likelihood=_far_density,
    per_trial=["mean", "slope"],
    batched=True,
)
def far(x, mean, slope, rng):
    return mean + slope * x + 2 * rng.standard_normal((len(mean), len(x)))


def frames(means, far_means=None, slopes=0.5, trials=(40, 120), seed=0):
    """A participant for each mean."""
    rng, ids = np.random.default_rng(seed), [f"p{n + 1}" for n in range(len(means))]
    first, second = (pd.DataFrame({"participant": np.repeat(ids, count)}) for count in trials)
    first["y"] = rng.normal(np.repeat(np.asarray(means), trials[0]), SDS["near"])
    second["x"] = np.tile([0.0, 1.0], len(second) // 2)
    centres = np.repeat(np.asarray(means if far_means is None else far_means), trials[1])
    slopes = np.repeat(np.broadcast_to(slopes, len(means)), trials[1])
    second["z"] = rng.normal(centres + slopes * second["x"], SDS["far"])
    return {"near": first, "far": second}


def tables(by_task, **options):
    return {task: abcfit.read(frame, **options) for task, frame in by_task.items()}


def regression(by_task, common=True):
    """The design matrix and the responses, each row over its SD."""
    first, second = by_task["near"], by_task["far"]
    own = np.ones((len(first), 1)), np.column_stack([np.ones(len(second)), second["x"]])
    design = linalg.block_diag(own[0] / SDS["near"], own[1] / SDS["far"])
    if common:
        design = np.column_stack([design[:, 0] + design[:, 1], design[:, 2]])
    return design, np.concatenate([first["y"] / SDS["near"], second["z"] / SDS["far"]])


def posterior(by_task):
    """The means and SDs of the common `mean` and of `far.slope`."""
    design, values = regression(by_task)
    covariance = np.linalg.inv(np.eye(2) + design.T @ design)
    return covariance @ design.T @ values, np.sqrt(np.diag(covariance))


def log_bayes_factor(by_task):
    """Of a common `mean` over separate ones."""
    heights = []
    for design, values in (regression(by_task, common) for common in (True, False)):
        covariance = np.eye(len(values)) + design @ design.T
        heights.append(stats.multivariate_normal(cov=covariance).logpdf(values))
    return heights[0] - heights[1]
