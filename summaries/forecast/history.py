"""How estimates follow the recent outcomes, and how they are adjusted."""

import numpy as np

from abcfit.summaries.summary import Measure, Statistic

from .cells import FEWEST_COUNTED, Batch

LAGS = ((1, 1), (2, 2), (3, 4), (5, 8), (9, 16), (17, 32), (33, 64), (65, 128))
RECENT = 20
_SHARE_BINS = 5
MEAN_ESTIMATE = "Mean estimate"


def lag_weights(shares: np.ndarray) -> Measure:
    """The log odds regressed on `shares`: (LAGS, trials), the share of events at those lags."""
    predictors = np.vstack([shares - 0.5, np.ones(shares.shape[1])]).astype(np.float32)
    first, second = np.triu_indices(len(predictors))
    products = predictors[first] * predictors[second]
    widths = np.array([furthest - nearest + 1 for nearest, furthest in LAGS])
    ridge = 1e-3 * np.eye(len(predictors))  # short sessions never reach the far lags

    def compute(batch: Batch) -> np.ndarray:
        gram = np.empty((len(batch.count), *ridge.shape))
        gram[:, first, second] = gram[:, second, first] = batch.counted @ products.T
        moments = (batch.log_odds @ predictors.T)[:, :, None]
        weights = np.linalg.solve(gram + ridge, moments)[:, :-1, 0] / widths
        return np.where(batch.count[:, None] >= 2 * len(predictors), weights, np.nan)

    statistics = [
        Statistic(
            f"weight at lag {nearest}" + (f" to {furthest}" if furthest > nearest else ""),
            negligible=0.05 / width,
            measure="Weight of an outcome (log odds)",
            axis="log2 of the lag",
            level=float(np.log2(furthest)),
        )
        for (nearest, furthest), width in zip(LAGS, widths.tolist(), strict=True)
    ]
    return statistics, compute


def response_curve(share: np.ndarray) -> Measure:
    """The mean estimate by the `share` of events among the RECENT outcomes."""
    which = np.minimum((share * _SHARE_BINS + 1e-9).astype(int), _SHARE_BINS - 1)
    members = (which[:, None] == np.arange(_SHARE_BINS)).astype(np.float32)

    def compute(batch: Batch) -> np.ndarray:
        count = batch.counted @ members
        count[count < FEWEST_COUNTED] = np.nan
        return (batch.counted * batch.estimate) @ members / count

    statistics = [
        Statistic(
            f"mean estimate at a recent share near {centre:g}",
            negligible=0.005,
            measure=MEAN_ESTIMATE,
            axis=f"share of the last {RECENT} outcomes",
            level=centre,
        )
        for centre in ((np.arange(_SHARE_BINS) + 0.5) / _SHARE_BINS).tolist()
    ]
    return statistics, compute


def prompting(forecast: np.ndarray) -> Measure:
    """How much further from a reference `forecast` an estimate lies, when it is then adjusted."""
    forecast = forecast.astype(np.float32)

    def compute(batch: Batch) -> np.ndarray:
        gap, adjusted = np.abs(batch.estimate - batch.change - forecast), batch.change != 0
        before = np.einsum("ij,ij->i", gap, adjusted.astype(np.float32))
        return (before / np.count_nonzero(adjusted, axis=1) - gap.mean(axis=1))[:, None]

    name = "excess gap from the ideal observer before an adjustment"
    return [Statistic(name, negligible=0.001, family="timing of adjustments")], compute


def adjusting(follows: np.ndarray) -> Measure:
    """How often estimates change, by how much, and whether changes come in bursts."""

    def compute(batch: Batch) -> np.ndarray:
        adjusted = batch.change != 0
        count = np.count_nonzero(adjusted, axis=1)
        chances = adjusted[:, :-1] & follows[1:]
        again = np.count_nonzero(chances & adjusted[:, 1:], axis=1)
        size = np.abs(batch.change).sum(axis=1) / count
        return np.column_stack(
            [count / len(follows), size, again / np.count_nonzero(chances, axis=1)]
        )

    statistics = (
        Statistic("share of estimates adjusted", positive=True),
        Statistic("mean size of adjustments", positive=True, family="size of adjustments"),
        Statistic("share adjusted just after an adjustment", family="bursts of adjustment"),
    )
    return statistics, compute
