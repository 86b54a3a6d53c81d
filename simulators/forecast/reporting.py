"""From a forecast to the estimate that a person reports: noise on the log odds, and holding."""

import numpy as np
from numpy import float32

from abcfit.simulators.design import ForecastDesign
from abcfit.simulators.jit import kernel
from abcfit.simulators.lanes import normals, uniforms


def report_estimates(
    design: ForecastDesign,
    log_odds: np.ndarray,
    rng: np.random.Generator,
    *,
    sigma: np.ndarray,
    hold: np.ndarray,
    responsiveness: np.ndarray,
    persistence: np.ndarray,
) -> np.ndarray:
    """Estimates as (simulations, trials), NaN on trials that are not wanted.

    An estimate repeats the session's previous one with the chance `hold` × exp(-`responsiveness` ×
    gap), where the gap is how far that lies from the forecast, as probabilities.
    """
    shape = (len(sigma), len(design.wanted))
    against = normals(rng, shape)
    if hold.any() or persistence.any():
        slack = np.full(shape, -1, float32)
        if hold.any():
            with np.errstate(divide="ignore"):
                slack = np.log(design.per_wanted(hold.astype(float32)) / uniforms(rng, shape))
        first = np.diff(design.session_first, prepend=-1) != 0
        slack[:, first] = -1
        means = np.ascontiguousarray(np.broadcast_to(log_odds, shape), float32)
        _in_turn(
            against,
            means,
            _probability(-means) if responsiveness.any() else means,
            slack,
            np.array(design.per_condition(sigma, responsiveness, persistence), float32),
            design.condition[design.wanted],
            np.where(first, -1, np.diff(design.wanted, prepend=0) - 1),
        )
    else:
        against *= design.per_wanted(sigma.astype(float32))
        against -= log_odds
    estimates = _probability(against)
    if len(design.wanted) == len(design):
        return estimates
    every = np.full((len(sigma), len(design)), np.nan, float32)
    every[:, design.wanted] = estimates
    return every


def _probability(against: np.ndarray) -> np.ndarray:
    """In place, from the log odds against."""
    with np.errstate(over="ignore"):  # infinite odds against are a probability of 0
        np.exp(against, out=against)
    against += 1
    return np.reciprocal(against, out=against)


@kernel
def _in_turn(
    against: np.ndarray,
    means: np.ndarray,
    forecasts: np.ndarray,
    slack: np.ndarray,
    parameters: np.ndarray,
    condition: np.ndarray,
    skipped: np.ndarray,
) -> None:
    """Turn white noise into each estimate's log odds against, in place.

    An estimate is held while its weighted gap is within the `slack`. `skipped` counts the trials
    just missed, and is -1 where a session starts.
    """
    sigma, responsiveness, persistence = parameters[0], parameters[1], parameters[2]
    for row in range(len(against)):
        responds = responsiveness[row].any()
        noise, steps, standing, estimate = float32(0), 1, float32(0), float32(0)
        for trial in range(against.shape[1]):
            steps += skipped[trial]
            own = condition[trial]
            if responsiveness[row, own] * abs(forecasts[row, trial] - estimate) > slack[row, trial]:
                kept = persistence[row, own]
                if steps != 1 or skipped[trial]:
                    kept = float32(0) if skipped[trial] < 0 else float32(kept**steps)
                noise = kept * noise + np.sqrt(float32(1) - kept * kept) * against[row, trial]
                standing, steps = sigma[row, own] * noise - means[row, trial], 1
                if responds:
                    estimate = float32(1) / (float32(1) + np.exp(standing))
            against[row, trial] = standing
