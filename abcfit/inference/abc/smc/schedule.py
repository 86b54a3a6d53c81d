"""Choosing each generation's size, distance and epsilon, and knowing when to stop.

Each generation learns its own summaries, and so gives its own estimate of the posterior. The fit
ends when three in a row agree, and pools them, so that their differences count as uncertainty.
Generations that learn nothing agree too, so the pool must also be as narrow as the data allow.
"""

import numpy as np

from abcfit.inference import weighted
from abcfit.inference.abc.width import TOO_WIDE, excess_width
from abcfit.inference.diagnostics.assessment import interim_caveats
from abcfit.inference.diagnostics.checks import PREDICTIVE_SIMULATIONS, Predictions, predictions

from .distances import Distance, Features
from .generations import Batch, Generation, Generations, Measured
from .proposal import Proposal

POOLED, MOST_GENERATIONS = 3, 14
CONVERGED = f"{POOLED} generations in a row agreed"
# Like R-hat: the pooled SD of any parameter, over its SD within the later generations.
LARGEST_SD_RATIO = 1.25
FEWEST_SIMULATIONS = 2048
_SIMULATIONS_FOR_A_PARTICLE, _SIMULATIONS_FOR_A_STATISTIC = 2.5, 8
_GROWTH, _MOST_GROWTH = 1.5, 4
_FEWEST_EFFECTIVE = 0.3
_SCREENING_SIZE = 1500
# In generations' worth of simulations.
_TRAINING_SIZE = 3
_FIRST_SCREENED = 2
# In log density under the proposal: about 6 SDs. Simulations beyond it teach the wrong scale.
_IRRELEVANT = 20.0


def generation_size(particles: int, statistics: int) -> int:
    for_particles = int(_SIMULATIONS_FOR_A_PARTICLE * particles)
    return max(FEWEST_SIMULATIONS, for_particles, _SIMULATIONS_FOR_A_STATISTIC * statistics)


class Schedule:
    def __init__(self, run: Generations, distance_type: type[Distance], particles: int) -> None:
        self._run, self._distance_type, self._particles = run, distance_type, particles
        self._smallest = generation_size(particles, len(run.problem.observed))
        self.particles = [
            particles // 2 if number < _FIRST_SCREENED else particles
            for number in range(MOST_GENERATIONS + 1)
        ]
        """For each generation. Those that only find the region need fewer."""
        self._growth, self.most_proposals = 1.0, 100 * particles
        self.predictions: Predictions | None = None
        """From the posterior, once it has converged."""
        self.searched = run
        """The run as it stood before the data were first screened."""

    def distance(self, proposal: Proposal) -> Distance:
        """Open a generation, and learn from it and from earlier simulations that lie within it."""
        run, earlier = self._run, self._run.recent
        if len(run.finished) == _FIRST_SCREENED:
            self.searched = run.branch(run.simulations, run.budget)
        opening = training = run.open(proposal, self._size())
        if run.finished:
            density = proposal.log_density(earlier.latent)
            limit = np.median(proposal.log_density(opening.latent)) - _IRRELEVANT
            count = min(np.sum(density > limit), (_TRAINING_SIZE - 1) * len(opening))
            training = Batch.joined([opening, earlier[np.argsort(-density)[:count]]])
        latent, simulated = run.space.targets(training.latent), training.statistics
        features = Features(latent, simulated, run.problem.observed, run.problem.summary.statistics)
        if len(run.finished) >= _FIRST_SCREENED:
            last = run.finished[-1].distance
            nearest = np.argsort(Measured.of(training, last, run.rng).distances)
            size = max(_SCREENING_SIZE, self._smallest * 3 // 4)
            features.apply_screen(simulated[nearest[:size]], last.features.screen, run.rng)
        distance = self._distance_type(features, features(simulated, run.rng), latent, len(opening))
        run.opening = Measured(opening.latent, distance.own, distance.norm(distance.own))
        return distance

    def _size(self) -> int:
        """Small generations narrow a posterior soonest. Larger ones steady one that wanders."""
        run = self._run
        if len(run.finished) < _FIRST_SCREENED:
            return self._smallest // 2
        comparable = self._comparable()
        if len(comparable) == POOLED and not _has_narrowed(comparable):
            self._growth = min(self._growth * _GROWTH, _MOST_GROWTH)
        # A small budget is spread over enough generations to reach an answer.
        to_come = max(_FIRST_SCREENED + POOLED - len(run.finished), 1)
        share = (run.budget.simulations - run.simulations.count) / to_come
        return int(np.clip(share, self._smallest, self._growth * self._smallest))

    def epsilon(self) -> float:
        """Just wide enough for the generation's opening, unless most of that failed."""
        distances = np.sort(self._run.opening.distances)
        particles = self.particles[len(self._run.finished)]
        return float(distances[min(particles - 1, len(distances) // 2)])

    def stop_reason(self) -> str | None:
        if len(screened := self._run.finished[_FIRST_SCREENED:]) == POOLED - 1:
            # A prior that holds the fit back shows by now, and the rest would be wasted.
            interim_caveats(self._run.simulations, *_pool(screened))
        if self._agreed() and self._is_narrow():
            return CONVERGED
        if len(self._run.finished) >= MOST_GENERATIONS:
            return f"the posterior had not settled after {MOST_GENERATIONS} generations"
        return None

    def posterior(self) -> tuple[np.ndarray, np.ndarray]:
        """Latent draws and their weights."""
        generations = self._comparable()
        # The first may have run while the summaries were still improving.
        if len(generations) == POOLED and _has_narrowed(generations):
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
        made = predictions(run.simulations, run.problem.from_latent(latent), weights, purpose)
        compared = run.finished[-1].distance.features(made.statistics, run.rng)
        if np.all(excess_width(made.values, compared) <= TOO_WIDE):
            self.predictions = made
        return self.predictions is not None


def _has_narrowed(generations: list[Generation]) -> bool:
    first, *later = map(_variances, generations)
    return bool(np.any(first > LARGEST_SD_RATIO**2 * np.max(later, axis=0)))


def _variances(generation: Generation) -> np.ndarray:
    return weighted.variances(generation.adjusted, generation.weights)


def _pool(generations: list[Generation]) -> tuple[np.ndarray, np.ndarray]:
    weights = np.concatenate(
        [one.weights * weighted.effective_sample_size(one.weights) for one in generations]
    )
    return np.vstack([one.adjusted for one in generations]), weights / weights.sum()
