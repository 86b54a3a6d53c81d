"""From a forecast to the estimate that a person reports: noise on the log odds, and holding."""

import numpy as np
from numpy import float32

from abcfit.simulators.design import ForecastDesign
from abcfit.simulators.jit import kernel
from abcfit.simulators.lanes import normals, uniforms

from .persistence import persist


def report_estimates(
    design: ForecastDesign,
    log_odds: np.ndarray,
    sigma: np.ndarray,
    hold: np.ndarray,
    persistence: np.ndarray,
    rng: np.random.Generator,
) -> np.ndarray:
    """Estimates as (simulations, trials), NaN on trials that are not wanted.

    With probability `hold`, an estimate repeats the session's previous one.
    """
    shape = (len(sigma), len(design.wanted))
    against = normals(rng, shape)
    held, first = np.zeros(shape, bool), np.diff(design.session_first, prepend=-1) != 0
    if hold.any():
        held = uniforms(rng, shape) <= design.per_wanted(hold.astype(float32))
        held[:, first] = False
    if persistence.any():
        skipped = np.where(first, -1, np.diff(design.wanted, prepend=0) - 1)
        kept = design.per_condition(persistence, sigma)[0].astype(float32)
        persist(against, kept, design.condition[design.wanted], skipped, held)
    against *= design.per_wanted(sigma.astype(float32))
    against -= log_odds
    with np.errstate(over="ignore"):  # infinite odds against are an estimate of 0
        estimates = 1 / (1 + np.exp(against, out=against))
    if hold.any():
        _repeat(estimates, held)
    if len(design.wanted) == len(design):
        return estimates
    every = np.full((len(sigma), len(design)), np.nan, float32)
    every[:, design.wanted] = estimates
    return every


@kernel
def _repeat(estimates: np.ndarray, held: np.ndarray) -> None:
    for row in range(len(estimates)):
        source = 0
        for trial in range(estimates.shape[1]):
            source = max(source, trial * (not held[row, trial]))  # a branch would be mispredicted
            estimates[row, trial] = estimates[row, source]
