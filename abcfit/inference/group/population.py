"""Draws of a population and its members."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, Self

import numpy as np

from abcfit.core.findings import Finding

from .gibbs import Gibbs
from .hierarchy import Hierarchy
from .sites import Sites
from .state import State

_WARM_UP = 30


@dataclass(frozen=True)
class GroupDraws:
    """Each as (chains, draws, ...), and latent."""

    effects: np.ndarray
    covariance: np.ndarray
    people: np.ndarray

    @classmethod
    def from_sweeps(cls, gibbs: Gibbs, count: int, thinning: int = 1) -> Self:
        states = []
        for _ in range(count):
            for _ in range(thinning):
                gibbs.sweep()
            states.append((gibbs.state.effects, gibbs.state.covariance, gibbs.state.people))
        return cls(*(np.stack(part, axis=1) for part in zip(*states, strict=True)))

    @classmethod
    def of(cls, records: Sequence[dict[str, Any]], axis: int) -> Self:
        """From jobs' records, as more chains (axis 0) or as longer ones (axis 1)."""
        parts = ([np.array(one[name]) for one in records] for name in cls.__annotations__)
        effects, covariance, people = (np.concatenate(part, axis) for part in parts)
        size = covariance.shape[2]  # JSON loses an empty matrix's shape
        return cls(effects, covariance.reshape(*effects.shape[:2], size, size), people)

    def thinned(self, chains: int, count: int) -> Self:
        """Neighbouring chains are joined end to end."""
        parts = [
            one.reshape(chains, len(one) // chains * one.shape[1], *one.shape[2:])
            for one in vars(self).values()
        ]
        kept = np.unique(np.linspace(0, parts[0].shape[1] - 1, count).astype(int))
        return type(self)(*(part[:, kept] for part in parts))

    def watched(self, hierarchy: Hierarchy) -> tuple[np.ndarray, list[str], np.ndarray]:
        """The main parameters' effects and SDs, each one's parameter, and which are SDs."""
        names = np.array([free.name.partition(":")[0] for free in hierarchy.free])
        owner = np.abs(hierarchy.loadings).sum(axis=0).argmax(axis=0)
        series = self.effects
        if hierarchy.pools:
            series = np.dstack([series, np.diagonal(self.covariance, axis1=2, axis2=3)])
            owner = np.append(owner, np.flatnonzero(hierarchy.personal))
        main = hierarchy.is_main[owner] | (not hierarchy.is_main[owner].any())
        is_sd = np.arange(len(owner)) >= self.effects.shape[2]
        return series[..., main], names[owner][main].tolist(), is_sd[main]


@dataclass(frozen=True)
class GroupPosterior:
    hierarchy: Hierarchy
    """Without those who were set aside."""
    draws: GroupDraws
    set_aside: dict[str, str]
    """Each participant who is unlike the rest, and how."""
    description: str
    """For the methods paragraph."""
    findings: list[Finding] = field(default_factory=list)
    record: dict[str, Any] = field(default_factory=dict)


def settled(hierarchy: Hierarchy, sites: Sites, chains: int, rng: np.random.Generator) -> Gibbs:
    """Chains that take the sites for the likelihoods, after their warm-up."""
    state = State.start(hierarchy, chains, rng)
    gibbs = Gibbs(hierarchy, sites, state, rng, np.eye(state.covariance.shape[1]))
    for sweep in range(_WARM_UP):
        gibbs.sweep()
        if sweep % 10 == 9:
            gibbs.steer(gibbs.state.covariance.mean(axis=0))
    return gibbs
