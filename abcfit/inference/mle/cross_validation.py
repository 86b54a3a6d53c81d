"""Scoring a model on data that it was not fitted to."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from abcfit.core.errors import FitError
from abcfit.core.problem import Problem
from abcfit.core.rng import Streams
from abcfit.inference.resampling import Clusters, varying_levels
from abcfit.inference.scores import Score, information_criteria
from abcfit.messages import option

from .edges import at_edges
from .group import Group


def cross_validate(
    problems: Sequence[Problem], resample: str, n_folds: int, shuffle: bool, streams: Streams
) -> list[Score]:
    """Folds follow from the seed and the participant alone, so every model gets the same ones."""
    clusters = [Clusters.of(problem.trials, resample, n_folds) for problem in problems]
    group, outs = Group(problems, clusters), []
    for member in group.members:
        rng = streams.generator(member.problem.trials.participant, "folds")
        outs.append(member.clusters.held_out(n_folds, shuffle, rng))
        if member.clusters.lack_a_level(~outs[-1], varying_levels(member.problem)).any():
            raise FitError(
                f"One fold holds all the trials of a condition. Change {option('folds')}."
            )
    weights = [np.vstack([np.ones(out.shape[1]), ~out]) for out in outs]
    values = group.maximise(weights, group.maximise()[0] if group.alternates else None)

    scores = []
    for member, out in zip(group.members, outs, strict=True):
        problem, own = member.problem, values[:, member.quantities]
        pointwise = problem.log_likelihood(own)
        whole, *by_fold = member.clusters.sums(np.where(np.isnan(pointwise), -np.inf, pointwise))
        if np.isfinite(whole).all() and not np.isfinite(by_fold).all():
            raise FitError(
                f"Fitted to the other folds, {problem.model.name} finds a held-out trial "
                "impossible, so that one trial would decide the comparison. Give the likelihood "
                "a lapse term, so that no response has a probability of 0."
            )
        sizes = member.clusters.sums(np.ones(pointwise.shape[1], int))
        count = group.parameter_count(member)
        folds = pd.DataFrame(
            {
                "fold": np.arange(len(out)) + 1,
                "calibration_log_likelihood": np.sum(by_fold, axis=1, where=~out),
                "validation_log_likelihood": np.sum(by_fold, axis=1, where=out),
                "n_calibration": ~out @ sizes,
                "n_validation": out @ sizes,
                "n_parameters": count,
            }
        )
        best = list(zip(problem.free, own[0], strict=True))
        sides = {one.subject: one.numbers["side"] for one in at_edges(problem, own[0])}
        scores.append(
            Score(
                problem.trials.participant,
                {free.name: value for free, value in best},
                information_criteria(whole.sum(), count, int(sizes.sum())),
                folds,
                np.sum(by_fold, axis=0, where=out),
                member.clusters.kind,
                {f.name: not f.parameter.nuisance for f in problem.free if f.name in sides},
                sides,
            )
        )
    return scores
