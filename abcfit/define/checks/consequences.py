"""Columns that a simulator reads as design, although they follow from the real responses.

A reward and a stimulus both go with their trial's response, so the data alone cannot tell them
apart. The simulator can: it answers a stimulus, but only learns from a reward. A column that acts
on later trials only was not seen before the response. If it goes with the response all the same,
and by more than the model's own learning explains, then the response made it.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from scipy import stats

from abcfit.core.errors import UsageError
from abcfit.core.problem import Problem
from abcfit.define.batches import FunctionSimulator

from .dependence import dependence

_MOST_PEOPLE, _PROBES, _DRAWS = 30, 150, 20
_SHOWN, _RULED_OUT = 1e-3, 0.05
# A squared partial correlation. This much can be left of a past that a regression only sketches.
_NEGLIGIBLE = 0.015
_FEWEST_MOVES, _CONSISTENT = 5, 0.9


@dataclass(frozen=True)
class _Probe:
    """Two simulations from one seed, of which the second has a higher value on one trial."""

    trial: int
    lower: dict[str, np.ndarray]
    higher: dict[str, np.ndarray]

    def changed(self, role: str) -> np.ndarray:
        same = np.isclose(self.lower[role], self.higher[role], rtol=0, atol=0, equal_nan=True)
        return np.flatnonzero(~same)


def require_fixed_design(
    problems: Sequence[Problem], simulator: FunctionSimulator, columns: Sequence[str]
) -> None:
    for name in columns:
        people = [one for one in problems[:_MOST_PEOPLE] if len(set(one.trials.design[name])) > 1]
        if not people or not (probes := _later_effects(people, simulator, name)):
            continue
        for role in people[0].trials.responses:
            if evidence := _evidence(people, simulator, name, role, probes):
                raise UsageError(
                    f"{evidence} What a real response earned is no part of the design. Let the "
                    f"simulator make its own {name}, and add it to `returns`. If the experiment "
                    f"fixed it whatever the response, define the model with design=[{name!r}]."
                )


def _later_effects(
    problems: Sequence[Problem], simulator: FunctionSimulator, name: str
) -> list[_Probe]:
    """The probes that changed later trials. None, if any changed its own trial or one before."""
    rng, probes = np.random.default_rng(0), []
    for seed in range(_PROBES):
        problem = problems[seed % len(problems)]
        trials, arguments = problem.trials, problem.arguments(problem.from_prior(1, rng))
        trial, column = int(rng.integers(len(trials))), trials.design[name].copy()
        runs = []
        for value in sorted([column[trial], rng.choice(column[column != column[trial]])]):
            column[trial] = value
            altered = replace(trials, design={**trials.design, name: column})
            try:
                batch = simulator.as_returned(altered, arguments, seed)
            except Exception:  # columns may hold only together, as a set size and a position do
                return []
            runs.append({role: values[0] for role, values in batch.items()})
        probe = _Probe(trial, *runs)
        changed = np.concatenate([probe.changed(role) for role in simulator.returns])
        if (changed <= trial).any():
            return []
        if len(changed):
            probes.append(probe)
    return probes


def _evidence(
    problems: Sequence[Problem],
    simulator: FunctionSimulator,
    name: str,
    role: str,
    probes: list[_Probe],
) -> str:
    """Why the column is taken to follow from this response; empty if it is not."""

    def test(problem: Problem, response: np.ndarray) -> np.ndarray:
        design = problem.trials.design
        others = {one: design[one] for one in simulator.function.required if one in design}
        return dependence(problem.trials, others.pop(name), response, others)

    statistic, df, count = np.sum([test(one, one.trials.responses[role]) for one in problems], 0)
    if stats.ncx2.cdf(statistic, df, _NEGLIGIBLE * count) < _RULED_OUT:
        return ""
    function = simulator.function.name
    if stats.chi2.sf(statistic, df) < _SHOWN and statistic - df > _NEGLIGIBLE * count:
        # Someone who has learned to foresee the column goes with it too, and so does their model.
        simulated = np.zeros((_DRAWS, 3))
        for seed, problem in enumerate(problems):
            batch = simulator.from_prior(problem, _DRAWS, seed)[role]
            simulated += [test(problem, response) for response in batch]
        if statistic - df > 2 * np.max(simulated[:, 0] - simulated[:, 1]):
            return (
                f"In the data, {name} depends on the same trial's {role}, but {function} reads it "
                f"only after its own {role}."
            )
    if _reinforces(probes, role):
        return (
            f"{function} takes {name} as the reward of whichever {role} it makes, and these data "
            f"cannot rule out that it depends on the real {role}."
        )
    return ""


def _reinforces(probes: list[_Probe], role: str) -> bool:
    """Whether a higher value makes its trial's response recur more, or less, whichever that was.

    A predicted outcome favours one response over the others, and an option's own reward acts on
    that option alone. Neither does the same to two responses.
    """
    moves: dict[float, list[int]] = {}
    for probe in probes:
        made = probe.lower[role][probe.trial]
        for first in probe.changed(role)[:1]:
            move = int(probe.higher[role][first] == made) - int(probe.lower[role][first] == made)
            moves.setdefault(made, []).append(move)
    means = np.array([np.mean(own) for own in moves.values() if len(own) >= _FEWEST_MOVES])
    return bool(np.sum(means >= _CONSISTENT) > 1 or np.sum(means <= -_CONSISTENT) > 1)
