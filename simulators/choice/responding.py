"""From a decision to a recorded response: the terms that every choice model shares.

People lapse, their pace drifts, and experiments cut slow trials off. None of that is part of a
theory of deciding, but a fit that cannot produce it bends the theory's parameters to imitate it.
"""

import numpy as np

from abcfit.simulators.design import Design
from abcfit.simulators.jit import kernel
from abcfit.simulators.lanes import normals, uniforms

PACE_PERSISTENCE = 0.95
LAPSE_RT = (0.02, 3.0)


@kernel
def _drift(noise: np.ndarray, session_start: np.ndarray) -> None:
    """Turn white noise into a stationary AR(1) process of unit variance, in place."""
    persistence = np.float32(PACE_PERSISTENCE)
    innovation = np.float32((1 - PACE_PERSISTENCE**2) ** 0.5)
    for simulation in range(noise.shape[0]):
        pace = np.float32(0)
        for trial in range(noise.shape[1]):
            fresh = noise[simulation, trial]
            pace = fresh if session_start[trial] else persistence * pace + innovation * fresh
            noise[simulation, trial] = pace


def _scaled(values: np.ndarray, by: np.ndarray) -> np.ndarray:
    """In place: in a long experiment, each array of trials takes 100 MB."""
    return np.multiply(values, by, out=values)


def _pace(design: Design, noise: np.ndarray, pace_sd: np.ndarray) -> np.ndarray:
    _drift(noise, design.session_start)
    return np.exp(_scaled(noise, design.per_trial(pace_sd)), out=noise)


def respond(
    design: Design,
    rng: np.random.Generator,
    choice: np.ndarray,
    decision_time: np.ndarray,
    confidence: np.ndarray | None,
    *,
    nondecision: np.ndarray,
    nondecision_range: np.ndarray,
    pace_sd: np.ndarray,
    lapse: np.ndarray,
    confidence_noise: np.ndarray,
    deadline: float | np.ndarray,
    seed: int | None = None,
) -> dict[str, np.ndarray]:
    """Response, RT and confidence, each (simulations, trials), and NaN past the deadline.

    The arrays passed in are reused for the result. Calls with one `seed` share their pace and
    their lapses.
    """
    if seed is not None:
        rng = np.random.default_rng(seed)
    shape = choice.shape
    rt = decision_time
    rt += design.per_trial(nondecision)
    rt += _scaled(uniforms(rng, shape), design.per_trial(nondecision_range))
    rt *= _pace(design, normals(rng, shape), pace_sd)

    lapsed = np.flatnonzero(uniforms(rng, shape) <= design.per_trial(lapse))
    choice.put(lapsed, 2 * rng.integers(2, size=len(lapsed)) - 1)
    rt.put(lapsed, rng.uniform(*LAPSE_RT, len(lapsed)))

    responses = {"response": choice, "rt": rt}
    if confidence is not None:
        confidence.put(lapsed, 0.5)
        # Normal noise on the log odds, in a form that also holds at a confidence of 1.
        against = _scaled(normals(rng, shape), design.per_trial(confidence_noise))
        against = _scaled(np.exp(against, out=against), 1 - confidence)
        against += confidence
        responses["confidence"] = np.divide(confidence, against, out=against)
    if np.isfinite(deadline).any():
        in_time = np.where(rt <= np.float32(deadline), np.float32(1), np.float32(np.nan))
        for values in responses.values():
            values *= in_time
    return responses
