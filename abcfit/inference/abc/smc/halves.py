"""Fitting both halves of the data from one more generation, whose simulations they share.

Its proposal lies around the fit of the whole, and importance weights undo what that knew of the
other half. Regression then leaves some draws off the posterior's ridges, which blurs a prediction
by tens of nats. So each draw is simulated again, and weighed by how near it really comes.
"""

from collections.abc import Sequence

import numpy as np
from scipy import special

from abcfit.core.errors import FitError
from abcfit.core.problem import Problem
from abcfit.inference import weighted
from abcfit.inference.abc.adjustment import adjust
from abcfit.inference.abc.latent import LatentSpace
from abcfit.inference.abc.regression import whitening
from abcfit.inference.abc.scaling import failed
from abcfit.inference.method import Context, Draws, Fitted
from abcfit.summaries.summary import combine

from .distances import Distance, Features
from .generations import Batch
from .proposal import Proposal

_SCREENING_SIZE = 1024
_DRAWS, _REPEATS = 200, 8
# A prediction from a handful of draws would be luck.
_FEWEST_EFFECTIVE = 40


def fit_halves(
    halves: Sequence[Problem], fit: Fitted, distance: type[Distance], size: int, context: Context
) -> tuple[list[Draws], int]:
    both = fit.problem.with_trials(fit.problem.trials)
    both.summary = combine(*(half.summary for half in halves))
    shared, ends = context.simulations(both), np.cumsum([len(h.observed) for h in halves])[:-1]
    rng = shared.streams.generator("halves")
    proposal = Proposal.around(LatentSpace.of(both), _latent(fit, rng), fit.weights)
    latent = proposal.sample(size, rng)
    simulated = np.hsplit(shared(both.from_latent(latent)), ends)
    # Misfit shows only against simulations that are near the data.
    near = fit.draws[weighted.resample(fit.weights, _SCREENING_SIZE, rng)]
    similar, fits, count = np.hsplit(shared(near), ends), [], shared.count
    for number, half in enumerate(halves):
        batch = Batch(latent, simulated[number])
        draws, features = _adjusted(half, proposal.space, batch, similar[number], distance, rng)
        values, own = half.from_latent(draws), context.simulations(half, f"half {number}")
        again = features(own(np.repeat(values, _REPEATS, axis=0)), rng) - features.observed
        weights = special.softmax(proposal.log_weights(draws) + _synthetic_log_likelihood(again))
        fits.append((values, weighted.tempered(weights, _FEWEST_EFFECTIVE)))
        count += own.count
    return fits, count


def _latent(fit: Fitted, rng: np.random.Generator) -> np.ndarray:
    ranks = np.empty(fit.draws.shape)
    for column, (free, values) in enumerate(zip(fit.problem.free, fit.draws.T, strict=True)):
        ranks[:, column] = free.prior.rank(values)
        if free.prior.scale == "integer":
            share = free.prior.distribution.pmf(values)
            ranks[:, column] += share * rng.uniform(-0.5, 0.5, len(values))
    return special.ndtri(ranks.clip(1e-12, 1 - 1e-12))


def _adjusted(
    half: Problem,
    space: LatentSpace,
    batch: Batch,
    similar: np.ndarray,
    distance_type: type[Distance],
    rng: np.random.Generator,
) -> tuple[np.ndarray, Features]:
    """The draws nearest to this half's data, after regression."""
    observed, statistics = half.observed, half.summary.statistics
    good = ~failed(batch.statistics, observed, statistics)
    if good.mean() < 0.1:
        raise FitError(f"Nearly all of {half.model.name}'s simulations near its fit failed.")
    batch = batch[good]
    targets = space.targets(batch.latent)
    features = Features(targets, batch.statistics, observed, statistics)
    features.apply_screen(similar[~failed(similar, observed, statistics)], None, rng)
    distance = distance_type(features, features(batch.statistics, rng), targets, len(batch))
    near = np.argsort(distance.norm(distance.own))[:_DRAWS]
    return adjust(batch.latent[near], distance.own[near], space), features


def _synthetic_log_likelihood(deviations: np.ndarray) -> np.ndarray:
    """Of each draw, from its repeats' mean, under a normal with the covariance of all repeats."""
    means = deviations.reshape(-1, _REPEATS, deviations.shape[1]).mean(axis=1)
    to_white = whitening(deviations - np.repeat(means, _REPEATS, axis=0), 1e-6)
    return -np.sum((means @ to_white) ** 2, axis=1) / 2
