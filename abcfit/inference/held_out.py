"""How well a model predicts trials that it was not fitted to, judged from its simulations alone."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from abcfit.core.errors import FitError
from abcfit.core.outcomes import Outcome, each_trial
from abcfit.core.problem import Problem
from abcfit.core.trials import Trials
from abcfit.summaries.summary import Responses

from . import weighted
from .density import Histogram
from .method import Context, Draws, Fitted, Method
from .resampling import Clusters
from .simulations import Simulations

FEWEST_SETS, MOST_SETS = 256, 4096
_FEWEST_TRIALS = 2**18
# The Monte Carlo variance of a trial's score. Real trials' differences vary ten times as much.
_QUIET = 0.01


@dataclass(frozen=True)
class Folds:
    """Two, of whole sessions or blocks. They follow from the design, so all models share them."""

    clusters: Clusters
    inside: np.ndarray
    """Whether each trial belongs to each fold, as (2, trials)."""

    @classmethod
    def of(cls, trials: Trials) -> Self:
        """Clusters are dealt in turn, and made smaller until each condition is in both folds."""
        clusters, scored = Clusters.of(trials, "sessions"), np.flatnonzero(trials.scored)
        labels = trials.condition_label[scored]
        conditions = 1 * (labels == np.unique(labels)[:, None])
        wanted = np.minimum(conditions.sum(axis=1), 2)
        while True:
            sizes = clusters.sums(conditions)
            fold = np.argsort(np.argsort(sizes.argmax(axis=0), kind="stable")) % 2
            present = np.count_nonzero(sizes @ (fold[:, None] == [0, 1]), axis=1)
            if np.all(present >= wanted) or len(clusters) == len(scored):
                break
            starts = np.arange(2 * len(clusters)) * len(scored) // (2 * len(clusters))
            clusters = Clusters("contiguous blocks", np.unique(starts))
        own = np.searchsorted(scored[clusters.starts[1:]], np.arange(len(trials)), "right")
        return cls(clusters, fold[own] == np.arange(2)[:, None])

    def halves(self, problem: Problem) -> list[Problem]:
        """Each with the other fold masked, so that a model still steps through it."""
        return [_half(problem, inside) for inside in self.inside]


def _half(problem: Problem, inside: np.ndarray) -> Problem:
    trials, mask = problem.trials, np.where(inside, np.float32(1), np.float32(np.nan))

    def masked(responses: Responses) -> Responses:
        return {role: values * mask for role, values in responses.items()}

    own = replace(trials, responses=masked(trials.responses), scored=trials.scored & inside)
    half = problem.with_trials(own)
    compute = half.summary.compute
    half.summary = replace(half.summary, compute=lambda batch: compute(masked(batch)))
    return half


def is_available(problem: Problem) -> bool:
    return bool(_outcomes(problem, problem.trials.as_batch()))


def held_out(
    method: Method, problem: Problem, fit: Fitted | FitError, folds: Folds, context: Context
) -> tuple[np.ndarray, int]:
    """Each cluster's log predictive density given the other fold, and the simulations spent."""
    own = replace(context, streams=context.streams.branch("held out"), check=False)
    fits, simulated = method.fit_halves(folds.halves(problem), fit, own)
    simulations = own.simulations(problem, "predictions")
    scores = sum(
        log_densities(simulations, draws, ~seen)
        for draws, seen in zip(fits, folds.inside, strict=True)
    )
    return folds.clusters.sums(
        np.asarray(scores)[problem.trials.scored]
    ), simulated + simulations.count


def log_densities(simulations: Simulations, draws: Draws, wanted: np.ndarray) -> np.ndarray:
    """The log predictive density of each scored trial that is `wanted`, and 0 for the rest."""
    problem, (values, weights) = simulations.problem, draws
    trials = problem.trials
    observed = _outcomes(problem, trials.as_batch())
    histograms = [Histogram(outcome, wanted & trials.scored) for outcome in observed]
    rng = simulations.streams.generator("draws", simulations.count)
    done, goal = 0, int(np.clip(_FEWEST_TRIALS // len(trials), FEWEST_SETS, MOST_SETS // 4))
    while done < goal:
        rows = weighted.resample(weights, goal - done, rng)
        for responses in simulations.responses(values[rows]):
            for histogram, outcome in zip(histograms, _outcomes(problem, responses), strict=True):
                histogram.add(outcome)
        noise = sum(histogram.noise() for histogram in histograms)
        done, goal = goal, min(2 * goal, MOST_SETS) if noise > _QUIET else goal
    if histograms[0].is_empty:
        raise FitError(f"Fitted to half of the data, {problem.model.name} gives no response.")
    scores = np.zeros(len(trials))
    for histogram in histograms:
        scores[histogram.trials] += histogram.log_density()
    return scores


def _outcomes(problem: Problem, responses: Responses) -> Sequence[Outcome]:
    """The task's, of responses that lack what the data lack, and split by condition too."""
    model, trials = problem.model, problem.trials
    shown = {
        role: np.where(np.isnan(own) & ~trials.timed_out, np.float32(np.nan), responses[role])
        for role, own in trials.responses.items()
    }
    with np.errstate(divide="ignore", invalid="ignore"):  # a model may answer 0, which has no log
        outcomes = model.task.outcomes(trials, shown)
    # The task cannot know how a model uses a column of its own.
    unknown = set(model.columns) - set(model.task.reads)
    split = each_trial(len(trials)) if unknown else (trials.condition, len(trials))
    return [replace(outcome, design=[split, *outcome.design]) for outcome in outcomes]
