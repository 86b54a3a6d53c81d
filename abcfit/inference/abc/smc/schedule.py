"""Choosing each generation's distance and epsilon, and knowing when to stop.

Each generation learns its own summaries, and so gives its own estimate of the posterior. The fit
ends when three in a row agree, and pools them, so that their differences count as uncertainty.
Generations that learn nothing agree too, so the pool must also be as narrow as the data allow.
"""

from functools import partial

import numpy as np

from abcfit.inference import weighted
from abcfit.inference.abc.width import TOO_WIDE, excess_width
from abcfit.inference.diagnostics.checks import PREDICTIVE_SIMULATIONS, predictions

from .distances import Distance, Features
from .generations import Batch, Generation, Generations
from .proposal import Proposal

ACCEPTANCE_RATE = 0.125
POOLED, MOST_GENERATIONS = 3, 12
CONVERGED = f"{POOLED} generations in a row agreed"
# Like R-hat: the pooled SD of any parameter, over its SD within the later generations.
LARGEST_SD_RATIO = 1.25
_FEWEST_EFFECTIVE = 0.3
_TRAINING_SIZE, _SCREENING_SIZE = 12_000, 1500
_FIRST_SCREENED = 2
# In log density under the proposal: about 10 SDs. Simulations beyond it teach the wrong scale.
_IRRELEVANT = 50.0


class Schedule:
    def __init__(self, run: Generations, distance_type: type[Distance], particles: int) -> None:
        self._run, self._distance_type, self._particles = run, distance_type, particles
        self.most_proposals = int(12 * particles / ACCEPTANCE_RATE)

    def distance(self, proposal: Proposal) -> Distance:
        run = self._run
        # A small budget is spread over enough generations to reach an answer.
        to_come = max(_FIRST_SCREENED + POOLED - len(run.finished), 1)
        left = run.budget.simulations - run.simulations.count - PREDICTIVE_SIMULATIONS
        share = left / to_come
        size = np.clip(0.9 * share, 2 * self._particles, self._particles / ACCEPTANCE_RATE)
        return run.begin(proposal, int(size), partial(self._learn, proposal, run.recent))

    def _learn(self, proposal: Proposal, recent: Batch) -> Distance:
        """Learn from the pilot, and later from the simulations that are nearest the posterior."""
        run, training = self._run, recent
        rng = run.simulations.streams.generator("distance", len(run.finished))
        if run.finished:
            density = proposal.log_density(recent.latent)
            relevant = np.sum(density > density.max() - _IRRELEVANT)
            size = np.clip(relevant, _SCREENING_SIZE, _TRAINING_SIZE)
            training = recent[np.argsort(-density)[:size]]
        latent, simulated = run.space.targets(training.latent), training.statistics
        features = Features(latent, simulated, run.problem.observed, run.problem.summary.statistics)
        if len(run.finished) >= _FIRST_SCREENED:
            last = run.finished[-1].distance
            nearest = np.argsort(last.norm(last.deviations(recent.statistics, rng)))
            similar = recent.statistics[nearest[:_SCREENING_SIZE]]
            features.apply_screen(similar, last.features.screen, rng)
        return self._distance_type(features, latent, simulated, rng)

    def epsilon(self) -> float:
        """Just wide enough for the generation's opening, unless most of that failed."""
        distances = np.sort(self._run.opening.distances)
        return float(distances[min(self._particles - 1, len(distances) // 2)])

    def stop_reason(self) -> str | None:
        if self._agreed() and self._is_narrow():
            return CONVERGED
        if len(self._run.finished) >= MOST_GENERATIONS:
            return f"the posterior had not settled after {MOST_GENERATIONS} generations"
        return None

    def posterior(self) -> tuple[np.ndarray, np.ndarray]:
        """Latent draws and their weights."""
        generations = self._comparable()
        # The first may have run while the summaries were still improving.
        if len(generations) == POOLED:
            first, *later = map(_variances, generations)
            if np.any(first > LARGEST_SD_RATIO**2 * np.max(later, axis=0)):
                generations = generations[1:]
        return _pool(generations)

    def _comparable(self) -> list[Generation]:
        """The last few generations that allowed the data the same discrepancy."""
        last = self._run.finished[-1]
        recent = self._run.finished[_FIRST_SCREENED:][-POOLED:] or [last]
        discrepancy = last.distance.features.discrepancy
        return [one for one in recent if one.distance.features.discrepancy == discrepancy]

    def _agreed(self) -> bool:
        generations = self._comparable()
        if len(generations) < POOLED:
            return False
        latent, weights = _pool(generations)
        pooled = weighted.variances(latent, weights)
        within = [_variances(generation) for generation in generations[1:]]
        return bool(
            np.all(pooled < LARGEST_SD_RATIO**2 * np.mean(within, axis=0))
            and weighted.effective_sample_size(weights) >= _FEWEST_EFFECTIVE * self._particles
        )

    def _is_narrow(self) -> bool:
        run, (latent, weights) = self._run, self.posterior()
        if run.simulations.count + PREDICTIVE_SIMULATIONS > run.budget.simulations:
            return False
        purpose = f"width after {len(run.finished)}"
        values, simulated = predictions(
            run.simulations, run.problem.from_latent(latent), weights, purpose
        )
        compared = run.finished[-1].distance.features(simulated, run.rng)
        return bool(np.all(excess_width(values, compared) <= TOO_WIDE))


def _variances(generation: Generation) -> np.ndarray:
    return weighted.variances(generation.adjusted, generation.weights)


def _pool(generations: list[Generation]) -> tuple[np.ndarray, np.ndarray]:
    weights = np.concatenate(
        [one.weights * weighted.effective_sample_size(one.weights) for one in generations]
    )
    return np.vstack([one.adjusted for one in generations]), weights / weights.sum()
