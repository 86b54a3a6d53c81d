"""Maximum likelihood for participants who may share parameters. A group can have one member."""

from collections.abc import Callable, Sequence

import numpy as np

from abcfit.core.errors import FitError
from abcfit.core.problem import Free, Problem
from abcfit.inference.resampling import FEWEST_CLUSTERS, Clusters, varying_levels
from abcfit.messages import option

from .quasi_newton import SmoothSearch
from .search import Search
from .surface import Member, Surface, has_closed_form

_MOST_ALTERNATIONS, _SMALLEST_GAIN = 60, 1e-3


class Group:
    def __init__(self, problems: Sequence[Problem], clusters: Sequence[Clusters]) -> None:
        """Raises FitError if some parameter has next to no data."""
        self.members: list[Member] = []
        self._free: list[Free] = []
        self._shared: list[int] = []
        self._closed: list[int] = []
        places: dict[tuple[int, str], int] = {}
        for number, problem in enumerate(problems):
            quantities = []
            for free in problem.free:
                shared = free.parameter.name in problem.model.shared and len(problems) > 1
                place = places.setdefault((-1 if shared else number, free.name), len(places))
                if place == len(self._free):
                    self._free.append(free)
                    if shared:
                        self._shared.append(place)
                    if has_closed_form(free, problem):
                        self._closed.append(place)
                quantities.append(place)
            self.members.append(Member(problem, clusters[number], np.array(quantities, int)))
        self._require_data()

    def parameter_count(self, member: Member) -> float:
        """A shared parameter is divided among those who share it, so that counts add up."""
        users = np.bincount(np.concatenate([one.quantities for one in self.members]))
        return float(np.sum(1 / users[member.quantities]))

    @property
    def alternates(self) -> bool:
        """Whether shared and individual values must be searched in turn, which is slow."""
        individual = set(range(len(self._free))) - set(self._shared)
        return bool(self._shared and individual - set(self._closed))

    def maximise(
        self,
        weights: Sequence[np.ndarray] | None = None,
        start: np.ndarray | None = None,
        on_progress: Callable[[int], object] = lambda done: None,
    ) -> np.ndarray:
        """The best values, as (resamples, quantities); by default of all the data, once.

        A `start` from all the data tells resamples where to look first.
        """
        weights = weights or [np.ones((1, len(member.clusters))) for member in self.members]
        medians = [free.prior.quantile(np.array(0.5)) for free in self._free]
        base = np.array(medians, float) if start is None else start
        resampled = start is not None and len(weights[0]) > 1
        if not self.alternates or (resampled and self._climbs_as_one):
            best = self._search(self.members, weights, base, range(len(base))).everywhere()
            on_progress(len(best))
            return best
        rows = []
        for r in range(len(weights[0])):
            own = [member[[r]] for member in weights]
            rows.append(self._alternate(own, base, start is None))
            on_progress(1)
        return np.array(rows)

    @property
    def _climbs_as_one(self) -> bool:
        return not self._closed and self._is_smooth(range(len(self._free)))

    def _is_smooth(self, searched: Sequence[int]) -> bool:
        first = self.members[0].problem
        scales = {self._free[q].prior.scale for q in searched}
        return bool(scales) and "integer" not in scales and first.likelihood.is_smooth(first)

    def _require_data(self) -> None:
        """Censored trials alone cannot bound a slope or an SD."""
        scored, exact = np.zeros((2, len(self._free)), int)
        for member in self.members:
            problem = member.problem
            levels, uncensored = varying_levels(problem), ~problem.censored
            for quantity, free in zip(member.quantities, problem.free, strict=True):
                inside = levels.get(free.name, free.parameter.name not in problem.model.varied)
                scored[quantity] += np.sum(inside & np.ones_like(uncensored))
                exact[quantity] += np.sum(inside & uncensored)
        for free, n_scored, n_exact in zip(self._free, scored, exact, strict=True):
            if n_scored < FEWEST_CLUSTERS and free.name != free.parameter.name:
                raise FitError(
                    f"{free.name} has {n_scored} scored trials, and needs {FEWEST_CLUSTERS}. Fix "
                    f"it with {option('set')}, or vary by a column with fewer levels."
                )
            if n_exact < min(n_scored, FEWEST_CLUSTERS):
                raise FitError(
                    f"All but {n_exact} of the responses for {free.name} are at the ends of the "
                    "scale, so the likelihood may have no maximum. Check that the column holds "
                    f"graded responses and not choices, or use {option('method', 'abc')}."
                )

    def _alternate(self, weights: list[np.ndarray], values: np.ndarray, wide: bool) -> np.ndarray:
        """Climb in turns. A `wide` climb begins globally, and ends only after a global turn."""
        together, height, search_all = [*self._shared, *self._closed], -np.inf, wide
        for turn in range(_MOST_ALTERNATIONS):
            climb = Search.everywhere if search_all else Search.nearby
            for member, weight in zip(self.members, weights, strict=True):
                # At first the shared values are unknown, so each member finds their own.
                own = [q for q in member.quantities if q not in self._shared or (wide and not turn)]
                values = climb(self._search([member], [weight], values, own))[0]
            values = climb(self._search(self.members, weights, values, together))[0]
            if self._climbs_as_one:  # turns alone would zigzag for long
                values = self._search(self.members, weights, values, range(len(values))).nearby()[0]
            reached = Surface(self.members, weights, values, [], [], {})(np.empty((1, 0)))[0, 0]
            stalled = not reached - height > _SMALLEST_GAIN
            if stalled and search_all == wide:
                break
            height, search_all = reached, wide and stalled
        return values

    def _search(
        self,
        members: Sequence[Member],
        weights: Sequence[np.ndarray],
        base: np.ndarray,
        quantities: Sequence[int],
    ) -> Search:
        solved = [q for q in self._closed if q in quantities]
        searched = [q for q in quantities if q not in solved]
        # A default prior is only where a search would look, but the user's own is a limit.
        bounds = {q: self._free[q].prior.support for q in solved if self._free[q].chosen}
        surface = Surface(members, weights, base, searched, solved, bounds)
        priors = [self._free[q].prior for q in searched]
        return (SmoothSearch if self._is_smooth(searched) else Search)(surface, priors)
