"""Functions that are given as a log-likelihood, but are not that of their simulator."""

from dataclasses import replace

import numpy as np

from abcfit.core.errors import UsageError
from abcfit.core.problem import Problem
from abcfit.core.task import Batch
from abcfit.core.trials import Trials
from abcfit.define.batches import FunctionLikelihood, FunctionSimulator
from abcfit.messages import option

from .codes import shown

# By Markov's inequality, a right likelihood gives other values such a lead once in e^20 tries.
# One that only approximates its simulator may, but not on most data sets.
_IMPOSSIBLE_LEAD, _MOST = 20, 0.75


def require_missed_trials_skipped(
    likelihood: FunctionLikelihood, trials: Trials, values: dict[str, np.ndarray], simulated: Batch
) -> None:
    try:
        undefined = np.isnan(likelihood.as_returned(trials, values)[0])
    except LookupError as error:  # a response is often an index, and its codes the cause
        for role in likelihood.responses:
            held, returned = (shown(one[role]) for one in (trials.responses, simulated))
            error.add_note(f"{role} holds {held}, and the simulator returned {returned}.")
        raise
    undefined &= trials.scored & ~trials.timed_out
    answered = np.all([~np.isnan(trials.responses[role]) for role in likelihood.responses], axis=0)
    if (partly := undefined & ~answered).any():
        trial = int(partly.argmax())
        missing = {role: np.isnan(own[trial]) for role, own in trials.responses.items()}
        absent = next(role for role in likelihood.responses if missing[role])
        present = next(role for role in missing if not missing[role])
        raise UsageError(
            f"Participant {trials.participant}'s trial {trial + 1} has a {present} but no "
            f"{absent}, and {likelihood.function.name} returns NaN for it. Return the log "
            f"probability of what is there, or 0; or leave such trials out with {option('mask')}."
        )
    if answered.all() or not undefined.any():
        return
    filled = {r: np.where(answered, v, v[answered.argmax()]) for r, v in trials.responses.items()}
    if not np.isnan(likelihood.as_returned(replace(trials, responses=filled), values)).any():
        raise UsageError(
            f"A missed trial's response is NaN, and {likelihood.function.name} carries that into "
            f"participant {trials.participant}'s other trials. Let it skip such a response."
        )


def require_log_likelihood(
    problem: Problem,
    values: np.ndarray,
    simulator: FunctionSimulator,
    likelihood: FunctionLikelihood,
) -> None:
    """Each simulated data set is scored at the `values` that made it, and at another row's."""
    batch, pairs = simulator.as_returned(problem.trials, problem.arguments(values), 0), []
    for row in np.flatnonzero(np.isfinite(list(batch.values())).all(axis=(0, 2))):
        responses = {role: rows[row].astype(float) for role, rows in batch.items()}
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
