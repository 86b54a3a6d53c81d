"""All that a method sees of a group: each person's problem, and how the population makes them.

Everything here is latent, so that each coefficient's prior is a standard normal. Person i's
coefficients are `loadings[i] @ effects`, plus their own normal deviation.
"""

import copy
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
from scipy import linalg

from abcfit.core.errors import UsageError
from abcfit.core.links import Link
from abcfit.core.model import slope, split_name
from abcfit.core.predictors import EFFECT_SCALE, NO_SLOPES, Predictor
from abcfit.core.priors import as_prior
from abcfit.core.problem import Free, Problem
from abcfit.messages import option
from abcfit.tasks.regressors import Regressors
from abcfit.tasks.study import Study

Record = dict[str, Any]
Run = Callable[[str, Sequence[Callable[[Any], Record]]], list[Record]]
"""Runs a named step's jobs. Each takes a `Context`, and returns plain values and arrays."""

FEWEST_PEOPLE = 5


@dataclass(frozen=True)
class Block:
    """One parameter's place among the coefficients and the effects."""

    free: Free
    """As one person's fit has it."""
    link: Link
    centre: float
    scale: float
    """The mean and SD of its prior on the link scale."""
    regressors: Regressors | None
    coefficients: slice
    effects: slice

    def units(self, part: slice) -> np.ndarray:
        """What one latent unit is on the link scale: for the average, and then for each slope."""
        return self.scale * np.array([1] + [EFFECT_SCALE] * (part.stop - part.start - 1))


@dataclass(frozen=True)
class Hierarchy:
    problems: list[Problem]
    loadings: np.ndarray
    """As (people, coefficients, effects)."""
    personal: np.ndarray
    """Which coefficients differ between people. The others are shared."""
    blocks: list[Block]
    """Empty if people are not pooled, and only share some parameters."""

    @classmethod
    def pooling(cls, study: Study, problems: Sequence[Problem]) -> Self:
        model, blocks, loadings = study.model, list[Block](), []
        for name in model.overrides:
            base, level = split_name(name)
            if (level or ":" in base) and base not in model.settings:
                raise UsageError(
                    f"A hierarchical fit cannot fix {name}, or give it its own prior. Do that for "
                    "the whole parameter."
                )
        rows = [study.rows(one.trials.participant) for one in problems]
        for parameter in model.parameters:
            own = [free for one in problems for free in one.free if free.name == parameter.name]
            regressors = study.regressors.get(parameter.name)
            if not own:
                if regressors:
                    raise UsageError(
                        f"{parameter.name} is fixed, so it can have no effects. Give it a prior "
                        f"with {option('prior')}."
                    )
                continue
            priors = [free.prior for free in own]
            link = Link.of(parameter, priors, own[0].chosen)
            matrix = regressors.loadings(rows) if regressors else np.ones((len(problems), 1, 1))
            starts = (blocks[-1].coefficients.stop, blocks[-1].effects.stop) if blocks else (0, 0)
            parts = [slice(a, a + n) for a, n in zip(starts, matrix.shape[1:], strict=True)]
            centre, scale = link.moments(priors)
            blocks.append(block := Block(own[0], link, centre, scale, regressors, *parts))
            loadings.append(matrix * block.units(parts[1]) / block.units(parts[0])[:, None])
        _require_enough_people(blocks, loadings)
        personal = [
            block.free.name not in model.shared
            for block in blocks
            for _ in block.units(block.coefficients)
        ]
        return cls(
            [_on_the_link_scale(problem, blocks) for problem in problems],
            np.array([linalg.block_diag(*own) for own in zip(*loadings, strict=True)]),
            np.array(personal),
            blocks,
        )

    @classmethod
    def sharing(cls, problems: Sequence[Problem]) -> Self:
        """Shared parameters have the first person's prior, and the others each person's own."""
        first, alike = problems[0], []
        personal = np.array([f.name.partition(":")[0].partition("[")[0] for f in first.free])
        personal = ~np.isin(personal, first.model.shared)
        for problem in map(copy.copy, problems):
            if [free.name for free in problem.free] != [free.name for free in first.free]:
                raise UsageError(
                    f"Participants {first.trials.participant} and {problem.trials.participant} "
                    f"have different parameters, so they can share some only with "
                    f"{option('hierarchical')}."
                )
            pairs = zip(problem.free, first.free, personal, strict=True)
            problem.free = [own if is_own else common for own, common, is_own in pairs]
            alike.append(problem)
        loadings = np.eye(len(personal))[:, ~personal]
        return cls(alike, np.tile(loadings, (len(problems), 1, 1)), personal, [])

    def __len__(self) -> int:
        return len(self.problems)

    @property
    def pools(self) -> bool:
        return bool(self.blocks)

    @property
    def free(self) -> list[Free]:
        return self.problems[0].free

    @property
    def is_main(self) -> np.ndarray:
        """For each coefficient."""
        return np.array([not (f.parameter.nuisance or f.parameter.answers) for f in self.free])

    @property
    def participants(self) -> list[str]:
        return [problem.trials.participant for problem in self.problems]

    def without(self, people: Mapping[int, Any]) -> Self:
        kept = [index for index in range(len(self)) if index not in people]
        return replace(
            self, problems=[self.problems[i] for i in kept], loadings=self.loadings[kept]
        )


def _on_the_link_scale(problem: Problem, blocks: Sequence[Block]) -> Problem:
    problem, free = copy.copy(problem), []
    problem.predictors = dict(problem.predictors)
    for block in blocks:
        name, parameter = block.free.name, block.free.parameter
        terms = block.regressors.within.names[1:] if block.regressors else []
        for place, unit in enumerate(block.units(block.coefficients)):
            own = f"{name}:{terms[place - 1]}" if place else name
            prior = as_prior(f"normal({0 if place else block.centre:.10g}, {unit:.10g})")
            like = replace(slope(own), nuisance=parameter.nuisance) if place else parameter
            free.append(Free(own, like, prior, False))
        if name in problem.columns:  # or else it is of a task that this person did not do
            slopes = problem.predictors[name].slopes if block.regressors else NO_SLOPES
            problem.predictors[name] = Predictor(block.link, slopes, is_linked=True)
    problem.free = free
    problem.fixed = {k: v for k, v in problem.fixed.items() if k not in {f.name for f in free}}
    return problem


def _require_enough_people(blocks: Sequence[Block], loadings: Sequence[np.ndarray]) -> None:
    for block, matrix in zip(blocks, loadings, strict=True):
        people, between = len(matrix), -(-matrix.shape[2] // matrix.shape[1]) - 1
        if people < FEWEST_PEOPLE + between:
            effects = f" with these effects on {block.free.name}" if between else ""
            remedy = f"Fit each alone, without {option('hierarchical')}."
            if people >= FEWEST_PEOPLE:
                remedy = "Drop a between-person term from its formula."
            raise UsageError(
                f"A hierarchical fit{effects} needs at least {FEWEST_PEOPLE + between} "
                f"participants, and {people} can be fitted. {remedy}"
            )
        if np.linalg.matrix_rank(matrix.reshape(-1, matrix.shape[2]), 1e-6) < matrix.shape[2]:
            raise UsageError(
                f"Among the participants who can be fitted, the terms of {block.free.name} cannot "
                "be told apart. Drop a term."
            )
