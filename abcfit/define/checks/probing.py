"""What a user's functions do at a few draws from the priors, which their text cannot show."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from abcfit.core.errors import UsageError
from abcfit.core.problem import Problem
from abcfit.define.inputs import deadline_of
from abcfit.define.simulator import OwnLikelihood, OwnSimulator
from abcfit.define.task import OwnTask

from .codes import require_known_codes
from .consequences import require_fixed_design

_DRAWS = 12
# By Markov's inequality, a right likelihood gives other values such a lead once in e^20 tries.
# One that only approximates its simulator may, but not on most data sets.
_IMPOSSIBLE_LEAD, _MOST = 20, 0.75


def behaviour(problem: Problem) -> dict[str, np.ndarray]:
    """Each function's output, by the function's job. Empty for a built-in model.

    It shows a change in anything that they use: a constant, a file or an installed library.
    Single precision hides how processors differ in rounding.
    """
    model, trials = problem.model, problem.trials
    if not (isinstance(model.simulator, OwnSimulator) and isinstance(model.task, OwnTask)):
        return {}
    outputs = {"simulator": _simulated(problem, model.simulator, seed=0)}
    if likelihood := _usable_likelihood(problem):
        outputs["likelihood"] = likelihood.as_returned(trials, problem.arguments(_draws(problem)))
    if summaries := model.task.own_summaries(trials):
        outputs["summaries"] = np.hstack([summary(trials.as_batch()) for summary in summaries])
    with np.errstate(over="ignore"):
        return {job: output.astype(np.float32) for job, output in outputs.items()}


def require_sound(problems: Sequence[Problem]) -> None:
    """Refuse functions of the user's that would run without an error, and give a wrong fit."""
    problem = problems[0]
    if not isinstance(simulator := problem.model.simulator, OwnSimulator):
        return
    first, again = behaviour(problem), behaviour(problem)
    for job, output in first.items():
        if not np.array_equal(output, again[job], equal_nan=True):
            raise UsageError(
                f"The {job} of {problem.model.name} gave two different results from one seed, so "
                "no fit could be repeated. Only the simulator may be random, by drawing from "
                "`rng`, and nothing may be kept from one call to the next."
            )
    if all(_ignores_the_seed(one, simulator) for one in problems):
        raise UsageError(
            f"{simulator.function.name} gives the same result from every seed, so a fit would "
            "leave chance out of its intervals. Let it take `rng` and draw its noise from that, "
            "and set no seed of your own."
        )
    require_known_codes(problems, simulator)
    require_fixed_design(problems, simulator)
    likelihood = _usable_likelihood(problem)
    if likelihood and np.isinf(deadline_of(problem.trials)).all():
        _require_log_likelihood(problem, simulator, likelihood)


def _ignores_the_seed(problem: Problem, simulator: OwnSimulator) -> bool:
    one, other = (_simulated(problem, simulator, seed) for seed in (0, 1))
    return bool(np.isfinite(one).any()) and np.array_equal(one, other, equal_nan=True)


def _require_log_likelihood(
    problem: Problem, simulator: OwnSimulator, likelihood: OwnLikelihood
) -> None:
    """Each simulated data set is scored at the values that made it, and at another draw's."""
    values, batch, pairs = _draws(problem), _simulated(problem, simulator, seed=0), []
    for row in np.flatnonzero(np.isfinite(batch).all(axis=(0, 2))):
        responses = dict(zip(simulator.returns, batch[:, row].astype(float), strict=True))
        trials = replace(problem.trials, responses=responses)
        pairs.append(likelihood.as_returned(trials, problem.arguments(values[[row, row - 1]])))
    if not pairs:
        return
    name, scores = likelihood.function.name, np.array(pairs)
    scores = np.where(np.isfinite(scores).all(axis=1, keepdims=True), scores, 0)
    if 0 <= scores.min() < scores.max() <= 1:
        raise UsageError(f"{name} returns probabilities. Return their natural logs.")
    leads = np.sum(scores[:, 1] - scores[:, 0], axis=1)
    if leads.sum() > _IMPOSSIBLE_LEAD and np.mean(leads > 0) >= _MOST:
        raise UsageError(
            f"On data from {simulator.function.name}, {name} is lower at the true values than at "
            "random ones. Return the log-likelihood, not its negative, and check that the two "
            "functions are of the same model."
        )


def _usable_likelihood(problem: Problem) -> OwnLikelihood | None:
    likelihood = problem.model.log_likelihood
    if isinstance(likelihood, OwnLikelihood) and likelihood.applies_to(problem.trials):
        return likelihood
    return None


def _simulated(problem: Problem, simulator: OwnSimulator, seed: int) -> np.ndarray:
    """As (returns, draws, trials)."""
    arguments = problem.arguments(_draws(problem))
    return np.array(list(simulator.as_returned(problem.trials, arguments, seed).values()))


def _draws(problem: Problem) -> np.ndarray:
    latent = np.random.default_rng(0).standard_normal((_DRAWS, len(problem.free)))
    return problem.from_latent(latent)
