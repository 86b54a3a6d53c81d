"""Scoring a model on data that it was not fitted to."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import pandas as pd

from abcfit.core.errors import FitError
from abcfit.core.problem import Problem
from abcfit.core.rng import Streams

from .group import Group, information_criteria
from .method import MLE, at_edge
from .resampling import Clusters, varying_levels


@dataclass(frozen=True)
class Score:
    """One model's account of one participant."""

    participant: str
    estimates: dict[str, float]
    criteria: dict[str, float]
    folds: pd.DataFrame
    held_out: np.ndarray
    """Each cluster's log-likelihood, from the fit that did not see it."""
    cluster: str
    edges: dict[str, bool]
    """Parameters whose maximum is on an edge of the search, and whether each is a main one."""

    def plain(self) -> dict[str, Any]:
        """In the types of JSON."""
        arrays = {"folds": self.folds.to_dict("list"), "held_out": self.held_out.tolist()}
        return vars(self) | arrays

    @classmethod
    def from_plain(cls, plain: dict[str, Any]) -> Self:
        arrays = {"folds": pd.DataFrame(plain["folds"]), "held_out": np.array(plain["held_out"])}
        return cls(**plain | arrays)


def cross_validate(problems: Sequence[Problem], method: MLE, streams: Streams) -> list[Score]:
    """Folds follow from the seed and the participant alone, so every model gets the same ones."""
    clusters = [Clusters.of(problem.trials, method.resample, method.folds) for problem in problems]
    group, outs = Group(problems, clusters), []
    for member in group.members:
        rng = streams.generator(member.problem.trials.participant, "folds")
        outs.append(member.clusters.held_out(method.folds, method.random_folds, rng))
        if member.clusters.lack_a_level(~outs[-1], varying_levels(member.problem)).any():
            raise FitError("One fold holds all the trials of a condition. Use other --folds.")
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
        scores.append(
            Score(
                problem.trials.participant,
                {free.name: value for free, value in best},
                information_criteria(whole.sum(), count, int(sizes.sum())),
                folds,
                np.sum(by_fold, axis=0, where=out),
                member.clusters.kind,
                {
                    f.name: not f.parameter.nuisance
                    for f, value in best
                    if at_edge(problem, f, value)
                },
            )
        )
    return scores


def composite_score(folds: pd.DataFrame) -> np.ndarray:
    """For each fold. Two models' difference is log K = log K1 + log K2 (Khaw et al., Eqs. 2, 3).

    The printed Eq. 2 has its sign reversed and lacks the half that BIC's penalty has.
    """
    penalty = folds["n_parameters"] / 2 * np.log(folds["n_calibration"])
    total = folds["calibration_log_likelihood"] - penalty + folds["validation_log_likelihood"]
    return total.to_numpy()
