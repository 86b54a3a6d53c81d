"""From the prior to the posterior by tempering, so that chains start on every hill there is."""

from dataclasses import dataclass

import numpy as np
from scipy import optimize, special

from abcfit.core.errors import FitError
from abcfit.inference import weighted

from .proposals import LogLikelihood, Student, accepted, adapted, log_prior

_FEWEST_PARTICLES, _PARTICLES_FOR_A_DIMENSION = 128, 18
# Each temperature keeps this share of the particles' worth, and moves them this far in all.
_KEPT, _DISTANCE, _MOST_MOVES = 0.4, 0.8, 16
_MOST_TEMPERATURES, _MOST_SCANS = 200, 64


@dataclass(frozen=True)
class Population:
    latent: np.ndarray
    log_likelihood: np.ndarray
    step_size: float
    visited: np.ndarray
    """Where the particles have lately been at the last temperature."""


def warm_up(target: LogLikelihood, dimensions: int, rng: np.random.Generator) -> Population:
    size = max(_FEWEST_PARTICLES, _PARTICLES_FOR_A_DIMENSION * dimensions)
    latent, scores = _possible(target, size, dimensions, rng)
    power, step_size = 0.0, 1.0
    for _ in range(_MOST_TEMPERATURES):
        rise = _next_rise(scores, 1 - power, _KEPT * size)
        power, weights = power + rise, special.softmax(rise * scores)
        student, chosen = Student.around(latent, weights), weighted.resample(weights, size, rng)
        latent, scores, moved, visited = latent[chosen], scores[chosen], 0.0, list[np.ndarray]()
        is_last = power >= 1 - 1e-12
        while moved < _DISTANCE * (2 if is_last else 1) and len(visited) < _MOST_MOVES:
            proposed = student.step(latent, step_size, rng)
            their_scores = target(proposed)
            taken = accepted(
                power * scores + log_prior(latent) - student.log_density(latent),
                power * their_scores + log_prior(proposed) - student.log_density(proposed),
                rng,
            )
            latent = np.where(taken[:, None], proposed, latent)
            scores = np.where(taken, their_scores, scores)
            moved += taken.mean() * step_size
            step_size = adapted(step_size, taken.mean())
            visited.append(latent)
            student = Student.around(np.vstack(visited), _equal(size * len(visited)))
        if is_last:
            return Population(latent, scores, step_size, np.vstack(visited[len(visited) // 2 :]))
    raise FitError("The likelihood is too sharp or too rough to sample. Narrow the priors.")


def _equal(size: int) -> np.ndarray:
    return np.full(size, 1 / size)


def _possible(
    target: LogLikelihood, size: int, dimensions: int, rng: np.random.Generator
) -> tuple[np.ndarray, np.ndarray]:
    """Draws from the prior under which the data can occur."""
    latent, scores = np.empty((0, dimensions)), np.empty(0)
    for _ in range(_MOST_SCANS):
        drawn = rng.standard_normal((2 * size, dimensions))
        possible = np.isfinite(own := target(drawn))
        latent, scores = np.vstack([latent, drawn[possible]]), np.append(scores, own[possible])
        if len(scores) >= size:
            return latent, scores
    raise FitError(
        f"The data are impossible under all but {len(scores)} of {2 * size * _MOST_SCANS:,} draws "
        "from the priors. Check the priors, or give the likelihood a lapse term."
    )


def _next_rise(scores: np.ndarray, most: float, worth: float) -> float:
    def spare(log_rise: float) -> float:
        return weighted.effective_sample_size(special.softmax(np.exp(log_rise) * scores)) - worth

    if spare(np.log(most)) >= 0:
        return most
    return float(np.exp(optimize.brentq(spare, -700, np.log(most), xtol=0.01)))
