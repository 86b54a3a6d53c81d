"""Metropolis within Gibbs on the true likelihoods, by delayed acceptance.

Many cheap steps on the surrogate make one proposal, and Metropolis's test of what the surrogate
missed then makes it exact (Christen & Fox, 2005). Those steps must be reversible as a
whole. People are tested one by one, and the population with everyone who follows it.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from abcfit.inference.group.gibbs import Gibbs, inverse_root, log_prior
from abcfit.inference.group.hierarchy import Hierarchy
from abcfit.inference.group.sites import times
from abcfit.inference.group.state import State

from ..proposals import accepted
from .slides import Slides
from .surrogate import Surrogate

_ACCEPTANCE, _SHORT_SHARE, _SHORTEST = 0.4, 0.2, 0.05
# Scouts go this many times as far as the chains do.
_SCOUTING = 3.0
_LEAPS, _LEAP = 4, 0.5
# For a coefficient of which a person's data say nothing.
_SLIDES = {"mean": 3, "sd": 5, "correlations": 2}

LogLikelihoods = Callable[[np.ndarray], np.ndarray]
"""From coefficients, as (chains, people, coefficients), to (chains, people)."""


@dataclass(frozen=True)
class Tuning:
    surrogate: Surrogate
    usual: np.ndarray
    """A covariance."""
    steps: np.ndarray
    """The size of each person's steps, and last the population's. At most 1."""

    @classmethod
    def of(cls, record: dict[str, Any]) -> Self:
        usual = np.reshape(record["usual"], [len(record["usual"])] * 2)  # even if it is empty
        return cls(Surrogate.of(record["surrogate"]), usual, np.array(record["steps"]))

    def plain(self) -> dict[str, Any]:
        return vars(self) | {"surrogate": self.surrogate.plain()}


class Sampler(Gibbs):
    def __init__(
        self,
        hierarchy: Hierarchy,
        exact: LogLikelihoods,
        tuning: Tuning,
        state: State,
        rng: np.random.Generator,
    ) -> None:
        super().__init__(hierarchy, tuning.surrogate.sites(), state, rng, tuning.usual)
        self._exact, self._surrogate, self._steps = exact, tuning.surrogate, tuning.steps
        self._misses = self._missed(state.people)
        self.acceptance = np.zeros_like(self._steps)
        self._slides: list[tuple[Slides, str]] = []
        for k, unknown in enumerate(self.unknown.mean(axis=0) if self.has_sds else ()):
            slides = Slides(self, self._surrogate, tuning.usual, k)
            for kind, most in _SLIDES.items():
                self._slides += [(slides, kind)] * round(most * unknown)

    def sweep(self) -> None:
        """The true likelihoods are evaluated twice."""
        self._move_people()
        if self.has_sds:
            self.move_centred()
        self._move_population()
        if self.has_sds:
            self.move_centred()

    def adapt(self) -> None:
        """Shorten the steps that the last sweep's tests mostly refused, and lengthen the others."""
        change = np.exp(0.6 * (self.acceptance - _ACCEPTANCE))
        self._steps[:] = np.clip(self._steps * change, 0.02, 1)

    def scouted(self) -> np.ndarray:
        """People's coefficients far out in the tails of the population's means."""
        state, sizes = self.state, np.full((len(self.state.effects), 1), _SCOUTING)

        def flattened(state: State) -> np.ndarray:
            return self._of_all(state) / _SCOUTING**2

        heights = flattened(state)
        for slides, kind in self._slides:
            if kind == "mean":
                state, heights = slides.move(kind, sizes, state, heights, flattened)
        return state.people

    def _move_people(self) -> None:
        state, root = self.state, self.conditional_root()
        inverse = np.linalg.inv(state.covariance)

        def moved(by: np.ndarray) -> State:
            return State(state.effects, state.covariance, state.people + times(root, by))

        def density(by: np.ndarray) -> np.ndarray:
            return self._of_people(moved(by), inverse)

        def gradient(by: np.ndarray) -> np.ndarray:
            there = moved(by)
            return times(
                root.mT, self._surrogate.gradient(there.people) + self._pulls(there, inverse)
            )

        sizes = self._sizes(self._steps[:-1], state.people.shape[:2])
        proposed = moved(_hamiltonian(density, gradient, sizes, len(self.own), self.rng)).people
        misses = self._missed(proposed)
        taken = accepted(self._misses, misses, self.rng)
        state.people = np.where(taken[..., None], proposed, state.people)
        self._misses, self.acceptance[:-1] = np.where(taken, misses, self._misses), taken.mean(0)

    def _move_population(self) -> None:
        before, size = self.state, self._sizes(self._steps[-1], (len(self.state.effects),))
        for move in [self._move_effects, self._slide][:: self.rng.choice([-1, 1])]:
            move(size)
        misses = self._missed(self.state.people)
        taken = accepted(self._misses.sum(axis=1), misses.sum(axis=1), self.rng)
        self.state = before.unless(taken, self.state)
        self._misses = np.where(taken[:, None], misses, self._misses)
        self.acceptance[-1] = taken.mean()

    def _move_effects(self, sizes: np.ndarray) -> None:
        """All at once. People follow as far as their data let them."""
        state, inverse = self.state, np.linalg.inv(self.state.covariance)
        following, precision = self.following(self.conditional_root())
        root, loadings = inverse_root(precision), np.concatenate(self.loadings)
        following = following.reshape(len(root), len(loadings), -1)

        def moved(by: np.ndarray) -> State:
            change = times(root, by)
            people = state.people + times(following, change).reshape(state.people.shape)
            return State(state.effects + change, state.covariance, people)

        def density(by: np.ndarray) -> np.ndarray:
            effects = (there := moved(by)).effects
            return self._of_people(there, inverse).sum(axis=1) - np.vecdot(effects, effects) / 2

        def gradient(by: np.ndarray) -> np.ndarray:
            pulls = self._pulls(there := moved(by), inverse).reshape(len(by), -1)
            slopes = self._surrogate.gradient(there.people).reshape(pulls.shape) + pulls
            return times(root.mT, times(following.mT, slopes) - pulls @ loadings - there.effects)

        self.state = moved(_hamiltonian(density, gradient, sizes, root.shape[-1], self.rng))

    def _slide(self, sizes: np.ndarray) -> None:
        heights = self._of_all(self.state)
        for turn in self.rng.permutation(len(self._slides)):
            slides, kind = self._slides[turn]
            self.state, heights = slides.move(
                kind, sizes[:, None], self.state, heights, self._of_all
            )

    def _of_people(self, state: State, inverse: np.ndarray) -> np.ndarray:
        """Each one's log density under the surrogate, given the `inverse` of the covariance."""
        deviations = state.deviations(self.loadings)[..., self.own]
        return self._surrogate(state.people) - np.vecdot(deviations @ inverse, deviations) / 2

    def _pulls(self, state: State, inverse: np.ndarray) -> np.ndarray:
        """The population's part of the gradient of that."""
        pulls = np.zeros_like(state.people)
        pulls[..., self.own] = -state.deviations(self.loadings)[..., self.own] @ inverse
        return pulls

    def _of_all(self, state: State) -> np.ndarray:
        heights = self._of_people(state, np.linalg.inv(state.covariance)).sum(axis=1)
        heights -= len(self.loadings) * np.linalg.slogdet(state.covariance)[1] / 2
        return heights + log_prior(state.covariance) - np.vecdot(state.effects, state.effects) / 2

    def _missed(self, people: np.ndarray) -> np.ndarray:
        return self._exact(people) - self._surrogate(people)

    def _sizes(self, steps: np.ndarray, shape: tuple[int, ...]) -> np.ndarray:
        """Short steps free a chain from a tail that is heavier than the surrogate's."""
        return steps * _SHORTEST ** np.maximum(1 - self.rng.random(shape) / _SHORT_SHARE, 0)


def _hamiltonian(
    density: Callable[[np.ndarray], np.ndarray],
    gradient: Callable[[np.ndarray], np.ndarray],
    sizes: np.ndarray,
    dimensions: int,
    rng: np.random.Generator,
) -> np.ndarray:
    """One transition from 0, under a log density that is about as wide as a standard normal."""
    leap = (_LEAP * sizes * rng.uniform(0.6, 1.2, sizes.shape))[..., None]
    momentum = rng.standard_normal((*sizes.shape, dimensions))
    force = gradient(place := np.zeros_like(momentum))
    before = density(place) - np.vecdot(momentum, momentum) / 2
    with np.errstate(over="ignore", invalid="ignore"):  # a path may diverge, and is then refused
        for _ in range(_LEAPS):
            momentum += leap * force / 2
            force = gradient(place := place + leap * momentum)
            momentum += leap * force / 2
        taken = accepted(before, density(place) - np.vecdot(momentum, momentum) / 2, rng)
    return np.where(taken[..., None], place, 0)
