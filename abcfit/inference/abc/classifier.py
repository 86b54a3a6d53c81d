"""Telling models apart by their statistics.

A network learns which model made each simulation, and its output is the summary that model choice
compares. Its probabilities are never reported. As in any ABC, the simulations that come nearest
to the data *survive*, and a model's share of them is its evidence. Each half of the simulations
is judged by a network that was trained on the other half.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np
from scipy import special, stats
from sklearn.linear_model import LogisticRegression
from sklearn.neural_network import MLPClassifier

from .regression import quadratic_terms, train, whitening

_ROWS_PER_INPUT = 200
# Below this log probability, how hopeless a model is must not decide which simulations are near.
_HOPELESS = -8.0
# Of one model's simulations, so that a model which stands alone can fill every place.
_SURVIVING = 2 / 3
# Weight decay for one row. A network's noise at the data becomes error in the evidence.
_DECAY = 12_000
_FEWEST_SURVIVORS = 5
# Two networks can agree by chance. Against exact evidence, a log share is off by about this much.
_LEAST_NETWORK_ERROR = 0.07
_HEAVIEST_TAIL = stats.t(5)

ByModel = Sequence[np.ndarray]

DESCRIPTION = (
    "A neural network, trained to tell the models apart, reduced the summary statistics to one "
    "set that all models shared, and Bayes factors were estimated from the simulations that came "
    "nearest to the data."
)


@dataclass(frozen=True)
class Survival:
    """Each entry is a model's."""

    log_share: np.ndarray
    """Of the survivors, adjusted to an exact match."""
    bound: np.ndarray
    """Too few survived, so `log_share` is only an upper limit."""
    error: np.ndarray
    """Of `log_share`, from the count of survivors and from the networks."""


class Classifier:
    def __init__(self, simulated: ByModel, latent: ByModel, rng: np.random.Generator) -> None:
        """Takes each model's scaled statistics, and the parameters that gave them."""
        self._size = len(simulated)
        self._kept = int(_SURVIVING * max(map(len, simulated)) / 2)
        self._halves = []
        for seen, unseen in [(0, 1), (1, 0)]:
            network = _Network([s[seen::2] for s in simulated], [z[seen::2] for z in latent], rng)
            rows = [statistics[unseen::2] for statistics in simulated]
            self._halves.append((network, network(np.vstack(rows)), _labels(rows)))

    def confusion(self) -> np.ndarray:
        """How often each model is chosen (columns) when each is true (rows)."""
        counts = np.zeros((self._size, self._size))
        for _, outputs, labels in self._halves:
            np.add.at(counts, (labels, outputs.argmax(axis=1)), 1)
        return counts / counts.sum(axis=1, keepdims=True)

    def survival(self, observed: np.ndarray) -> Survival:
        deviations, survivors, tails, targets = [], [], [], []
        for network, outputs, labels in self._halves:
            target = network(observed[None])[0]
            targets.append(np.maximum(target, _HOPELESS))
            gaps = np.maximum(outputs, _HOPELESS) - targets[-1]
            near = np.argpartition(np.sum(gaps**2, axis=1), self._kept)[: self._kept]
            deviations.append(gaps[near])
            survivors.append(labels[near])
            tails.append(_log_tail_ratios(outputs, labels, target))
        labels = np.concatenate(survivors)
        counts = np.bincount(labels, minlength=self._size)
        bound = counts < _FEWEST_SURVIVORS
        # The 95% limit for a count, or less if the data lie far out in the model's tail.
        limit = np.log(stats.gamma.ppf(0.95, counts + 1) / len(labels))
        log_share = np.minimum(limit, np.max(tails, axis=0))
        alive = ~bound[labels]
        log_share[~bound] = _at_an_exact_match(np.vstack(deviations)[alive], labels[alive])
        effective = np.minimum(counts, np.exp(log_share) * len(labels)).clip(1)
        disagreement = np.maximum(np.ptp(targets, axis=0) / 2, _LEAST_NETWORK_ERROR)
        error = np.hypot(effective**-0.5, disagreement)
        return Survival(log_share, bound, np.where(bound, np.nan, error))


class _Network:
    def __init__(self, simulated: ByModel, latent: ByModel, rng: np.random.Generator) -> None:
        rows, labels = np.vstack(simulated), _labels(simulated)
        self._centre = rows.mean(axis=0)
        to_white = whitening(rows - self._centre, 1e-5)
        # Keep the combinations of statistics that move with the model or with its parameters.
        moments = []
        for own, values in zip(simulated, latent, strict=True):
            terms = np.column_stack([np.ones(len(own)), quadratic_terms(values)])
            moments.append(to_white.T @ ((own - self._centre).T @ terms) / len(own))
        axes, strength, _ = np.linalg.svd(np.hstack(moments), full_matrices=False)
        inputs = max(len(rows) // _ROWS_PER_INPUT, 2 * len(simulated))
        self._reduction = to_white @ (axes * np.sqrt(strength / strength[0]))[:, :inputs]
        network = partial(MLPClassifier, alpha=min(_DECAY / len(rows), 1))
        self._network = train(network, self._inputs(rows), labels, rng)

    def __call__(self, statistics: np.ndarray) -> np.ndarray:
        """Log probabilities. scikit-learn's own round to minus infinity in a tail."""
        *hidden, output = zip(self._network.coefs_, self._network.intercepts_, strict=True)
        layer = self._inputs(statistics)
        for weights, offset in hidden:
            layer = np.maximum(layer @ weights + offset, 0)
        logits = (layer @ output[0] + output[1]).astype(float)
        if logits.shape[1] == 1:  # two models
            logits = np.hstack([0 * logits, logits])
        return special.log_softmax(logits, axis=1)

    def _inputs(self, statistics: np.ndarray) -> np.ndarray:
        return ((statistics - self._centre) @ self._reduction).astype(np.float32)


def _labels(simulated: ByModel) -> np.ndarray:
    return np.repeat(np.arange(len(simulated)), list(map(len, simulated)))


def _at_an_exact_match(deviations: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """Log shares, by multinomial regression on the survivors' deviations (Beaumont, 2008)."""
    if np.ptp(labels) == 0:
        return np.zeros(1)
    # Weights weaken the penalty, which scikit-learn's versions have no common argument for.
    weights = np.full(len(labels), 10.0)
    regression = LogisticRegression(max_iter=200).fit(deviations, labels, weights)
    return regression.predict_log_proba(0 * deviations[:1])[0]


def _log_tail_ratios(outputs: np.ndarray, labels: np.ndarray, target: np.ndarray) -> np.ndarray:
    """Each model's density at the data over the favourite's, were both very heavy-tailed."""
    best = target.argmax()
    ratios = np.zeros(len(target))
    for model in np.flatnonzero(np.arange(len(target)) != best):
        leads, lead = outputs[:, best] - outputs[:, model], target[best] - target[model]
        for sign, own in [(1, leads[labels == model]), (-1, leads[labels == best])]:
            spread = own.std() + 1e-9
            # Data beyond the favourite's own simulations count no less for it.
            gap = (min(lead, np.median(leads[labels == best])) - np.median(own)) / spread
            ratios[model] += sign * (_HEAVIEST_TAIL.logpdf(gap) - np.log(spread))
    return ratios
