"""A held-out score for models with no likelihood: predict one half's statistics from the other's.

The halves are alternate sessions, or alternate blocks. No model is fitted again: the joint
generation also summarises each half, and its importance weights undo what the proposal knew.
"""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from scipy import special

from abcfit.core.problem import Problem
from abcfit.inference import weighted
from abcfit.inference.abc.adjustment import adjust
from abcfit.inference.abc.scaling import Scaling
from abcfit.inference.resampling import Clusters
from abcfit.inference.simulations import Simulations
from abcfit.summaries.summary import Summary, combine

from .distances import Features, LearnedDistance
from .generations import Batch
from .proposal import Proposal

_PREDICTIONS, _SCREENING_SIZE = 512, 1500
_SHRINKAGE = 0.1


def with_folds(problem: Problem) -> Problem:
    """Its statistics are those of all the trials, then those of each half."""
    folded = problem.with_trials(problem.trials)
    folded.summary = combine(problem.summary, *_fold_summaries(problem))
    return folded


def held_out_scores(
    problem: Problem,
    joint: Sequence[Simulations],
    proposals: Sequence[Proposal],
    batches: Sequence[Batch],
) -> np.ndarray | None:
    """Each model's CRPS for each held-out statistic; None if a half defines no statistic."""
    sizes = [len(problem.observed), *(len(s.statistics) for s in _fold_summaries(problem))]
    folds = np.split(np.arange(sum(sizes)), np.cumsum(sizes)[:-1])[1:]
    observed, statistics = joint[0].problem.observed, joint[0].problem.summary.statistics
    if not all(np.isfinite(observed[fold]).any() for fold in folds):
        return None
    scores = []
    for seen, unseen in (folds, folds[::-1]):
        predictions = [
            simulations(_draws(simulations, proposal, batch, seen))[:, unseen]
            for simulations, proposal, batch in zip(joint, proposals, batches, strict=True)
        ]
        scaling = Scaling(np.vstack(predictions), observed[unseen], [statistics[i] for i in unseen])
        scores.append(_scores(list(map(scaling, predictions)), scaling.observed))
    return np.hstack(scores)


def crps(predictions: np.ndarray, observed: np.ndarray) -> np.ndarray:
    """The continuous ranked probability score of each column. Lower is better."""
    size = len(predictions)
    spread = (2 * np.arange(1, size + 1) - size - 1) @ np.sort(predictions, axis=0)
    return np.abs(predictions - observed).mean(axis=0) - spread / (size * (size - 1))


def _fold_summaries(problem: Problem) -> list[Summary]:
    trials = problem.trials
    starts = Clusters.of(replace(trials, scored=np.ones(len(trials), bool)), "sessions").starts
    odd = np.searchsorted(starts, np.arange(len(trials)), side="right") % 2 == 1
    return [_summary_of(problem, inside) for inside in (odd, ~odd)]


def _summary_of(problem: Problem, inside: np.ndarray) -> Summary:
    trials, mask = problem.trials, np.where(inside, np.float32(1), np.float32(np.nan))
    responses = {role: values * mask for role, values in trials.responses.items()}
    half = replace(trials, responses=responses, scored=trials.scored & inside)
    summary = problem.model.task.summary(half)
    return replace(
        summary, compute=lambda batch: summary.compute({r: v * mask for r, v in batch.items()})
    )


def _draws(
    simulations: Simulations, proposal: Proposal, batch: Batch, seen: np.ndarray
) -> np.ndarray:
    """Parameter values from the posterior given the `seen` statistics alone."""
    problem, rng = simulations.problem, simulations.streams.generator("fold", int(seen[0]))
    targets, simulated = proposal.space.targets(batch.latent), batch.statistics[:, seen]
    statistics = [problem.summary.statistics[column] for column in seen]
    features = Features(targets, simulated, problem.observed[seen], statistics)
    features.apply_screen(simulated[:_SCREENING_SIZE], None, rng)
    distance = LearnedDistance(features, targets, simulated, rng)
    deviations = distance.deviations(simulated, rng)
    near = np.argsort(distance.norm(deviations))[: len(simulated) // 6]
    latent = adjust(batch.latent[near], deviations[near], proposal.space)
    rows = weighted.resample(special.softmax(proposal.log_weights(latent)), _PREDICTIONS, rng)
    return problem.from_latent(latent[rows])


def _scores(predictions: list[np.ndarray], observed: np.ndarray) -> np.ndarray:
    """Statistics are decorrelated first, alike for all models, so that none counts twice."""
    covariance = np.mean([np.atleast_2d(np.cov(rows.T)) for rows in predictions], axis=0)
    sd = np.sqrt(np.diag(covariance) + 1e-9)
    variances, axes = np.linalg.eigh(covariance / np.outer(sd, sd))
    to_white = axes / np.sqrt(variances.clip(0) + _SHRINKAGE) @ axes.T / sd[:, None]
    return np.array([crps(rows @ to_white, observed @ to_white) for rows in predictions])
