"""Metropolis chains that mix independent proposals with local steps.

Independent proposals do not depend on where a chain stands, so many are evaluated in one batch.
Where few of them are accepted, more of the work goes to local steps.
"""

from typing import NamedTuple

import numpy as np
from scipy import special

from abcfit.inference import weighted
from abcfit.inference.diagnostics.convergence import POOR_R_HAT, Convergence

from .angles import Angles
from .bend import Bend
from .proposals import LogLikelihood, Mixture, Student, accepted, adapted, log_prior
from .warm_up import warm_up

_FIRST_WINDOW, _MOST_FIRST_WINDOWS = 150, 8
_EFFICIENT, _WORKABLE = 0.25, 0.12
# Draws are thinned to this many times the effective number that is wanted.
_KEPT = 5


class _Sample(NamedTuple):
    points: np.ndarray
    weights: np.ndarray
    worth: float
    """About as many independent draws would say as much."""


class Chains:
    def __init__(
        self, target: LogLikelihood, dimensions: int, count: int, rng: np.random.Generator
    ) -> None:
        self._target, self._rng = target, rng
        start = warm_up(target, dimensions, rng)
        first = rng.choice(len(start.latent), count, replace=False)
        self._latent = start.latent[first]
        self._height = start.log_likelihood[first] + log_prior(self._latent)
        self._step_size, self._independent = start.step_size, 15
        self._proposed: list[np.ndarray] = []
        self._log_ratios: list[np.ndarray] = []
        self._warm = 0
        self._samples = [_Sample(start.visited, np.ones(len(start.visited)), len(start.latent) / 2)]

    def run(self, effective_draws: float, most: int) -> tuple[np.ndarray, Convergence]:
        """Draws, as (chains, draws, parameters), once they have converged or number `most`.

        Proposals are tuned only between windows. The first few are part of the warm-up.
        """
        efficiency = 0.0
        for _ in range(_MOST_FIRST_WINDOWS):
            self._window(_FIRST_WINDOW)
            before, efficiency = efficiency, self._samples[-1].worth / len(self._proposed[-1])
            if efficiency > _EFFICIENT or _WORKABLE < efficiency < before:
                break
        self._warm = len(self._log_ratios)
        size = max(2 * _FIRST_WINDOW, int(_KEPT * effective_draws / len(self._latent)))
        made = np.hstack([self._window(size // 2), self._window(size - size // 2)])
        while True:
            kept = made[:, np.linspace(0, made.shape[1] - 1, size).astype(int)]
            state, left = Convergence.of(kept), most // len(made) - made.shape[1]
            if state.is_reached(effective_draws) or left <= 0:
                return kept, state
            more = made.shape[1] // 3
            if state.r_hat.max() > POOR_R_HAT:  # the early draws came from poorer proposals
                dropped, more = min(made.shape[1] // 2, left), 3 * made.shape[1] // 2
                most, made = most - dropped * len(made), made[:, dropped:]
            made = np.hstack([made, self._window(min(more, left))])

    def log_evidence(self) -> tuple[float, float]:
        """The log marginal likelihood and its error, from the independent proposals' weights."""
        ratios = np.concatenate(self._log_ratios[self._warm :])
        error = np.sqrt(np.sum(special.softmax(ratios) ** 2) - 1 / len(ratios))
        return float(special.logsumexp(ratios) - np.log(len(ratios))), float(error)

    def _window(self, length: int) -> np.ndarray:
        self._aim()
        draws: list[np.ndarray] = []
        local, independent, first = [], [], len(self._proposed)
        while len(draws) < length:
            block, moves = self._block()
            draws += block
            local.append(moves[0].mean())
            independent.append(moves[1:].mean())
        self._proposed[first:] = [np.vstack(self._proposed[first:])]
        self._log_ratios[first:] = [np.concatenate(self._log_ratios[first:])]
        self._tune(np.vstack(draws), float(np.mean(local)), float(np.mean(independent)))
        return np.stack(draws, axis=1)

    def _block(self) -> tuple[list[np.ndarray], np.ndarray]:
        """One local step and then the independent ones; and which of them were taken."""
        rng, count = self._rng, len(self._latent)
        here = self._bend.straighten(self._angles.from_latent(self._latent))
        near = self._local.step(here, self._step_size, rng)
        straight = np.vstack([near, self._mixture.sample(count * self._independent, rng)])
        points, inside = self._angles.to_latent(self._bend.restore(straight))
        heights = np.full(len(points), -np.inf)
        if inside.any():
            heights[inside] = self._target(points[inside]) + log_prior(points[inside])
        heights -= self._angles.log_jacobian(points)
        height = self._height - self._angles.log_jacobian(self._latent)
        before = height - self._local.log_density(here)
        taken = [accepted(before, heights[:count] - self._local.log_density(near), rng)]
        for new, old in (points, self._latent), (straight, here), (heights, height):
            new[:count][~taken[0]] = old[~taken[0]]

        ratios = heights - self._mixture.log_density(straight)
        self._proposed.append(points[count:])
        self._log_ratios.append(ratios[count:])
        at, *candidates = np.arange(len(points)).reshape(-1, count)
        draws = [points[at]]
        for candidate in candidates:
            taken.append(accepted(ratios[at], ratios[candidate], rng))
            at = np.where(taken[-1], candidate, at)
            draws.append(points[at])
        self._latent = points[at]
        self._height = heights[at] + self._angles.log_jacobian(self._latent)
        return draws, np.array(taken)

    def _tune(self, draws: np.ndarray, local: float, independent: float) -> None:
        moved = local * self._step_size / (1 + self._independent)
        self._step_size = adapted(self._step_size, local)
        self._independent = int(np.clip(60 * independent, 1, 31))
        # Rejected proposals tell of the posterior too, by their importance weights.
        weights = special.softmax(self._log_ratios[-1]).clip(max=len(self._proposed[-1]) ** -0.5)
        worth = weighted.effective_sample_size(weights / weights.sum())
        self._samples += [
            _Sample(draws, np.ones(len(draws)), moved * len(draws) / 2),
            _Sample(self._proposed[-1], weights, worth),
        ]

    def _aim(self) -> None:
        """Fit the proposals to all but the earliest samples, each by its worth."""
        samples = self._samples[len(self._samples) // 4 :]
        worth = sum(one.worth for one in samples)
        points = np.vstack([one.points for one in samples])
        weights = np.concatenate([s.weights * (s.worth / s.weights.sum() / worth) for s in samples])
        self._angles = Angles.of(points, weights)
        points = self._angles.from_latent(points)
        self._bend = Bend.of(points, weights, worth)
        straight = self._bend.straighten(points)
        self._local = Student.around(straight, weights)
        self._mixture = Mixture.around(straight, weights, worth, self._rng)
